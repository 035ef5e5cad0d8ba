"""Spectra as the kernels want them: centred, of ordinary size, and with a row for each variable."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from math import frexp, ldexp

import numpy as np

from calq.arrays import Floats, Ints
from calq.kernels.compilation import kernel
from calq.kernels.lanes import aligned_zeros, lanes, padded, splat, total
from calq.kernels.products import add_gram, dot

_NEGLIGIBLE = 1e-20  # The share of the energy below which a direction counts as rounding error.
_ROUNDING = (4 * np.finfo(np.float64).eps) ** 2
_ORDINARY = 1e20  # Sums of squares within this factor of 1 need no scaling.


@dataclass(frozen=True, eq=False)
class Variables:
    matrix: Floats
    """Points × rows, with zeros up to whole vectors of rows, and a whole tile's room below."""
    rows: int
    energies: Floats
    """Each variable's sum of squares."""
    noise: Floats
    """The part of it that may be only rounding error. Below that, the rank has run out."""
    # Not cached_property: in Python 3.11 all instances share its lock, so threads would take turns.
    _grams: dict[str, Floats] = field(default_factory=dict, init=False, repr=False)

    @property
    def sample_gram(self) -> Floats:
        """XXᵀ."""
        if "samples" not in self._grams:
            gram = aligned_zeros(self.matrix.shape[1], self.matrix.shape[1])
            add_gram(gram, self.matrix, 1.0)
            self._grams["samples"] = gram
        return self._grams["samples"]

    @property
    def variable_gram(self) -> Floats:
        """XᵀX."""
        if "variables" not in self._grams:
            self._grams["variables"] = self._variable_products()
        return self._grams["variables"]

    def _variable_products(self) -> Floats:
        points = len(self.matrix)
        gram = aligned_zeros(padded(points), padded(points))
        for start in range(0, self.rows, 1024):
            part = self.matrix[:, start : start + 1024].T
            block = aligned_zeros(len(part), padded(points))
            block[:, :points] = part
            add_gram(gram, block, 1.0)
        return gram

    def take(self, chosen: Ints) -> "Variables":
        """A copy of these variables, in this order."""
        values = blank(len(chosen), self.rows)
        self.matrix.take(chosen, axis=0, out=values, mode="clip")
        return Variables(values, self.rows, self.energies[chosen], self.noise[chosen])

    def first(self, count: int) -> "Variables":
        return Variables(self.matrix[:count], self.rows, self.energies[:count], self.noise[:count])

    def growing(self, counts: Ints) -> Iterator["Variables"]:
        """The first variables, for each ascending count. Each takes over the last one's XXᵀ."""
        part = self.first(0)
        for count in counts:
            gram, known, part = part._grams.get("samples"), len(part.matrix), self.first(count)
            if gram is not None:
                add_gram(gram, part.matrix[known:], 1.0)
                part.knowing(gram)
            yield part

    def knowing(self, sample_gram: Floats) -> "Variables":
        """These variables, with an XXᵀ that the caller could get more cheaply."""
        self._grams["samples"] = sample_gram
        return self


@dataclass(frozen=True, eq=False)
class Centred(Variables):
    """The values are (data − centre) / unit, so that no product of them overflows or vanishes."""

    centre: Floats
    unit: float
    """A power of two, so that dividing by it costs no digits."""


def blank(points: int, rows: int) -> Floats:
    return aligned_zeros(padded(points), padded(rows))[:points]


def centred(data: Floats) -> Centred:
    """`data` is rows × columns."""
    data = np.ascontiguousarray(data, dtype=np.float64).view()
    data.flags.writeable = False  # One signature serves arrays that can and cannot be written to.
    rows, points = data.shape
    values, (means, energies), unit = blank(points, rows), np.zeros((2, points)), 1.0
    _transpose(data, 1.0, values, means, energies)
    if not 1 / _ORDINARY < energies.max() < _ORDINARY:
        unit = ldexp(1.0, min(max(frexp(np.ptp(data, axis=0).max())[1], -1000), 1000))
        _transpose(data, 1 / unit, values, means, energies)
    offsets = np.where(energies > 0, data[0], 0.0) / unit
    noise = _NEGLIGIBLE * energies + _ROUNDING * rows * offsets**2
    return Centred(values, rows, energies, noise, data[0] + means * unit, unit)


@kernel
def _transpose(data: Floats, scale: float, values: Floats, means: Floats, energies: Floats) -> None:
    """Differences are taken from the first row, which leaves a constant column exactly zero.

    A strip of variables is centred while it is still in the cache.
    """
    (rows, points), vectors = data.shape, lanes(values)
    for left in range(0, points, 128):
        strip = range(left, min(left + 128, points))
        for start in range(0, rows, 256):
            block = data[start : start + 256]
            for j in strip:
                first, out = data[0, j], values[j, start:]
                for i in range(len(block)):
                    out[i] = (block[i, j] - first) * scale
        for j in strip:
            sums, out = splat(0.0), values[j]
            for i in range(vectors.shape[1]):
                sums += vectors[j, i]
            means[j] = mean = total(sums) / rows
            for i in range(rows):
                out[i] -= mean
            energies[j] = total(dot(vectors[j], vectors[j], vectors.shape[1]))
