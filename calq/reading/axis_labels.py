"""Which cells name points of the spectral axis, and whether numbers look like an axis."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby
from statistics import mode

import numpy as np

from calq.arrays import Floats
from calq.errors import InputError
from calq.reading.axis_units import ANY_SYMBOL
from calq.reading.numerals import Decimal, is_number, plain_numbers, read_numbers, rough_numbers
from calq.reading.vocabulary import id_rank, letters, names_axis

# It follows something: alone, "CM1" is a sample.
_UNIT = re.compile(rf"(?<=.)[\s_.(\[（]*({ANY_SYMBOL}|/cm|cm)[)\]）.]*$", re.IGNORECASE)
_LABEL = re.compile(r"(.*?)([0-9]+(?:[.,][0-9]+)*(?:[eE][+-][0-9]+)?)(\D*)")
# 908.1 as a name that is safe in MATLAB, R or a database: x908_1, wl_908p1.
_SAFE_NAME = re.compile(r"(\D+)((?<=[xX])[0-9]+|[0-9]{3,})[_p]([0-9]+)")
_OFFSET = re.compile(r"(\D+)([0-9]+) \+ ([0-9]+)")  # SCiO's "spectrum_3 + 740".
_NUMBERED_NAME = re.compile(r"([^\W\d]\D*?[0-9]{1,2})[._]([0-9]+)((?:\.[0-9]+)?\D*)")
_PREFIXES = {"v", "w", "var", "ch", "b", "nir", "mir", "ir", "spc", "spec", "abs", "a", "r"}
_LARGEST = 60_000
_MOST_STRAYS = 5
PLAIN = ("", "")
Pattern = tuple[str, str]


def split_label(cell: str) -> tuple[Pattern, str] | None:
    """The text around a label's number, and the number: "NIR.900 nm" is ("nir.", ""), "900"."""
    if is_number(cell):
        return PLAIN, cell
    if len(cell) > 80:
        return None
    bare = _UNIT.sub("", cell)
    if is_number(bare):
        return PLAIN, bare
    if offset := _OFFSET.fullmatch(bare):
        return (offset[1].casefold(), ""), str(int(offset[2]) + int(offset[3]))
    if (match := _SAFE_NAME.fullmatch(bare)) and names_points((match[1], "")):
        return (match[1].casefold(), ""), f"{match[2]}.{match[3]}"
    match = _LABEL.fullmatch(bare)
    if match and is_number(match[2]):
        # In "Band 3 (908 nm)" the unit shows which number is meant.
        prefix = match[1] if bare == cell else re.sub(r"\d+(?=\W+$)", "", match[1])
        return (prefix.casefold().strip(), match[3].casefold().strip()), match[2]
    return None


def split_labels(cells: Sequence[str]) -> list[tuple[Pattern, str] | None]:
    """Only its neighbours show that S1.1100 is 1100 of the matrix S1, and X1.100 is 1.1 µm."""
    found = [_NUMBERED_NAME.fullmatch(cell) if len(cell) <= 80 else None for cell in cells]
    named = [match for match in found if match]
    wavelengths = [match for match in named if match[2][0] != "0" and 3 <= len(match[2]) <= 5]
    microns = all(len(match[2]) == 3 and names_points((match[1][:-1], "")) for match in wavelengths)
    if microns or len(wavelengths) < max(3, 0.97 * len(named)):
        return list(map(split_label, cells))
    return [
        split_label(f"{match[1]}: {match[2]}{match[3]}" if match else cell)
        for cell, match in zip(cells, found, strict=True)
    ]


def has_unit(cell: str) -> bool:
    return len(cell) <= 80 and bool(_UNIT.search(cell))


def names_points(pattern: Pattern) -> bool:
    """Whether labels with this text around their numbers are usual for a spectrum's points."""
    return letters(pattern[0]) in _PREFIXES or names_axis(pattern[0])


def may_be_points(pattern: Pattern) -> bool:
    return pattern == PLAIN or names_points(pattern)


def names_samples(pattern: Pattern) -> bool:
    return id_rank(pattern[0]) in (0, 1, 2)


@dataclass(frozen=True)
class Run:
    """Neighbouring cells that are labels of one pattern. Empty cells between them give NaN."""

    span: range
    pattern: Pattern
    values: Floats
    unit: bool

    @property
    def known(self) -> Floats:
        return self.values[np.isfinite(self.values)]


def find_runs(cells: Sequence[str], decimal: Decimal) -> list[Run]:
    """Longest first."""
    labels = [(column, label) for column, label in enumerate(split_labels(cells)) if cells[column]]
    runs = []
    for pattern, members in groupby(labels, lambda item: item[1] and item[1][0]):
        found = {column: label[1] for column, label in members if label}
        if pattern is None:
            continue
        span = range(min(found), max(found) + 1)
        values = rough_numbers([found.get(column, "") for column in span], decimal)
        start = _numbered_columns(values) or strays(values)
        stop = len(span) - (_numbered_columns(values[::-1]) or strays(values[start:][::-1]))
        span, values = span[start:stop], values[start:stop]
        runs.append(Run(span, pattern, values, has_unit(cells[span.start])))
    return sorted(runs, key=lambda run: -len(run.known))


def _numbered_columns(values: Floats) -> int:
    """How many labels at the start are column numbers: pandas' 0, R's X1, a matrix's corner."""
    count = int(np.argmax(~(values[:12] <= 10)))
    rest = values[count : count + 3]
    return count if len(rest) == 3 and rest[0] > max(100, 20 * abs(rest[1] - rest[0])) else 0


def strays(values: Floats) -> int:
    """How many labels at the start stand apart from an even axis, as a reference "2019" does."""
    steps = np.abs(np.diff(values[: _MOST_STRAYS + 12]))
    if len(steps) < _MOST_STRAYS + 11:
        return 0
    even = steps[_MOST_STRAYS:]
    leaps = np.flatnonzero(steps[:_MOST_STRAYS] > 10 * even.max())
    if not leaps.size or even.max() > 2 * even.min():
        return 0
    # Points that are only out of order fall into step once they are sorted.
    count, order = int(leaps[-1]) + 1, np.argsort(values)
    steps = np.diff(values[order])
    for seam in np.flatnonzero(np.diff(order < count)).tolist():
        usual = np.nanmedian(steps[max(seam - 6, 0) : seam + 7])
        if not 0.7 * usual < steps[seam] < 1.4 * usual:
            return count
    return 0


def among(numbers: Floats, spectra: Floats) -> bool:
    """Whether most of these numbers, one for each spectrum, could be one of its points."""
    low, high = np.fmin.reduce(spectra, axis=1), np.fmax.reduce(spectra, axis=1)
    return bool((np.abs(numbers - (low + high) / 2) <= 2 * (high - low)).mean() >= 0.5)


def axis_values(cells: Sequence[str], decimal: Decimal, place: Callable[[int], str]) -> Floats:
    """Each label's exact number; NaN for a cell that is no label, or is unlike the others."""
    if (plain := plain_numbers(cells, decimal)) is not None:
        return plain
    split = [label or (None, "") for label in split_labels(cells)]
    usual = mode([pattern for pattern, _ in split if pattern] or [PLAIN])
    numbers = [number if pattern == usual else "" for pattern, number in split]
    try:
        return read_numbers(numbers, decimal, place)
    except InputError:
        # As 1.1 µm or as 1100 nm, "1,100" is one wavelength; but "908,100" can only be 908.1.
        values = read_numbers(numbers, Decimal(decimal.mark, stated=True), place)
        return values / 1000 if np.nanmax(values) > _LARGEST else values


def counts(values: Floats) -> bool:
    """0, 1, 2, ... or 1, 2, 3, ...: positions, not measurements."""
    return len(values) > 0 and values.min() in (0, 1) and steps_by_one(values)


def steps_by_one(values: Floats) -> bool:
    steps = np.diff(np.sort(values))
    return bool((values % 1 == 0).all() and 4 * (steps == 1).sum() >= 3 * len(steps))


def ordered(values: Floats) -> bool:
    """All but a few steps go one way."""
    steps = np.diff(values)
    return bool(max((steps > 0).sum(), (steps < 0).sum()) >= 0.9 * len(steps))


def regular(values: Floats, tolerance: float = 0.35) -> bool:
    """Once sorted, most steps are about as wide as the next."""
    steps = np.diff(np.sort(values))
    alike = np.abs(np.diff(steps)) < tolerance * np.maximum(steps[1:], steps[:-1])
    return len(steps) > 1 and bool(alike.mean() >= 0.7)


def physical(values: Floats) -> bool:
    """In the range of wavelengths in nm and of wavenumbers."""
    return bool(values.max() >= 180 and values.max() <= _LARGEST and not counts(values))


def same_axis(axis: Floats, first: Floats) -> bool:
    """They differ by rounding at most, and not by another calibration."""
    return len(axis) == len(first) and bool(
        (axis == first).all()
        or (len(axis) > 1 and (np.abs(axis - first) <= 0.02 * np.abs(np.gradient(first))).all())
    )


def reciprocal(first: Floats, second: Floats) -> bool:
    """Wavelengths, and the wavenumbers or electronvolts of the same points."""
    products = first * second
    low, high = products.min(), products.max()
    return any(0.98 * product < low <= high < 1.02 * product for product in (1e7, 1e4, 1239.84))


def roughness(block: Floats) -> float:
    """The typical second difference along the rows of a block."""
    bends = np.abs(np.diff(block, n=2, axis=1))
    bends = bends[np.isfinite(bends)]
    return float(bends.mean()) if bends.size else np.nan


def smoother_way(block: Floats) -> str | None:
    """Spectra are smooth along their axis, and jump from one sample to the next."""
    along, across = roughness(block), roughness(block.T)
    if min(block.shape) < 4:
        return None
    return "rows" if 3 * along < across else "columns" if 3 * across < along else None
