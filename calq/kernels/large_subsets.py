"""The cross-validated error and the coefficients of a subset with too many cross-products.

This is the algorithm of `sample_space` for one training set at a time, with rows in the lanes.
The folds share each pass over the subset's variables.
"""

from typing import NamedTuple

import numpy as np

from calq.arrays import Floats, Ints
from calq.kernels.compilation import inlined, routine
from calq.kernels.fold_products import ALL, FOLDS, Folds
from calq.kernels.lanes import (
    LANES,
    aligned_zeros,
    lane_zeros,
    lanes,
    padded,
    splat,
    total,
)
from calq.kernels.passes import add_weighted, add_weighted_thrice
from calq.kernels.products import dot, dots, fill, subtract
from calq.kernels.sample_space import EXACT


class Rows(NamedTuple):
    """Working memory. The first five have an entry for each fold, and one for all rows."""

    residuals: Floats
    masked: Floats
    scores: Floats
    inverses: Floats
    left: Floats
    rotations: Floats
    """Of the fit on all rows, as are the coefficients."""
    coefficients: Floats
    spare: Floats
    overlaps: Floats
    factors: Floats
    curve: Floats


def rows_for(folds: Folds, components: int) -> Rows:
    (points, width), room = folds.matrix.shape, 3 * LANES
    return Rows(
        residuals=aligned_zeros(ALL + 1, width),
        masked=aligned_zeros(ALL + 1, width),
        scores=aligned_zeros(ALL + 1, components + 1, width + room),
        inverses=np.zeros((ALL + 1, components + 1)),
        left=np.zeros((ALL + 1, components + 1)),
        rotations=aligned_zeros(components + 1, padded(points) + room),
        coefficients=aligned_zeros(padded(points)),
        spare=aligned_zeros(width),
        overlaps=lane_zeros(components + 4),
        factors=np.zeros(components),
        curve=np.zeros(components + 1),
    )


@routine
def score_on_spectra(folds: Folds, rows: Rows, variables: Ints) -> float:
    """The lowest held-out sum of squares."""
    curve = rows.curve[: len(variables) + 1]
    for a in range(len(curve)):
        curve[a] = 0.0
    for j in range(len(folds.responses)):
        _fit(folds, rows, variables, folds.responses[j], range(FOLDS))
    lowest = np.inf
    for a in range(1, len(curve)):
        lowest = min(lowest, curve[a])
    return lowest


@routine
def weigh_on_spectra(folds: Folds, rows: Rows, variables: Ints, weights: Floats) -> None:
    """Set each variable's weight to the sum of its squared coefficients."""
    length, coefficients = -(-len(variables) // LANES), lanes(rows.coefficients)
    fill(lanes(weights), length, splat(0.0))
    for j in range(len(folds.responses)):
        fill(coefficients, length, splat(0.0))
        _fit(folds, rows, variables, folds.responses[j], range(ALL, ALL + 1))
        for i in range(length):
            lanes(weights)[i] += coefficients[i] * coefficients[i]


@routine
def _fit(folds: Folds, rows: Rows, variables: Ints, response: Floats, sets: range) -> None:
    width, length, floor = len(response) // LANES, -(-len(variables) // LANES), 0.0
    for variable in variables:
        floor += folds.floors[variable]
    for f in sets:
        fill(lanes(rows.scores[f, 0]), width, splat(1.0))
        for i in range(width):
            lanes(rows.residuals)[f, i] = lanes(response)[i]
    for a in range(min(len(rows.curve), len(variables) + 1)):
        rotation = lanes(rows.rotations[a])
        fill(rotation, length + 3, splat(0.0))
        for f in sets if a else range(0):
            fill(lanes(rows.scores[f, a]), width, splat(0.0))
        if a and sets.start == ALL:
            score, masked = rows.scores[ALL, a], rows.masked[ALL]
            add_weighted(score, rows.rotations[a], folds.matrix, variables, masked)
        elif a:
            scores = rows.scores[0, a], rows.scores[1, a], rows.scores[2, a]
            add_weighted_thrice(scores, folds.matrix, variables, rows.masked)
        for f in sets:
            slope = _explain(folds, rows, f, a, floor)
            if f == ALL:
                subtract(rotation, length, lanes(rows.rotations), a, rows.factors)
                for i in range(length):
                    lanes(rows.coefficients)[i] += slope * rotation[i]


@inlined
def _explain(folds: Folds, rows: Rows, f: int, a: int, floor: float) -> float:
    """Make score a orthogonal to the earlier ones, and regress set f's residuals on it."""
    scores, residual, masked = (
        lanes(rows.scores[f]),
        lanes(rows.residuals[f]),
        lanes(rows.masked[f]),
    )
    training, held_out, spare = (
        lanes(folds.training[f]),
        lanes(folds.held_out[f]),
        lanes(rows.spare),
    )
    score, width, inverses, left = scores[a], len(residual), rows.inverses[f], rows.left[f]
    for i in range(width):
        spare[i] = score[i] * training[i]
    dots(lanes(rows.overlaps), scores, a, spare, width)
    for j in range(a):
        rows.factors[j] = total(lanes(rows.overlaps)[j]) * inverses[j]
    subtract(score, width, scores, a, rows.factors)
    for i in range(width):
        spare[i] = score[i] * training[i]
    squares, strength = total(dot(spare, spare, width)), total(dot(spare, residual, width))
    live = squares > 1e-300 and a < folds.rows[f]
    if a:
        live &= (
            inverses[a - 1] > 0 and strength > floor * left[a - 1] and left[a - 1] > EXACT * left[0]
        )
    inverses[a] = 1 / squares if live else 0.0
    slope, trained, errors = strength * inverses[a], splat(0.0), splat(0.0)
    for i in range(width):
        value = residual[i] = residual[i] - slope * score[i]
        kept = masked[i] = value * training[i]
        trained += kept * kept
        errors += value * held_out[i] * value
    left[a] = total(trained)
    rows.curve[a] += total(errors)
    return slope
