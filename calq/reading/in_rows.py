"""A table with one spectrum in each row."""

import numpy as np

from calq.arrays import Floats
from calq.errors import InputError, listing
from calq.reading import axis_labels as labels
from calq.reading.axis_row import AxisRow
from calq.reading.axis_units import stated_unit
from calq.reading.body import Body
from calq.reading.head import FEWEST_UNNAMED_POINTS, numeric_share
from calq.reading.layout import Layout
from calq.reading.numerals import is_number, rough_numbers
from calq.reading.options import ReadOptions
from calq.reading.parts import Spectra, quoted
from calq.reading.records import make_records
from calq.reading.sheet import Row, Sheet, spread
from calq.reading.signals import are_signals
from calq.reading.soundness import check_complete, check_ends, without_non_samples
from calq.reading.tables import (
    column_names,
    may_be_broken_label,
    read_table_body,
    stated_span,
)
from calq.reading.vocabulary import names_axis, names_signal, quantity

_SET_SPECTRA = 'set the option "spectra" to the first and last column of the spectra, as in'


def read_rows(layout: Layout, options: ReadOptions) -> Spectra:
    sheet = layout.sheet
    notes: list[str] = []
    header, first = _header(layout, notes)
    names = column_names(layout, header, first) if header else []
    found = layout.axis_row
    if found and names == found.row.cells:
        runs = found.runs
    else:
        runs = labels.find_runs(names, sheet.decimal) if found or options.spectra else []
    if options.spectra:
        span = stated_span(options.spectra, names, max(len(names), first.extent), sheet.name)
    elif header and runs:
        span = _labelled_span(runs, names, layout, header)
    else:
        span = _numeric_span(layout, first)

    body = read_table_body(sheet, first, span, names, notes)
    title = Row(header.number if header else 0, names)
    values, axis = _along_axis(sheet, title, span, body.numbers)
    places = [sheet.place(row) for row in body.rows]
    if header:
        _check_no_axis_among(values, axis, places)
    check_complete(values, lambda row, point: f"{places[row]}, column {axis[point]:g}")
    if labels.counts(axis):
        notes.append(f"{sheet.name} gives no wavelengths, so its points are numbered.")
    elif options.spectra:
        # Wavelengths that were left out are not references.
        for run in runs[:1] + [run for run in runs if _is_spectra(run)]:
            for column in run.span:
                body.cells.pop(column, None)
    if header and not options.spectra:
        _check_neighbours(sheet, title, span, body)
    if not options.spectra:
        check_ends(body.numbers, span, sheet.name, None if labels.counts(axis) else axis)

    columns = [(names[at] if at < len(names) else "", cells) for at, cells in body.cells.items()]
    if span.start == 1 and names_axis(title[0]) and len(title[0]) > 1:
        columns[0] = ("", columns[0][1])  # The corner names the header row, not the ids below it.
    records = make_records(sheet.name, places, columns, sheet.decimal, options)
    records.notes[:0] = notes
    if not options.ids and are_signals(records.ids or []):
        raise InputError(
            f"{sheet.name} holds the signals {listing(records.ids or [])} in its rows. Keep only "
            'the row of the result, or set the option "ids" to none to read each as a sample.',
            "ids",
        )
    corner = title[span.start - 1] if span.start else ""
    unit = stated_unit(title[span.start], corner if names_axis(corner) else "")
    unit = None if labels.counts(axis) else unit
    part = Spectra(values, axis, records, "one spectrum in each row", unit=unit)
    if records.ids and len(records) == 1 and names_signal(records.ids[0]):
        part.quantity, records.ids, records.id_column = quantity(records.ids[0]), None, None
    return part if options.ids else without_non_samples(part)


def _along_axis(sheet: Sheet, title: Row, span: range, values: Floats) -> tuple[Floats, Floats]:
    """The spectra and their axis, less any empty column that only spaces the table."""
    axis = labels.axis_values(
        [title[at] for at in span], sheet.decimal, lambda at: sheet.place(title.number, span[at])
    )
    named = np.isfinite(axis)
    if named.all():
        return values, axis
    if not named.any():
        return values, np.arange(1.0, len(span) + 1)
    if (nameless := ~named & np.isfinite(values).any(axis=0)).any():
        column = span[int(np.argmax(nameless))]
        raise InputError(
            f"{sheet.place(title.number, column)}: {quoted(title[column])} is not a wavelength. "
            "Fix the column's name."
        )
    return values[:, named], axis[named]


def _check_no_axis_among(values: Floats, axis: Floats, places: list[str]) -> None:
    """Tables that were pasted together bring their own rows of wavelengths."""
    ends = values[:, [0, -1]]
    large = ends.min(axis=1) > max(100, 4 * np.abs(values[0]).max())
    for row in np.flatnonzero(large | (ends == axis[[0, -1]]).all(axis=1)).tolist():
        if np.array_equal(values[row], axis):
            raise InputError(f"{places[row]} repeats the axis. Remove the row.")
        if large[row] and labels.ordered(values[row]) and labels.regular(values[row], 0.02):
            raise InputError(
                f"{places[row]} holds a second axis, which differs from the first. Save the "
                'spectra of each axis in a file of their own, and set the option "resample".'
            )


def _check_neighbours(sheet: Sheet, title: Row, span: range, body: Body) -> None:
    """A point at either end whose label is broken would pass for a column of references."""
    settle = f"{_SET_SPECTRA} {title[span[0]]}:{title[span[-1]]}."
    for column, edge in ((span.start - 1, 0), (span.stop, -1)):
        cells = body.cells.get(column, [""])[:50]
        if ";" in title[column]:  # A spreadsheet that saw one column has added empty ones.
            cells = [cell.rstrip(";") for cell in cells]
        if not (may_be_broken_label(title[column]) and all(map(is_number, cells))):
            continue
        place = sheet.place(title.number, column)
        if edge and not title[column]:
            raise InputError(
                f"{place} has no name, so the names may be shifted against the values. "
                f"Name the column, or {settle}",
                "spectra",
            )
        spectra = body.numbers[:50]
        numbers = rough_numbers(cells, sheet.decimal)
        gap = np.abs(numbers - spectra[:, edge])
        steps = np.nan_to_num(np.abs(np.diff(spectra, axis=1))).max(axis=1, initial=0)
        if not all(map(str.isdigit, cells)) and np.median(gap) <= 2 * np.median(steps):
            raise InputError(
                f"{place}: {quoted(title[column])} is not a wavelength, but its values continue "
                f"the spectra. Fix its name, or {settle}",
                "spectra",
            )
        label, own = labels.split_label(title[column]), labels.split_label(title[span[edge]])
        if label and own and label[0] == own[0] and labels.among(numbers, spectra):
            raise InputError(
                f"{place}: {quoted(title[column])} stands apart from the wavelengths, and could "
                f"be a point or a reference. Rename it, or {settle}",
                "spectra",
            )


def _header(layout: Layout, notes: list[str]) -> tuple[Row | None, Row]:
    """The row of names, if there is one, and the first row of data."""
    found = layout.axis_row
    if found is None:
        first = layout.first_numbers
        above = [row for row in layout.table if row.number < first.number]
        return (above[-1 if layout.header is None else 0] if above else None), first
    header = found.row
    for row in (row for row in layout.rows if row.number > found.row.number):
        inside = [row[column] for column in spread(found.run.span, 20)]
        if other := _second_axis(layout, found, row):
            if labels.counts(found.run.known) and layout.header is None:
                header = Row(
                    row.number,
                    [
                        row[at] if at in found.run.span else header[at] or row[at]
                        for at in range(len(header.cells))
                    ],
                )
            notes.append(
                f"{layout.sheet.name} has an axis in row {found.row.number} and in row {other}; "
                f'row {header.number} was used. The option "header" chooses between them.'
            )
        elif any(is_number(cell.removesuffix("%")) for cell in inside) or (
            numeric_share(row) > 0 and row.filled > 1
        ):
            return header, row
    raise InputError(f"{layout.sheet.name} has a header but no spectra below it.")


def _second_axis(layout: Layout, found: AxisRow, row: Row) -> int | None:
    """The same points in another unit, or their wavelengths below their numbers."""
    columns = list(spread(found.run.span, 50))
    first = found.run.values[[column - found.run.span.start for column in columns]]
    second = layout.numbers(row, columns)
    if len(columns) < 3 or not np.isfinite(second).all() or not labels.ordered(second):
        return None
    numbered = labels.counts(found.run.known) and labels.physical(second)
    numbered = numbered and labels.regular(second, 0.05) and row is not layout.rows[-1]
    if numbered:
        last = layout.numbers(layout.table[-1], columns)
        numbered = not (labels.ordered(last) and labels.physical(last))
    counted = len(columns) > 8 and second[0] <= columns[0] + 1
    counted = counted and np.array_equal(np.diff(second), np.diff(columns))
    return row.number if numbered or counted or labels.reciprocal(first, second) else None


def _labelled_span(runs: list[labels.Run], names: list[str], layout: Layout, header: Row) -> range:
    main, *others = runs
    ends = f"{names[main.span[0]]}:{names[main.span[-1]]}"
    for other in others:
        same = other.pattern == main.pattern and _continues(main, other)
        if same or _is_spectra(other):
            before, after = sorted((main.span, other.span), key=lambda span: span.start)
            if same:
                raise InputError(
                    f"{layout.sheet.place(header.number, before.stop)}: "
                    f"{quoted(names[before.stop])} stands among the wavelengths. "
                    f"Fix or move it, or {_SET_SPECTRA} {ends}.",
                    "spectra",
                )
            raise InputError(
                f"{layout.sheet.name} has two sets of spectra, from {quoted(names[before.start])} "
                f"and from {quoted(names[after.start])}. To choose one, {_SET_SPECTRA} {ends}.",
                "spectra",
            )
    return main.span


def _is_spectra(run: labels.Run) -> bool:
    """Beside the axis, C4 to C24 are references, but mir600 to mir4000 are further spectra."""
    many = len(run.known) >= FEWEST_UNNAMED_POINTS
    pointed = labels.may_be_points(run.pattern)
    return many and (pointed or len(run.known) > 50 or labels.physical(run.known))


def _continues(main: labels.Run, other: labels.Run) -> bool:
    """Whether labels that some cell parts from the axis are more of it, and not references."""
    if len(main.known) < FEWEST_UNNAMED_POINTS or len(other.known) > 3:
        return True
    reach = 10 * np.abs(np.diff(main.known)).max()
    return bool((np.abs(other.known[:, None] - main.known[[0, -1]]) <= reach).any())


def _numeric_span(layout: Layout, first: Row) -> range:
    """With no axis to go by, the spectra are the longest run of columns of numbers."""
    numeric = "".join("n" if is_number(cell) else " " for cell in first.cells)
    longest = max(numeric.split(), key=len, default="")
    if len(longest) < 2:
        raise InputError(f"{layout.sheet.name} has no row of numbers that could be a spectrum.")
    start = numeric.index(longest)
    rows = layout.table_from(first)
    whole = [all(row[at].isdigit() for row in rows) for at in (start, start + len(longest) - 1)]
    leading = [row[start] for row in rows]
    if whole == [True, False] and len(rows) > 3 and len(set(leading)) == len(leading):
        return range(start + 1, start + len(longest))  # Row numbers or ids.
    return range(start, start + len(longest))
