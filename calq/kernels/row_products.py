"""XXᵀ of a subset with about as many variables as rows or more, updated as they come and go.

Only the 8 × 8 blocks on and below the diagonal are held.
"""

from typing import NamedTuple

import numpy as np

from calq.arrays import Floats, Ints
from calq.kernels.compilation import inlined, routine
from calq.kernels.fold_products import Folds
from calq.kernels.lanes import LANES, aligned_zeros, lanes
from calq.kernels.products import add_lower_gram

CURRENT, PROPOSED = 0, 1
_MOST_ROWS = 1024
_BATCH = 32
_TURNOVER = 30  # Past so many times its own energy in updates, the matrix is summed afresh.


class RowProducts(NamedTuple):
    matrices: Floats
    """Of the current subset and of a proposed one."""
    turnover: Floats
    """For each, the floors of all the variables that it has gained or lost; zero if it is unset."""
    batch: Floats
    changed: Ints
    smallest: int
    """The number of variables whose pass takes as long as a product with XXᵀ."""


def row_products_for(folds: Folds) -> RowProducts:
    points, width = len(folds.floors), folds.matrix.shape[1]
    smallest = 4 * width // 5 if width <= _MOST_ROWS else points + 1
    side = width if smallest <= points else 0
    matrices, batch = aligned_zeros(2, side, side), aligned_zeros(_BATCH, side)
    return RowProducts(matrices, np.zeros(2), batch, np.zeros(points, np.int64), smallest)


@inlined
def repays(products: RowProducts, places: Ints, size: int, wanted: int) -> bool:
    """Whether a proposal is quicker to score on XXᵀ, its update included, than on the spectra."""
    if products.turnover[CURRENT] == 0:
        return False
    changes = 0
    for i in range(len(places)):
        changes += (places[i] < size) != (i < wanted)
    return changes + products.smallest < wanted


@routine
def propose(
    folds: Folds, products: RowProducts, order: Ints, places: Ints, size: int, wanted: int
) -> None:
    """Set XXᵀ of the variables at the first `wanted` places. The current are those below `size`."""
    own, turnover = 0.0, products.turnover[CURRENT]
    for i in range(len(places)):
        floor = folds.floors[order[places[i]]]
        own += floor if i < wanted else 0.0
        turnover += floor if (places[i] < size) != (i < wanted) else 0.0
    updates = products.turnover[CURRENT] > 0 and turnover < _TURNOVER * own
    products.turnover[PROPOSED] = turnover if updates else own
    _copy(products.matrices[PROPOSED], products.matrices[CURRENT], 1.0 if updates else 0.0)
    gained = 0
    for i in range(wanted):
        products.changed[gained] = order[places[i]]
        gained += places[i] >= size or not updates
    _add(products, folds.matrix, products.changed[:gained], 1.0)
    lost = 0
    for i in range(wanted, len(places) if updates else 0):
        products.changed[lost] = order[places[i]]
        lost += places[i] < size
    _add(products, folds.matrix, products.changed[:lost], -1.0)


@inlined
def accept(products: RowProducts, kept: bool) -> None:
    """Make the proposed matrix the current one, or leave none."""
    if kept:
        _copy(products.matrices[CURRENT], products.matrices[PROPOSED], 1.0)
    products.turnover[CURRENT] = products.turnover[PROPOSED] if kept else 0.0


@routine
def _add(products: RowProducts, matrix: Floats, variables: Ints, sign: float) -> None:
    for start in range(0, len(variables), _BATCH):
        count = min(_BATCH, len(variables) - start)
        for j in range(count):
            variable, copy = lanes(matrix)[variables[start + j]], lanes(products.batch)[j]
            for i in range(len(copy)):
                copy[i] = variable[i]
        add_lower_gram(products.matrices[PROPOSED], products.batch[:count], sign)


@routine
def _copy(out: Floats, matrix: Floats, factor: float) -> None:
    for row in range(len(matrix)):
        for i in range(row // LANES + 1):
            lanes(out)[row, i] = factor * lanes(matrix)[row, i]
