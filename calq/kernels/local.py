"""A weighted PLS of each row's nearest neighbours, for every number of components at once."""

import numpy as np
from numba import njit

from calq.arrays import Floats
from calq.kernels.compilation import kernel
from calq.kernels.lanes import aligned_zeros, padded
from calq.kernels.products import add_gram

_vectorised = njit(error_model="numpy", fastmath=True)  # Free to reorder its sums.
_EXHAUSTED = 1e-12  # A local score with less than this share of the variance is rounding.
_PAST_THE_LAST = 1.001  # Of the farthest neighbour's squared distance: every neighbour has weight.


@_vectorised
def _dot(left: Floats, right: Floats) -> float:
    total = 0.0
    for i in range(len(left)):
        total += left[i] * right[i]
    return total


@_vectorised
def _add(total: Floats, factor: float, term: Floats) -> None:
    for i in range(min(len(total), len(term))):
        total[i] += factor * term[i]


@_vectorised
def _neighbours(table: Floats, squares: Floats, reach: float, near: Floats, work: Floats) -> int:
    """Centre the rows within reach and scale them by the roots of their weights, into `near`.

    The weight is the tricube (1 − (d / reach)³)³. `work[0]` gets the weighted mean.
    """
    width, mean, roots = table.shape[1], work[0], work[1]
    mean[:width], total, count = 0.0, 0.0, 0
    for i in range(len(table)):
        if squares[i] <= reach:
            ratio = squares[i] / (_PAST_THE_LAST * reach) if reach > 0 else 0.0
            weight = (1 - ratio * np.sqrt(ratio)) ** 3
            for j in range(width):
                near[count, j] = table[i, j]
                mean[j] += weight * table[i, j]
            roots[count] = np.sqrt(weight)
            total, count = total + weight, count + 1
    for j in range(width):
        mean[j] /= total
    for i in range(count):
        for j in range(width):
            near[i, j] = roots[i] * (near[i, j] - mean[j])
    return count


@_vectorised
def _predict(path: Floats, products: Floats, row: Floats, work: Floats) -> None:
    """PLS by deflating the cross-products of [scores, target], and the row along with them."""
    d = len(row)
    left, weights, loadings = work[0, : d + 1], work[1, :d], work[2, : d + 1]
    floor = 0.0
    for j in range(d):
        floor += _EXHAUSTED * (products[j, j] + _EXHAUSTED * left[j] ** 2)
        left[j] = row[j] - left[j]  # What the components have not yet explained of the row.
    left[d] = -left[d]  # Minus the prediction, which starts at the mean.
    for component in range(len(path)):
        length = np.sqrt(_dot(products[d, :d], products[d]))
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


@kernel
def _fit_each(
    paths: Floats,
    table: Floats,
    rows: Floats,
    squares: Floats,
    reaches: Floats,
    near: Floats,
    products: Floats,
    work: Floats,
) -> None:
    for i in range(len(rows)):
        for r in range(reaches.shape[1]):
            count = _neighbours(table, squares[i], reaches[i, r], near, work)
            products[:] = 0.0
            add_gram(products, near[:count], 1.0)
            _predict(paths[i, r], products, rows[i], work)


def local_pls(
    table: Floats, rows: Floats, squares: Floats, reaches: Floats, components: int
) -> Floats:
    """Rows × reaches × components of predictions.

    `table` holds the training rows' scores and then their target. For each of `rows`, `squares`
    holds its squared distances to them, and `reaches` that of the farthest neighbour to use.
    """
    paths, width = np.empty((*reaches.shape, components)), padded(table.shape[1])
    near, products = aligned_zeros(len(table), width), aligned_zeros(width, width)
    work = np.empty((3, max(table.shape)))
    _fit_each(paths, table, rows, squares, reaches, near, products, work)
    return paths


def warm_up() -> None:
    """Compile the local fit, or load it from the cache."""
    local_pls(np.eye(2), np.ones((1, 1)), np.ones((1, 2)), np.ones((1, 1)), 1)
