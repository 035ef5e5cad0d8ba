"""What a page is made of. All of it is plain text, which the template escapes."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    """With none, the table is left out."""
    note: str = ""
    words: Sequence[int] = (0,)
    """The columns that hold words; the others hold numbers."""
    details: Sequence[str] = ()
    """For each row, a line in small print that runs under it, such as a model's long name."""
    beside: bool = False
    """Whether it is narrow enough to stand beside a half-width plot."""


Part = Table | str | tuple[str, ...]
"""A table, or the target's plots that have this name, or one of these names."""


@dataclass(frozen=True)
class Section:
    title: str
    parts: Sequence[Part]


@dataclass(frozen=True)
class Chapter:
    """The report on one target."""

    summary: Sequence[Table]
    """What stands right under the verdict."""
    sections: Sequence[Section]
    remarks: Sequence[str] = ()


def first_of(shown: int, total: int, file: str) -> str:
    return f"Showing {shown:,} of {total:,}; {file} has all. " if shown < total else ""
