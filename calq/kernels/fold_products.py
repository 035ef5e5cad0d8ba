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
    at,
    lane,
    lane_zeros,
    lanes,
    padded,
)
from calq.kernels.passes import accumulate, load, zeros
from calq.kernels.products import four_dots, multiply_each

FOLDS = 3
ALL = 3
"""The lane of all rows."""
_RESOLVED = 1e-14  # The least share of a subset's energy that its cross-products can resolve.


class Folds(NamedTuple):
    """What all walks on one problem share."""

    matrix: Floats
    """The spectra, with rows in the order of `_by_fold` and a last variable of zeros."""
    unmixed: int
    """How many vectors of rows each fold has to itself."""
    dealt: Floats
    """The matrix with fold f's rows in lanes f and f + 4, so that one dot product serves all."""
    responses: Floats
    """Each one less the mean of each training set."""
    training: Floats
    """For each fold, then for all rows: ones at the rows that train."""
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
    order, unmixed = _by_fold(folds, width)
    responses = aligned_zeros(len(y), ALL + 1, width)
    for j, response in enumerate(y):
        deviations = response[:, None] - (response[:, None] * shares).sum(axis=0)
        responses[j, :, : x.rows] = deviations[order[: x.rows], : ALL + 1].T
        residuals = members * deviations
        covariances[j] = (times_spectra(residuals) - means * residuals.sum(axis=0)).ravel()
        squares[j * LANES : (j + 1) * LANES] = (residuals**2).sum(axis=0)
    # The spectra are centred, so a fold's sum is minus its training set's.
    shift = np.concatenate([-rows[:4], 2 * rows[:4] + in_fold.sum(axis=0)])
    mixing = np.vstack([np.hstack([1 - np.eye(FOLDS, 4), np.eye(FOLDS, 4)]), shift])
    turn = (np.cumsum(in_fold, axis=0) - 1)[in_fold]
    dealt = aligned_zeros(points, LANES * (int(turn.max()) // 2 + 1))
    dealt[:, 4 * turn + folds] = x.matrix[:, : x.rows]
    matrix, training = aligned_zeros(points + 1, width), aligned_zeros(ALL + 1, width)
    x.matrix.take(order, axis=1, out=matrix[:points], mode="clip")
    training[:] = members[order, : ALL + 1].T
    table = np.empty((points * (points + 1) // 2 if tabulate else 0, FOLDS))
    if tabulate:
        _tabulate(table, dealt)
    return Folds(
        matrix, unmixed, dealt, responses, training, means.ravel(), covariances, squares,
        mixing.ravel(), rows, _RESOLVED * x.energies + x.noise, table,
    )  # fmt: skip


def _by_fold(folds: Ints, width: int) -> tuple[Ints, int]:
    """An order of the rows: as many whole vectors of each fold in turn, then the rest."""
    unmixed = int(np.bincount(folds, minlength=FOLDS).min()) // LANES
    first = np.concatenate([np.flatnonzero(folds == f)[: unmixed * LANES] for f in range(FOLDS)])
    return np.concatenate([first, np.delete(np.arange(width), first)]), unmixed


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
    gram, table, width = lanes(products), folds.table, vectors.shape[1]
    first, second, third, shift = mixing[0], mixing[1], mixing[2], mixing[3]
    for i in range(known, size, 4):
        last = min(i + 3, size - 1)
        four = order[i], order[min(i + 1, last)], order[min(i + 2, last)], order[last]
        starts = four[0] * width, four[1] * width, four[2] * width, four[3] * width
        for j in range(last + 1):
            other = order[j]
            shifted, sums = shift * means[other], zeros()
            if len(table) == 0:
                for k in range(width):
                    sums = accumulate(
                        sums, load(vectors, starts, k), at(vectors, other * width + k)
                    )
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
