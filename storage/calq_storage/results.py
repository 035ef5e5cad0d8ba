"""Results and artifacts. Each attempt writes to a folder of its own, which the outcome names."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass

from calq_storage.faults import NotFound
from calq_storage.objects import Objects


@dataclass(frozen=True)
class Results:
    objects: Objects
    job_id: str
    attempt: str

    def write(self, result: bytes, artifacts: Mapping[str, bytes]) -> None:
        files = {self._key(name): content for name, content in artifacts.items()}
        self.objects.put({f"{self._folder}/result.json": result, **files})

    def result(self) -> bytes:
        if (stored := self.objects.get(f"{self._folder}/result.json")) is None:
            raise NotFound(f"The result of job {self.job_id} has been deleted.")
        return stored

    def find(self, name: str) -> bytes | None:
        return self.objects.get(self._key(name))

    def artifact(self, name: str) -> bytes:
        if (stored := self.find(name)) is None:
            raise NotFound(f'Job {self.job_id} has no artifact "{name[:200]}".')
        return stored

    def add(self, name: str, content: bytes) -> None:
        self.objects.put({self._key(name): content})

    def discard(self) -> None:
        self.objects.delete_all(self._folder)

    @property
    def _folder(self) -> str:
        return f"results/{self.job_id}/{self.attempt}"

    def _key(self, name: str) -> str:
        """Names hold users' words, which a file system may refuse or confuse."""
        digest = hashlib.sha256(name.encode()).hexdigest()[:12]
        return f"{self._folder}/{digest}-{re.sub(r'[^A-Za-z0-9.-]', '_', name)[-80:]}"
