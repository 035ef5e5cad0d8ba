"""Is there a column that holds the axis?"""

from dataclasses import dataclass
from functools import cached_property
from statistics import mode

import numpy as np

from calq.arrays import Floats
from calq.reading import axis_labels as labels
from calq.reading.head import FEWEST_UNNAMED_POINTS, Head, numeric_share
from calq.reading.numerals import rough_numbers
from calq.reading.sheet import Row, spread
from calq.reading.vocabulary import id_rank, is_unit, letters, names_axis


@dataclass(frozen=True, eq=False)
class AxisColumn:
    column: int
    first: Row
    """The first row of data."""
    values: Floats
    titles: list[str]
    """The cells above the axis."""
    labelled: bool
    """Whether its own cells say what they are, as "1100 nm" does."""

    @cached_property
    def named(self) -> bool:
        """A name is not enough: "microwave time" has one, above values in no order."""
        titled = any(names_axis(title) for title in self.titles[-2:])
        values = self.values
        return self.labelled or (titled and (labels.ordered(values) or labels.regular(values)))

    @property
    def named_id(self) -> bool:
        return any(id_rank(title) is not None for title in self.titles[-1:])

    @cached_property
    def even(self) -> bool:
        return labels.physical(self.values) and labels.regular(self.values, 0.02)


def find_axis_column(head: Head, stated: bool) -> AxisColumn | None:
    """The likeliest column. `stated` says that the spectra are known to run down the columns."""
    if head.width < 2:
        return None
    typical = head.table[len(head.table) // 2]
    filled = [column for column, cell in enumerate(typical.cells) if cell]
    found = []
    for column in dict.fromkeys(filled[:3] + filled[-1:]):
        found.append(one := _candidate(head, column))
        if one and (
            (one.named and not labels.counts(one.values)) or (one.even and len(filled) == 2)
        ):
            return one
    leading, second, last = found[0], found[min(1, len(found) - 1)], found[-1]
    indexed = leading and labels.counts(leading.values)  # R's or pandas' row numbers.
    if indexed and second and labels.physical(second.values) and labels.regular(second.values):
        return second
    if last and last.even and not (leading and leading.even) and _has_samples_across(head, last):
        return last
    if leading and (leading.named or stated or leading.even or labels.ordered(leading.values)):
        return leading
    return None


def is_spectral(head: Head, found: AxisColumn) -> bool:
    """A table of references, too, may start with ascending numbers: its ids."""
    values, length = found.values, head.sheet.length - found.first.number + 1
    if found.named:
        return True
    block = head.block(found.first, found.column + 1 if found.column < 3 else 0)
    if not found.titles and head.width >= FEWEST_UNNAMED_POINTS:
        ids = labels.steps_by_one(values) or not labels.regular(values)
        if ids and labels.smoother_way(block) == "rows":
            return False
    scatter = np.abs(block - block.mean(axis=0)).mean()
    smooth = len(values) >= 8 and labels.roughness(block.T) < 0.6 * scatter
    if labels.counts(values):
        return smooth and length >= 100 and not found.named_id
    regular, physical = labels.regular(values), labels.physical(values)
    if (values % 1).any():
        return (regular and (smooth or physical)) or (smooth and length >= 100)
    if not physical:
        return regular and smooth and not found.named_id
    if found.named_id and labels.steps_by_one(values) and length <= 100:
        return _has_samples_across(head, found) and (smooth or head.width > 3)
    if smooth or not found.titles or (found.even and _has_samples_across(head, found)):
        return True
    if labels.steps_by_one(values):
        return length > 300 and not found.named_id
    return found.even


def differs_from_spectra(head: Head, found: AxisColumn) -> bool:
    """In a table that is known to run down its columns, the first may be a spectrum too."""
    if found.even or found.named:
        return True
    values = found.values
    block = np.nan_to_num(np.abs(head.block(found.first, found.column + 1)))
    numbered = labels.counts(values) and labels.regular(values, 0.02)
    larger = bool(np.abs(values).min() > 4 * block.max())
    return numbered or larger or is_spectral(head, found)


def _candidate(head: Head, column: int) -> AxisColumn | None:
    rows = [row for row in head.table if row.number != head.header and row.filled > 1]
    split = [labels.split_label(row[column]) or (None, "") for row in rows]
    # A reference such as "B12" above plain wavelengths is none of them.
    usual = mode(
        [one for one, _ in split if one and labels.may_be_points(one)][::-1] or [labels.PLAIN]
    )
    numbers = [number if pattern == usual else "" for pattern, number in split]

    def starts_data(index: int) -> bool:
        following = numbers[index : index + 6]
        mostly = 3 * sum(map(bool, following)) >= 2 * len(following)
        return bool(numbers[index]) and mostly and numeric_share(rows[index]) >= 0.5

    start = next(filter(starts_data, range(len(rows))), None)
    if start is None:
        return None
    start += _is_numbered_header(head, rows[start:], column)
    values = rough_numbers([text for text in numbers[start:] if text], head.sheet.decimal)
    if len(values) < 2:
        return None
    first = rows[start]
    above = [row[column] for row in head.rows if row.number < first.number and row.filled > 1]
    titles = [title for title in above if not is_unit(title) or names_axis(title)]
    label = labels.split_label(first[column])
    prefix = letters(label[0][0]) if label else ""
    labelled = labels.has_unit(first[column]) or (len(prefix) > 1 and names_axis(prefix))
    return AxisColumn(column, first, values, titles, labelled)


def _is_numbered_header(head: Head, rows: list[Row], column: int) -> bool:
    """A first row such as pandas' "0, 1, 2", or sample numbers after a zero in the corner."""
    if len(rows) < 4 or head.headless or head.header is not None:
        return False
    corner, first, second = (head.numbers(row, [column])[0] for row in rows[:3])
    return bool(corner in (0, 1) and first - corner > 20 * abs(second - first))


def _has_samples_across(head: Head, found: AxisColumn) -> bool:
    """Samples' names nearly always hold a digit, and the names of references seldom do."""
    above = [row for row in head.table if row.number < found.first.number]
    names = [
        [cell for at, cell in enumerate(row.cells) if cell and at != found.column] for row in above
    ]
    return any(
        cells and all(any(map(str.isdigit, cell)) for cell in spread(cells, 20)) for cells in names
    )
