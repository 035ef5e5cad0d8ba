"""Cross-products of pairs of variables for three-fold cross-validation, found when needed.

Every sum is held as `Lanes` in the order: the three training sets, all rows, then the three
held-out folds, each centred on its training set.
"""

from typing import NamedTuple

import numpy as np

from calq.arrays import Floats, Ints
from calq.kernels.centring import Variables
from calq.kernels.compilation import inlined, kernel, routine
from calq.kernels.lanes import (
    LANES,
    Lanes,
    aligned_zeros,
    lane,
    lane_zeros,
    lanes,
    padded,
)
from calq.kernels.products import four_dots, multiply_each

FOLDS = 3
ALL = 3
"""The lane of all rows."""
_RESOLVED = 1e-14  # The least share of a subset's energy that its cross-products can resolve.


class Folds(NamedTuple):
    """What all walks on one problem share."""

    matrix: Floats
    dealt: Floats
    """The matrix with fold f's rows in lanes f and f + 4, so that one dot product serves all."""
    responses: Floats
    training: Floats
    """For each fold, then for all rows: ones at the rows that train."""
    held_out: Floats
    means: Floats
    covariances: Floats
    squares: Floats
    """Of the responses."""
    mixing: Floats
    """A cross-product is Σ mixing[f] · (fold f's sum) + mixing[3] · mean · mean."""
    rows: Floats
    floors: Floats
    table: Floats
    """The folds' sums for each pair of variables, if looking them up is quicker; else empty."""


def fold_data(x: Variables, y: Floats, folds: Ints, tabulate: bool) -> Folds:
    points, width = x.matrix.shape
    in_fold = folds[:, None] == np.arange(4)
    trains = np.tile(~in_fold, 2)
    rows = np.maximum(trains.sum(axis=0), 1.0)
    members = np.zeros((width, LANES))
    members[: x.rows] = np.hstack([~in_fold, in_fold])

    def times_spectra(vector: Floats) -> Floats:
        out = lane_zeros(1, padded(points))
        multiply_each(out, x.matrix, vector.reshape(1, -1))
        return out.reshape(-1, LANES)

    shares = np.tile(members[:, :4], 2) / rows
    means = times_spectra(shares)
    covariances, squares = lane_zeros(len(y), len(means)), lane_zeros(len(y))
    for j, response in enumerate(y):
        residuals = members * (response[:, None] - (response[:, None] * shares).sum(axis=0))
        covariances[j] = (times_spectra(residuals) - means * residuals.sum(axis=0)).ravel()
        squares[j * LANES : (j + 1) * LANES] = (residuals**2).sum(axis=0)
    # The spectra are centred, so a fold's sum is minus its training set's.
    shift = np.concatenate([-rows[:4], 2 * rows[:4] + in_fold.sum(axis=0)])
    mixing = np.vstack([np.hstack([1 - np.eye(FOLDS, 4), np.eye(FOLDS, 4)]), shift])
    turn = (np.cumsum(in_fold, axis=0) - 1)[in_fold]
    dealt = aligned_zeros(points, LANES * (int(turn.max()) // 2 + 1))
    dealt[:, 4 * turn + folds] = x.matrix[:, : x.rows]
    training, held_out = sets = aligned_zeros(2, 4, width)
    sets[:] = members.T.reshape(sets.shape)
    table = np.empty((points * (points + 1) // 2 if tabulate else 0, FOLDS))
    if tabulate:
        _tabulate(table, dealt)
    return Folds(
        x.matrix, dealt, y, training, held_out, means.ravel(), covariances, squares, mixing.ravel(),
        rows, _RESOLVED * x.energies + x.noise, table,
    )  # fmt: skip


@inlined
def _fold_sum(sums: Lanes, fold: int) -> float:
    return lane(sums, fold) + lane(sums, fold + 4)


@kernel
def _tabulate(table: Floats, dealt: Floats) -> None:
    vectors, last = lanes(dealt), len(dealt) - 1
    for start in range(0, len(dealt), 8):
        for j in range(min(start + 8, len(dealt))):
            for i in range(start, min(start + 8, len(dealt)), 4):
                b, c, d = min(i + 1, last), min(i + 2, last), min(i + 3, last)
                sums = four_dots(vectors, i, b, c, d, vectors[j], vectors.shape[1])
                for row in range(max(i, j), d + 1):
                    for fold in range(FOLDS):
                        table[row * (row + 1) // 2 + j, fold] = _fold_sum(sums[row - i], fold)


@routine
def extend(
    folds: Folds, order: Ints, known: int, size: int, products: Floats, whole: Floats
) -> None:
    """Fill in rows `known` up to `size` of the cross-products of the variables in `order`:
    the lower triangle of `products`, and their lane of all rows as the full matrix `whole`."""
    vectors, means, mixing = lanes(folds.dealt), lanes(folds.means), lanes(folds.mixing)
    gram, table = lanes(products), folds.table
    first, second, third, shift = mixing[0], mixing[1], mixing[2], mixing[3]
    for i in range(known, size, 4):
        last = min(i + 3, size - 1)
        four = order[i], order[min(i + 1, last)], order[min(i + 2, last)], order[last]
        for j in range(last + 1):
            other = order[j]
            shifted, sums = shift * means[other], (shift, shift, shift, shift)
            if len(table) == 0:
                sums = four_dots(vectors, *four, vectors[other], vectors.shape[1])
            for r in range(4):
                if len(table):
                    high, low = max(four[r], other), min(four[r], other)
                    pair = table[high * (high + 1) // 2 + low]
                    h0, h1, h2 = pair[0], pair[1], pair[2]
                else:
                    h0, h1, h2 = _fold_sum(sums[r], 0), _fold_sum(sums[r], 1), _fold_sum(sums[r], 2)
                row = min(i + r, last)
                gram[row, j] = shifted * means[four[r]] + h0 * first + h1 * second + h2 * third
                whole[row, j] = whole[j, row] = h0 + h1 + h2
