"""The space of the models that are not linear: PLS scores, which keep what bears on the target."""

from dataclasses import dataclass

import numpy as np

from calq.arrays import Floats, State
from calq.kernels.resampling import centred_spectra
from calq.kernels.single_fit import fit_pls
from calq.models.projection import projection
from calq.problem import Problem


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
    return rows * points * 4e-9 + most * (4e-5 + rows * points * 3e-10)


def _extract(problem: Problem, most: int) -> LatentScores:
    fit = fit_pls(centred_spectra(problem), problem.responses, most)
    # Back from scores of unit length to those of unit weights, which keep the spectra's scale.
    lengths = np.vecdot(fit.weights, fit.loadings)
    scores = np.multiply(fit.scores.T, lengths, order="C")
    return LatentScores(fit.centre, fit.rotations.T * lengths, scores)
