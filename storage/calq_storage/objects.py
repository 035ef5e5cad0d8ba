"""The few things that calq asks of an object store. Keys are paths joined by "/"."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Protocol


class Objects(Protocol):
    """Every write is atomic. Every call may raise `StoreDown`."""

    location: str

    def exists(self, key: str) -> bool: ...

    def get(self, key: str) -> bytes | None: ...

    def get_many(self, keys: Sequence[str]) -> list[bytes | None]: ...

    def put(self, contents: Mapping[str, bytes], durable: bool = True) -> None:
        """Write in any order. What is not `durable` may be lost or cut short by a power cut."""

    def create(self, key: str, content: bytes, durable: bool = True) -> bool:
        """Write only if the key is free, and say whether it was."""

    def children(self, prefix: str) -> list[str]:
        """The names one level below the prefix, in any order."""

    def walk(self, prefix: str, after: str = "") -> Iterator[str]:
        """The keys below the prefix that follow `after`, ascending, read only as far as used."""

    def delete(self, key: str) -> None: ...

    def delete_all(self, prefix: str) -> None: ...
