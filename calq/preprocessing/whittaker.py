"""Compiled baselines: Whittaker smoothers whose weights learn to ignore the peaks."""

from itertools import combinations_with_replacement

import numpy as np

from calq.arrays import Floats
from calq.kernels.compilation import kernel, routine


def workspace(points: int, smoothness: float) -> tuple[Floats, Floats]:
    """The diagonal of λ·DᵀD and the two above it, D being the second difference; and scratch."""
    penalty, stencil = np.zeros((3, points)), (1, -2, 1)
    for left, right in combinations_with_replacement(range(3), 2):
        weight = smoothness * stencil[left] * stencil[right]
        penalty[right - left, left : left + points - 2] += weight
    return penalty, np.empty((4, points))


@routine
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


@kernel
def subtract_asls(
    spectra: Floats, penalty: Floats, scratch: Floats, asymmetry: float, iterations: int
) -> None:
    """Points above the baseline weigh `asymmetry`, the others 1 − `asymmetry`."""
    points = spectra.shape[1]
    weights, baseline, lower = scratch[0], scratch[1], scratch[2:]
    for x in spectra:
        for i in range(points):
            weights[i] = 1.0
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


@kernel
def subtract_airpls(spectra: Floats, penalty: Floats, scratch: Floats, iterations: int) -> None:
    """Points above the baseline weigh nothing; those below, exp(iteration · depth / Σ depths)."""
    points = spectra.shape[1]
    weights, baseline, lower = scratch[0], scratch[1], scratch[2:]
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
