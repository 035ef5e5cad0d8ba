"""What calq raises when the fault is in what it was given."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Says what is wrong, where, and what to do. `field` is a path such as `models[0].method`."""

    def __init__(self, message: str, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field


class LimitError(InputError):
    """The input is past a stated limit of size, nesting or work."""


class RowError(InputError):
    """One spectrum is at fault. `Dataset.naming_rows` turns its index into the user's name."""

    def __init__(self, row: int, cause: str) -> None:
        super().__init__(f"Row {row + 1}: {cause}")
        self.row = row
        self.cause = cause

    def __reduce__(self) -> tuple[type, tuple[int, str]]:
        return type(self), (self.row, self.cause)


def listing(names: Iterable[object], most: int = 12) -> str:
    """The first few names, for a message."""
    texts = [str(name) for name in names]
    rest = f" and {len(texts) - most} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest if texts else "none"


def choices(wrong: str, names: Iterable[str]) -> str:
    """The sentence that follows an unknown name: the nearest known one, and the others."""
    known = list(names)
    near = get_close_matches(wrong[:100], known[:1000], n=1)
    return (f'Did you mean "{near[0]}"? ' if near else "") + f"Choose from: {listing(known, 25)}."
