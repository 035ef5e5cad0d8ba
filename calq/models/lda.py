"""Linear discriminant analysis, for every number of components from one factorisation."""

from collections.abc import Sequence
from typing import ClassVar, Literal

import numpy as np

from calq.arrays import Floats, State
from calq.models.model import Setting
from calq.models.principal_scores import OnPrincipalScores
from calq.models.projection import project
from calq.problem import Problem
from calq.row_wise import row_products

_JITTER = 1e-10  # Keeps the pooled covariance of unit-variance scores invertible.


class LDA(OnPrincipalScores):
    """Linear discriminant analysis of principal component scores (Fisher, 1936)."""

    method: Literal["lda"] = "lda"
    classifies: ClassVar[bool] = True
    linear: ClassVar[bool] = True

    def fit_scores(self, scores: Floats, problem: Problem) -> State:
        classes, whitener, means, log_priors = _discriminants(scores, problem.reference)
        offsets = log_priors - 0.5 * (means**2).sum(axis=1)
        return {"classes": classes, "weights": whitener @ means.T, "offsets": offsets}

    def predict_scores(self, state: State, scores: Floats) -> Floats:
        support = row_products(scores, state["weights"]) + state["offsets"]
        return state["classes"][support.argmax(axis=1)]

    def path(self, problem: Problem, grid: Sequence[Setting], spectra: Floats) -> Floats:
        counts = np.array([int(setting["components"]) for setting in grid])
        state, scores = self.scores(problem, counts.max())
        classes, whitener, means, log_priors = _discriminants(scores, problem.reference)
        whitened = project(state, spectra) @ whitener
        support = np.cumsum((whitened[:, None, :] - 0.5 * means) * means, axis=2)
        winners = (support + log_priors[:, None]).argmax(axis=1)
        return classes[winners.T[np.minimum(counts, scores.shape[1]) - 1]]


def _discriminants(scores: Floats, reference: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """The classes present, a whitener, the whitened class means and the log priors.

    The whitener is triangular, so its first k columns are those for the first k scores alone.
    """
    classes, codes, sizes = np.unique(reference, return_inverse=True, return_counts=True)
    means = (codes == np.arange(len(classes))[:, None]) @ scores / sizes[:, None]
    within = scores - means[codes]
    pooled = within.T @ within / len(scores) + _JITTER * np.eye(scores.shape[1])
    whitener = np.linalg.inv(np.linalg.cholesky(pooled)).T
    return classes, whitener, means @ whitener, np.log(sizes / len(scores))
