"""Which workers are alive and what they see of Dask, so that the API need reach neither."""

import time
from contextlib import suppress
from dataclasses import dataclass

from calq_storage.document import Document
from calq_storage.objects import Objects
from calq_storage.timeline import stamped


class Presence(Document):
    host: str
    version: str
    until: float
    running: int
    dask_threads: int | None
    """None while the scheduler cannot be reached."""


@dataclass(frozen=True)
class Workers:
    """Each is named by a stamp."""

    objects: Objects

    def announce(self, name: str, presence: Presence) -> None:
        self.objects.put({f"workers/{name}": presence.to_bytes()}, durable=False)

    def withdraw(self, name: str) -> None:
        self.objects.delete(f"workers/{name}")

    def alive(self) -> list[Presence]:
        return [presence for presence in self._all().values() if presence]

    def forget_dead(self) -> None:
        for name, presence in self._all().items():
            if not presence:
                self.withdraw(name)

    def _all(self) -> dict[str, Presence | None]:
        found: dict[str, Presence | None] = dict.fromkeys(stamped(self.objects, "workers"))
        for name in found:
            with suppress(ValueError):  # Cut short by a power cut.
                presence = Presence.read(self.objects.get(f"workers/{name}"))
                found[name] = presence if presence and presence.until > time.time() else None
        return found
