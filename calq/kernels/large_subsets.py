"""The cross-validated error and the coefficients of a subset with too many cross-products.

XXᵀr comes from a pass over the subset's variables, from their XXᵀ, or from each for a part. The
folds share it, and take each step in turn, so that one computes while another waits for a sum.
"""

import numpy as np

from calq.arrays import Floats, Ints
from calq.kernels.compilation import inlined, routine
from calq.kernels.fold_products import ALL, FOLDS, Folds
from calq.kernels.lanes import (
    LANES,
    keep_plain,
    lanes,
    splat,
)
from calq.kernels.passes import (
    add_symmetric,
    add_weighted,
    add_weighted_thrice,
)
from calq.kernels.products import fill, subtract
from calq.kernels.row_space import Rows, deflate, find_overlaps, regress, remove_overlaps


@routine
def score_on_spectra(folds: Folds, rows: Rows, variables: Ints, gram: Floats, summed: int) -> float:
    """The lowest held-out sum of squares. `gram` is XXᵀ of the first `summed` variables."""
    curve = rows.curve[: len(variables) + 1]
    for a in range(len(curve)):
        curve[a] = 0.0
    for j in range(len(folds.responses)):
        _fit_closely(folds, rows, variables, gram, summed, folds.responses[j], range(FOLDS))
        for a in range(len(curve)):
            curve[a] += rows.errors[0, a] + rows.errors[1, a] + rows.errors[2, a]
    lowest = np.inf
    for a in range(1, len(curve)):
        lowest = min(lowest, curve[a])
    return lowest


@routine
def weigh_on_spectra(
    folds: Folds, rows: Rows, variables: Ints, gram: Floats, summed: int, weights: Floats
) -> None:
    """Set each variable's weight to the sum of its squared coefficients."""
    x, found = folds.matrix, rows.coefficients
    fill(lanes(weights), -(-len(variables) // LANES), splat(0.0))
    for j in range(len(folds.responses)):
        response, whole = folds.responses[j], range(ALL, ALL + 1)
        summed = _fit_closely(folds, rows, variables, gram, summed, response, whole)
        duals = len(gram) if summed else 0
        rest, squares = found[duals:], weights[summed:]
        for i in range(len(variables) - summed):
            squares[i] += rest[i] * rest[i]
        if summed:
            starts = rows.starts[: _find_starts(rows, x, variables[:summed])]
            add_weighted(rows.spare, rest, x, starts, found[:duals], np.bool_(False))
            for i in range(summed):
                weights[i] += rest[i] * rest[i]


@inlined
def _fit_closely(
    folds: Folds,
    rows: Rows,
    variables: Ints,
    gram: Floats,
    summed: int,
    responses: Floats,
    sets: range,
) -> int:
    """Fit with XXᵀ if that has enough digits. Gives how many variables it stood for."""
    if summed and not rows.too_fine[0]:
        _fit(folds, rows, variables, gram, summed, responses, sets)
        if not rows.too_fine[0]:
            return summed
    _fit(folds, rows, variables, gram, np.int64(0), responses, sets)
    return 0


@inlined
def _find_starts(rows: Rows, x: Floats, variables: Ints) -> int:
    """As `passes` wants them, filled up with the variable of zeros. Gives their number."""
    size, width = len(variables), x.shape[1] // LANES
    for j in range(size):
        rows.starts[j] = variables[j] * width
    for j in range(LANES):
        rows.starts[size + j] = (len(x) - 1) * width
    return (size + LANES - 1) & -LANES


@routine
def _fit(
    folds: Folds,
    rows: Rows,
    variables: Ints,
    gram: Floats,
    summed: int,
    responses: Floats,
    sets: range,
) -> None:
    """The fit on all rows leaves its coefficients: if any variables are summed, first the α that
    gives theirs as Xᵀα, then those of the rest."""
    keep_plain()
    x, floor = folds.matrix, 0.0
    starts = rows.starts[: _find_starts(rows, x, variables[summed:])]
    width, own = x.shape[1] // LANES, slice(sets.start, sets.stop)
    duals = width if summed else 0
    length = duals + len(starts) // LANES
    for variable in variables:
        floor += folds.floors[variable]
    for f in sets:
        for a in range(rows.inverses.shape[1]):
            rows.inverses[f, a] = 0.0 if a else 1 / folds.rows[f]
        for i in range(width):
            lanes(rows.residuals)[f, i] = lanes(responses)[f, i]
        deflate(folds, rows, f, 0, 0.0)
    fill(lanes(rows.coefficients), length if sets.start == ALL else 0, splat(0.0))
    for a in range(1, min(len(rows.curve), len(variables) + 1)):
        rotation, backwards = lanes(rows.rotations)[a], a % 2 == 0
        if summed:
            add_symmetric(rows.latest[own], gram, rows.masked[own])
        if sets.start == ALL:
            fill(rotation[length:], 3, splat(0.0))
            for i in range(duals):
                rotation[i] = lanes(rows.masked)[ALL, i]
            weights = rows.rotations[a, duals * LANES :]
            add_weighted(rows.latest[ALL], weights, x, starts, rows.masked[ALL], backwards)
        else:
            fours = starts[: (len(variables) - summed + 3) & -4]
            add_weighted_thrice(rows.latest, x, fours, rows.masked, folds.unmixed, backwards)
        for f in sets:
            find_overlaps(folds, rows, f, a)
        for f in sets:
            remove_overlaps(rows, f, a)
        for f in sets:
            rows.slopes[f] = regress(folds, rows, f, a, floor, summed > 0)
        for f in sets:
            deflate(folds, rows, f, a, rows.slopes[f])
        if sets.start == ALL:
            subtract(rotation, length, lanes(rows.rotations), a, rows.factors[ALL])
            for i in range(length):
                lanes(rows.coefficients)[i] += rows.slopes[ALL] * rotation[i]
