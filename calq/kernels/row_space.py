"""The steps of PLS1 with a vector over the rows as its unknown, and rows in the lanes.

With r the residual, a component's score is XXᵀr less its overlaps with the earlier scores. The
caller adds that product to `latest`, then takes the four steps here in their order.
"""

from typing import NamedTuple

import numpy as np

from calq.arrays import Floats, Ints, Mask
from calq.kernels.compilation import inlined
from calq.kernels.fold_products import ALL, Folds
from calq.kernels.lanes import (
    LANES,
    aligned_zeros,
    at,
    lanes,
    padded,
    plus,
    splat,
    total,
    totals,
)
from calq.kernels.passes import (
    accumulate,
    combine,
    first_four,
    load,
    rows_from,
    zeros,
)
from calq.kernels.sample_space import EXACT

_SETS = ALL + 1
_COARSE = 1e4  # XXᵀ serves components that are at least so many times the floor.


class Rows(NamedTuple):
    """Working memory. The first nine have an entry for each fold, and one for all rows."""

    residuals: Floats
    masked: Floats
    """The residuals of the rows that train."""
    latest: Floats
    """The score being made."""
    scores: Floats
    """The earlier ones, from the constant on."""
    inverses: Floats
    factors: Floats
    left: Floats
    errors: Floats
    slopes: Floats
    rotations: Floats
    """Of the fit on all rows, as are the coefficients."""
    coefficients: Floats
    curve: Floats
    starts: Ints
    spare: Floats
    too_fine: Mask
    """Whether a component has been too small for XXᵀ. If so, only the spectra are used."""


def rows_for(folds: Folds, components: int) -> Rows:
    (points, width), depth = folds.matrix.shape, components + 4
    scores = aligned_zeros(_SETS, depth, width)
    scores[:, 0] = folds.training[ALL]
    residuals, masked, latest = aligned_zeros(3, _SETS, width)
    inverses, factors, left, errors = np.zeros((4, _SETS, depth))
    return Rows(
        residuals, masked, latest, scores, inverses, factors, left, errors,
        slopes=np.zeros(_SETS),
        rotations=aligned_zeros(components + 1, width + padded(points) + 3 * LANES),
        coefficients=aligned_zeros(width + padded(points)),
        curve=np.zeros(components + 1),
        starts=np.zeros(points + LANES, dtype=np.int64),
        spare=aligned_zeros(width),
        too_fine=np.zeros(1, dtype=bool),
    )  # fmt: skip


@inlined
def find_overlaps(folds: Folds, rows: Rows, f: int, a: int) -> None:
    """Regress set f's latest score on each earlier one. The rest have inverses of zero."""
    scores, score, training = lanes(rows.scores)[f], lanes(rows.latest)[f], lanes(folds.training)[f]
    width, factors, inverses = len(score), rows.factors[f], rows.inverses[f]
    for j in range(0, a, 4):
        these, sums = rows_from(j, a, width), zeros()
        for i in range(width):
            sums = accumulate(sums, load(scores, these, i), at(score, i) * at(training, i))
        overlaps = first_four(totals(sums))
        factors[j] = overlaps[0] * at(inverses, j)
        factors[j + 1] = overlaps[1] * at(inverses, j + 1)
        factors[j + 2] = overlaps[2] * at(inverses, j + 2)
        factors[j + 3] = overlaps[3] * at(inverses, j + 3)


@inlined
def remove_overlaps(rows: Rows, f: int, a: int) -> None:
    scores, score, factors = lanes(rows.scores)[f], lanes(rows.latest)[f], rows.factors[f]
    for j in range(0, a, 4):
        these = rows_from(j, a, len(score))
        by = -at(factors, j), -at(factors, j + 1), -at(factors, j + 2), -at(factors, j + 3)
        for i in range(len(score)):
            score[i] = combine(score[i], load(scores, these, i), by)


@inlined
def regress(folds: Folds, rows: Rows, f: int, a: int, floor: float, by_gram: bool) -> float:
    """The slope of set f's residuals on its latest score, or zero if its rank has run out."""
    score, training, masked = lanes(rows.latest)[f], lanes(folds.training)[f], lanes(rows.masked)[f]
    squared = products = splat(0.0)
    for i in range(len(score)):
        squared = plus(squared, score[i] * training[i] * score[i])
        products = plus(products, score[i] * masked[i])
    squares, strength, left = total(squared), total(products), rows.left[f, a - 1]
    live = a < folds.rows[f] and rows.inverses[f, a - 1] > 0 and left > EXACT * rows.left[f, 0]
    if by_gram and live and strength < _COARSE * floor * left:
        rows.too_fine[0] = True
    live &= squares > 1e-300 and strength > floor * left
    inverse = rows.inverses[f, a] = 1 / squares if live else 0.0
    return strength * inverse


@inlined
def deflate(folds: Folds, rows: Rows, f: int, a: int, slope: float) -> None:
    """Take the latest score from set f's residuals, and file it to make room for the next."""
    score, training, masked = lanes(rows.latest)[f], lanes(folds.training)[f], lanes(rows.masked)[f]
    residual, filed = lanes(rows.residuals)[f], lanes(rows.scores)[f, max(a, 1)]
    trained = errors = splat(0.0)
    for i in range(len(score)):
        item, trains = score[i], training[i]
        value = residual[i] = residual[i] - slope * item
        kept = masked[i] = value * trains
        trained, errors = plus(trained, kept * kept), plus(errors, (value - kept) * value)
        filed[i], score[i] = item, splat(0.0)
    rows.left[f, a] = total(trained)
    rows.errors[f, a] = total(errors)
