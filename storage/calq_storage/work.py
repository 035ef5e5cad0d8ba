"""What exists only while a job is open: its leases and its shards.

Neither is synced to disk. A lease that a power cut damaged has lapsed, and a shard is run again.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from calq_storage.faults import Conflict
from calq_storage.objects import Objects
from calq_storage.records import Lease


@dataclass(frozen=True)
class Work:
    objects: Objects
    job_id: str

    def latest_lease(self) -> Lease | None:
        if not (numbers := self.objects.children(self._key("leases"))):
            return None
        number = max(map(int, numbers))
        try:
            return Lease.read(self.objects.get(self._key(f"leases/{number}")))
        except Conflict:
            raise
        except ValueError:
            return Lease(number=number, machine="", process=0, until=0, blameless=True)

    def claim(self, lease: Lease) -> bool:
        key = self._key(f"leases/{lease.number}")
        return self.objects.create(key, lease.to_bytes(), durable=False)

    def renew(self, lease: Lease) -> None:
        self.objects.put({self._key(f"leases/{lease.number}"): lease.to_bytes()}, durable=False)

    def superseded(self, attempt: int) -> bool:
        return self.objects.exists(self._key(f"leases/{attempt + 1}"))

    def shard_keys(self) -> set[str]:
        return set(self.objects.children(self._key("shards")))

    def put_shard(self, key: str, outputs: bytes) -> None:
        self.objects.put({self._key(f"shards/{key}"): outputs}, durable=False)

    def get_shards(self, keys: Sequence[str]) -> list[bytes | None]:
        return self.objects.get_many([self._key(f"shards/{key}") for key in keys])

    def discard(self) -> None:
        self.objects.delete_all(f"work/{self.job_id}")

    def _key(self, name: str) -> str:
        return f"work/{self.job_id}/{name}"
