"""Compiled baselines: Whittaker smoothers whose weights learn to ignore the peaks."""

import numpy as np
from numba import njit

from calq.arrays import Floats


@njit(nogil=True, cache=True)
def roughness(points: int, smoothness: float) -> Floats:
    """The diagonal of λ·DᵀD and the two above it, D being the second difference."""
    diagonals = np.zeros((3, points))
    stencil = (1.0, -2.0, 1.0)
    for start in range(points - 2):
        for left in range(3):
            for right in range(left, 3):
                diagonals[right - left, start + left] += smoothness * stencil[left] * stencil[right]
    return diagonals


@njit(nogil=True, cache=True, error_model="numpy", fastmath={"contract"})
def _smooth(x: Floats, weights: Floats, penalty: Floats, lower: Floats, z: Floats) -> None:
    """Solve (W + λ·DᵀD) z = W x by the factors L·diag·Lᵀ. `lower` takes L's two subdiagonals."""
    coupling = near = far = far_before = skip_before = skip = solved = solved_before = 0.0
    for i in range(len(x)):
        pivot = weights[i] + penalty[0, i] - far_before * skip_before - near * coupling
        forward = weights[i] * x[i] - far_before * solved_before - near * solved
        coupling = penalty[1, i] - far * coupling
        far_before, skip_before, solved_before = far, skip, solved
        skip, solved, inverse = penalty[2, i], forward, 1 / pivot
        near, far = coupling * inverse, skip * inverse
        lower[0, i], lower[1, i], z[i] = near, far, forward * inverse
    after = after_next = 0.0
    for i in range(len(x) - 1, -1, -1):
        after, after_next = z[i] - lower[1, i] * after_next - lower[0, i] * after, after
        z[i] = after


@njit(nogil=True, cache=True)
def subtract_asls(spectra: Floats, penalty: Floats, asymmetry: float, iterations: int) -> None:
    """Points above the baseline weigh `asymmetry`, the others 1 − `asymmetry`."""
    points = spectra.shape[1]
    weights, baseline, lower = np.empty(points), np.empty(points), np.empty((2, points))
    for x in spectra:
        weights[:] = 1.0
        for _ in range(iterations):
            _smooth(x, weights, penalty, lower, baseline)
            changed = 0
            for i in range(points):
                weight = asymmetry if x[i] >= baseline[i] else 1 - asymmetry
                changed += weight != weights[i]
                weights[i] = weight
            if not changed:
                break
        for i in range(points):
            x[i] -= baseline[i]


@njit(nogil=True, cache=True)
def subtract_airpls(spectra: Floats, penalty: Floats, iterations: int) -> None:
    """Points above the baseline weigh nothing; those below, exp(iteration · depth / Σ depths)."""
    points = spectra.shape[1]
    weights, baseline, lower = np.empty(points), np.empty(points), np.empty((2, points))
    for x in spectra:
        size = 0.0
        for i in range(points):
            weights[i] = 1.0
            size += abs(x[i])
        for iteration in range(iterations):
            _smooth(x, weights, penalty, lower, baseline)
            depths = deepest = 0.0
            for i in range(points):
                depths += max(baseline[i] - x[i], 0.0)
                deepest = max(deepest, baseline[i] - x[i])
            if depths <= 0.001 * size:
                break
            for i in range(points):
                depth = baseline[i] - x[i]
                weights[i] = np.exp(iteration * depth / depths) if depth > 0 else 0.0
            weights[0] = weights[-1] = np.exp(iteration * deepest / depths)
        for i in range(points):
            x[i] -= baseline[i]
