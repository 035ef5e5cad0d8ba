"""X · Xᵀ · r in one pass over some of the variables, with rows in the lanes.

A few variables are used twice while they are in the nearest cache, and the next are fetched
meanwhile. `starts` says where each variable begins, in vectors. A pass that goes `backwards`
begins with what the one before left in the cache.
"""

from typing import Any

import numpy as np

from calq.arrays import Floats, Ints
from calq.kernels.compilation import inlined, routine
from calq.kernels.lanes import (
    LANES,
    LaneArray,
    Lanes,
    at,
    keep_plain,
    lane,
    lanes,
    plus,
    prefetch,
    splat,
    totals,
)

Four = tuple[Lanes, ...]
_HALVES = np.repeat([1.0, 0.0, 0.0, 1.0], 4)
_NARROW = 40  # With more vectors to a variable, eight at a time do not fit the nearest cache.


@routine
def add_weighted(
    out: Floats, weights: Floats, matrix: Floats, starts: Ints, vector: Floats, backwards: bool
) -> None:
    """For each of these rows x of the matrix: weight = x · vector, and out += weight · x.

    Their number is a multiple of eight.
    """
    keep_plain()
    x, sink, width = lanes(matrix), lanes(out), len(vector) // LANES
    r, step = lanes(vector), 8 if width <= _NARROW else 4
    for done in range(0, len(starts), step):
        j, k = _place(starts, done, backwards), _place(starts, done + 4, backwards)
        these, those = four_from(starts, j), four_from(starts, k)
        a = b = zeros()
        if step == 4:
            for i in range(width):
                a = _fused(a, load(x, these, i), at(r, i))
            u = _file(weights, j, a)
            for i in range(width):
                _fetch(x, those, i)
                sink[i] = combine(sink[i], load(x, these, i), u)
            continue
        for i in range(width):
            a, b = _fused(a, load(x, these, i), at(r, i)), _fused(b, load(x, those, i), at(r, i))
        u, v = _file(weights, j, a), _file(weights, k, b)
        coming = four_from(starts, _place(starts, done + 8, backwards))
        for i in range(width):
            _fetch(x, coming, i)
            sink[i] = combine(combine(sink[i], load(x, these, i), u), load(x, those, i), v)


@routine
def add_weighted_thrice(
    outs: Floats, matrix: Floats, starts: Ints, vectors: Floats, unmixed: int, backwards: bool
) -> None:
    """The same for three vectors, of which vector f is zero in the fth run of `unmixed` items.

    The number of rows is a multiple of four.
    """
    keep_plain()
    x, r, width = lanes(matrix), lanes(vectors), matrix.shape[1] // LANES
    first, second, third = lanes(outs)[0], lanes(outs)[1], lanes(outs)[2]
    for done in range(0, len(starts), 4):
        these = four_from(starts, _place(starts, done, backwards))
        a = b = c = zeros()
        for i in range(unmixed):
            values = load(x, these, i)
            b = _fused(b, values, at(r, width + i))
            c = _fused(c, values, at(r, 2 * width + i))
        for i in range(unmixed, 2 * unmixed):
            values = load(x, these, i)
            a = _fused(a, values, at(r, i))
            c = _fused(c, values, at(r, 2 * width + i))
        for i in range(3 * unmixed, width):
            values = load(x, these, i)
            a = _fused(a, values, at(r, i))
            b = _fused(b, values, at(r, width + i))
            c = _fused(c, values, at(r, 2 * width + i))
        for i in range(2 * unmixed, 3 * unmixed):
            values = load(x, these, i)
            a = _fused(a, values, at(r, i))
            b = _fused(b, values, at(r, width + i))
        u, v, w = first_four(totals(a)), first_four(totals(b)), first_four(totals(c))
        coming = four_from(starts, _place(starts, done + 4, backwards))
        for i in range(width):
            _fetch(x, coming, i)
            values = load(x, these, i)
            first[i] = combine(first[i], values, u)
            second[i] = combine(second[i], values, v)
            third[i] = combine(third[i], values, w)


@routine
def add_symmetric(outs: Floats, gram: Floats, vectors: Floats) -> None:
    """outs[f] += gram · vectors[f], from the 8 × 8 blocks on and below the diagonal."""
    keep_plain()
    k, width = lanes(gram), len(gram) // LANES
    for j in range(0, len(gram), 4):
        these, block, half = rows_from(j, j + 4, width), j >> 3, at(lanes(_HALVES), j >> 2 & 1)
        for f in range(len(vectors)):
            sink, r, sums = lanes(outs)[f], lanes(vectors)[f], zeros()
            by = four_from(vectors[f], j)
            for i in range(block):
                values = load(k, these, i)
                sums = _fused(sums, values, at(r, i))
                sink[i] = combine(at(sink, i), values, by)
            sink[block] = combine(at(sink, block), load(k, these, block), by) + half * totals(sums)


@inlined
def rows_from(j: int, end: int, width: int) -> tuple[int, ...]:
    """The starts of four rows from j on; from the end on, of the last one again."""
    start, last = j * width, (end - 1) * width
    return (
        start,
        min(start + width, last),
        min(start + 2 * width, last),
        min(start + 3 * width, last),
    )


@inlined
def _file(weights: Floats, j: int, sums: Four) -> tuple[float, ...]:
    found = weights[j], weights[j + 1], weights[j + 2], weights[j + 3] = first_four(totals(sums))
    return found


@inlined
def _place(starts: Ints, done: int, backwards: bool) -> int:
    """Of the four that follow so many; past the end, of the last four again."""
    left = max(len(starts) - 4 - done, 0)
    return left if backwards else len(starts) - 4 - left


@inlined
def four_from(items: Any, j: int) -> tuple[Any, ...]:
    return at(items, j), at(items, j + 1), at(items, j + 2), at(items, j + 3)


@inlined
def _fetch(x: LaneArray, starts: tuple[int, ...], i: int) -> None:
    prefetch(x, starts[0] + i)
    prefetch(x, starts[1] + i)
    prefetch(x, starts[2] + i)
    prefetch(x, starts[3] + i)


@inlined
def zeros() -> Four:
    return splat(0.0), splat(0.0), splat(0.0), splat(0.0)


@inlined
def load(x: LaneArray, starts: tuple[int, ...], i: int) -> Four:
    return at(x, starts[0] + i), at(x, starts[1] + i), at(x, starts[2] + i), at(x, starts[3] + i)


@inlined
def accumulate(sums: Four, x: Four, by: Lanes) -> Four:
    a, b, c, d = sums
    return plus(a, x[0] * by), plus(b, x[1] * by), plus(c, x[2] * by), plus(d, x[3] * by)


@inlined
def _fused(sums: Four, x: Four, by: Lanes) -> Four:
    """The same in half the operations, for loops with enough sums to keep the core busy."""
    return sums[0] + x[0] * by, sums[1] + x[1] * by, sums[2] + x[2] * by, sums[3] + x[3] * by


@inlined
def first_four(values: Lanes) -> tuple[float, ...]:
    return lane(values, 0), lane(values, 1), lane(values, 2), lane(values, 3)


@inlined
def combine(start: Lanes, x: Four, w: tuple[float, ...]) -> Lanes:
    return start + w[0] * x[0] + w[1] * x[1] + w[2] * x[2] + w[3] * x[3]
