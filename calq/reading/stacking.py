"""The spectra of several files as one matrix, along one ascending axis."""

import re
from collections import Counter
from pathlib import PurePosixPath

import numpy as np

from calq.arrays import Floats, Ints
from calq.dataset import name_key
from calq.errors import InputError
from calq.reading import limits
from calq.reading.axis_labels import ordered, regular, same_axis
from calq.reading.parts import Records, Spectra
from calq.reading.sample_ids import measured

_SCAN = re.compile(r"(scan|rep|replicate|run|abs|absorbance|spectrum|measurement)\W*_?\d\d?", re.I)


def ascending(part: Spectra) -> Spectra:
    """The part along its sorted axis, less the points that are blank in all its spectra."""
    name, axis, values = part.records.name, part.axis, part.values
    limits.within_shape(len(values), len(axis), name)
    if not np.isfinite(axis).all():
        raise InputError(f"{name}: the axis has a value that is not a number.")
    order = np.argsort(axis, kind="stable")
    steps = np.diff(axis)
    if (twice := np.flatnonzero(np.diff(axis[order]) == 0)).size:
        first, second = order[twice[0] : twice[0] + 2] + 1
        again = f"{name}: {axis[first - 1]:g} is on the axis twice, as points {first} and {second}."
        if not _are_joints(axis[order], twice):
            raise InputError(
                f"{again} Give each point once, with enough digits to tell it from the next, "
                "and each spectrum a row or a column of its own."
            )
        part.records.notes.append(f"{again} Of each such pair ({twice.size}), the first was kept.")
        order = np.delete(order, twice + 1)
    if (steps > 0).any() and (steps < 0).any():
        if ordered(axis) and regular(axis[: len(axis) // 4]) and not regular(axis[order]):
            raise InputError(
                f"{name}: the axis runs over its range twice, so there are two sets of spectra. "
                'Set the option "spectra" to the first and last column of one.',
                "spectra",
            )
        part.records.notes.append(f"{name}: the axis was out of order, and was sorted.")
    if not np.isfinite(values.sum()):
        blank = np.asarray(np.isnan(values).all(axis=0))
        faulty = ~np.isfinite(values) & ~blank
        if faulty.any():
            row, point = np.unravel_index(np.argmax(faulty), faulty.shape)
            raise InputError(
                f"{part.records.places[row]}: the value at {axis[point]:g} is not a number. "
                "Fix or remove that spectrum."
            )
        if blank.any():
            part.records.notes.append(
                f"{name}: {blank.sum()} of the points, between {axis[blank].min():g} and "
                f"{axis[blank].max():g}, are blank in every spectrum and were left out."
            )
        order = order[~blank[order]]
    if len(order) < 2:
        raise InputError(f"{name} has fewer than two points, so it holds no spectrum.")
    if not np.array_equal(order, np.arange(len(axis))):
        part.axis, part.values = axis[order], values.take(order, axis=1)
    return part


def _are_joints(points: Floats, twice: Ints) -> bool:
    """Two detectors share a few points where they meet. A mistyped label leaves a hole instead."""
    if len(points) < 10 * len(twice):
        return False
    steps = np.pad(np.diff(np.unique(points)), 1, mode="reflect")
    holes = steps[1:-1] > 1.5 * np.maximum(steps[:-2], steps[2:])
    at = twice - np.arange(len(twice))
    inner = at[0] > 0 and at[-1] < len(holes)
    return bool(inner and np.diff(at).all() and not (holes[at - 1] | holes[at]).any())


def shared_unit(parts: list[Spectra]) -> str | None:
    stating = {part.unit: part.records.name for part in reversed(parts) if part.unit}
    if len(stating) > 1:
        axes = " and ".join(f"{name} is in {unit}" for unit, name in sorted(stating.items()))
        raise InputError(
            f'The axes differ: {axes}. Convert one or, if a label is wrong, set the option "unit".',
            "unit",
        )
    return next(iter(stating), None)


def stack_values(parts: list[Spectra], resample: bool, notes: list[str]) -> tuple[Floats, Floats]:
    """The spectra, and their axis."""
    first = parts[0]
    known = [part for part in parts if part.quantity]
    for part in known:
        if part.quantity != known[0].quantity:
            raise InputError(
                f"{known[0].records.name} holds {known[0].quantity} and {part.records.name} holds "
                f'{part.quantity}. Convert one, or choose one with the option "signal".',
                "signal",
            )
    axis = first.axis
    differing = [part for part in parts if not same_axis(part.axis, axis)]
    if differing and not resample:
        raise InputError(
            f"The axes differ: {_extent(first)}, but {_extent(differing[0])}. Set the option "
            '"resample" to interpolate onto the range that they share, "signal" to read one block '
            'of a file, or "references" to the file or sheet that holds no spectra.',
            "resample",
        )
    if differing:
        low, high = max(part.axis[0] for part in parts), min(part.axis[-1] for part in parts)
        axis = axis[(axis >= low) & (axis <= high)]
        if len(axis) < 2:
            raise InputError(
                f"The axes share no range: {_extent(first)}, but {_extent(differing[0])}. "
                'Read them apart; the option "signal" chooses one block of a file.',
                "signal",
            )
        notes.append(
            f"The axes differ, so the spectra were interpolated onto that of {first.records.name}, "
            f"from {axis[0]:g} to {axis[-1]:g}."
        )
    limits.within_shape(sum(len(part.values) for part in parts), len(axis), "The input")
    blocks = [
        np.array([np.interp(axis, part.axis, row) for row in part.values])
        if differing
        else part.values
        for part in parts
    ]
    return np.ascontiguousarray(np.concatenate(blocks) if blocks[1:] else blocks[0]), axis


def stack_records(parts: list[Spectra]) -> Records:
    """A file with one spectrum and no id is a sample of the file's name."""
    each = [part.records for part in parts]
    stacked = Records(each[0].name if len(each) == 1 else "the spectra", [])
    stacked.index = each[0].index if len(each) == 1 else None
    rows = sum(map(len, each))
    spelled: dict[str, str] = {}
    for records in each:
        start = len(stacked.places)
        for name, cells in records.columns.items():
            name = spelled.setdefault(name_key(name), name) if each[1:] else name
            if name not in stacked.columns:
                cell_count = rows * (len(stacked.columns) + 1)
                limits.within(cell_count, limits.REFERENCE_CELLS, "reference cells", "The input")
                stacked.columns[name] = [""] * rows
            stacked.columns[name][start : start + len(cells)] = cells
        stacked.places += records.places
        stacked.notes += records.notes

    rows_in: Counter[str] = Counter()
    for records in each:
        rows_in[records.file or records.name] += len(records)
    stems = Counter(stem(path) for path in rows_in)
    scans = _are_scans(each)
    if scans:
        stacked.notes.append("The spectra of each file were read as replicates of one sample.")
        if each[0].ids and len(each[0]) > 1:
            stacked.columns["name"] = [name for one in each for name in one.ids or []]
    if scans or any(one.ids or (one.file and rows_in[one.file] == 1) for one in each):
        stacked.ids = []
        named = (one.id_column for one in each if one.ids and not scans)
        stacked.id_column = next(named, "file name")
        restarts = _count_anew(each, stacked)
        for records in each:
            path = records.file or records.name
            label = stem(path) if stems[stem(path)] == 1 else path
            if scans or (not records.ids and rows_in[path] == 1):
                stacked.ids += [label] * len(records)
            elif records.ids and restarts:
                stacked.ids += [f"{label} {number}" for number in records.ids]
            else:
                stacked.ids += records.ids or records.places

    folders = [
        name for one in each for name in [PurePosixPath(one.file or "").parent.name] * len(one)
    ]
    if len(set(folders)) > 1 and "folder" not in spelled:
        stacked.columns["folder"] = folders
    return stacked


def _are_scans(each: list[Records]) -> bool:
    """Many files that all give their few spectra the same names, or none, hold one sample each."""
    files, ids, rows = len({one.file for one in each}), each[0].ids, max(map(len, each))
    if files < max(3, len(each)) or rows > 12 or any(one.columns for one in each):
        return False
    if all(one.ids and all(map(_SCAN.fullmatch, one.ids)) for one in each):
        return True
    return files >= 2 * rows and all(one.ids == ids for one in each) and bool(ids or rows > 1)


def _count_anew(each: list[Records], stacked: Records) -> bool:
    """Whether each file numbers its samples from 1, and the references show that they differ."""
    if not each[1:] or any(one.ids != list(map(str, range(1, len(one) + 1))) for one in each):
        return False
    numbers = [number for one in each for number in one.ids or []]
    known = [cells for cells in stacked.columns.values() if measured(cells)]
    return bool(known) and all(
        len(set(zip(numbers, cells, strict=True))) > 0.9 * len(numbers) for cells in known
    )


def stem(path: str) -> str:
    """A file's name less its extension. OPUS numbers its files instead, and the number stays."""
    name = PurePosixPath(path)
    return name.name if name.suffix[1:].isdigit() else name.stem


def _extent(part: Spectra) -> str:
    axis = part.axis
    return f"{part.records.name} has {len(axis)} points from {axis[0]:.8g} to {axis[-1]:.8g}"
