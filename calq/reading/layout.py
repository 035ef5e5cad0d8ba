"""Whether a sheet has spectra in its rows, spectra in its columns, or only references."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from calq.arrays import Floats
from calq.errors import InputError
from calq.reading import axis_labels as labels
from calq.reading.axis_labels import PLAIN, Run
from calq.reading.numerals import is_number, rough_number
from calq.reading.sheet import Row, Sheet, spread
from calq.reading.vocabulary import id_rank, is_unit, letters, names_axis

FEWEST_UNNAMED_POINTS = 16
"""With no axis to show what they are, fewer numbers than this are taken for references."""


@dataclass(frozen=True)
class AxisRow:
    row: Row
    runs: list[Run]

    @property
    def run(self) -> Run:
        return self.runs[0]


@dataclass(frozen=True)
class AxisColumn:
    column: int
    first: Row
    """The first row of data."""
    values: Floats
    titles: list[str]
    """The cells above the axis."""
    labelled: bool

    @property
    def named(self) -> bool:
        return self.labelled or any(names_axis(title) for title in self.titles[-2:])

    @property
    def named_id(self) -> bool:
        return any(id_rank(title) is not None for title in self.titles[-1:])


def numeric_share(row: Row) -> float:
    cells = spread([cell for cell in row.cells if cell], 40)
    return sum(map(is_number, cells)) / max(len(cells), 1)


class Layout:
    """What the first rows of a sheet show."""

    def __init__(
        self, sheet: Sheet, header: int | None, stated: str | None, named: bool = False
    ) -> None:
        """`named` says that the first row holds the names, as in a data frame."""
        self.sheet, self.stated = sheet, stated
        self.headless = header == 0
        self.header = sheet.head[0].number if named else header or None
        self.rows = [_uncommented(row) for row in sheet.head if row.number >= (header or 0)]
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
    def way(self) -> str | None:
        """The direction in which a spectrum runs; None if the sheet holds no spectra."""
        if self.stated:
            return self.stated
        if self.axis_row and self.axis_column:
            lead = self._lead_of_rows(self.axis_row, self.axis_column)
            return "rows" if lead > 0 else "columns" if lead < 0 else self._ambiguous()
        if self.axis_row:
            return "rows"
        if self.axis_column and self._is_spectral(self.axis_column):
            return "columns"
        bare = self.width >= FEWEST_UNNAMED_POINTS and numeric_share(self.table[0]) > 0.8
        if not bare:
            return None
        if len(self.table) < 4:
            return "rows"
        return labels.smoother_way(self._block(self.table[0], self.width // 2)) or self._ambiguous()

    @cached_property
    def first_numbers(self) -> Row:
        rows = (row for row in self.table if row.number != self.header)
        return next((row for row in rows if numeric_share(row) >= 0.5), self.table[-1])

    @cached_property
    def keyed_table(self) -> bool:
        """A few named columns that include ids, and nothing like an axis: plainly references."""
        names = self.table[0]
        if self.width >= FEWEST_UNNAMED_POINTS or numeric_share(names) > 0 or self.axis_row:
            return False
        down = self.axis_column
        if down and (down.named or labels.physical(down.values)):
            return False
        return any(id_rank(name) is not None for name in names.cells)

    @cached_property
    def axis_row(self) -> AxisRow | None:
        if self.headless:
            return None
        below_names = False
        for index, row in enumerate(self.table[: 30 if self.header is None else 1]):
            runs = labels.find_runs(row.cells, self.sheet.decimal)
            if runs and self._is_axis(runs[0], row, self.table[index + 1 :], below_names):
                return AxisRow(row, runs)
            if row.filled >= 0.9 * self.width:
                if numeric_share(row) >= 0.6:
                    return None
                below_names = below_names or numeric_share(row) == 0
        return None

    @cached_property
    def axis_column(self) -> AxisColumn | None:
        if self.width < 2:
            return None
        typical = self.table[len(self.table) // 2 :][0]
        filled = [column for column, cell in enumerate(typical.cells) if cell]
        found = [self._column(column) for column in dict.fromkeys(filled[:3] + filled[-1:])]
        candidates = [one for one in found if one]
        real = [one for one in candidates if not labels.counts(one.values)]
        if named := [one for one in real if one.named]:
            return named[0]
        leading = found[0]
        if leading and labels.counts(leading.values) and found[1:] and found[1] in real:
            second = found[1]  # The first column is R's or pandas' index.
            if second and labels.physical(second.values) and labels.regular(second.values):
                return second
        if leading and (leading.named or self.stated or labels.ordered(leading.values)):
            return leading
        if leading and labels.physical(leading.values) and labels.regular(leading.values, 0.02):
            return leading
        return None

    def has_axis_down(self, found: AxisColumn) -> bool:
        """In a table known to run down its columns, the first may be a spectrum like the rest."""
        values = found.values
        block = np.abs(self._block(found.first, found.column + 1))
        unlike = bool(np.nanmin(np.abs(values)) > 4 * np.nan_to_num(block).max())
        steady = labels.regular(values, 0.02) and (labels.counts(values) or labels.physical(values))
        return found.named or unlike or steady or self._is_spectral(found)

    def numbers(self, row: Row, columns: range | list[int]) -> Floats:
        return np.array([rough_number(row[column], self.sheet.decimal) for column in columns])

    def _is_axis(self, run: Run, row: Row, below: list[Row], below_names: bool) -> bool:
        values = run.known
        if len(values) < 2 or 2 * len(np.unique(values)) <= len(values):
            return False
        if run.pattern != PLAIN:
            if labels.names_samples(run.pattern):
                return False
            usual = run.unit or labels.physical(values)
            usual = usual or (labels.names_points(run.pattern) and len(values) >= 3)
            return usual or len(values) >= FEWEST_UNNAMED_POINTS
        if run.unit or self.header is not None:
            return True

        columns = [column for column in spread(run.span, 12) if row[column]]
        data = np.abs([self.numbers(one, columns) for one in spread(below[::-1], 3)])
        data = data.reshape(-1, len(columns))
        sizes = np.abs(self.numbers(row, columns))
        apart = (sizes > 4 * data) | (4 * sizes < data)
        unlike = data.size == 0 or apart.sum() > 0.6 * np.isfinite(data).sum()
        physical, even = labels.physical(values), labels.regular(values, 0.02)
        if below_names:
            return physical and unlike and even
        beside = [column for column in range(len(row.cells)) if column not in run.span][:50]
        titled = any(
            id_rank(row[column]) is not None
            or names_axis(row[column])
            or bool(below and is_number(below[-1][column]) and row[column][:1].isalpha())
            for column in beside
        )
        if labels.ordered(values):
            steady = even and (labels.counts(values) or physical) and labels.regular(values, 1e-3)
            return (
                titled
                or steady
                or (unlike and bool(below) and (physical or even))
                or (not below and physical and even)
            )
        return physical and (titled or (unlike and even)) and (unlike or even)

    def _column(self, column: int) -> AxisColumn | None:
        rows = [row for row in self.table if row.number != self.header and row.filled > 1]
        split = [labels.split_label(row[column]) for row in rows]
        usable = [
            label is not None and (label[0] == PLAIN or labels.names_points(label[0]))
            for label in split
        ]

        def starts_data(index: int) -> bool:
            following = usable[index : index + 6]
            return (
                usable[index]
                and 3 * sum(following) >= 2 * len(following)
                and (numeric_share(rows[index]) >= 0.5)
            )

        start = next(filter(starts_data, range(len(rows))), None)
        if start is None:
            return None
        if self._is_numbered_header(rows[start:], column):
            start += 1
        texts = [
            label[1]
            for label, ok in zip(split[start:], usable[start:], strict=True)
            if label and ok
        ]
        if len(texts) < 2:
            return None
        values = np.array([rough_number(text, self.sheet.decimal) for text in texts])
        first = rows[start]
        titles = [row[column] for row in self.rows if row.number < first.number and row.filled > 1]
        titles = [title for title in titles if not is_unit(title) or names_axis(title)]
        label = labels.split_label(first[column])
        prefix = letters(label[0][0]) if label else ""
        labelled = labels.has_unit(first[column]) or (len(prefix) > 1 and names_axis(prefix))
        return AxisColumn(column, first, values, titles, labelled)

    def _is_numbered_header(self, rows: list[Row], column: int) -> bool:
        """A first row such as pandas' "0, 1, 2", or sample numbers after a zero in the corner."""
        if len(rows) < 4 or self.headless or self.header is not None:
            return False
        corner, first, second = (self.numbers(row, [column])[0] for row in rows[:3])
        return bool(corner in (0, 1) and first - corner > 20 * abs(second - first))

    def _is_spectral(self, found: AxisColumn) -> bool:
        """A table of references, too, may start with ascending numbers: its ids."""
        values = found.values
        if found.named:
            return True
        rough = self._block(found.first, found.column + 1).T
        spreads = np.abs(rough - rough.mean(axis=1, keepdims=True))
        smooth = len(values) >= 8 and labels.roughness(rough) < 0.6 * spreads.mean()
        if labels.counts(values):
            return smooth and len(values) >= 100 and not found.named_id
        regular = labels.regular(values)
        if (values % 1 != 0).any():
            return (regular and (smooth or labels.physical(values))) or (
                smooth and len(values) >= 100
            )
        if not labels.physical(values):
            return regular and smooth and not found.named_id
        if labels.regular(values, 0.02) and self._has_samples_across(found):
            return True
        if labels.steps_by_one(values):
            return smooth or not found.titles or (len(values) > 300 and not found.named_id)
        return smooth or labels.regular(values, 0.02) or not found.titles

    def _has_samples_across(self, found: AxisColumn) -> bool:
        """Samples' names nearly always hold a digit, and the names of references seldom do."""
        above = [row for row in self.table if row.number < found.first.number]
        names = [row.cells[found.column + 1 : found.first.extent] for row in above]
        return any(
            cells and all(any(map(str.isdigit, cell)) for cell in spread(cells, 20))
            for cells in names
        )

    def _lead_of_rows(self, header: AxisRow, found: AxisColumn) -> int:
        """Both the header and the first column could be the axis: weigh the evidence."""
        run = header.run

        def weight(values: Floats) -> int:
            if not labels.physical(values):
                return int(len(values) > 4 and labels.regular(values) and bool((values % 1).any()))
            plain = labels.steps_by_one(values) or not labels.regular(values)
            if (values % 1).any():
                return 2 + labels.regular(values)
            return 1 if plain else 2

        rows = weight(run.known) + 2 * run.unit + found.named_id
        rows += names_axis(run.pattern[0]) and bool(found.titles) and not found.named
        points = len(run.known)
        rows -= (points < 5) + (points < FEWEST_UNNAMED_POINTS and not labels.physical(run.known))
        shaped = len(found.values) > 2 and (
            labels.regular(found.values) or found.first is not header.row
        )
        columns = shaped * weight(found.values) + found.named + found.labelled
        # Below a row of wavelengths come the samples, not further rows of names.
        between = [row for row in self.table if header.row.number < row.number < found.first.number]
        columns += any(numeric_share(row) > 0.5 or row.filled == self.width for row in between)
        # A spectrum has no references beside it when it runs down a column.
        rows += 2 * (run.span.start > found.column + 1 and not found.named)
        if found.titles[-1:] not in ([], [""]) and not (found.named or found.named_id):
            rows += found.column not in run.span and not labels.regular(found.values, 0.02)
        smoother = labels.smoother_way(
            self._block(found.first, max(run.span.start, found.column + 1))
        )
        return rows - columns + {"rows": 1, "columns": -1, None: 0}[smoother]

    def _block(self, first: Row, column: int) -> Floats:
        rows = [row for row in self.table if row.number >= first.number][:40]
        columns = range(column, min(column + 16, max(first.extent, column + 1)))
        return np.array([self.numbers(row, columns) for row in rows])

    def _ambiguous(self) -> str:
        raise InputError(
            f"{self.sheet.name} could hold one spectrum in each row or one in each column. "
            'Set the option "layout" to rows or columns.',
            "layout",
        )


def _uncommented(row: Row) -> Row:
    """NumPy and many instruments write the header as a comment."""
    opening = row[0]
    if opening.startswith("# ") and row.filled > 1:
        return Row(row.number, [opening[2:].strip(), *row.cells[1:]])
    return row
