"""One PLS model with all its matrices, at the full accuracy of the spectra."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from calq.arrays import Floats, Ints
from calq.kernels.centring import Centred, centred
from calq.kernels.compilation import kernel, routine
from calq.kernels.lanes import LANES, aligned_zeros, lane_zeros, lanes, padded, splat, total
from calq.kernels.mixing import strongest_mix
from calq.kernels.passes import add_weighted
from calq.kernels.products import dot, fill, project_each
from calq.kernels.sample_space import EXACT


@dataclass(frozen=True, eq=False)
class Fit:
    """Each matrix has a row for each component. Scores have unit length on the fitted rows."""

    centre: Floats
    means: Floats
    """Of the responses."""
    weights: Floats
    """Of unit length."""
    rotations: Floats
    """Scores are (spectra − centre) @ rotations.T."""
    loadings: Floats
    scores: Floats
    slopes: Floats
    """Of each response on the scores."""

    @property
    def coefficients(self) -> Floats:
        """Responses × points."""
        return np.einsum("am,aj->mj", self.slopes, self.rotations)


class _Matrices(NamedTuple):
    weights: Floats
    rotations: Floats
    scores: Floats
    slopes: Floats
    covariances: Floats
    mixing: Floats
    mix: Floats
    mixed: Floats
    starts: Ints


def fit_pls(x: Centred, responses: Floats, components: int) -> Fit:
    """PLS1, or PLS2 for several responses. It stops early where the rank runs out."""
    y = centred(responses.T)
    (points, width), count = x.matrix.shape, len(responses)
    most = min(components, x.rows - 1, points)
    made = _Matrices(
        aligned_zeros(most, padded(points)),
        aligned_zeros(most, padded(points)),
        aligned_zeros(most, width),
        np.zeros((most, count)),
        aligned_zeros(count, padded(points)),
        lane_zeros(3, count, count),
        lane_zeros(count),
        aligned_zeros(width),
        np.arange(padded(points)) * (width // LANES),
    )
    residuals = aligned_zeros(count, width)
    residuals[:] = y.matrix
    found = _fit(made, x.matrix, x.noise.sum(), residuals)
    loadings = np.empty((found, padded(points)))
    project_each(loadings, x.matrix, made.scores[:found])
    return Fit(
        centre=x.centre,
        means=y.centre,
        weights=made.weights[:found, :points],
        rotations=made.rotations[:found, :points] / x.unit,
        loadings=loadings[:, :points] * x.unit,
        scores=made.scores[:found, : x.rows],
        slopes=made.slopes[:found] * y.unit,
    )


@kernel
def _fit(made: _Matrices, x: Floats, noise: float, residuals: Floats) -> int:
    """The spectra are never deflated: w = Xᵀr for the residual r, and t = Xw is made orthogonal
    to the earlier scores, twice over. Gives the number of components found."""
    whole = 0.0
    for a in range(len(made.scores)):
        weight, rotation, score = made.weights[a], made.rotations[a], made.scores[a]
        if len(residuals) > 1:
            _mix_residuals(made, x, residuals)
        residual = made.mixed if len(residuals) > 1 else residuals[0]
        add_weighted(score, weight, x, made.starts, residual, a % 2 == 1)
        strength, left = _inner(weight, weight), 0.0
        for j in range(len(residuals)):
            left += _inner(residuals[j], residuals[j])
        whole = max(whole, left)
        if strength <= noise * left or left <= EXACT * whole:
            return a
        _add(rotation, 1.0, weight)
        for _ in range(2):
            for earlier in range(a):
                overlap = _inner(made.scores[earlier], score)
                _add(score, -overlap, made.scores[earlier])
                _add(rotation, -overlap, made.rotations[earlier])
        length = np.sqrt(_inner(score, score))
        _divide(score, length)
        _divide(rotation, length)
        _divide(weight, np.sqrt(strength))
        for j in range(len(residuals)):
            made.slopes[a, j] = _inner(score, residuals[j])
            _add(residuals[j], -made.slopes[a, j], score)
    return len(made.scores)


@routine
def _mix_residuals(made: _Matrices, x: Floats, residuals: Floats) -> None:
    """Find the unit mix of the residuals that has the most covariance with the spectra."""
    covariances, mixing = made.covariances, lanes(made.mixing)
    project_each(covariances, x, residuals)
    for j in range(len(residuals)):
        for k in range(len(residuals)):
            mixing[0, j, k] = splat(_inner(covariances[j], covariances[k]))
    strongest_mix(mixing, lanes(made.mix))
    fill(lanes(made.mixed), len(made.mixed) // LANES, splat(0.0))
    for j in range(len(residuals)):
        _add(made.mixed, made.mix[j * LANES], residuals[j])


@routine
def _inner(a: Floats, b: Floats) -> float:
    return total(dot(lanes(a), lanes(b), len(a) // LANES))


@routine
def _add(vector: Floats, factor: float, other: Floats) -> None:
    for i in range(len(vector) // LANES):
        lanes(vector)[i] += factor * lanes(other)[i]


@routine
def _divide(vector: Floats, divisor: float) -> None:
    for i in range(len(vector) // LANES):
        lanes(vector)[i] *= 1 / divisor


def warm_up() -> None:
    data = np.random.default_rng(0).random((4, 3))
    fit_pls(centred(data), data.T[:1], 2)
