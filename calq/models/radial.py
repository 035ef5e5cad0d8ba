"""What the models with a radial kernel share: its space, its grid and the work on it."""

from abc import abstractmethod
from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from calq.arrays import Floats, State
from calq.models.latent_scores import latent_scores, seconds_for_scores
from calq.models.model import Model, Setting
from calq.models.projection import project
from calq.problem import Problem, Size
from calq.row_wise import in_blocks, row_products

_COMPONENTS = (4, 8, 15, 25)


class Radial(Model):
    """Decides from Σ weights · exp(−γ‖t − tᵢ‖²) + offsets, over training rows' scores tᵢ."""

    components: Annotated[int, Field(ge=1, le=200)] | None = None
    """The number of PLS scores that the kernel compares. Left out, cross-validation chooses it."""
    gamma: Annotated[float, Field(ge=1e-4, le=1e3)] | None = None
    """γ in the kernel exp(−γ·distance²), the scores having a total variance of 1: the smaller,
    the nearer to a linear model. Left out, cross-validation chooses it."""
    max_rows: ClassVar[int | None] = 3000
    gammas: ClassVar[tuple[float, ...]]

    @abstractmethod
    def penalties(self, gamma: float, rows: int) -> Sequence[Setting]:
        """The rest of each setting that has this γ, simplest first."""

    @abstractmethod
    def solve(self, kernel: Floats, reference: Floats, setting: Setting) -> State:
        """`weights`, rows × outputs, their `offsets`, and whatever `decide` needs."""

    @abstractmethod
    def seconds_to_solve(self, rows: float) -> float: ...

    def decide(self, state: State, outputs: Floats) -> Floats:
        return outputs[:, 0]

    def grid(self, problem: Problem) -> Sequence[Setting]:
        return self._grid(*problem.spectra.shape)

    def fit(self, problem: Problem, setting: Setting) -> State:
        state, scores = self._scores(problem, setting["components"])
        kernel = _squared_distances(scores, scores, -setting["gamma"])
        solved = self.solve(np.exp(kernel, out=kernel), problem.reference, setting)
        used = solved["weights"].any(axis=1)
        support = {"support": scores[used].T.copy(), "weights": solved["weights"][used]}
        return state | solved | support | {"gamma": np.array(setting["gamma"])}

    def predict(self, state: State, spectra: Floats) -> Floats:
        support, gamma = state["support"], state["gamma"]
        lengths = (support**2).sum(axis=0)

        def outputs(scores: Floats) -> Floats:
            squares = (scores**2).sum(axis=1)[:, None] + lengths - row_products(2 * scores, support)
            return row_products(np.exp(-gamma * squares), state["weights"]) + state["offsets"]

        return self.decide(state, in_blocks(outputs, project(state, spectra), len(lengths)))

    def path(self, problem: Problem, grid: Sequence[Setting], spectra: Floats) -> Floats:
        predictions = []
        rows = len(problem.reference)
        kernel = np.empty((rows + len(spectra), rows))
        for components, in_space in groupby(grid, itemgetter("components")):
            state, scores = self._scores(problem, components)
            squares = _squared_distances(np.vstack([scores, project(state, spectra)]), scores)
            for gamma, settings in groupby(in_space, itemgetter("gamma")):
                np.exp(np.multiply(squares, -gamma, out=kernel), out=kernel)
                for setting in settings:
                    solved = self.solve(kernel[:rows], problem.reference, setting)
                    outputs = kernel[rows:] @ solved["weights"] + solved["offsets"]
                    predictions.append(self.decide(solved, outputs))
        return np.array(predictions)

    def choose(self, problem: Problem, losses: Floats) -> int:
        """The best, and the simplest of equals. The F-test needs settings that nest."""
        return int(np.argmin(losses))

    def cost(self, size: Size) -> float:
        solving = self.seconds_to_solve(0.8 * size.rows) + 1e-9 * size.rows**2
        scoring = seconds_for_scores(size.rows, size.points, self.components or _COMPONENTS[-1])
        solves = size.fits * len(self._grid(size.rows, size.points)) + 2
        return (size.fits + 1) * scoring + solves * solving

    def _grid(self, rows: int, points: int) -> list[Setting]:
        wanted = [self.components] if self.components else _COMPONENTS
        return [
            {"components": components, "gamma": gamma, **rest}
            for components in sorted({max(min(k, rows - 1, points), 1) for k in wanted})
            for gamma in ([self.gamma] if self.gamma else self.gammas)
            for rest in self.penalties(gamma, rows)
        ]

    def _scores(self, problem: Problem, components: float) -> tuple[State, Floats]:
        most = max(self.components or _COMPONENTS[-1], int(components))
        return latent_scores(problem, most).balanced(int(components))


def _squared_distances(left: Floats, right: Floats, factor: float = 1.0) -> Floats:
    """factor × (‖l‖² + ‖r‖² − 2 l·r), written to memory once."""
    left = np.column_stack([left, np.vecdot(left, left), np.ones(len(left))])
    right = np.column_stack([-2 * right, np.ones(len(right)), np.vecdot(right, right)])
    return left @ (factor * right.T)
