"""Chosen variables as a spectroscopist names them: in bands."""

import numpy as np

from calq.arrays import Floats
from calq.axis import Axis


def bands(axis: Floats, variables: list[float]) -> list[tuple[float, float]]:
    """The ends of each run of neighbouring variables."""
    chosen = Axis(axis, np.searchsorted(axis, variables))
    return [(variables[band.start], variables[band.stop - 1]) for band in chosen.bands]
