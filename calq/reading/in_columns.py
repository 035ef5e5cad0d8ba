"""A table with the axis down one column, and one spectrum in each of the others."""

import re

import numpy as np

from calq.arrays import Floats
from calq.errors import InputError
from calq.reading import axis_labels as labels
from calq.reading import limits, vocabulary
from calq.reading.above_columns import (
    header_columns,
    names_rows,
    no_wavelength,
    stated_quantity,
    written_above,
)
from calq.reading.axis_column import AxisColumn, differs_from_spectra
from calq.reading.axis_units import stated_unit
from calq.reading.body import Body
from calq.reading.head import numeric_share
from calq.reading.layout import Layout
from calq.reading.numerals import is_number, numeral
from calq.reading.options import ReadOptions
from calq.reading.parts import Records, Spectra, quoted
from calq.reading.records import make_records
from calq.reading.sheet import Row, Sheet
from calq.reading.signals import choose_signal, is_axis_again
from calq.reading.soundness import check_complete, continuous_points, without_non_samples
from calq.reading.tables import read_table_body, stated_span


def read_columns(layout: Layout, options: ReadOptions) -> Spectra:
    sheet, found = layout.sheet, layout.axis_column
    first, x = layout.first_numbers, None
    if found and differs_from_spectra(layout, found):
        first, x = found.first, found.column
        _check_no_blank_start(layout, found)
    _check_decimal_commas(layout, first)
    headers = names_rows(layout, first, x)
    title = headers[-1] if headers else Row(0, [])
    notes: list[str] = []
    span = _span(layout, first, x, title, options.spectra, notes)

    body, axis = _read_points(sheet, first, x, title, span, notes)
    limits.within_shape(len(span), len(body.rows), sheet.name)

    axis, strays = _take_strays(sheet, body, axis, x, span, notes)
    headers += strays

    columns = dict(zip(span, body.numbers.T, strict=True))
    kept = [at for at in span if title[at] or not np.isnan(columns[at]).all()]
    copies = {
        at
        for at in kept
        if is_axis_again(columns[at], axis, title[at], sheet.place(first.number, at))
    }
    kept = [at for at in kept if at not in copies]
    while len(kept) > 2 and vocabulary.names_summary(title[kept[-1]]):
        notes.append(f"{sheet.name}: the column {quoted(title[kept.pop()])} was left out.")
    if not kept:
        raise InputError(f"{sheet.name} has an axis but no spectra.")
    if not options.spectra:
        signals = {at: columns[at] for at in kept}
        kept = choose_signal(signals, title, options.signal, sheet.name, notes) or kept

    values = np.array([columns[at] for at in kept])
    check_complete(
        values, lambda row, at: sheet.place(body.rows[at], title[kept[row]] or kept[row])
    )
    if x is not None and not options.spectra:
        _check_ends(sheet, body.rows, values, axis, span)
    unit = None if x is None else stated_unit(first[x], *written_above(layout, first, x))
    corners = [row[x] for row in headers if x is not None]
    keyed = any(vocabulary.id_rank(corner) in (0, 1, 2) for corner in corners)
    picked = (
        len(span) - len(copies) > 1
        and options.signal
        and not vocabulary.names_signal(title[kept[0]])
    )
    if len(kept) == 1 and not picked and (not keyed or vocabulary.names_axis(corners[-1])):
        named = title[kept[0]]
        kind = stated_quantity(layout, first, kept[0])
        records = Records(sheet.name, [sheet.name], notes=notes)
        return Spectra(values, axis, records, "one spectrum in each file", kind, [named], unit)

    places = [f"{sheet.name}, column {at + 1}" for at in kept]
    described = header_columns(headers, kept, x, copies)
    records = make_records(sheet.name, places, described, sheet.decimal, options)
    records.notes[:0] = notes
    if records.id_column == "first column":
        records.id_column = "header"
    part = Spectra(values, axis, records, "one spectrum in each column", unit=unit)
    return part if options.ids else without_non_samples(part)


def read_bare_spectrum(sheet: Sheet) -> Spectra | None:
    """A short cut for the commonest file of a folder: an even axis and its values, and no more."""
    numbers = sheet.only_numbers(1, ".") if sheet.length >= 100 else None
    if numbers is None or numbers.shape[1] != 2 or len(numbers) < 100:
        return None
    axis, values = numbers.T.copy()
    steps = np.diff(axis)
    even = np.abs(steps / steps[0] - 1).max() < 0.5
    # Steps of one may be the numbers of samples, and whole values the halves of "0,123".
    if not (even and abs(steps[0]) != 1 and axis.min() >= 180 and (values[:20] % 1).any()):
        return None
    check_complete(values[None], lambda _, point: sheet.place(point + 1, 1))
    records = Records(sheet.name, [sheet.name])
    return Spectra(values[None], axis, records, "one spectrum in each file", None, [""])


def _span(
    layout: Layout, first: Row, x: int | None, title: Row, stated: str | None, notes: list[str]
) -> range:
    name = layout.sheet.name
    data = [first, *(row for row in layout.table_from(first)[:20] if numeric_share(row) >= 0.5)]
    stop = max(row.extent for row in [title, *data])
    if stated:
        span = stated_span(stated, title.cells, stop, name)
        if x in span:
            raise InputError(f'{name}: the option "spectra" must leave out the axis.', "spectra")
        return span
    if x and x == stop - 1:
        return range(next(at for at, cell in enumerate(first.cells) if cell), x)
    start = 0 if x is None else x + 1
    while stop > start + 1 and not any(is_number(row[stop - 1]) for row in data):
        stop -= 1
        if title[stop] or first[stop]:
            notes.append(f"{name}: column {stop + 1} holds no numbers, and was left out.")
    return range(start, stop)


def _check_no_blank_start(layout: Layout, found: AxisColumn) -> None:
    """In a lone spectrum, a first point that has lost its value would pass for a title."""
    above = [row for row in layout.rows if row.number == found.first.number - 1 and row.filled == 1]
    if above and layout.width == 2 and layout.sheet.separator != " " and above[0].cells[1:]:
        before, (first, second) = layout.numbers(above[0], [found.column])[0], found.values[:2]
        if abs(2 * first - second - before) < abs(second - first) / 2:
            place = layout.sheet.place(above[0].number)
            raise InputError(f"{place}: the value is missing. Fill in the cell or remove the row.")


def _read_points(
    sheet: Sheet, first: Row, x: int | None, title: Row, span: range, notes: list[str]
) -> tuple[Body, Floats]:
    """The table's body, and the axis."""
    limits.within(sheet.length - first.number + 1, limits.POINTS, "rows of points", sheet.name)
    # An instrument's export is mostly this simple, and a folder holds thousands of them.
    plain = sheet.only_numbers(first.number, sheet.decimal.mark)
    if plain is not None and x is not None and plain.shape[1] == span.stop > x:
        rows = list(range(first.number, first.number + len(plain)))
        return Body(plain[:, span.start :], rows, {}), plain[:, x].copy()

    spare = [""] * (len(first.cells) - len(title.cells))
    names = title.cells + spare if len(title.cells) >= span.stop else []
    body = read_table_body(sheet, first, span, names, notes, axis=x)
    if x is None:
        notes.append(f"{sheet.name} gives no wavelengths, so its points are numbered.")
        return body, np.arange(1.0, len(body.rows) + 1)
    cells = body.cells[x]
    axis = labels.axis_values(cells, sheet.decimal, lambda index: sheet.place(body.rows[index], x))
    if np.isnan(axis).any():
        index = int(np.argmax(np.isnan(axis)))
        raise no_wavelength(sheet.place(body.rows[index], x), cells[index])
    return body, axis


def _take_strays(
    sheet: Sheet, body: Body, axis: Floats, x: int | None, span: range, notes: list[str]
) -> tuple[Floats, list[Row]]:
    """Take references that are named by a number out of the body, as further rows of the header."""
    start = labels.strays(axis)
    stop = len(axis) - labels.strays(axis[start:][::-1])
    rows = []
    for at in [*range(start), *range(stop, len(axis))]:
        place = sheet.place(body.rows[at], x)
        if labels.among(body.numbers[at], body.numbers[start:stop].T):
            raise InputError(
                f"{place}: {axis[at]:g} stands apart from the wavelengths, and could be a point or "
                "a reference. Give the row a name in words, or remove it."
            )
        notes.append(f"{place}: {axis[at]:g} was not read as a wavelength.")
        cells = [numeral(one).replace(".", sheet.decimal.mark) for one in body.numbers[at].tolist()]
        name = numeral(float(axis[at]))  # The axis may stand on either side.
        rows.append(Row(body.rows[at], [*[name] * span.start, *cells, name]))
    body.numbers, body.rows = body.numbers[start:stop], body.rows[start:stop]
    return axis[start:stop], rows


def _check_ends(sheet: Sheet, rows: list[int], values: Floats, axis: Floats, span: range) -> None:
    kept = continuous_points(values, axis)
    if len(kept) < len(rows):
        raise InputError(
            f"{sheet.place(rows[0 if kept.start else -1])} does not continue the spectra, and may "
            "be a reference. Put it above the wavelengths under a name in words, or set the "
            f'option "spectra" to {span[0] + 1}:{span[-1] + 1} to keep it as a point.',
            "spectra",
        )


def _check_decimal_commas(layout: Layout, first: Row) -> None:
    """Unquoted, "400,5,0,123" would pass for an axis and three spectra."""
    rows = [row.cells for row in layout.table_from(first)]
    if layout.sheet.separator != "," or not all(cell.lstrip("-").isdigit() for cell in rows[0]):
        return
    cells = [cell for row in rows for cell in row]
    split = any(re.fullmatch(r"0\d+|-0", cell) for cell in cells) or (
        len(rows[0]) > 2 and all(row[-2:-1] == ["0"] for row in rows)
    )
    if split and not any("." in cell for cell in cells):
        raise InputError(
            f"{layout.sheet.place(first.number)}: commas separate the cells and seem also to be "
            "decimal marks. Save the file with semicolons or with decimal points."
        )
