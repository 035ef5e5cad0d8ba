"""Is there a header row that names the points of the axis?"""

from dataclasses import dataclass

import numpy as np

from calq.reading import axis_labels as labels
from calq.reading.axis_labels import PLAIN, Run
from calq.reading.head import FEWEST_UNNAMED_POINTS, Head, numeric_share
from calq.reading.numerals import is_number
from calq.reading.sheet import Row, spread
from calq.reading.vocabulary import id_rank, names_axis


@dataclass(frozen=True)
class AxisRow:
    row: Row
    runs: list[Run]
    """Its runs of labels, the axis first."""

    @property
    def run(self) -> Run:
        return self.runs[0]


def find_axis_row(head: Head) -> AxisRow | None:
    """It stands above the first row of data."""
    if head.headless:
        return None
    below_names = False
    for index, row in enumerate(head.table[: 30 if head.header is None else 1]):
        runs = labels.find_runs(row.cells, head.sheet.decimal)
        if runs and _is_axis(head, runs[0], row, head.table[index + 1 :], below_names):
            return _below_numbers(head, runs[0], index) or AxisRow(row, runs)
        if row.filled >= 0.9 * head.width:
            if numeric_share(row) >= 0.6:
                return None
            below_names = below_names or numeric_share(row) == 0
    return None


def _below_numbers(head: Head, run: Run, index: int) -> AxisRow | None:
    """Unscrambler numbers all its columns, references included, above their names."""
    if head.header is not None or not labels.counts(run.known) or not head.table[index + 2 :]:
        return None
    row = head.table[index + 1]
    runs = labels.find_runs(row.cells, head.sheet.decimal)
    if not runs or runs[0].span == run.span or len(values := runs[0].known) < 5:
        return None
    even = labels.physical(values) and labels.ordered(values) and labels.regular(values, 0.05)
    unlike = even and _is_unlike(head, runs[0], row, head.table[index + 2 :])
    return AxisRow(row, runs) if unlike else None


def _is_axis(head: Head, run: Run, row: Row, below: list[Row], below_names: bool) -> bool:
    values = run.known
    if len(values) < 2:
        return False
    repeated = 2 * len(set(values.tolist())) <= len(values)
    if repeated and not (labels.physical(values) and labels.ordered(values)):
        return False
    years = labels.steps_by_one(values) and 1990 <= values.min() <= values.max() <= 2050
    if len(values) < 4 and (years or run.pattern[0] in ("a", "od")) and not run.unit:
        return False  # References such as A420 and A520, or 2018 and 2019.
    if run.pattern != PLAIN:
        return _labels_points(run)
    if run.unit or head.header is not None:
        return True

    # Plain numbers may as well be the first spectrum.
    physical, even = labels.physical(values), labels.regular(values, 0.02)
    unlike = _is_unlike(head, run, row, below)
    if below_names or not below:
        return physical and even and unlike
    titled = _has_names_beside(run, row, below[-1])
    if not labels.ordered(values):
        return physical and titled + unlike + even >= 2
    exact = labels.regular(values, 1e-3) and (physical or labels.counts(values))
    return titled or exact or (unlike and (physical or even))


def _labels_points(run: Run) -> bool:
    """X1100 and wl1 do; Sample 1 does not, nor do a few references such as C16 and C18."""
    if labels.names_samples(run.pattern):
        return False
    fewest = 3 if labels.names_points(run.pattern) else FEWEST_UNNAMED_POINTS
    return run.unit or labels.physical(run.known) or len(run.known) >= fewest


def _is_unlike(head: Head, run: Run, row: Row, below: list[Row]) -> bool:
    """Whether the numbers are of another size than those below them."""
    columns = [column for column in spread(run.span, 12) if row[column]]
    sizes = np.abs(head.numbers(row, columns))
    data = np.abs([head.numbers(one, columns) for one in spread(below[::-1], 3)])
    return not below or bool(
        ((sizes > 4 * data) | (4 * sizes < data)).sum() > 0.6 * np.isfinite(data).sum()
    )


def _has_names_beside(run: Run, row: Row, data: Row) -> bool:
    beside = [*range(run.span.start), *range(run.span.stop, len(row.cells))][:50]
    return any(
        id_rank(row[column]) is not None
        or names_axis(row[column])
        or (is_number(data[column]) and row[column][:1].isalpha())
        for column in beside
    )
