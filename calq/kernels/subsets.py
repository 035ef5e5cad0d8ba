"""Three-fold cross-validation and coefficients of small subsets of variables, in microseconds.

Everything is held as `Lanes` in the order: the three training sets, all rows, then the three
held-out folds, each centred on its training set. One PLS on such cross-products so gives the
subset's score and its coefficients together, whatever the number of rows.

The pool is the first variables of `order`. Its cross-products are kept, so only those of
newcomers are computed. A pool too large for that is fitted on the spectra themselves.
"""

from typing import NamedTuple

import numpy as np

from calq.arrays import Floats, Ints
from calq.kernels.centring import Variables, blank
from calq.kernels.compilation import inlined, kernel, routine
from calq.kernels.lanes import (
    LANES,
    Lanes,
    aligned_zeros,
    if_above,
    lane,
    lane_zeros,
    lanes,
    padded,
    splat,
    total,
)
from calq.kernels.products import (
    add_transposed,
    dots,
    fill,
    four_dots,
    multiply,
    multiply_each,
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

FOLDS = 3
_ALL = 3  # The lane of all rows.
_RESOLVED = 1e-14  # The least share of a subset's energy that its cross-products can resolve.


class Folds(NamedTuple):
    """What all walks on one problem share."""

    matrix: Floats
    dealt: Floats
    """The values again, with fold f's rows in lanes f and f + 4: one dot product gives all folds'."""
    members: Floats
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


class Pool(NamedTuple):
    order: Ints
    gram: Floats
    """The lower triangle of the pool's cross-products."""
    whole: Floats
    """Their lane of all rows, as a full matrix of floats."""
    chosen: Floats
    """The cross-products of the subset last scored."""
    spectra: Floats
    scores: Floats
    curve: Floats
    weights: Floats
    """Each fitted variable's sum of squared coefficients."""
    signs: Floats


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
    table = np.empty((points * (points + 1) // 2 if tabulate else 0, FOLDS))
    if tabulate:
        _tabulate(table, dealt)
    return Folds(
        x.matrix, dealt, members.ravel(), means.ravel(), covariances, squares, mixing.ravel(),
        rows, _RESOLVED * x.energies + x.noise, table,
    )  # fmt: skip


def empty_pool(folds: Folds, components: int) -> tuple[Pool, Basis]:
    points, width = folds.matrix.shape
    room = padded(min(points, max(192, min(width // 2, 768))))
    pool = Pool(
        np.arange(points), lane_zeros(room, room + 1), aligned_zeros(room, room + 5 * LANES),
        lane_zeros(room, room + 1), blank(points, width), lane_zeros(width),
        lane_zeros(components), aligned_zeros(padded(points) + LANES),
        aligned_zeros(room + LANES),
    )  # fmt: skip
    return pool, basis_for(points, components)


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
def extend(folds: Folds, pool: Pool, known: int, size: int) -> None:
    """Find the cross-products of the pool's variables from `known` up to `size`."""
    vectors, means, mixing = lanes(folds.dealt), lanes(folds.means), lanes(folds.mixing)
    order, gram, whole, table = pool.order, lanes(pool.gram), pool.whole, folds.table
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


@routine
def weigh_pool(folds: Folds, pool: Pool, basis: Basis, size: int) -> None:
    """Set the weights of a pool whose cross-products are known, from a fit on all rows."""
    length, floor = -(-size // LANES), 0.0
    weights, signs, whole = lanes(pool.weights), lanes(pool.signs), lanes(pool.whole)
    fill(weights, length, splat(0.0))
    signs[length - 1] = splat(0.0)
    for j in range(size):
        floor += folds.floors[pool.order[j]]
        pool.signs[j] = -1.0
    for covariances in folds.covariances:
        lanes(basis.covariances)[length - 1] = splat(0.0)
        for j in range(size):
            basis.covariances[j] = covariances[pool.order[j] * LANES + _ALL]
        live = first = splat(1.0)
        for a in range(min(len(basis.rotations), size)):
            next_rotation(basis, a, length, POINTS)
            loading = lanes(basis.loadings)[a]
            fill(loading, length + 3, splat(0.0))
            subtract(loading, length, whole, size, basis.rotations[a])
            for i in range(length):
                loading[i] *= signs[i]
            _, _, strength = deflate(basis, a, length, POINTS, splat(floor), live)
            first = first if a else strength
            live = still_live(basis, a, splat(folds.rows[_ALL]), strength, first)
        for i in range(length):
            weights[i] += lanes(basis.coefficients)[i] * lanes(basis.coefficients)[i]


@routine
def score(folds: Folds, pool: Pool, basis: Basis, places: Ints, known: bool) -> float:
    """The lowest held-out sum of squares of the pool's variables at these places. Sets their
    weights too. `known` says whether the pool's cross-products are."""
    size, floor, order = len(places), 0.0, pool.order
    gram, chosen, rows = lanes(pool.gram), lanes(pool.chosen), lanes(folds.rows)[0]
    for i in range(size):
        floor += folds.floors[order[places[i]]]
        pool.weights[i] = 0.0
        for j in range(i + 1 if known else 0):
            high, low = max(places[i], places[j]), min(places[i], places[j])
            chosen[i, j] = chosen[j, i] = gram[high, low]
        for j in range(0 if known else folds.matrix.shape[1] // LANES):
            lanes(pool.spectra)[i, j] = lanes(folds.matrix)[order[places[i]], j]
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
            if known:
                dots(loading, chosen, size, rotation, size)
            else:
                _load_from_spectra(folds, pool, places, basis.rotations[a], basis.loadings[a])
            _, fall, strength = deflate(basis, a, size, PAIRS, splat(floor), live)
            first = first if a else strength
            live = still_live(basis, a, rows, strength, first)
            left -= fall
            curve[a] += left
        for i in range(size):
            pool.weights[i] += basis.coefficients[i * LANES + _ALL] ** 2
    lowest = np.inf
    for a in range(len(curve)):
        lowest = min(lowest, lane(curve[a], 4) + lane(curve[a], 5) + lane(curve[a], 6))
    return max(lowest, 0.0)


@routine
def _load_from_spectra(
    folds: Folds, pool: Pool, places: Ints, rotation: Floats, loading: Floats
) -> None:
    x, scores, means = pool.spectra[: len(places)], lanes(pool.scores), lanes(folds.means)
    shift = whole = splat(0.0)
    for i in range(len(x)):
        shift += means[pool.order[places[i]]] * lanes(rotation)[i]
    fill(scores, len(scores), 0.0 - shift)
    add_transposed(scores, x, lanes(rotation))
    for i in range(len(scores)):
        scores[i] *= lanes(folds.members)[i]
        whole += scores[i]
    multiply(lanes(loading), x, scores)
    for i in range(len(x)):
        lanes(loading)[i] -= means[pool.order[places[i]]] * whole


@routine
def rank(pool: Pool, places: Ints) -> None:
    """Fill `places` with the numbers of as many first weights, heaviest first.

    A weight's place is the count of heavier ones, which takes no branch that could be mispredicted.
    """
    size, weights = len(places), lanes(pool.weights)
    pool.weights[size : size + LANES] = -1.0
    places[:] = -1
    for j in range(size):
        heavier = splat(0.0)
        for i in range(-(-size // LANES)):
            heavier += if_above(weights[i], pool.weights[j], 1.0, 0.0)
        place = int(total(heavier))
        while places[place] >= 0:
            place += 1
        places[place] = j


@routine
def keep_chosen(pool: Pool, places: Ints) -> None:
    """Make the cross-products of the subset last scored, in this order, the pool's first."""
    gram, chosen = lanes(pool.gram), lanes(pool.chosen)
    for i in range(len(places)):
        for j in range(i + 1):
            gram[i, j] = product = chosen[places[i], places[j]]
            pool.whole[i, j] = pool.whole[j, i] = lane(product, _ALL)
