"""What the models on principal component scores share: one PCA of each problem."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import Annotated

import numpy as np
from pydantic import Field

from calq.arrays import Floats, Mask, State
from calq.models.model import Model, Setting, Tuning
from calq.models.pca import principal_components, seconds_for_components
from calq.models.projection import project, projection
from calq.problem import Problem, Size


class OnPrincipalScores(Model):
    """A subclass sees only the scores, each of unit variance."""

    components: Annotated[int, Field(ge=1, le=200)] | None = None
    """The number of principal components. Left out, cross-validation chooses it."""
    max_components: Annotated[int, Field(ge=1, le=200)] = 20
    """The most components that cross-validation tries."""

    @abstractmethod
    def fit_scores(self, scores: Floats, problem: Problem) -> State: ...

    @abstractmethod
    def predict_scores(self, state: State, scores: Floats) -> Floats: ...

    def grid(self, problem: Problem) -> Sequence[Setting]:
        rows, points = problem.spectra.shape
        most = max(min(self.components or self.max_components, rows - 1, points), 1)
        return [{"components": k} for k in range(most if self.components else 1, most + 1)]

    def fit(self, problem: Problem, setting: Setting) -> State:
        state, scores = self.scores(problem, int(setting["components"]))
        return state | self.fit_scores(scores, problem)

    def predict(self, state: State, spectra: Floats) -> Floats:
        return self.predict_scores(state, project(state, spectra))

    def tune(self, problem: Problem, relearn: Callable[[Mask], Problem] | None = None) -> Tuning:
        key = ("tuning", self, relearn is None)
        return problem.shared(key, lambda: Model.tune(self, problem, relearn))

    def scores(self, problem: Problem, components: int) -> tuple[State, Floats]:
        """The projection on up to this many components, and the problem's scores."""
        most = max(self.components or self.max_components, components)
        state, scores = problem.shared(("principal scores", most), lambda: _scores(problem, most))
        leading = projection(state["centre"], state["directions"][:, :components])
        return leading, np.ascontiguousarray(scores[:, :components])

    def cost(self, size: Size) -> float:
        return (size.fits + 1) * (seconds_for_components(size.rows, size.points) + 3e-4)


def _scores(problem: Problem, most: int) -> tuple[State, Floats]:
    centre, loadings, variances = principal_components(problem.spectra, most)
    state = projection(centre, loadings / np.sqrt(variances))
    return state, project(state, problem.spectra)
