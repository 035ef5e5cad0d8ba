"""How much one reading may hold. docs/files.md states these limits."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from calq.errors import InputError, LimitError

ROWS = 1_000_000
POINTS = 200_000
COLUMNS = POINTS + 1_000
VALUES = 250_000_000
REFERENCE_CELLS = 20_000_000
REFERENCE_COLUMNS = 10_000
WORKBOOK_CELLS = 30_000_000
LINE_CHARACTERS = 8_000_000
FILES = 50_000
BYTES = 4 * 2**30
NESTING = 3
EXPANSION = 200
"""What is packed may unpack to this many times its size, beyond `ALLOWANCE` bytes."""
ALLOWANCE = 32 * 2**20

# What a library may spend on one file in the sandbox. Memory grows by `EXPANSION` for each byte.
MEMORY, MOST_MEMORY = 2**29, 2**33
SECONDS, SECONDS_PER_MEGABYTE = 5, 5


def within(count: int, most: int, things: str, name: str) -> None:
    if count > most:
        raise LimitError(f"{name} has more than {most:,} {things}, which is calq's limit.")


def within_shape(rows: int, points: int, name: str) -> None:
    within(rows, ROWS, "spectra", name)
    within(points, POINTS, "points in a spectrum", name)
    within(rows * points, VALUES, "values", name)


@dataclass
class Budget:
    """Counts over all the files of one reading, so that many small ones cannot add up."""

    given: int = 0
    unpacked: int = 0
    files: int = 0

    @property
    def room(self) -> int:
        """The bytes that may still be unpacked."""
        return min(ALLOWANCE + EXPANSION * self.given, BYTES) - self.unpacked

    def give(self, size: int, name: str) -> None:
        self.given += size
        self.count(1, name)
        within(self.given, BYTES, "bytes", f"With {name}, the input")

    def count(self, files: int, name: str) -> None:
        self.files += files
        within(self.files, FILES, "files", f"With {name}, the input")

    def unpack(self, size: int, name: str) -> None:
        if size > self.room:
            raise LimitError(
                f"{name} unpacks to more than {EXPANSION} times its size or {BYTES // 2**30} GiB, "
                "which is calq's limit. Give the data unpacked, or in parts."
            )
        self.unpacked += size


def damaged(name: str, cause: object) -> InputError:
    reason = str(cause).strip().rstrip(".")[:200]
    return InputError(f"{name} is damaged or cut short ({reason}). Export or copy it again.")


@contextmanager
def refusing(name: str, *faults: type[BaseException]) -> Iterator[None]:
    """Report these faults as damage to the file."""
    try:
        yield
    except InputError:
        raise
    except faults as fault:
        raise damaged(name, fault) from None
