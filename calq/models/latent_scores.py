"""The space of the models that are not linear: PLS scores, which keep what bears on the target."""

from dataclasses import dataclass

import numpy as np

from calq.arrays import Floats, State
from calq.models.projection import projection
from calq.problem import Problem

_EXHAUSTED = 1e-12  # What is left of XᵀY, as a share of it, when only rounding is.


@dataclass(frozen=True, eq=False)
class LatentScores:
    centre: Floats
    rotations: Floats
    """Points × components."""
    scores: Floats
    """Rows × components."""

    def balanced(self, components: int) -> tuple[State, Floats]:
        """The projection on the first components, and the scores, with a total variance of 1.

        Each is divided by the root of its standard deviation. Unscaled, distances would see only
        the first few; at unit variance, the last and noisiest would count as much as those.
        """
        scores = self.scores[:, :components]
        deviations = scores.std(axis=0)
        scale = np.sqrt(deviations * deviations.sum())
        state = projection(self.centre, self.rotations[:, :components] / scale)
        return state, scores / scale if len(scale) else np.zeros((len(scores), 1))


def latent_scores(problem: Problem, most: int) -> LatentScores:
    """Up to `most` PLS components of all the responses together, computed once for a problem."""
    return problem.shared(("latent scores", most), lambda: _extract(problem, most))


def seconds_for_scores(rows: int, points: int, most: int) -> float:
    return rows * points * 2e-9 + most * (3e-5 + rows * points * 2e-10)


def _extract(problem: Problem, most: int) -> LatentScores:
    """Dayal and MacGregor's (1997) first kernel algorithm, which deflates only XᵀY."""
    rows, points = problem.spectra.shape
    most = min(most, rows - 1, points) if np.ptp(problem.spectra, axis=0).any() else 0
    centre = problem.spectra.mean(axis=0)
    centred = problem.spectra - centre
    responses = problem.responses - problem.responses.mean(axis=1, keepdims=True)
    covariance = responses @ centred
    floor = _EXHAUSTED * np.linalg.norm(covariance)
    rotations, loadings = np.empty((2, most, points))
    scores = np.empty((most, rows))
    found = 0
    while found < most and np.linalg.norm(covariance) > floor:
        weights = covariance[0]
        if len(covariance) > 1:
            weights = np.linalg.eigh(covariance @ covariance.T)[1][:, -1] @ covariance
        weights = weights / np.linalg.norm(weights)
        rotations[found] = weights - loadings[:found] @ weights @ rotations[:found]
        scores[found] = score = centred @ rotations[found]
        loadings[found] = score @ centred / (score @ score)
        covariance -= np.outer(covariance @ rotations[found], loadings[found])
        found += 1
    return LatentScores(centre, rotations[:found].T, np.ascontiguousarray(scores[:found].T))
