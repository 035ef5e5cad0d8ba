"""The olive-oil paper's own models: Gaussians whose parameters a bee colony searches."""

from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field

from calq.arrays import Floats, State
from calq.models.guided import Guided, uncorrelated_slopes
from calq.models.mixture import conditional_mean, likeliest_class, mixture
from calq.problem import Problem, Size
from calq.streams import Purpose

_NARROWEST, _WIDEST = 0.01, 3.0  # Standard deviations, of scores with unit variance.
_LOG_WEIGHT = 2.0


class _BeeColony(Guided):
    population: Annotated[int, Field(ge=4, le=1000)] = 50
    """The number of bees. There are half as many food sources."""
    iterations: Annotated[int, Field(ge=1, le=100_000)] = 100
    """How many times each bee tries to improve a food source."""
    limit: Annotated[int, Field(ge=1, le=10_000_000)] | None = None
    """The failed tries after which a source is redrawn. Left out, sources × parameters / 2."""
    global_best: bool = True
    """Whether employed bees follow the best source, or a random one as in the standard colony."""

    def diagnose(self, state: State, spectra: Floats) -> State:
        return {"convergence": state["convergence"]}

    def _search(
        self,
        problem: Problem,
        scores: Floats,
        target: Floats,
        gaussians: int,
        line_bounds: Floats,
        first: Floats | None = None,
    ) -> tuple[Floats, Floats]:
        """The best source, laid out as in `calq.kernels.colony`, and the convergence curve."""
        from calq.kernels.colony import search

        scores = np.ascontiguousarray(scores.T)
        ones = np.ones(len(scores))
        low = np.concatenate([scores.min(axis=1), np.log(_NARROWEST) * ones, line_bounds[0]])
        high = np.concatenate([scores.max(axis=1), np.log(_WIDEST) * ones, line_bounds[1]])
        rng = problem.streams.rng(Purpose.MODEL)
        food = rng.uniform(low, high, (self.population // 2, gaussians, len(low)))
        if first is not None:
            food[0] = first.clip(low, high)
        limit = self.limit or food.size // 2
        return search(
            scores, target, food, low, high, self.iterations, limit, self.global_best, rng
        )

    def _seconds(self, rows: int, gaussians: int, per_number: float) -> float:
        return self.population * self.iterations * (2.5e-7 + per_number * rows * gaussians)


class GMMABC(_BeeColony):
    """A Gaussian for each class, fitted by an artificial bee colony (Xie et al., 2016)."""

    method: Literal["gmm_abc"] = "gmm_abc"
    start: Literal["random", "estimate"] | None = None
    """Whether all sources start at `random`, as in the paper, or one at the classes' own means
    and deviations (`estimate`). Left out, `random` for two classes and `estimate` for more, whose
    parameters are too many to find from random sources."""
    classifies: ClassVar[bool] = True

    def fit_scores(self, scores: Floats, problem: Problem) -> State:
        classes, codes = np.unique(problem.reference, return_inverse=True)
        first = None
        if self.start == "estimate" or (self.start is None and len(classes) > 2):
            first = np.array([_estimate(scores[codes == code]) for code in range(len(classes))])
        best, convergence = self._search(
            problem, scores, codes.astype(np.float64), len(classes), np.empty((2, 0)), first
        )
        means, log_deviations = np.hsplit(best, 2)
        gaussians = mixture(np.ones(len(classes)), means, np.exp(2 * log_deviations))
        return gaussians | {"classes": classes, "convergence": convergence}

    def predict_scores(self, state: State, scores: Floats) -> Floats:
        return likeliest_class(state, scores)

    def seconds_to_fit(self, size: Size, components: int) -> float:
        return self._seconds(size.rows, size.classes, 5e-10)


class GMRABC(_BeeColony):
    """Gaussian mixture regression, fitted by an artificial bee colony (Xie et al., 2016)."""

    method: Literal["gmr_abc"] = "gmr_abc"
    gaussians: Annotated[int, Field(ge=1, le=20)] = 2
    """The number of Gaussians, each with its own line from the scores to the target."""
    regresses: ClassVar[bool] = True

    def fit_scores(self, scores: Floats, problem: Problem) -> State:
        # The bees search each line's departure from the least-squares line, in units of that
        # line's RMSE. Over the target's whole range they would not even find the line itself.
        d = scores.shape[1]
        mean, slopes = problem.reference.mean(), uncorrelated_slopes(scores, problem.reference)
        residuals = problem.reference - mean - scores @ slopes
        unit = np.sqrt(np.mean(residuals**2))
        reach = np.array([*[1 / np.sqrt(d)] * d, 2.0, _LOG_WEIGHT])
        best, convergence = self._search(
            problem, scores, residuals / (unit or 1.0), self.gaussians, np.array([-reach, reach])
        )
        means, log_deviations, departures = np.hsplit(best[:, :-2], 3)
        return mixture(np.exp(best[:, -1]), means, np.exp(2 * log_deviations)) | {
            "slopes": np.ascontiguousarray((slopes + unit * departures).T),
            "intercepts": mean + unit * best[:, -2],
            "convergence": unit * convergence,
        }

    def predict_scores(self, state: State, scores: Floats) -> Floats:
        return conditional_mean(state, scores)

    def seconds_to_fit(self, size: Size, components: int) -> float:
        return self._seconds(size.rows, self.gaussians, 1.5e-9)


def _estimate(scores: Floats) -> Floats:
    return np.concatenate([scores.mean(axis=0), np.log(scores.std(axis=0).clip(_NARROWEST))])
