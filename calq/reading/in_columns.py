"""A table with the axis down one column, and one spectrum in each of the others."""

import re

import numpy as np

from calq.arrays import Floats
from calq.dataset import name_key
from calq.errors import InputError, listing
from calq.reading import axis_labels as labels
from calq.reading import limits, vocabulary
from calq.reading.layout import Layout, numeric_share
from calq.reading.numerals import is_number
from calq.reading.options import ReadOptions
from calq.reading.parts import Records, Spectra, quoted
from calq.reading.records import Named, make_records
from calq.reading.sheet import Row
from calq.reading.tables import check_complete, lacks_corner, read_table_body, stated_span


def read_columns(layout: Layout, options: ReadOptions) -> Spectra:
    sheet, found = layout.sheet, layout.axis_column
    if found and not layout.has_axis_down(found):
        found = None
    first = found.first if found else layout.first_numbers
    x = found.column if found else None
    headers = _header_rows(layout, first, x)
    titled = [row for row in headers if not _is_units(row, x)] or headers[-1:]
    data = [row for row in layout.table if row.number >= first.number]
    if sheet.separator:
        titled = [
            Row(row.number, ["", *row.cells]) if lacks_corner(row, data, down=x == 0) else row
            for row in titled
        ]
    names = titled[-1].cells if titled else []

    extent = max(
        row.extent
        for row in [*titled, *layout.table[-20:], first]
        if numeric_share(row) > 0.5 or row in titled or row is first
    )
    if options.spectra:
        span = stated_span(options.spectra, names, extent, sheet.name)
    elif x is not None and x == extent - 1:
        span = range(next(at for at, cell in enumerate(first.cells) if cell), x)
    else:
        span = range(0 if x is None else x + 1, extent)
    if x in span or not span:
        raise InputError(f'{sheet.name}: the option "spectra" must leave out the axis.', "spectra")
    _check_decimal_commas(layout, first)

    notes: list[str] = []
    padded = names + [""] * (len(first.cells) - len(names)) if len(names) >= extent else []
    body = read_table_body(sheet, first, span, padded, notes)
    limits.within_shape(len(span), len(body.rows), sheet.name)
    if x is None:
        axis = np.arange(1.0, len(body.rows) + 1)
        notes.append(f"{sheet.name} gives no wavelengths, so its points are numbered.")
    else:
        axis = labels.axis_values(
            body.cells[x], sheet.decimal, lambda index: sheet.place(body.rows[index], x)
        )
        for index in np.flatnonzero(np.isnan(axis))[:1].tolist():
            raise _no_wavelength(sheet.place(body.rows[index], x), body.cells[x][index])

    title = Row(0, names)
    kept = [at for at in span if title[at] or not np.isnan(body.numbers[:, at - span.start]).all()]
    copies = {
        at
        for at in kept
        if _is_axis_again(
            body.numbers[:, at - span.start], axis, title[at], sheet.place(first.number, at)
        )
    }
    kept = [at for at in kept if at not in copies]
    while len(kept) > 2 and vocabulary.names_summary(title[kept[-1]]):
        notes.append(f"{sheet.name}: the column {quoted(title[kept.pop()])} was left out.")
    if not kept:
        raise InputError(f"{sheet.name} has an axis but no spectra.")
    signals = (
        None if options.spectra else _choose_signal(kept, title, options.signal, sheet.name, notes)
    )
    kept = signals or kept

    values = np.ascontiguousarray(body.numbers.T[[at - span.start for at in kept]])
    check_complete(
        values, lambda row, at: sheet.place(body.rows[at], title[kept[row]] or kept[row])
    )
    keyed = any(vocabulary.id_rank(row[x]) in (0, 1, 2) for row in titled if x is not None)
    if len(kept) == 1 and not keyed and (signals or len(span) == 1):
        records = Records(sheet.name, [sheet.name], notes=notes)
        named = title[kept[0]]
        kind = vocabulary.quantity(named) if vocabulary.names_signal(named) else None
        return Spectra(values, axis, records, "one spectrum in each file", kind, [named])

    places = [f"{sheet.name}, column {at + 1}" for at in kept]
    described = _describe(titled, kept, x, copies)
    records = make_records(sheet.name, places, described, sheet.decimal, options)
    records.notes[:0] = notes
    if records.id_column == "first column":
        records.id_column = "header"
    return Spectra(values, axis, records, "one spectrum in each column")


def _header_rows(layout: Layout, first: Row, x: int | None) -> list[Row]:
    above = [row for row in layout.rows if row.number < first.number]
    if above and x is not None and numeric_share(last := above[-1]) >= 0.5:
        measured = sum(is_number(cell) and not cell.isdigit() for cell in last.cells)
        if measured >= first.filled - 1 and (not last[x] or re.search(r"\d{3}", last[x])):
            raise _no_wavelength(layout.sheet.place(last.number, x), last[x])
    start = 0 if x is None or x == first.extent - 1 else x + 1
    # Lines of settings are narrower than the table, or else end above an empty row.
    rows: list[Row] = []
    for row in above[::-1]:
        fills = row.filled > (x is not None and bool(row[x])) and 2 * row.filled >= first.filled
        fits = row.extent <= max(len(first.cells), layout.width) and row.extent > start
        apart = bool(rows) and rows[-1].number - row.number > 1 and first.filled <= 3
        reaches = row.extent >= first.extent - 1 or row.filled > 2
        if fills and fits and not apart and (reaches or (rows and first.filled > 4)):
            rows.append(row)
        elif rows and row.filled == 1 and row.number + 1 == rows[-1].number and first.filled > 4:
            continue
        elif rows and first.filled <= 4:
            break
    return rows[::-1]


def _is_units(row: Row, x: int | None) -> bool:
    return all(vocabulary.is_unit(cell) for at, cell in enumerate(row.cells) if cell and at != x)


def _no_wavelength(place: str, cell: str) -> InputError:
    return InputError(
        f"{place}: {quoted(cell)} is not a wavelength. Fix the cell or remove the row."
    )


def _check_decimal_commas(layout: Layout, first: Row) -> None:
    """Unquoted, "400,5,0,123" would pass for an axis and three spectra."""
    rows = [row.cells for row in layout.table if row.number >= first.number]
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


def _is_axis_again(values: Floats, axis: Floats, name: str, place: str) -> bool:
    """Some instruments write the axis before every spectrum, or in two units."""
    ends = values[[0, -1]]
    if np.array_equal(values, axis) or (
        labels.reciprocal(ends, axis[[0, -1]]) and labels.reciprocal(values, axis)
    ):
        return True
    named = vocabulary.names_axis(name) and len(vocabulary.letters(name)) > 1
    if named and labels.counts(values):
        return True
    near = abs(values[0] - axis[0]) < 0.05 * abs(axis[0]) and labels.physical(axis)
    if (named or (near and labels.regular(values, 0.01))) and labels.ordered(values):
        raise InputError(
            f"{place} starts a second axis, which differs from the first. Save the spectra of "
            'each axis in a file of their own, and set the option "resample".'
        )
    return False


def _choose_signal(
    kept: list[int], title: Row, wanted: str | None, name: str, notes: list[str]
) -> list[int] | None:
    """The one column to read, if the columns are signals of one sample rather than samples."""
    options = listing(title[at] or at + 1 for at in kept)
    if wanted and len(kept) > 1:
        chosen = [at for at in kept if name_key(wanted) in (name_key(title[at]), str(at + 1))]
        if not chosen:
            raise InputError(
                f'{name} has no column "{wanted}". Set the option "signal" to one of: {options}.',
                "signal",
            )
        return chosen
    names = [title[at] for at in kept]
    signals = sum(map(vocabulary.names_signal, names))
    results = [
        at for at in kept if vocabulary.names_signal(title[at]) and vocabulary.quantity(title[at])
    ]
    if len(set(names)) == 1 or not (signals == len(kept) or (results and len(kept) <= 8)):
        return None
    if len(results) != 1:
        raise InputError(
            f'{name} holds several signals. Set the option "signal" to one of: {options}; or, if '
            f'each is a sample, set the option "spectra" to {kept[0] + 1}:{kept[-1] + 1}.',
            "signal",
        )
    notes.append(
        f'Of the signals {options}, {title[results[0]]} was read. The option "signal" chooses another.'
    )
    return results


def _describe(headers: list[Row], kept: list[int], x: int | None, copies: set[int]) -> list[Named]:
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
        if vocabulary.id_rank(name) is None and (vocabulary.names_axis(name) or is_number(name)):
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
