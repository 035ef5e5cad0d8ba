"""A long table: one row for each point of each spectrum, as R's and pandas' users keep them."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from calq.arrays import Floats, Ints
from calq.dataset import name_key
from calq.errors import InputError, listing
from calq.reading import axis_labels as labels
from calq.reading import limits, vocabulary
from calq.reading.axis_units import stated_unit
from calq.reading.head import Head, numeric_share
from calq.reading.numerals import is_number, rough_numbers
from calq.reading.options import ReadOptions
from calq.reading.parts import Spectra, quoted
from calq.reading.records import make_records
from calq.reading.sample_ids import INDEX_NAME, distinct
from calq.reading.sheet import Row, Sheet
from calq.reading.soundness import check_complete
from calq.reading.tables import column_names, read_table_body

_MELTED = ("variable", "name", "key")  # What pandas and tidyr call the former column names.
_WIDEST = 60


@dataclass(frozen=True)
class LongTable:
    names: list[str]
    first: Row
    axis: int
    signals: list[int]


def find_long_table(head: Head, signal: str | None) -> LongTable | None:
    """Its header names an axis and a signal, and its rows repeat a wavelength or a sample."""
    if head.headless or not 3 <= head.width <= _WIDEST:
        return None
    header = next((row for row in head.table[:30] if _axis_columns(row.cells)), None)
    rows = head.table_from(header)[1:] if header else []
    if header is None or numeric_share(header) or len(rows) < 4:
        return None
    names = column_names(head, header, rows[0])
    columns = [[row[at] for row in rows] for at in range(len(names))]
    axes = [at for at in _axis_columns(names) if _holds_points(columns[at], head.sheet)]
    signals = [
        at
        for at, name in enumerate(names)
        if (_is_result(name, signal) or vocabulary.names_signal(name))
        and vocabulary.id_rank(name) is None
        and any(map(is_number, columns[at]))
    ]
    if not axes or not any(_is_result(names[at], signal) for at in signals):
        return None
    # Of "pixel" and "wavelength", the larger numbers are the wavelengths.
    axis = max(axes, key=lambda at: len(columns[at][0]) > 2)

    def tells_samples(at: int) -> bool:
        named, text = vocabulary.id_rank(names[at]) is not None, not is_number(columns[at][0])
        return any(columns[at]) and named + text + (at < axis or (named and not signals[1:])) >= 2

    keys = [axis, *filter(tells_samples, range(len(names)))]
    repeats = any(2 * len(set(columns[at])) <= len(rows) for at in keys)
    return LongTable(names, rows[0], axis, signals) if repeats else None


def read_long_table(sheet: Sheet, table: LongTable, options: ReadOptions) -> Spectra:
    names, signal = table.names, _signal(table, options.signal, sheet.name)
    notes: list[str] = []
    body = read_table_body(sheet, table.first, range(signal, signal + 1), names, notes)
    written = body.cells.pop(table.axis)
    points, firsts = _numbered(written)
    axis = _axis([written[at] for at in firsts], [body.rows[at] for at in firsts], sheet, table)

    described = {
        at: cells
        for at, cells in body.cells.items()
        if at not in table.signals and not _is_per_point(names[at], cells, written)
    }
    # Where all else is the same, a wavelength that comes again belongs to the next replicate.
    seen: Counter[tuple[str, ...]] = Counter()
    keys = []
    for cells in zip(written, *described.values(), strict=True):
        seen[cells] += 1
        keys.append((seen[cells], *cells[1:]))
    spectra, starts = _numbered(keys)
    places = [sheet.place(body.rows[at]) for at in starts]
    if (short := np.flatnonzero(np.bincount(spectra) < len(axis))).size:
        lacking = np.setdiff1d(np.arange(len(axis)), points[spectra == short[0]])[0]
        raise InputError(
            f"{places[short[0]]} starts a spectrum that has no value at {axis[lacking]:g}. In a "
            "long table all spectra need the same wavelengths, and a spectrum's rows must agree "
            f"in {listing(names[at] for at in described)}."
        )
    limits.within_shape(len(starts), len(axis), sheet.name)
    values, rows = np.empty((len(starts), len(axis))), np.empty((len(starts), len(axis)), int)
    values[spectra, points], rows[spectra, points] = body.numbers[:, 0], body.rows
    check_complete(values, lambda row, point: sheet.place(rows[row, point], names[signal]))

    columns = [(names[at], [cells[row] for row in starts]) for at, cells in described.items()]
    records = make_records(sheet.name, places, columns, sheet.decimal, options)
    records.notes[:0] = notes
    kind = vocabulary.quantity(names[signal])
    unit = stated_unit(names[table.axis], written[0])
    return Spectra(values, axis, records, "one point in each row", kind, unit=unit)


def _axis_columns(names: list[str]) -> list[int]:
    """Those that are named as an axis come first."""
    named = [at for at, name in enumerate(names) if vocabulary.names_axis(name)]
    return named + [at for at, name in enumerate(names) if name_key(name) in _MELTED]


def _holds_points(cells: list[str], sheet: Sheet) -> bool:
    """Where the rows of one wavelength come together, the first rows show only a few."""
    split = labels.split_labels(list(dict.fromkeys(cells))[:40])
    numbers = [label[1] for label in split if label and labels.may_be_points(label[0])]
    if len(numbers) < 0.9 * len(split):
        return False
    values = rough_numbers(numbers, sheet.decimal)
    if len(values) >= 8:
        return labels.regular(values)
    return sheet.length > 2 * len(cells) >= 80 and (
        labels.physical(values) or bool((values % 1).any())
    )


def _is_result(name: str, signal: str | None) -> bool:
    return vocabulary.names_values(name) or name_key(name) == name_key(signal or "?")


def _signal(table: LongTable, wanted: str | None, name: str) -> int:
    names, signals = table.names, table.signals
    if wanted:
        chosen = [at for at in signals if name_key(names[at]) == name_key(wanted)]
    else:
        chosen = [at for at in signals if vocabulary.quantity(names[at])] or signals
    if len(chosen) != 1:
        known = listing(names[at] for at in signals)
        raise InputError(f'{name}: set the option "signal" to one of: {known}.', "signal")
    return chosen[0]


def _numbered(keys: list[str] | list[tuple[object, ...]]) -> tuple[Ints, list[int]]:
    """Each key's number in order of appearance, and where each first appears."""
    numbers: dict[object, int] = {}
    codes = np.array([numbers.setdefault(key, len(numbers)) for key in keys])
    return codes, np.unique(codes, return_index=True)[1].tolist()


def _axis(cells: list[str], rows: list[int], sheet: Sheet, table: LongTable) -> Floats:
    def place(index: int) -> str:
        return sheet.place(rows[index], table.names[table.axis])

    axis = labels.axis_values(cells, sheet.decimal, place)
    for index in np.flatnonzero(np.isnan(axis)).tolist():
        raise InputError(
            f"{place(index)}: {quoted(cells[index])} is not a wavelength. Fix the cell; "
            "in a long table, references belong in columns of their own."
        )
    return axis


def _is_per_point(name: str, cells: list[str], points: list[str]) -> bool:
    """Row numbers, or the axis in another unit."""
    if INDEX_NAME.fullmatch(name) and distinct(cells):
        return True
    first = dict(zip(points, cells, strict=True))
    return len(set(first.values())) > 1 and all(
        map(str.__eq__, map(first.__getitem__, points), cells)
    )
