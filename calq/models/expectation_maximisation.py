"""The classic Gaussian mixtures, which the olive-oil paper compares with its bee colony."""

from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field

from calq.arrays import Floats, State
from calq.models.guided import Guided
from calq.models.mixture import conditional_mean, likeliest_class, mixture
from calq.models.quiet import quietly
from calq.problem import Problem, Size
from calq.streams import Purpose

Covariance = Literal["diagonal", "full"]
_LEAST_VARIANCE = 1e-4  # Added to each variance: the colony's narrowest Gaussian is as wide.


class GMMEM(Guided):
    """A Gaussian mixture for each class, fitted by EM (Dempster, Laird and Rubin, 1977)."""

    method: Literal["gmm_em"] = "gmm_em"
    gaussians: Annotated[int, Field(ge=1, le=20)] = 1
    """The number of Gaussians for each class."""
    covariance: Covariance = "diagonal"
    """The shape of each covariance matrix. `full` needs many more samples than components."""
    classifies: ClassVar[bool] = True

    def fit_scores(self, scores: Floats, problem: Problem) -> State:
        classes = np.unique(problem.reference)
        fitted = [
            fit_gaussians(
                scores[problem.reference == code], self.gaussians, self.covariance, problem
            )
            for code in classes
        ]
        gaussians = mixture(*(np.concatenate(part) for part in zip(*fitted, strict=True)))
        return gaussians | {"classes": classes.repeat([len(weights) for weights, _, _ in fitted])}

    def predict_scores(self, state: State, scores: Floats) -> Floats:
        return likeliest_class(state, scores)

    def seconds_to_fit(self, size: Size, components: int) -> float:
        return size.classes * _seconds(size.rows // max(size.classes, 1), self.gaussians)


class GMREM(Guided):
    """Gaussian mixture regression, fitted by EM (Ghahramani and Jordan, 1994)."""

    method: Literal["gmr_em"] = "gmr_em"
    gaussians: Annotated[int, Field(ge=1, le=20)] = 2
    """The number of Gaussians over the scores and the target."""
    regresses: ClassVar[bool] = True

    def fit_scores(self, scores: Floats, problem: Problem) -> State:
        mean, unit = problem.reference.mean(), problem.reference.std()
        joint = np.column_stack([scores, (problem.reference - mean) / (unit or 1.0)])
        weights, means, covariances = fit_gaussians(joint, self.gaussians, "full", problem)
        of_scores = covariances[:, :-1, :-1]
        slopes = np.linalg.solve(of_scores, covariances[:, :-1, -1:])[:, :, 0]
        intercepts = means[:, -1] - (slopes * means[:, :-1]).sum(axis=1)
        return mixture(weights, means[:, :-1], of_scores) | {
            "slopes": np.ascontiguousarray(unit * slopes.T),
            "intercepts": mean + unit * intercepts,
        }

    def predict_scores(self, state: State, scores: Floats) -> Floats:
        return conditional_mean(state, scores)

    def seconds_to_fit(self, size: Size, components: int) -> float:
        return _seconds(size.rows, self.gaussians)


def fit_gaussians(
    rows: Floats, gaussians: int, covariance: Covariance, problem: Problem
) -> tuple[Floats, Floats, Floats]:
    """The weights, means, and covariance matrices or their diagonals."""
    gaussians = min(gaussians, len(rows))
    if gaussians == 1:  # EM's first step is then its last.
        mean = rows.mean(axis=0)
        spread = (rows - mean).T @ (rows - mean) / len(rows) + _LEAST_VARIANCE * np.eye(len(mean))
        return np.ones(1), mean[None], (spread if covariance == "full" else spread.diagonal())[None]

    from sklearn.mixture import GaussianMixture

    with quietly():
        fitted = GaussianMixture(
            gaussians,
            covariance_type="full" if covariance == "full" else "diag",
            reg_covar=_LEAST_VARIANCE,
            init_params="k-means++",  # A whole k-means would reset every thread's BLAS limits.
            random_state=problem.streams.rng(Purpose.MODEL).integers(2**32),
        ).fit(rows)
    return fitted.weights_, fitted.means_, fitted.covariances_


def _seconds(rows: int, gaussians: int) -> float:
    return 1e-4 if gaussians == 1 else gaussians * (2e-3 + 4e-6 * rows)
