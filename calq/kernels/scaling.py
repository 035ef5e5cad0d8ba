"""Data brought to a size at which no product of theirs overflows or vanishes."""

from dataclasses import dataclass

import numpy as np

from calq.arrays import Floats

_EPSILON = np.finfo(np.float64).eps


@dataclass(frozen=True, eq=False)
class Centred:
    """`values` are (data − centre) / unit. The unit is a power of two, so it costs no digits."""

    values: Floats
    centre: Floats
    unit: float
    energy: float
    """The sum of the squared values."""
    noise: float
    """The energy below which a direction is only the data's rounding error."""


def centre_columns(data: Floats) -> Centred:
    # Taking off a row first leaves a constant column exactly zero.
    values = np.subtract(data, data[0], order="C", dtype=np.float64)
    unit = float(np.ldexp(1.0, np.frexp(max(values.max(), -values.min()))[1]))
    values /= unit
    mean = values.mean(axis=0)
    values -= mean
    energy = float(np.vdot(values, values))
    offsets = data[0][mean != 0] / unit
    noise = 1e-22 * energy + (4 * _EPSILON) ** 2 * len(data) * float(offsets @ offsets)
    return Centred(values, data[0] + mean * unit, unit, energy, noise)
