"""Ridge regression, for all penalties from one eigendecomposition."""

from collections.abc import Sequence
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field

from calq.arrays import Floats, Mask, State
from calq.models.model import Model, Setting
from calq.models.projection import project, projection
from calq.problem import Problem, Size

_PENALTIES = 10.0 ** np.arange(3, -9.5, -0.5)


class Ridge(Model):
    """Least squares with a penalty on the squared coefficients (Hoerl and Kennard, 1970)."""

    method: Literal["ridge"] = "ridge"
    penalty: Annotated[float, Field(ge=1e-10, le=1e6)] | None = None
    """The penalty over the spectra's total variance, so that their units do not matter. Left out,
    cross-validation chooses it."""
    regresses: ClassVar[bool] = True
    linear: ClassVar[bool] = True

    def grid(self, problem: Problem) -> Sequence[Setting]:
        return [{"penalty": x} for x in ([self.penalty] if self.penalty else _PENALTIES.tolist())]

    def fit(self, problem: Problem, setting: Setting) -> State:
        return _fit(problem, [setting])

    def predict(self, state: State, spectra: Floats) -> Floats:
        return project(state, spectra)[:, 0] + state["mean"]

    def path(self, problem: Problem, grid: Sequence[Setting], spectra: Floats) -> Floats:
        state = _fit(problem, grid)
        return ((spectra - state["centre"]) @ state["directions"]).T + state["mean"]

    def losses(self, problem: Problem, grid: Sequence[Setting], training: Mask) -> Floats:
        """Without refitting: the residuals of held-out rows t are (G_tt)⁻¹ (Gy)_t.

        G is (XXᵀ + λI)⁻¹ on the vectors that sum to zero, which leaves the intercept free.
        """
        rows, points = problem.spectra.shape
        if len(training) == 1 or rows > 1.5 * points:
            return super().losses(problem, grid, training)
        gram, squares, vectors = problem.shared("ridge", lambda: _decompose(problem.spectra))
        target = (problem.reference - problem.reference.mean()) @ vectors
        total = np.zeros(len(grid))
        for kept in training:
            count = int(kept.sum())
            spread = gram.diagonal()[kept].sum() - kept @ gram @ kept / count
            held_out = vectors[~kept]
            for index, penalty in enumerate(_absolute(grid, spread, count)):
                root = np.sqrt(penalty / (squares + penalty))
                scaled = held_out * root
                residuals = np.linalg.solve(scaled @ scaled.T, scaled @ (target * root))
                total[index] += residuals @ residuals
        return total

    def cost(self, size: Size) -> float:
        side = min(size.rows, size.points)
        product = size.rows * size.points * (3e-9 + 1e-11 * side)
        decomposition = side**2 * (8e-8 + 6e-11 * side)
        if size.rows > 1.5 * size.points:
            return (size.fits + 1) * product + size.fits * (decomposition + 2e-4)
        settings = 1 if self.penalty else len(_PENALTIES)
        return 2 * product + decomposition + size.fits * settings * (2e-5 + 1.5e-9 * size.rows**2)


def _absolute(grid: Sequence[Setting], sum_of_squares: float, rows: int) -> Floats:
    variance = sum_of_squares / rows if sum_of_squares > 0 else 1.0
    return variance * np.array([setting["penalty"] for setting in grid])


def _fit(problem: Problem, grid: Sequence[Setting]) -> State:
    """The directions are each setting's coefficients."""
    rows, points = problem.spectra.shape
    centre, mean = problem.spectra.mean(axis=0), problem.reference.mean()
    centred, target = problem.spectra - centre, problem.reference - mean
    if rows < points:
        product = centred @ centred.T
    else:
        product, target = centred.T @ centred, target @ centred
    penalties = _absolute(grid, np.trace(product), rows)
    if len(grid) == 1:
        product.flat[:: len(product) + 1] += penalties[0]
        solved = np.linalg.solve(product, target)[None, :]
    else:
        squares, vectors = np.linalg.eigh(product)
        solved = target @ vectors / (squares.clip(0) + penalties[:, None]) @ vectors.T
    coefficients = solved @ centred if rows < points else solved
    return projection(centre, coefficients.T) | {"mean": np.array(mean)}


def _decompose(spectra: Floats) -> tuple[Floats, Floats, Floats]:
    """XXᵀ of the centred spectra, with its eigenvalues and vectors bar the constant one."""
    centred = spectra - spectra.mean(axis=0)
    gram = centred @ centred.T
    # The shift puts the constant vector first, clear of any other with an eigenvalue of zero.
    squares, vectors = np.linalg.eigh(gram - (np.trace(gram) or 1.0) / len(gram))
    return gram, squares[1:].clip(0), vectors[:, 1:]
