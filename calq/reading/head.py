"""The first rows of a sheet, with the table among them told from titles and settings."""

from functools import cached_property

import numpy as np

from calq.arrays import Floats
from calq.errors import InputError
from calq.reading.numerals import is_number, rough_numbers
from calq.reading.sheet import Row, Sheet, spread

FEWEST_UNNAMED_POINTS = 16
"""With no axis to show what they are, fewer numbers than this are taken for references."""


def numeric_share(row: Row) -> float:
    cells = spread([cell for cell in row.cells if cell], 40)
    return sum(map(is_number, cells)) / max(len(cells), 1)


class Head:
    def __init__(self, sheet: Sheet, header: int | None, named: bool) -> None:
        """`header` is the option. `named` says that the first row holds names, as in a frame."""
        self.sheet = sheet
        self.headless = header == 0
        self.header = sheet.head[0].number if named else header or None
        self.rows = [
            _uncommented(row, sheet.separator) for row in sheet.head if row.number >= (header or 0)
        ]
        if header and not (self.rows and self.rows[0].number == header):
            raise InputError(
                f'{sheet.place(header)} is empty. Set the option "header" to the row of names.',
                "header",
            )
        # Weighted by width, so that many short lines of settings cannot outvote the table.
        widths = np.sort([row.filled for row in self.rows])
        self.width = int(widths[np.searchsorted(np.cumsum(widths), widths.sum() / 2)])
        self.table = [
            row for row in self.rows if 2 * row.filled > self.width or row.number == self.header
        ]

    @cached_property
    def first_numbers(self) -> Row:
        rows = (row for row in self.table if row.number != self.header)
        return next((row for row in rows if numeric_share(row) >= 0.5), self.table[-1])

    def table_from(self, first: Row) -> list[Row]:
        return [row for row in self.table if row.number >= first.number]

    def numbers(self, row: Row, columns: range | list[int]) -> Floats:
        return rough_numbers([row[column] for column in columns], self.sheet.decimal)

    def block(self, first: Row, column: int) -> Floats:
        """A corner of the table, from this row and column on."""
        columns = range(column, min(column + 16, max(first.extent, column + 1)))
        cells = [row[column] for row in self.table_from(first)[:40] for column in columns]
        return rough_numbers(cells, self.sheet.decimal).reshape(-1, len(columns))


def _uncommented(row: Row, separator: str | None) -> Row:
    """NumPy and many instruments write the header as a comment."""
    opening = row[0]
    if opening == "#" and separator == " ":
        return Row(row.number, row.cells[1:] or [opening])
    if opening.startswith("# ") and row.filled > 1:
        return Row(row.number, [opening[2:].strip(), *row.cells[1:]])
    return row
