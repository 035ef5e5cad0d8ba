"""Locally weighted PLS: each spectrum gets a model of its own, from those most like it."""

from collections.abc import Sequence
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field

from calq.arrays import Floats, Ints, State
from calq.models.latent_scores import latent_scores, seconds_for_scores
from calq.models.model import Model, Setting
from calq.models.projection import project, projection
from calq.problem import Problem, Size
from calq.row_wise import in_blocks, row_products

_SCORES = 25
_COMPONENTS = (1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20)
_NEIGHBOURS = (400, 200, 100, 50, 25)
_DISTANCE_COMPONENTS = (5, 10)
_HYPERPARAMETERS = ("distance_components", "neighbours", "components")


class LWPLS(Model):
    """Locally weighted PLS on the scores of a global PLS (Shen et al., 2019)."""

    method: Literal["lwpls"] = "lwpls"
    components: Annotated[int, Field(ge=1, le=100)] | None = None
    """The number of components of each local model. Left out, cross-validation chooses it."""
    neighbours: Annotated[int, Field(ge=3, le=100_000)] | None = None
    """The number of nearest rows in each local model, weighted by the tricube of their distance.
    Left out, cross-validation chooses it."""
    distance_components: Annotated[int, Field(ge=1, le=100)] | None = None
    """The number of global scores in which the Mahalanobis distance is measured. Left out,
    cross-validation chooses it."""
    regresses: ClassVar[bool] = True

    def grid(self, problem: Problem) -> Sequence[Setting]:
        rows, points = problem.spectra.shape
        rank = max(min(rows - 1, points), 1)
        return [
            {"components": components, "neighbours": neighbours, "distance_components": compared}
            for components in _options(self.components, _COMPONENTS, rank)
            for neighbours in _options(self.neighbours, _NEIGHBOURS, rows)
            for compared in _options(self.distance_components, _DISTANCE_COMPONENTS, rank)
        ]

    def fit(self, problem: Problem, setting: Setting) -> State:
        most = max(_SCORES, self.components or 0, self.distance_components or 0)
        latent = latent_scores(problem, most)
        scores = latent.scores if latent.scores.size else np.zeros((len(latent.scores), 1))
        state = projection(latent.centre, latent.rotations)
        state["table"] = np.column_stack([scores, problem.reference])
        return state | {name: np.array(int(setting[name])) for name in _HYPERPARAMETERS}

    def predict(self, state: State, spectra: Floats) -> Floats:
        compared, neighbours, components = (int(state[name]) for name in _HYPERPARAMETERS)
        scores = project(state, spectra)
        return _paths(state["table"], scores, compared, np.array([neighbours]), components)[
            :, 0, -1
        ]

    def check_state(self, state: State) -> None:
        (_, width), (_, scores) = state["table"].shape, state["directions"].shape
        compared, neighbours, components = (int(state[name]) for name in _HYPERPARAMETERS)
        counts = scores, compared, components
        fits = state["table"].dtype == np.float64 and width == scores + 1 and neighbours > 0
        if not (fits and all(1 <= count <= 100 for count in counts)):
            raise ValueError("its local models' table does not fit their settings")

    def path(self, problem: Problem, grid: Sequence[Setting], spectra: Floats) -> Floats:
        state = self.fit(problem, grid[0])
        scores = project(state, spectra)
        compared, neighbours, components = (
            np.array([int(setting[name]) for setting in grid]) for name in _HYPERPARAMETERS
        )
        sizes, size_index = np.unique(neighbours, return_inverse=True)
        predictions = np.empty((len(grid), len(spectra)))
        for count in np.unique(compared):
            paths = _paths(state["table"], scores, count, sizes, int(components.max()))
            these = compared == count
            predictions[these] = paths[:, size_index[these], components[these] - 1].T
        return predictions

    def choose(self, problem: Problem, losses: Floats) -> int:
        """The best, and the simplest of equals. The F-test needs settings that nest."""
        return int(np.argmin(losses))

    def cost(self, size: Size) -> float:
        sizes = _options(self.neighbours, _NEIGHBOURS, size.rows)
        each = sum(5e-6 + 3e-8 * rows + 1e-9 * size.rows for rows in sizes) + 4e-9 * size.rows
        distances = 1 if self.distance_components else len(_DISTANCE_COMPONENTS)
        scoring = seconds_for_scores(size.rows, size.points, _SCORES)
        # Many folds hold out each row once; many resamples, a share of the rows each time.
        held_out = size.rows if size.fits >= size.rows else size.rows * max(size.fits / 5, 1)
        return (size.fits + 1) * scoring + held_out * distances * each


def _options(fixed: int | None, usual: Sequence[int], most: int) -> list[int]:
    return list(dict.fromkeys(min(option, most) for option in ([fixed] if fixed else usual)))


def _paths(table: Floats, scores: Floats, compared: int, sizes: Ints, components: int) -> Floats:
    """Rows × neighbourhood sizes × components of predictions."""
    from calq.kernels.local import local_pls

    table = np.require(table, requirements=["C", "W"])  # Another layout would compile anew.
    known = table[:, :-1][:, :compared]
    deviations = known.std(axis=0).clip(np.finfo(float).tiny)
    whitened = np.ascontiguousarray((known / deviations).T)
    lengths = (whitened**2).sum(axis=0)
    last = np.minimum(sizes, len(table)) - 1

    def of_block(rows: Floats) -> Floats:
        placed = rows[:, :compared] / deviations
        squares = (placed**2).sum(axis=1)[:, None] + lengths - row_products(2 * placed, whitened)
        np.maximum(squares, 0, out=squares)
        nearest = np.sort(np.partition(squares, last.max(), axis=1)[:, : last.max() + 1], axis=1)
        return local_pls(table, rows, squares, nearest.take(last, axis=1), components)

    return in_blocks(of_block, scores, len(table))
