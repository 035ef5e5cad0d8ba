"""What every layout of a table shares, and the table that holds only references."""

import re
from collections.abc import Sequence
from string import digits

from calq.dataset import name_key
from calq.errors import InputError, listing
from calq.reading import limits
from calq.reading.axis_labels import split_label
from calq.reading.body import Body, read_body
from calq.reading.columns import is_missing_number
from calq.reading.head import Head, numeric_share
from calq.reading.layout import Layout
from calq.reading.numerals import is_number
from calq.reading.options import ReadOptions
from calq.reading.parts import Records
from calq.reading.records import make_records
from calq.reading.sheet import Row, Sheet
from calq.reading.vocabulary import id_rank, is_unit, names_axis


def read_references(layout: Layout, options: ReadOptions) -> Records:
    sheet = layout.sheet
    limits.within(layout.width, limits.REFERENCE_COLUMNS, "columns but no axis", sheet.name)
    header = _reference_header(layout)
    below = [row for row in layout.rows if header is None or row.number > header.number]
    if header and below[1:] and _is_units(below[0], below[1]):
        below = below[1:]
    if not below:
        return Records(sheet.name, [])
    first = below[0] if header else layout.table[0]
    names = column_names(layout, header, first) if header else []
    notes: list[str] = []
    body = read_table_body(sheet, first, range(0), names, notes)
    columns = [(names[at] if at < len(names) else "", cells) for at, cells in body.cells.items()]
    if not header and len(columns) == 1:
        columns = [("column 1", columns[0][1])]
    places = [sheet.place(row) for row in body.rows]
    records = make_records(sheet.name, places, columns, sheet.decimal, options)
    records.notes[:0] = notes
    return records


def _reference_header(layout: Layout) -> Row | None:
    if layout.headless or layout.header is not None:
        return None if layout.headless else layout.rows[0]
    widest = max(row.filled for row in layout.rows)
    for row in layout.rows[:50]:
        if row.filled >= max(widest - 1, min(widest, 2)):
            keyed = any(id_rank(cell) is not None for cell in row.cells)
            if keyed and not row[0].endswith(":") and (row.filled == widest or widest > 3):
                return row
    first = next((row for row in layout.table if numeric_share(row) > 0), None)
    above = [row for row in layout.rows if first is None or row.number < first.number]
    above = [row for row in above if not _is_units(row, first or row)] or above
    if first is None:
        return next(row for row in above if row.filled == max(one.filled for one in above))
    full = [row for row in above if row.filled >= max(first.filled - 1, 1)]
    if not full and numeric_share(first) < 0.5 and numeric_share(layout.table[-1]) >= 0.5:
        return first
    return max(full[::-1], key=lambda row: min(row.filled, first.filled), default=None)


def _is_units(row: Row, data: Row) -> bool:
    """Text where the data has numbers, which is a unit or stands beside no id."""
    units = any(is_unit(cell) or "/" in cell for cell in row.cells)
    is_id = row[0].rstrip(digits) == data[0].rstrip(digits)  # "CM-1", above "CM-2".
    no_id = not row[0] or (is_unit(row[0]) and not is_id)
    return numeric_share(row) == 0 < numeric_share(data) and units and no_id


def column_names(layout: Head, header: Row, first: Row) -> list[str]:
    """Each column's name, lined up with the data."""
    names = list(header.cells)
    data = layout.table_from(first)
    if layout.sheet.separator and lacks_corner(header, data):
        return ["", *names]
    # A header of two rows names the references in one and the wavelengths in the other.
    for row in layout.rows:
        if header.number - 1 <= row.number < first.number and row.number != header.number:
            beside = row.filled > 1 and (row.number > header.number or len(row.cells) > 2)
            for column, cell in enumerate(row.cells[: len(names)] if beside else []):
                if not names[column] and not is_number(cell) and first[column]:
                    names[column] = cell
    return names


def lacks_corner(header: Row, data: list[Row], down: bool = False) -> bool:
    """R gives its column of row names no cell in the header."""
    if not data or any(len(row.cells) != len(header.cells) + 1 for row in data):
        return False
    if all(row.extent <= header.extent for row in data):
        return False
    row_names = [row[0] for row in data]
    measured = [is_number(row[1]) and not row[1].isdigit() for row in data]
    if (id_rank(header[0]) is not None or names_axis(header[0])) and any(measured):
        return False
    return len(set(row_names)) == len(data) and (
        down or not any(is_number(name) and not name.isdigit() for name in row_names)
    )


def read_table_body(
    sheet: Sheet,
    first: Row,
    span: range,
    names: Sequence[str],
    notes: list[str],
    axis: int | None = None,
) -> Body:
    width = max(len(names) or len(first.cells), span.stop if sheet.separator is None else 0)
    body = read_body(sheet, first.number, span, names, width, axis)
    if body.skipped:
        notes.append(
            f"{sheet.name}: rows of comments, totals or repeated names were left out "
            f"({listing(body.skipped)})."
        )
    if span and not body.rows:
        raise InputError(f"{sheet.name} has a header but no spectra below it.")
    return body


def stated_span(option: str, names: Sequence[str], width: int, name: str) -> range:
    """The columns that the option "spectra" means: both by name, or else both by number."""
    ends = [end.strip() for end in option.split(":")]
    by_name: dict[str, int] = {}
    for column, title in reversed(list(enumerate(names))):
        by_name[name_key(title)] = column
    numbered = {label[1]: at for at, title in enumerate(names) if (label := split_label(title))}
    found = [by_name.get(name_key(end)) for end in ends]
    if None in found and all(
        end.isascii() and end.isdigit() and int(end[:9]) <= width for end in ends
    ):
        found = [int(end) - 1 for end in ends]
    elif None in found:
        found = [numbered.get(end) for end in ends]
    columns = sorted(column for column in found if column is not None and column >= 0)
    if len(ends) != 2 or len(columns) != 2:
        raise InputError(
            f'{name} has no columns "{option}". Set the option "spectra" to the first and last '
            f"column, by name or by number, as in 2:{width}.",
            "spectra",
        )
    return range(columns[0], columns[1] + 1)


def may_be_broken_label(cell: str) -> bool:
    """Whether this, beside the axis, may be a wavelength that was mistyped or lost."""
    return is_missing_number(cell) or bool(re.search(r"\d{3}|\d\d[OIl]|^-?[Ii]nf", cell))
