"""Removal of the directions in which an external factor moves a sample's spectrum."""

from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field

from calq.arrays import Floats, Ints, State
from calq.axis import Axis
from calq.cross_validation import justified
from calq.preprocessing.cost import seconds
from calq.preprocessing.projection import project_out
from calq.preprocessing.refusals import ROUNDING
from calq.preprocessing.step import Step
from calq.problem import Problem, Size

_MOST_TRIED = 10


class EPO(Step):
    """External parameter orthogonalisation (Roger, Chauchard and Bellon-Maurel, 2003)."""

    learns: ClassVar[bool] = True

    method: Literal["epo"] = "epo"
    factor: Annotated[str, Field(min_length=1, max_length=200)]
    """The column that holds the factor, at several levels of which samples were measured."""
    components: Annotated[int, Field(ge=1, le=100)] | None = None
    """The number of directions to remove. Left out, cross-validation with PLS chooses up to 10."""

    def fit(self, problem: Problem) -> State:
        levels = problem.factors[self.factor]
        directions = _directions(
            problem.spectra, problem.groups, levels, self.components or _MOST_TRIED
        )
        if self.components is None and len(directions) > 1:
            directions = directions[: _cross_validated(problem, levels, len(directions))]
        return {"directions": directions}

    def settled(self, state: State) -> Step:
        return self.model_copy(update={"components": max(len(state["directions"]), 1)})

    def apply(self, spectra: Floats, axis: Axis, state: State) -> Floats:
        return project_out(spectra, state["directions"])

    def cost(self, size: Size) -> float:
        rank = min(size.rows, size.points)
        decomposition = seconds(size, 8 + 0.015 * rank) + 4e-11 * rank**3 + 3e-4
        if self.components:
            return decomposition
        return 3 * decomposition + size.fits * (3e-3 + 7e-8 * size.rows * rank)


def _differences(spectra: Floats, groups: Ints, levels: Ints) -> Floats:
    """Each repeated sample's mean spectrum at each level, less its mean over the levels."""
    order = np.lexsort((levels, groups))
    cells, starts = np.unique(np.column_stack([groups, levels])[order], axis=0, return_index=True)
    means = _run_means(spectra[order], starts)
    _, starts, counts = np.unique(cells[:, 0], return_index=True, return_counts=True)
    means -= np.repeat(_run_means(means, starts), counts, axis=0)
    return means[np.repeat(counts > 1, counts)]


def _run_means(rows: Floats, starts: Ints) -> Floats:
    if len(starts) == len(rows):
        return rows
    return np.array([run.mean(axis=0) for run in np.split(rows, starts[1:])])


def _directions(spectra: Floats, groups: Ints, levels: Ints, most: int) -> Floats:
    """The differences' first right singular vectors, as rows; fewer where their rank runs out."""
    from scipy.linalg import eigh

    differences = _differences(spectra, groups, levels)
    rows, points = differences.shape
    most = min(most, rows, points - 1)
    if most == 0:
        return np.empty((0, points))
    wide = rows < points
    gram = differences @ differences.T if wide else differences.T @ differences
    squares, vectors = eigh(gram, subset_by_index=(len(gram) - most, len(gram) - 1))
    rounding = ROUNDING * max(squares[-1], ROUNDING * rows * (spectra[0] @ spectra[0]))
    vectors = vectors[:, squares > rounding][:, ::-1]
    return np.ascontiguousarray(np.linalg.qr(differences.T @ vectors if wide else vectors)[0].T)


def _cross_validated(problem: Problem, levels: Ints, most: int) -> int:
    """The number of directions whose removal PLS justifies, each training set finding its own."""
    from calq.models.pls import PLS

    pls = PLS()
    grid = pls.grid(problem)
    spectra = problem.spectra
    if len(spectra) < spectra.shape[1]:
        # Neither the projection nor PLS notices a rotation, and this one leaves fewer columns.
        spectra = np.ascontiguousarray(np.transpose(np.linalg.qr(spectra.T, mode="r")))
    axis = Axis.whole(np.arange(spectra.shape[1], dtype=np.float64))
    press = np.zeros((most, len(grid)))
    for block in problem.training_sets():
        for rows in block:
            directions = _directions(spectra[rows], problem.groups[rows], levels[rows], most)
            scores = spectra @ directions.T
            for count in range(1, most + 1):
                projected = spectra - scores[:, :count] @ directions[:count]
                for response in problem.responses:
                    numeric = Problem(projected, response, problem.groups, axis)
                    press[count - 1] += pls.losses(numeric, grid, rows[None])
    return 1 + justified(press.min(axis=1), problem.samples, problem.cv.rule)
