"""The cross-validated error and the coefficients of a small subset, from its cross-products.

One PLS in the lanes of `fold_products` gives both. The pool is the first variables of `order`.
Its cross-products are kept, so only those of newcomers are computed.
"""

from typing import NamedTuple

import numpy as np

from calq.arrays import Floats, Ints
from calq.kernels.compilation import inlined, routine
from calq.kernels.fold_products import ALL, Folds
from calq.kernels.lanes import (
    LANES,
    LaneArray,
    Lanes,
    aligned_zeros,
    at,
    if_above,
    lane,
    lane_zeros,
    lanes,
    padded,
    splat,
)
from calq.kernels.products import (
    fill,
    multiply_symmetric,
    subtract,
)
from calq.kernels.variable_space import (
    PAIRS,
    POINTS,
    Basis,
    basis_for,
    deflate,
    next_rotation,
    still_live,
)


class Pool(NamedTuple):
    order: Ints
    gram: Floats
    """The lower triangle of the pool's cross-products."""
    whole: Floats
    """Their lane of all rows, as a full matrix of floats."""
    chosen: Floats
    """The cross-products of the subset last scored."""
    curve: Floats
    weights: Floats
    """Each fitted variable's sum of squared coefficients."""
    signs: Floats
    weighed_by_gram: int
    """The largest pool that is quicker to weigh on its cross-products than on the spectra."""


def empty_pool(folds: Folds, components: int) -> tuple[Pool, Basis]:
    points, width = len(folds.floors), folds.matrix.shape[1]
    # The largest subsets for which cross-products are quicker than the spectra, as measured.
    largest = 24 + width // 4 if len(folds.table) else min(16 + width // 6, 54 + width // 10)
    room = padded(min(points, largest, 800))
    pool = Pool(
        order=np.arange(points),
        gram=lane_zeros(room, room + 1),
        whole=aligned_zeros(room, room + 5 * LANES),
        chosen=lane_zeros(room, room + 1),
        curve=lane_zeros(components),
        weights=aligned_zeros(padded(points) + LANES),
        signs=aligned_zeros(room),
        weighed_by_gram=room if len(folds.table) else min(room, 56),
    )
    return pool, basis_for(room, components)


@routine
def weigh(folds: Folds, pool: Pool, basis: Basis, size: int) -> None:
    """Set the pool's weights, from a fit on all rows."""
    length, floor = -(-size // LANES), 0.0
    weights, signs, coefficients = lanes(pool.weights), lanes(pool.signs), lanes(basis.coefficients)
    fill(weights, length, splat(0.0))
    signs[length - 1] = splat(0.0)
    for j in range(size):
        floor += folds.floors[pool.order[j]]
        pool.signs[j] = -1.0
    for covariances in folds.covariances:
        lanes(basis.covariances)[length - 1] = splat(0.0)
        for j in range(size):
            basis.covariances[j] = covariances[pool.order[j] * LANES + ALL]
        live = first = splat(1.0)
        for a in range(min(len(basis.rotations), size)):
            next_rotation(basis, a, length, POINTS)
            loading = lanes(basis.loadings)[a]
            fill(loading, length + 3, splat(0.0))
            subtract(loading, length, lanes(pool.whole), size, basis.rotations[a])
            for i in range(length):  # That gave minus the loading, and stray values past its end.
                loading[i] *= signs[i]
            _, _, strength = deflate(basis, a, length, POINTS, splat(floor), live)
            first = first if a else strength
            live = still_live(basis, a, splat(folds.rows[ALL]), strength, first)
        for i in range(length):
            weights[i] += coefficients[i] * coefficients[i]


@routine
def score(folds: Folds, pool: Pool, basis: Basis, places: Ints) -> float:
    """The lowest held-out sum of squares of the pool's variables at these places. Sets their
    weights too."""
    size, floor, order = len(places), 0.0, pool.order
    gram, chosen, rows = lanes(pool.gram), lanes(pool.chosen), lanes(folds.rows)[0]
    for i in range(size):
        floor += folds.floors[order[places[i]]]
        pool.weights[i] = 0.0
        for j in range(min((i | 3) + 1, size)):
            chosen[i, j] = _pair(gram, places[i], places[j])
    curve = lanes(pool.curve)[: min(len(basis.rotations), size)]
    fill(curve, len(curve), splat(0.0))
    for response in range(len(folds.covariances)):
        for i in range(size):
            lanes(basis.covariances)[i] = lanes(folds.covariances)[response, order[places[i]]]
        left = lanes(folds.squares)[response]
        live, first = if_above(rows, 1.0, 1.0, 0.0), splat(0.0)
        for a in range(len(curve)):
            next_rotation(basis, a, size, PAIRS)
            rotation, loading = lanes(basis.rotations)[a], lanes(basis.loadings)[a]
            multiply_symmetric(loading, chosen, rotation, size)
            _, fall, strength = deflate(basis, a, size, PAIRS, splat(floor), live)
            first = first if a else strength
            live = still_live(basis, a, rows, strength, first)
            left -= fall
            curve[a] += left
        for i in range(size):
            pool.weights[i] += basis.coefficients[i * LANES + ALL] ** 2
    lowest = np.inf
    for a in range(len(curve)):
        lowest = min(lowest, lane(curve[a], 4) + lane(curve[a], 5) + lane(curve[a], 6))
    return max(lowest, 0.0)


@routine
def keep_chosen(pool: Pool, places: Ints) -> None:
    """Make the cross-products of the subset last scored, in this order, the pool's first."""
    gram, chosen = lanes(pool.gram), lanes(pool.chosen)
    for i in range(len(places)):
        for j in range(i + 1):
            gram[i, j] = product = _pair(chosen, places[i], places[j])
            pool.whole[i, j] = pool.whole[j, i] = lane(product, ALL)


@inlined
def _pair(triangle: LaneArray, i: int, j: int) -> Lanes:
    return at(triangle, max(i, j) * triangle.shape[1] + min(i, j))
