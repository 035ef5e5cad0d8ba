"""Whether a sheet has spectra in its rows, spectra in its columns, or only references."""

from functools import cached_property

from calq.arrays import Floats
from calq.errors import InputError
from calq.reading import axis_labels as labels
from calq.reading.axis_column import AxisColumn, find_axis_column, is_spectral
from calq.reading.axis_row import AxisRow, find_axis_row
from calq.reading.head import FEWEST_UNNAMED_POINTS, Head, numeric_share
from calq.reading.sheet import Sheet
from calq.reading.vocabulary import id_rank, names_axis


class Layout(Head):
    def __init__(
        self, sheet: Sheet, header: int | None, stated: str | None, named: bool = False
    ) -> None:
        super().__init__(sheet, header, named)
        self.stated = stated

    @cached_property
    def axis_row(self) -> AxisRow | None:
        return find_axis_row(self)

    @cached_property
    def axis_column(self) -> AxisColumn | None:
        return find_axis_column(self, bool(self.stated))

    @cached_property
    def way(self) -> str | None:
        """The direction in which a spectrum runs; None if the sheet holds no spectra."""
        if self.stated:
            return self.stated
        across, down = self.axis_row, self.axis_column
        if across and down and (labels.ordered(down.values) or labels.regular(down.values)):
            lead = self._for_rows(across, down) - self._for_columns(across, down)
            smoother = labels.smoother_way(
                self.block(down.first, max(across.run.span.start, down.column + 1))
            )
            lead += {"rows": 1, "columns": -1, None: 0}[smoother]
            way = "rows" if lead > 0 else "columns" if lead < 0 else None
        elif across:
            way = "rows"
        elif down and is_spectral(self, down):
            way = "columns"
        elif self.width < FEWEST_UNNAMED_POINTS or numeric_share(self.table[0]) <= 0.8:
            return None
        elif len(self.table) < 4:
            way = "rows"
        else:
            way = labels.smoother_way(self.block(self.table[0], self.width // 2))
        if way is None:
            raise either_way(self.sheet.name)
        return way

    @cached_property
    def keyed_table(self) -> bool:
        """A few named columns that include ids, and nothing like an axis: plainly references."""
        names = self.table[0]
        if self.width >= FEWEST_UNNAMED_POINTS or numeric_share(names) > 0 or self.axis_row:
            return False
        down = self.axis_column
        if down and is_spectral(self, down):
            return False
        return any(id_rank(name) is not None for name in names.cells)

    def _for_rows(self, across: AxisRow, down: AxisColumn) -> int:
        """Both the header and a column could be the axis. This weighs for the header."""
        run, unnamed = across.run, not down.named
        titled = down.titles[-1:] not in ([], [""])
        other_title = titled and unnamed and not down.named_id and down.column not in run.span
        few = len(run.known) < FEWEST_UNNAMED_POINTS and not labels.physical(run.known)
        return (
            _weight(run.known)
            + 2 * run.unit
            + down.named_id
            + (names_axis(run.pattern[0]) and unnamed)
            + (other_title and not down.even)
            # A spectrum that runs down a column has no references beside it.
            + 2 * (run.span.start > down.column + 1 and unnamed)
            - (len(run.known) < 5)
            - few
        )

    def _for_columns(self, across: AxisRow, down: AxisColumn) -> int:
        own_rows = labels.regular(down.values) or down.first is not across.row
        shaped = len(down.values) > 2 and own_rows
        # Below a row of wavelengths come the samples, not further rows of names.
        more_names = any(
            numeric_share(row) > 0.5 or row.filled == self.width
            for row in self.table
            if across.row.number < row.number < down.first.number
        )
        long = self.sheet.length > max(100, 4 * len(across.run.known))
        long = long and down.even and not labels.steps_by_one(down.values)
        long = long and not (labels.may_be_points(across.run.pattern) or across.run.unit)
        return shaped * _weight(down.values) + down.named + down.labelled + more_names + long


def either_way(name: str) -> InputError:
    return InputError(
        f"{name} could hold one spectrum in each row or one in each column. "
        'Set the option "layout" to rows or columns.',
        "layout",
    )


def _weight(values: Floats) -> int:
    """How unlike sample numbers these are."""
    fractions, regular = bool((values % 1).any()), labels.regular(values)
    if not labels.physical(values):
        return int(fractions and regular and len(values) > 4)
    if fractions:
        return 2 + regular
    return 2 if regular and not labels.steps_by_one(values) else 1
