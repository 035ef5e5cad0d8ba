"""The compiled sliding window that every smoothing and derivative filter runs on."""

import numpy as np

from calq.arrays import Floats
from calq.kernels.compilation import kernel, routine


def slide(spectra: Floats, band: slice, weights: Floats, out: Floats) -> None:
    """out[i] = Σ weights[k] · x[i + k − (width − 1) // 2], on the points of the band.

    x continues past each end by reflection through the end point. Filtering x − x[0], and adding
    x[0] times the weights' exact sum, makes a flat spectrum's derivative exactly zero.
    """
    padded = np.zeros(band.stop - band.start + len(weights) + 3)
    _slide(spectra, band.start, band.stop, weights, float(round(weights.sum(), 12)), padded, out)


@kernel
def _slide(
    spectra: Floats,
    start: int,
    stop: int,
    weights: Floats,
    gain: float,
    padded: Floats,
    out: Floats,
) -> None:
    points, width = stop - start, len(weights)
    reach = width // 2
    first, last = reach, reach + points - 1
    inside, windows = padded[first : last + 1], padded[reach - (width - 1) // 2 :]
    for row in range(len(spectra)):
        band, filtered = spectra[row, start:stop], out[row, start:stop]
        level = band[0]
        for point in range(points):
            inside[point] = band[point] - level
            filtered[point] = gain * level
        for step in range(1, reach + 1):
            padded[first - step] = -padded[first + step]
            padded[last + step] = 2 * padded[last] - padded[last - step]
        _accumulate(windows, weights, filtered)


@routine
def _accumulate(windows: Floats, weights: Floats, filtered: Floats) -> None:
    """Four weights to a pass: the sums' loads and stores are what limits the speed."""
    for tap in range(0, len(weights), 4):
        a, b = _weight(weights, tap), _weight(weights, tap + 1)
        c, d = _weight(weights, tap + 2), _weight(weights, tap + 3)
        x = windows[tap:]
        for i in range(len(filtered)):
            filtered[i] += a * x[i] + b * x[i + 1] + c * x[i + 2] + d * x[i + 3]


@routine
def _weight(weights: Floats, tap: int) -> float:
    return weights[tap] if tap < len(weights) else 0.0
