"""A weighted PLS of each row's nearest neighbours, for every number of components at once."""

import numpy as np
from numba import njit

from calq.arrays import Floats

_compiled = njit(nogil=True, cache=True, error_model="numpy", fastmath=True)
_EXHAUSTED = 1e-12  # A local score with less than this share of the variance is rounding.
_PAST_THE_LAST = 1.001  # Of the farthest neighbour's squared distance: every neighbour has weight.


@_compiled
def _dot(left: Floats, right: Floats) -> float:
    total = 0.0
    for i in range(len(left)):
        total += left[i] * right[i]
    return total


@_compiled
def _add(total: Floats, factor: float, term: Floats) -> None:
    for i in range(len(total)):
        total[i] += factor * term[i]


@_compiled
def _cross_products(
    table: Floats, squares: Floats, reach: float, mean: Floats, work: Floats
) -> Floats:
    """Of the rows within reach, weighted by the tricube (1 − (d / reach)³)³ and centred."""
    roots = np.empty(len(table))
    mean[:], total, count = 0.0, 0.0, 0
    for i in range(len(table)):
        if squares[i] <= reach:
            ratio = squares[i] / (_PAST_THE_LAST * reach) if reach > 0 else 0.0
            weight = (1 - ratio * np.sqrt(ratio)) ** 3
            for j in range(len(mean)):
                work[count, j] = table[i, j]
                mean[j] += weight * table[i, j]
            roots[count] = np.sqrt(weight)
            total, count = total + weight, count + 1
    mean /= total
    for i in range(count):
        for j in range(len(mean)):
            work[i, j] = roots[i] * (work[i, j] - mean[j])
    return work[:count].T @ work[:count]


@_compiled
def _predict(products: Floats, mean: Floats, row: Floats, floor: float, path: Floats) -> None:
    """PLS by deflating the cross-products of [scores, target], and the row along with them."""
    d = len(row)
    left = -mean  # What the components have not explained of the row; last, minus the prediction.
    left[:d] += row
    weights, loadings = np.zeros(d + 1), np.empty(d + 1)
    for component in range(len(path)):
        length = np.sqrt(_dot(products[d, :d], products[d, :d]))
        if length > 0:
            loadings[:] = 0.0
            for j in range(d):
                weights[j] = products[d, j] / length
                _add(loadings, weights[j], products[j])
            variance = _dot(weights, loadings)
            if variance > floor:
                _add(left, -_dot(weights, left) / variance, loadings)
                for j in range(d + 1):
                    _add(products[j], -loadings[j] / variance, loadings)
        path[component] = -left[d]


@_compiled
def local_pls(
    table: Floats, rows: Floats, squares: Floats, reaches: Floats, components: int
) -> Floats:
    """Rows × reaches × components of predictions.

    `table` holds the training rows' scores and then their target. For each of `rows`, `squares`
    holds its squared distances to them, and `reaches` that of the farthest neighbour to use.
    """
    paths = np.empty((len(rows), reaches.shape[1], components))
    mean, work = np.empty(table.shape[1]), np.empty_like(table)
    for i in range(len(rows)):
        for r in range(reaches.shape[1]):
            products = _cross_products(table, squares[i], reaches[i, r], mean, work)
            scale = np.trace(products[:-1, :-1]) + _EXHAUSTED * _dot(mean[:-1], mean[:-1])
            _predict(products, mean, rows[i], _EXHAUSTED * scale, paths[i, r])
    return paths


def warm_up() -> None:
    """Compile the local fit, or load it from the cache."""
    local_pls(np.eye(2), np.ones((1, 1)), np.ones((1, 2)), np.ones((1, 1)), 1)
