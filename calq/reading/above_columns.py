"""What the rows above spectra in columns say: names, references, the unit and the quantity."""

import re

from calq.errors import InputError
from calq.reading import axis_labels as labels
from calq.reading import vocabulary
from calq.reading.layout import Layout
from calq.reading.numerals import is_number
from calq.reading.parts import quoted
from calq.reading.sample_ids import Named
from calq.reading.sheet import Row
from calq.reading.tables import lacks_corner, may_be_broken_label


def names_rows(layout: Layout, first: Row, x: int | None) -> list[Row]:
    """The header's rows, less any of units, lined up with the data."""
    headers = _header_rows(layout, first, x)
    named = [row for row in headers if not _is_units(row)] or headers[-1:]
    data = layout.table_from(first) if layout.sheet.separator else []
    return [
        Row(row.number, ["", *row.cells]) if lacks_corner(row, data, down=x == 0) else row
        for row in named
    ]


def _header_rows(layout: Layout, first: Row, x: int | None) -> list[Row]:
    above = [row for row in layout.rows if row.number < first.number and row[0][-1:] != "="]
    if above and x is not None and may_be_broken_label((last := above[-1])[x]):
        measured = sum(is_number(cell) and not cell.isdigit() for cell in last.cells)
        points = layout.block(first, x + 1).T
        alike = labels.among(layout.numbers(last, range(x + 1, x + 1 + len(points))), points)
        if measured >= max(first.filled - 1, 1) and (alike or x == first.extent - 1):
            raise no_wavelength(layout.sheet.place(last.number, x), last[x])
    start = 0 if x is None or x == first.extent - 1 else x + 1
    # Lines of settings are narrower than the table, or else end above an empty row.
    rows: list[Row] = []
    for row in above[::-1]:
        fills = row.filled > (x is not None and bool(row[x])) and 2 * row.filled >= first.filled
        fits = row.extent <= max(len(first.cells), layout.width) and row.extent > start
        apart = bool(rows) and rows[-1].number - row.number > 1 and first.filled <= 3
        reaches = row.extent >= first.extent - 1 or row.filled > 2
        # References that few samples have, or names that each stand above several columns.
        sparse = first.filled > 4 and 2 * row.extent > first.extent and row.filled > 2
        sparse = sparse and (not rows or rows[-1].number == row.number + 1) and start == 1
        if (fills or sparse) and fits and not apart and (reaches or (rows and first.filled > 4)):
            rows.append(row)
        elif rows and row.filled == 1 and row.number + 1 == rows[-1].number and first.filled > 4:
            continue
        elif rows and first.filled <= 4:
            break
    return rows[::-1]


def _is_units(row: Row) -> bool:
    return all(map(vocabulary.is_unit, filter(None, row.cells)))


def no_wavelength(place: str, cell: str) -> InputError:
    return InputError(
        f"{place}: {quoted(cell)} is not a wavelength. Fix the cell or remove the row; "
        "references belong above the wavelengths."
    )


def header_columns(
    headers: list[Row], kept: list[int], x: int | None, copies: set[int]
) -> list[Named]:
    """Each header row as a column, named by its cell above the axis."""
    described = []
    for row in headers:
        # Where each spectrum has its own axis column, its name stands above that.
        cells = [
            row[at] or (row[at - 1] if copies and (at - 1 in copies or at - 1 == x) else "")
            for at in kept
        ]
        name = "" if x is None else row[x].removesuffix(":").strip()
        if copies and not row[kept[0]]:
            name = ""
        corner = vocabulary.names_axis(name) or (is_number(name) and row is headers[0])
        if vocabulary.id_rank(name) is None and corner:
            name = ""
        if len(set(cells)) > 1 or name or not vocabulary.names_signal(cells[0]):
            described.append((name, cells))
    keyed = any(vocabulary.id_rank(name) is not None for name, _ in described)
    if len(described) == 1 and not keyed and len(set(described[0][1])) == len(kept):
        name, cells = described[0]
        if not name or not any(map(is_number, cells)):
            return [("", cells)]
    if keyed:
        return [(name or "label", cells) for name, cells in described]
    return sorted(described, key=lambda column: bool(column[0]))


def written_above(layout: Layout, first: Row, column: int) -> list[str]:
    """The axis's name and unit, as against the settings and titles further up."""
    above = [row[column] for row in layout.rows if row.number < first.number][-2:]
    return [cell for cell in above if vocabulary.names_axis(cell) or vocabulary.is_unit(cell)]


def stated_quantity(layout: Layout, first: Row, column: int) -> str | None:
    """What a lone spectrum's column is called, or what the settings above it say."""
    above = [row for row in layout.rows if row.number < first.number]
    names = [row[column] for row in above[-2:]]
    names = [name for name in names if name == "A" or vocabulary.names_signal(name)]
    settings = (re.match(r"(?i)#*y ?units\W+(.*)", " ".join(row.cells)) for row in above)
    names += [match[1] for match in settings if match]
    return next(filter(None, map(vocabulary.quantity, names)), None)
