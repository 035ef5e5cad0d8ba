"""Whether a table's values can be spectra: no gaps, no references at the ends, no summaries."""

import re
from collections.abc import Callable
from itertools import compress, filterfalse

import numpy as np

from calq.arrays import Floats
from calq.errors import InputError, listing
from calq.reading import vocabulary
from calq.reading.axis_labels import among
from calq.reading.columns import HUGE_SENTINEL, SENTINELS
from calq.reading.numerals import is_number
from calq.reading.parts import Spectra
from calq.reading.sheet import spread

Place = Callable[[int, int], str]


def check_complete(values: Floats, place: Place) -> None:
    """A point that no spectrum has was blanked on purpose. Any other gap is a fault."""
    low, high = values.min(), values.max()
    if np.isnan(low):
        gaps = np.isnan(values)
        if len(values) >= 3:
            gaps &= ~gaps.all(axis=0)
        _refuse(gaps, place, "the value is missing. Fill in the cell or remove that spectrum.")
        low, high = np.fmin.reduce(values, axis=None), np.fmax.reduce(values, axis=None)
    if low in SENTINELS or low < HUGE_SENTINEL:
        marked = values == low
        if not (values[~marked] < -100).any():
            cause = f"{low:g} marks a missing value. Fill in the cell or remove that spectrum."
            _refuse(marked & ~marked.all(axis=0) if len(values) >= 3 else marked, place, cause)
            values[marked] = np.nan
    if high >= 1000 and low < 1:
        _check_decimal_marks(values, place)


def _check_decimal_marks(values: Floats, place: Place) -> None:
    """A spreadsheet set to the other decimal mark turns 1.034567 into 1034567, but not 0.98."""
    for row, spectrum in enumerate(values):
        sizes = np.abs(spectrum)
        large, small = sizes >= 1000, (sizes < 1) & (sizes > 0)
        beside = large & (np.roll(small, 1) | np.roll(small, -1))
        if beside.any() and not ((sizes[large] % 1).any() or (sizes[~large] >= 10).any()):
            point = int(np.argmax(beside))
            raise InputError(
                f"{place(row, point)}: {spectrum[point]:.15g} stands beside values below 1, so it "
                "seems to have lost its decimal mark. Use the file that the instrument wrote."
            )


def _refuse(faulty: np.ndarray, place: Place, cause: str) -> None:
    if faulty.any():
        row, point = np.unravel_index(np.argmax(faulty), faulty.shape)
        raise InputError(f"{place(int(row), int(point))}: {cause}")


def check_ends(values: Floats, span: range, name: str, axis: Floats | None = None) -> None:
    """`span` is the columns that the values came from."""
    kept = continuous_points(values, axis)
    if len(kept) < len(span):
        cause = (
            f"{name}: its outer columns do not continue the spectra. If they are references, name "
            "them in words. Otherwise set"
            if axis is not None
            else f"{name} gives no wavelengths, and its outer columns do not continue the spectra. "
            "Set"
        )
        raise InputError(
            f'{cause} the option "spectra" to their columns: {span[kept[0]] + 1}:'
            f"{span[kept[-1]] + 1} leaves those out, and {span[0] + 1}:{span[-1] + 1} keeps them.",
            "spectra",
        )


def continuous_points(values: Floats, axis: Floats | None) -> range:
    """The points, less any at either end that do not continue the spectra and may be references.

    Points with wavelengths are trusted more, since instruments pad and garble their ends.
    """
    count = values.shape[1]
    if count < 24 or (axis is not None and len(values) < 2):
        return range(count)
    rows = spread(range(len(values)), 30)
    some = np.nan_to_num(values[rows])
    edge = min(10, count // 4) if axis is None else 1
    inner = some[:, edge:-edge]
    steps = np.sort(np.abs(np.diff(some, axis=1)), axis=0)[len(some) // 2]
    leaps = steps > 10 * steps[edge:-edge].max()
    fractional = len(some) > 3 and (inner[0] % 1 != 0).mean() > 0.95

    def is_foreign(point: int, inward: int) -> bool:
        points = [point, point + inward, point + 2 * inward]
        ends = values[:, points].T
        varies = bool(np.ptp(ends[0]) > 0)
        if varies and fractional and not (ends[0] % 1).any():
            return True
        if axis is None:
            return bool(leaps[point])
        # A point that is out of order, or lies beyond a gap, need not be like its neighbour.
        outer, further = np.diff(axis[points])
        if not (varies and 0 < outer / further < 3):
            return False
        likeness = np.atleast_2d(np.corrcoef(ends))[1]
        apart = len(values) >= 12 and abs(likeness[0]) < 0.6
        return bool(apart and (likeness[2] > 0.98 or leaps[point])) or not among(
            ends[0][rows], inner
        )

    start = max((at + 1 for at in range(edge) if is_foreign(at, 1)), default=0)
    cut = max((at for at in range(1, edge + 1) if is_foreign(-at, -1)), default=0)
    return range(start, count - cut)


def without_non_samples(part: Spectra) -> Spectra:
    """Less the means and the instrument's own signals that stand among the samples."""
    records = part.records
    ids = records.ids or []
    worded = set(filterfalse(re.compile(r"\d").search, ids))
    if not worded and not any(map(vocabulary.names_no_sample, ids)):
        return part
    last = max((row for row, name in enumerate(ids) if name not in worded), default=len(ids))
    with_dark = 2 * len(worded) < len(set(ids)) and "dark" in map(vocabulary.letters, worded)
    kept, after_mean = [], False
    for row, name in enumerate(ids):
        if name in worded:
            further = after_mean and (row > last or vocabulary.names_summary(name))
            after_mean = further or vocabulary.names_mean(name)
        else:
            after_mean = False
        signal = vocabulary.names_no_sample(name) or (with_dark and vocabulary.names_signal(name))
        signal = signal and not any(is_number(cells[row]) for cells in records.columns.values())
        kept.append(not (after_mean or signal))
    if any(kept) and not all(kept):
        gone = listing(
            dict.fromkeys(name for name, keep in zip(ids, kept, strict=True) if not keep)
        )
        records.notes.append(f"{records.name}: these are no samples, and were left out: {gone}.")
        part.values = part.values[kept]
        for cells in (ids, records.places, records.index or [], *records.columns.values()):
            cells[:] = compress(cells, kept)
    return part
