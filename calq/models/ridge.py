"""Ridge regression, for all penalties from one eigendecomposition."""

from collections.abc import Sequence
from typing import Annotated, ClassVar, Literal, NamedTuple

import numpy as np
from pydantic import Field

from calq.arrays import Floats, Ints, Mask, State
from calq.models.model import Model, Setting
from calq.models.projection import project, projection
from calq.problem import Problem, Size
from calq.row_wise import in_blocks

_PENALTIES = 10.0 ** np.arange(3, -9.5, -0.5)
_NOTHING = 1e-18  # An eigenvalue below this share of the largest is far below its rounding.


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
        counts, total = np.count_nonzero(~training, axis=1), np.zeros(len(grid))
        if len(training) == 1 or _refits(problem.size, int(counts.max())):
            return super().losses(problem, grid, training)
        basis = problem.shared("ridge basis", lambda: _decompose(problem))
        for count in np.unique(counts):
            held_out: Ints = np.nonzero(~training[counts == count])[1].reshape(-1, count)
            width = len(grid) * count * len(basis.squares)
            total += in_blocks(lambda rows: _press(basis, grid, rows), held_out, width).sum(axis=0)
        return total

    def cost(self, size: Size) -> float:
        side, held_out = min(size.rows, size.points), size.rows // min(size.fits, 5)
        held_out = 1 if size.fits >= size.rows else held_out
        product = size.rows * size.points * (3e-9 + 1e-11 * side)
        decomposition = side**2 * (8e-8 + 6e-11 * side)
        if _refits(size, held_out):
            return (size.fits + 1) * product + size.fits * (decomposition + 2e-4)
        solves = size.fits * (1 if self.penalty else len(_PENALTIES))
        return 2 * product + decomposition + solves * held_out * side * (3e-9 + 2e-11 * held_out)


class _Basis(NamedTuple):
    """The eigenvalues and vectors of XXᵀ for the centred spectra, bar the constant one."""

    squares: Floats
    vectors: Floats
    """With more rows than points, only those that the spectra span."""
    target: Floats
    """The centred reference, along each vector."""
    rest: Floats
    """What the vectors leave of it."""


def _refits(size: Size, held_out: int) -> bool:
    """Whether a fit for each training set is quicker than a solve for each penalty."""
    return _is_tall(size) and held_out > size.points / 3


def _is_tall(size: Size) -> bool:
    return size.rows > 1.5 * size.points


def _absolute(grid: Sequence[Setting], sum_of_squares: Floats, rows: int) -> Floats:
    variance = np.where(sum_of_squares > 0, sum_of_squares / rows, 1.0)
    return np.multiply.outer(variance, [setting["penalty"] for setting in grid])


def _fit(problem: Problem, grid: Sequence[Setting]) -> State:
    """The directions are each setting's coefficients."""
    rows, points = problem.spectra.shape
    centre, mean = problem.spectra.mean(axis=0), problem.reference.mean()
    centred, target = problem.spectra - centre, problem.reference - mean
    if rows < points:
        product = _gram(problem, centred).copy()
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


def _gram(problem: Problem, centred: Floats) -> Floats:
    return problem.shared("ridge gram", lambda: centred @ centred.T)


def _decompose(problem: Problem) -> _Basis:
    centred = problem.spectra - problem.spectra.mean(axis=0)
    if _is_tall(problem.size):
        squares, loadings = np.linalg.eigh(centred.T @ centred)
        spanned = squares > _NOTHING * squares[-1]
        squares, loadings = squares[spanned], loadings[:, spanned]
        vectors = centred @ (loadings / np.sqrt(squares))
    else:
        gram = _gram(problem, centred)
        # The shift puts the constant vector first, clear of any other with an eigenvalue of zero.
        squares, vectors = np.linalg.eigh(gram - (np.trace(gram) or 1.0) / len(gram))
        squares, vectors = squares[1:].clip(0), vectors[:, 1:]
    reference = problem.reference - problem.reference.mean()
    target = reference @ vectors
    return _Basis(squares, vectors, target, reference - vectors @ target)


def _press(basis: _Basis, grid: Sequence[Setting], held_out: Ints) -> Floats:
    """Sets × settings, without refitting: the residuals of held-out rows t are (G_tt)⁻¹ (Gy)_t.

    G is λ(XXᵀ + λI)⁻¹ on the vectors that sum to zero, which leaves the intercept free.
    """
    (rows, rank), count, vectors = basis.vectors.shape, held_out.shape[1], basis.vectors[held_out]
    lost = (vectors**2).sum(axis=1) + vectors.sum(axis=1) ** 2 / (rows - count)
    spread, whole = (1 - lost) @ basis.squares, basis.squares.sum()
    # Training rows that do not vary predict their mean, with any penalty that rounding leaves.
    spread[spread < 1e-12 * whole] = whole
    penalties = _absolute(grid, spread, rows - count)[..., None]
    shares = penalties / (basis.squares + penalties)
    products, fitted = _weighted_products(vectors, shares), shares @ (vectors * basis.target).mT
    if rank < rows - 1:  # Outside the spectra's span, G changes nothing.
        products += (np.eye(count) - 1 / rows - vectors @ vectors.mT)[:, None]
        fitted += basis.rest[held_out][:, None]
    return (np.linalg.solve(products, fitted[..., None]) ** 2).sum(axis=(2, 3))


def _weighted_products(vectors: Floats, shares: Floats) -> Floats:
    """Sets × settings of V · diag(shares) · Vᵀ."""
    if vectors.shape[1] == 1:
        return shares[:, :, None] @ (vectors**2).mT[:, None]
    roots = np.sqrt(shares).swapaxes(0, 1)
    return np.stack([(part := vectors * root[:, None]) @ part.mT for root in roots], axis=1)
