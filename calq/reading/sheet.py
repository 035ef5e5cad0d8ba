"""A grid of cells. Its first rows show the layout; the rest is then read once, row by row."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple, TypeVar

import numpy as np

from calq.arrays import Floats
from calq.reading.numerals import Decimal, is_number, numeral

T = TypeVar("T")
_NO_MARK = re.compile(r"-?(\d+|[1-9]\d{0,2},\d{3})")  # These do not show the decimal mark.
JOINT = "\x1f"
_HEAD_ROWS, _FEWEST_HEAD_ROWS, _HEAD_CELLS = 400, 40, 20_000


@dataclass(slots=True)
class Row:
    number: int
    cells: list[str]
    filled: int = field(init=False)

    def __post_init__(self) -> None:
        self.filled = len(self.cells) - self.cells.count("")

    def __getitem__(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    @property
    def extent(self) -> int:
        """The number of cells up to the last that is filled."""
        return next((n for n in range(len(self.cells), 0, -1) if self.cells[n - 1]), 0)


class Cut(NamedTuple):
    """A row, cut at both ends of the columns that hold spectra."""

    number: int
    width: int
    before: list[str]
    inside: str | Floats
    """Cells joined by `JOINT`, or numbers that are all finite."""
    after: list[str]

    @classmethod
    def of(cls, row: Row, span: range) -> "Cut":
        cells = row.cells
        inside = JOINT.join(cells[span.start : span.stop])
        return cls(row.number, len(cells), cells[: span.start], inside, cells[span.stop :])


class Sheet(ABC):
    name: str
    head: list[Row]
    """The first rows that are not empty."""
    length: int
    """The number of the last row."""
    decimal: Decimal
    separator: str | None = None
    """In a text file a lost or extra separator shifts a row's cells, so they must be counted."""

    @abstractmethod
    def cuts(self, first: int, span: range) -> Iterator[Cut]:
        """The rows from number `first` on."""

    def only_numbers(self, first: int, mark: str) -> Floats | None:
        """A short cut: the rows from number `first` on, if they are few and all plain numbers."""
        return None

    def place(self, row: int, column: str | int | None = None) -> str:
        """`column` is a name, or an index from 0."""
        if column is None:
            return f"{self.name}, row {row}"
        return f"{self.name}, row {row}, column {column + 1 if isinstance(column, int) else column}"


def take_head(rows: Iterator[Row], at_least: int) -> list[Row]:
    """`at_least` is the number of a row that the head must reach past."""
    head: list[Row] = []
    cells = wide_rows = points = 0
    for row in rows:
        if row.filled:
            head.append(row)
            cells += len(row.cells)
            wide_rows += row.filled > 20
            points = points + 1 if _is_point(row) else 0
        enough = len(head) >= _HEAD_ROWS or (cells > _HEAD_CELLS and wide_rows >= _FEWEST_HEAD_ROWS)
        # A folder holds thousands of files of one spectrum, whose first points show all there is.
        enough = enough or (points >= _FEWEST_HEAD_ROWS and 4 * points >= 3 * len(head))
        if (enough and row.number > at_least + _FEWEST_HEAD_ROWS) or cells > 100 * _HEAD_CELLS:
            break
    return head


def _is_point(row: Row) -> bool:
    cells = row.cells
    return 2 <= len(cells) <= 4 and all(map(is_number, cells)) and not _NO_MARK.fullmatch(cells[1])


def spread(items: Sequence[T], most: int) -> Sequence[T]:
    """At most this many, evenly spaced."""
    return items[:: -(-len(items) // most) or 1]


def sampled_cells(head: list[Row]) -> Iterator[str]:
    for row in spread(head[::-1], 24):
        yield from row.cells[:8]
        yield from spread(row.cells[8:], 16)


class ArraySheet(Sheet):
    """Cells that were stored with their types: a worksheet, a data frame or a matrix."""

    def __init__(
        self,
        name: str,
        numbers: Floats,
        texts: Mapping[int, Mapping[int, str]],
        decimal: str | None = None,
        header: int | None = None,
        first_row: int = 1,
    ) -> None:
        """`texts[row][column]` is a cell that is not a number; there `numbers` has NaN."""
        self.name, self._numbers, self._texts, self._first_row = name, numbers, texts, first_row
        self.length = first_row + len(numbers) - 1
        self.decimal = Decimal()
        self.head = take_head(self._rows(), header or 0)
        self.decimal = Decimal.of(sampled_cells(self.head), decimal)
        if self.decimal.mark != ".":
            self.head = take_head(self._rows(), header or 0)

    def cuts(self, first: int, span: range) -> Iterator[Cut]:
        width = self._numbers.shape[1]
        inside = self._numbers[:, span.start : span.stop]
        whole = np.asarray(np.isfinite(inside).all(axis=1))
        for row in islice(range(len(inside)), max(first - self._first_row, 0), None):
            yield Cut(
                row + self._first_row,
                width,
                self._cells(row, range(span.start)),
                inside[row] if span and whole[row] else JOINT.join(self._cells(row, span)),
                self._cells(row, range(span.stop, width)),
            )

    def _rows(self) -> Iterator[Row]:
        rows, width = self._numbers.shape
        return (Row(row + self._first_row, self._cells(row, range(width))) for row in range(rows))

    def _cells(self, row: int, columns: range) -> list[str]:
        texts, mark = self._texts.get(row, {}), self.decimal.mark
        values = self._numbers[row, columns.start : columns.stop].tolist()
        return [
            numeral(value).replace(".", mark) if value == value else texts.get(column, "").strip()
            for column, value in zip(columns, values, strict=False)
        ]
