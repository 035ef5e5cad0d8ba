"""How the olive-oil paper's models come to use the same scores, at the price of one search.

The paper cross-validates the bee colony for each number of components and gives the winner to
every model. Here a linear model guides them all, since one fit of it serves every number.
"""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from functools import cache
from typing import Literal

import numpy as np

from calq.arrays import Floats, Mask, State
from calq.models.lda import LDA
from calq.models.model import Model, Setting, Tuning
from calq.models.principal_scores import OnPrincipalScores
from calq.models.projection import project
from calq.problem import Problem, Size
from calq.row_wise import row_products


class Guided(OnPrincipalScores):
    """Takes the number of components that is best for LDA, or for a linear regression."""

    @abstractmethod
    def seconds_to_fit(self, size: Size, components: int) -> float:
        """Given the scores."""

    def tune(self, problem: Problem, relearn: Callable[[Mask], Problem] | None = None) -> Tuning:
        guide = (LDA if problem.classes else _Regression)(
            components=self.components, max_components=self.max_components
        )
        setting = (
            guide.grid(problem)[0] if self.components else guide.tune(problem, relearn).setting
        )
        settled = self.model_copy(update=setting)
        return _Settled(setting, lambda: Model.tune(settled, problem, relearn).curve)

    def cost(self, size: Size) -> float:
        components = self.components or self.max_components // 2
        return super().cost(size) + self.seconds_to_fit(size, components)


class _Settled(Tuning):
    """The guide's errors are not this model's, whose own are measured if anyone reads them."""

    def __init__(self, setting: Setting, measure: Callable[[], Floats]) -> None:
        self.__dict__.update(grid=[setting], chosen=0)
        # Not cached_property: in Python 3.11 all instances share its lock.
        self._measure = cache(measure)

    @property
    def curve(self) -> Floats:
        return self._measure()


class _Regression(OnPrincipalScores):
    method: Literal["principal_component_regression"] = "principal_component_regression"

    def fit_scores(self, scores: Floats, problem: Problem) -> State:
        mean = problem.reference.mean()
        return {"mean": np.array(mean), "slopes": uncorrelated_slopes(scores, problem.reference)}

    def predict_scores(self, state: State, scores: Floats) -> Floats:
        return row_products(scores, state["slopes"]) + state["mean"]

    def path(self, problem: Problem, grid: Sequence[Setting], spectra: Floats) -> Floats:
        counts = np.array([int(setting["components"]) for setting in grid])
        state = self.fit(problem, {"components": counts.max()})
        sums = np.cumsum(project(state, spectra) * state["slopes"], axis=1).T
        return sums[np.minimum(counts, len(sums)) - 1] + state["mean"]


def uncorrelated_slopes(scores: Floats, reference: Floats) -> Floats:
    """Least squares on scores that are centred, uncorrelated and of unit variance."""
    return (reference - reference.mean()) @ scores / max(len(scores) - 1, 1)
