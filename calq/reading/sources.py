"""From what the caller gave to one dataset."""

import os
from collections.abc import Iterator
from contextlib import closing
from numbers import Real
from typing import Any

import numpy as np

from calq.dataset import Column, Dataset, name_key
from calq.errors import InputError, listing
from calq.reading import Upload, limits
from calq.reading.axis_labels import counts, ordered, regular
from calq.reading.files import Unpacker
from calq.reading.formats import read_file, read_frame, records_of
from calq.reading.frames import frame_grid
from calq.reading.joining import NoMatch, join
from calq.reading.numerals import is_number
from calq.reading.options import ReadOptions
from calq.reading.parts import Part, Records, Spectra
from calq.reading.records import no_id_column
from calq.reading.replicates import tie_replicates
from calq.reading.sandbox import Sandbox
from calq.reading.stacking import ascending, shared_unit, stack_records, stack_values

_MOST_NOTES, _MOST_TABLES = 40, 100


def read_sources(sources: Any, axis: Any, options: ReadOptions) -> Dataset:
    unpacker = Unpacker()
    spectra: list[Spectra] = []
    tables: list[tuple[Records, bool]] = []
    values = 0
    # Absurd numbers in a damaged file overflow on the way to being refused.
    with closing(Sandbox()) as sandbox, np.errstate(all="ignore"):
        for part, listed in _parts(sources, axis, options, unpacker, sandbox):
            if isinstance(part, Spectra):
                spectra.append(ascending(part))
                limits.within(
                    values := values + part.values.size, limits.VALUES, "values", "The input"
                )
            else:
                tables.append((part, listed))
        if not spectra:
            raise _no_spectra([table.name for table, _ in tables])
        limits.within(len(tables), _MOST_TABLES, "tables that hold no spectra", "The input")
        tables = [entry for entry in tables if not _gives_axis(entry[0], spectra)]
        records = stack_records(spectra)
        unit = options.unit or shared_unit(spectra)
        matrix, points = stack_values(spectra, options.resample, records.notes)

    _check_ids(options.ids, [*(part.records for part in spectra), *(table for table, _ in tables)])
    for table, listed in tables:
        _add_references(records, spectra, table, listed, options)
    if unpacker.passed_over:
        records.notes.append(f"These files were not read: {listing(unpacker.passed_over)}.")
    if name_key(options.ids or "") == "none" and name_key(records.id_column or "") != "none":
        records.ids = records.id_column = None
    if not options.ids:
        tie_replicates(records)
    notes = list(dict.fromkeys(records.notes))
    if len(notes) > _MOST_NOTES:
        notes[_MOST_NOTES // 2 : -_MOST_NOTES // 2] = [f"({len(notes) - _MOST_NOTES} more notes.)"]
    return Dataset(
        matrix,
        points,
        tuple(records.ids or map(str, range(1, len(records) + 1))),
        {name: Column(tuple(cells)) for name, cells in records.columns.items()},
        tuple(records.places),
        {
            "layout": ", ".join(dict.fromkeys(part.layout for part in spectra)),
            "sample_column": records.id_column,
            "unit": unit,
            "notes": notes,
        },
    )


def _parts(
    source: Any, axis: Any, options: ReadOptions, unpacker: Unpacker, sandbox: Sandbox
) -> Iterator[tuple[Part, bool]]:
    """Each part, and whether it merely came along in a folder or zip."""
    if isinstance(source, str | os.PathLike | Upload):
        for file in unpacker.files(source):
            for part in read_file(file, options, sandbox):
                records_of(part).file = file.path
                yield part, file.listed
    elif isinstance(source, list | tuple) and not _holds_numbers(source):
        for one in source:
            yield from _parts(one, axis, options, unpacker, sandbox)
    elif hasattr(source, "iloc") and hasattr(source, "columns") and axis is None:
        yield read_frame(frame_grid(source, "The data frame"), "The data frame", options), False
    elif hasattr(source, "iloc") and axis is None:
        # A series is one spectrum along its index, or one reference for each sample.
        along = all(isinstance(label, Real) and float(label) > 100 for label in source.index)
        frame = (
            source.to_frame().T if along and not isinstance(source.name, str) else source.to_frame()
        )
        yield from _parts(frame, axis, options, unpacker, sandbox)
    else:
        yield _array(source, axis, options), False


def _holds_numbers(items: Any) -> bool:
    first = items[0] if len(items) else None
    if isinstance(first, list | tuple):
        return bool(first) and isinstance(first[0], Real) and isinstance(items, list)
    return isinstance(first, Real)


def _array(source: Any, axis: Any, options: ReadOptions) -> Spectra:
    try:
        if np.iscomplexobj(source):
            raise TypeError
        values = np.ma.filled(np.ma.array(source, dtype=np.float64, ndmin=2, copy=True), np.nan)
        points = None if axis is None else np.array(axis, dtype=np.float64)
    except (TypeError, ValueError, OverflowError):
        raise InputError(
            "Give paths, a data frame, or spectra as rows of numbers that are all equally long."
        ) from None
    values = values.T if options.layout == "columns" else values
    if values.ndim != 2 or not values.size:
        raise InputError(f"The spectra must be rows × points, not of shape {values.shape}.")
    if points is None:
        points = np.arange(1.0, values.shape[1] + 1)
    if points.shape != values.shape[1:]:
        raise InputError(
            f"The axis has {points.size} values, but each spectrum has {values.shape[1]}.", "axis"
        )
    places = [f"Row {row + 1}" for row in range(len(values))]
    if np.isnan(values).any():
        row, point = np.argwhere(np.isnan(values))[0]
        raise InputError(f"{places[row]}: the value at {points[point]:g} is missing.")
    return Spectra(values, points, Records("The array", places), "one spectrum in each row")


def _gives_axis(table: Records, spectra: list[Spectra]) -> bool:
    """Give bare matrices their wavelengths, if the table is one even column of them."""
    if len(table.columns) != 1 or table.ids or len(table) == sum(len(p.values) for p in spectra):
        return False
    axis = Column(tuple(*table.columns.values())).numbers
    fits = all(counts(part.axis) and len(part.axis) == len(axis) for part in spectra)
    if not (fits and np.isfinite(axis).all() and ordered(axis) and regular(axis)):
        return False
    for part in spectra:
        part.axis = axis
        notes = [note for note in part.records.notes if "gives no wavelengths" not in note]
        part.records.notes = [*notes, f"The axis was read from {table.name}."]
        ascending(part)
    return True


def _add_references(
    records: Records, spectra: list[Spectra], table: Records, listed: bool, options: ReadOptions
) -> None:
    numeric = any(
        2 * sum(map(is_number, cells[:100])) > len(cells[:100]) for cells in table.columns.values()
    )
    try:
        if not table.columns or not table.places:
            raise NoMatch(f"{table.name} holds neither spectra nor references.")
        if (
            table.sheet
            and not numeric
            and len(table.columns) == 1
            and table.ids is None
            and len(table) < 4
        ):
            raise NoMatch(f"{table.name} holds only notes.")
        join(records, spectra, table, options.join)
    except NoMatch as fault:
        # A sheet of notes or a text that came along in a folder is no reason to refuse the data.
        aside = (table.sheet and (records.columns or not numeric)) or (
            listed and not numeric and table.places
        )
        if not aside or (
            options.references and name_key(options.references) == name_key(table.sheet or "")
        ):
            raise InputError(str(fault), fault.field) from None
        records.notes.append(f"{table.name} was left out" + (f". {fault}" if numeric else "."))


def _check_ids(wanted: str | None, each: list[Records]) -> None:
    if not wanted or name_key(wanted) == "none":
        return
    found = [records.id_column for records in each if records.id_column]
    if not {name_key(wanted), "firstcolumn" if name_key(wanted) == "column1" else ""} & set(
        map(name_key, found)
    ):
        names = dict.fromkeys([*found, *(name for records in each for name in records.columns)])
        raise no_id_column(wanted, list(names))


def _no_spectra(names: list[str]) -> InputError:
    if not names:
        return InputError("There is no file to read. Give a file of spectra, a folder or a zip.")
    return InputError(
        f"No spectra were found in {listing(names)}. calq looks for wavelengths along a header row "
        'or down a first column. If there are spectra, set the option "spectra" to their first and '
        'last column, or the option "layout" to rows or columns.',
        "spectra",
    )
