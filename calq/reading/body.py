"""The rows below a table's header, with the numbers parsed in bulk."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from calq.arrays import Floats
from calq.errors import InputError
from calq.reading import limits
from calq.reading.axis_labels import split_label
from calq.reading.columns import is_missing_number
from calq.reading.numerals import is_number
from calq.reading.sheet import JOINT, Cut, Sheet
from calq.reading.spectra_cells import parse_spectra
from calq.reading.vocabulary import names_summary

_BATCH_VALUES = 100_000
_LARGE = 1_000_000


@dataclass
class Body:
    numbers: Floats
    """The cells inside the span. NaN marks an empty or missing one."""
    rows: list[int]
    cells: dict[int, list[str]]
    """The other columns, by index."""
    skipped: list[int] = field(default_factory=list)
    """Rows of comments, totals or a repeated header."""


def read_body(
    sheet: Sheet, first: int, span: range, names: Sequence[str], width: int, axis: int | None = None
) -> Body:
    """`width` is how many cells a text file's row has. `axis` is the axis' column, if any."""
    values = bytearray()  # It grows in place, where a list of arrays would be copied to join it.
    rows: list[int] = []
    skipped: list[int] = []
    outside: list[str] = []  # Row after row: a list for each would double the memory.
    batch: list[Cut] = []
    alike: dict[str, str] = {}  # Classes and replicates repeat their cells: they share one string.
    header = (list(names[: span.start]), list(names[span.stop :]))
    needed = max((index + 1 for index, name in enumerate(names) if name), default=0)
    needed = max(needed, span.stop) if span else 0
    others = [*range(span.start), *range(span.stop, width)]

    # Empty rows count too, so that too long a table is refused before it is read.
    length = sheet.length - first + 1
    limits.within(length, limits.ROWS, "rows", sheet.name)
    limits.within(length * len(span), limits.VALUES, "values", sheet.name)
    limits.within(length * len(others), limits.REFERENCE_CELLS, "other cells", sheet.name)

    def flush() -> None:
        if batch and span:
            large = length * len(span) > _LARGE
            values.extend(parse_spectra(batch, sheet, span, names, large).data.cast("B"))
        batch.clear()
        alike.clear()

    cuts = sheet.cuts(first, span)
    for cut in cuts if axis is None else _until_settings(cuts, axis, sheet, skipped):
        if not _plainly_data(cut):
            filled = [cell for cell in _all_cells(cut) if cell]
            if not filled:
                continue
            if _is_remark(filled, cut, len(span), width) or _repeats(cut, span, names):
                skipped.append(cut.number)
                continue
        elif any(header[0]) and (cut.before, cut.after) == header and _repeats(cut, span, names):
            skipped.append(cut.number)
            continue
        if sheet.separator and cut.width != width:
            _check_width(cut, sheet, span, needed, width)
        rows.append(cut.number)
        cells = cut.before + cut.after
        cells = (cells + [""] * (len(others) - len(cells)))[: len(others)]
        outside += map(alike.setdefault, cells, cells)
        batch.append(cut)
        if len(batch) * width >= _BATCH_VALUES:
            flush()
    flush()

    columns = {column: outside[at :: len(others)] for at, column in enumerate(others)}
    count = _rows_before_totals(list(columns.values()), len(rows))
    numbers = np.frombuffer(values).reshape(len(rows), len(span))[:count]
    for cells in columns.values():
        del cells[count:]
    return Body(numbers, rows[:count], columns, skipped + rows[count:])


def _rows_before_totals(columns: list[list[str]], rows: int) -> int:
    def title(row: int) -> str:
        return next((cells[row] for cells in columns if cells[row]), "")

    count = rows
    while count and names_summary(title(count - 1)):
        count -= 1
    if count in (0, rows):
        return rows
    # A word that other rows have too, such as the grade "average", is a class.
    titles = Counter(map(title, range(rows)))
    return count if all(titles[title(row)] == 1 for row in range(count, rows)) else rows


def _until_settings(
    cuts: Iterator[Cut], axis: int, sheet: Sheet, skipped: list[int]
) -> Iterator[Cut]:
    """Instruments list their settings below a spectrum, after an empty row or a heading."""
    previous, apart, ended = None, False, False
    for cut in cuts:
        opening = cut.before[axis] if axis < len(cut.before) else ""
        if not ended and ((axis >= len(cut.before) and cut.after) or is_number(opening)):
            previous, apart = cut.number, False
            yield cut
            continue
        filled = [cell for cell in _all_cells(cut) if cell]
        if len(filled) > 1 and split_label(opening) and not ended:
            previous, apart = cut.number, False
        elif ended and len(filled) > 1 and all(map(is_number, filled)):
            if apart:
                raise InputError(
                    f"{sheet.place(cut.number)}: a second table starts below row {previous}. "
                    "Give each table a file of its own."
                )
            apart = True  # One such row may be a setting, but two are data.
        elif (
            len(filled) > 4
            and len(filled) >= cut.width
            and all(map(is_number, filled[1:]))
            and not names_summary(opening)
        ):
            ended = False  # A value for each spectrum is no setting, and must not be lost.
        elif ended:
            apart = False
        elif previous and (apart or cut.number > previous + 1) and len(filled) > 1:
            ended, apart = not filled[0].startswith(("#", "//")), False
        else:
            apart = len(filled) < 2
        if not ended:
            yield cut
        elif filled:
            skipped.append(cut.number)


def _plainly_data(cut: Cut) -> bool:
    if not isinstance(cut.inside, str):
        return True
    opening = cut.inside[:40].partition(JOINT)[0].strip()
    return (
        bool(cut.before or JOINT in cut.inside)
        and is_number(opening)
        and "#" not in "".join(cut.before[:1])
    )


def _all_cells(cut: Cut) -> list[str]:
    inside = cut.inside.split(JOINT) if isinstance(cut.inside, str) else map(repr, cut.inside)
    return [*cut.before, *(cell.strip() for cell in inside), *cut.after]


def _is_remark(filled: list[str], cut: Cut, points: int, width: int) -> bool:
    """Text that stands between or below the rows of data."""
    numbers = sum(map(is_number, filled))
    if filled[0].startswith(("#", "//")) and not is_missing_number(filled[0]):
        # "#12" may be a sample's id, so a comment must not have the shape of a row.
        return numbers < points or (not points and (len(filled) != width or " " in filled[0][:2]))
    if not points:
        return len(filled) == 1 and width > 1 and filled[0].count(" ") > 2
    if names_summary(filled[0]) and numbers < points:
        return True
    return not is_number(filled[0]) and numbers == 0 and 2 * len(filled) <= max(width, 2)


def _repeats(cut: Cut, span: range, names: Sequence[str]) -> bool:
    """Files that were pasted together repeat their header."""
    if isinstance(cut.inside, str):
        return list(filter(None, _all_cells(cut))) == list(filter(None, names))
    return False


def _check_width(cut: Cut, sheet: Sheet, span: range, needed: int, width: int) -> None:
    if cut.width < needed or (cut.width > width and any(_all_cells(cut)[needed or width :])):
        cause = (
            "A cell is lost or the file is cut short: mend the row or remove it."
            if cut.width < needed
            else "If a cell holds the separator, put the cell in quotation marks."
        )
        raise InputError(
            f"{sheet.place(cut.number)} has {cut.width} cells, but the table has {width} columns. "
            + cause
        )
