"""X · Xᵀ · r in one pass over some of the variables, with rows in the lanes.

Four variables are loaded together, and used twice while they are still in the nearest cache.
"""

from calq.arrays import Floats, Ints
from calq.kernels.compilation import inlined, routine
from calq.kernels.lanes import LANES, LaneArray, Lanes, at, lanes, splat, total

Four = tuple[Lanes, ...]


@routine
def add_weighted(out: Floats, weights: Floats, matrix: Floats, rows: Ints, vector: Floats) -> None:
    """For each of these rows x of the matrix: weight = x · vector, and out += weight · x."""
    x, sink, width = lanes(matrix), lanes(out), len(vector) // LANES
    for j in range(0, len(rows), 4):
        starts, sums = _starts(rows, j, width), (splat(0.0), splat(0.0), splat(0.0), splat(0.0))
        for i in range(width):
            sums = _accumulate(sums, _load(x, starts, i), lanes(vector)[i])
        four = _totals(sums, len(rows) - j)
        weights[j], weights[j + 1], weights[j + 2], weights[j + 3] = four
        for i in range(width):
            sink[i] = _combine(sink[i], _load(x, starts, i), four)


@routine
def add_weighted_thrice(
    outs: tuple[Floats, ...], matrix: Floats, rows: Ints, vectors: Floats
) -> None:
    """The same for three vectors, with half the loads of three passes."""
    x, width = lanes(matrix), matrix.shape[1] // LANES
    first, second, third = lanes(outs[0]), lanes(outs[1]), lanes(outs[2])
    for j in range(0, len(rows), 4):
        starts = _starts(rows, j, width)
        a = b = c = splat(0.0), splat(0.0), splat(0.0), splat(0.0)
        for i in range(width):
            values = _load(x, starts, i)
            a = _accumulate(a, values, lanes(vectors)[0, i])
            b = _accumulate(b, values, lanes(vectors)[1, i])
            c = _accumulate(c, values, lanes(vectors)[2, i])
        u, v, w = _totals(a, len(rows) - j), _totals(b, len(rows) - j), _totals(c, len(rows) - j)
        for i in range(width):
            values = _load(x, starts, i)
            first[i] = _combine(first[i], values, u)
            second[i] = _combine(second[i], values, v)
            third[i] = _combine(third[i], values, w)


@inlined
def _starts(rows: Ints, j: int, width: int) -> tuple[int, ...]:
    """Of the four rows from j on; past the end, of the last one again."""
    last = len(rows) - 1
    b, c, d = at(rows, min(j + 1, last)), at(rows, min(j + 2, last)), at(rows, min(j + 3, last))
    return at(rows, j) * width, b * width, c * width, d * width


@inlined
def _load(x: LaneArray, starts: tuple[int, ...], i: int) -> Four:
    return at(x, starts[0] + i), at(x, starts[1] + i), at(x, starts[2] + i), at(x, starts[3] + i)


@inlined
def _accumulate(sums: Four, x: Four, by: Lanes) -> Four:
    return sums[0] + x[0] * by, sums[1] + x[1] * by, sums[2] + x[2] * by, sums[3] + x[3] * by


@inlined
def _totals(sums: Four, left: int) -> tuple[float, ...]:
    """Zero for the rows past the end."""
    b, c, d = total(sums[1]), total(sums[2]), total(sums[3])
    return total(sums[0]), b if left > 1 else 0.0, c if left > 2 else 0.0, d if left > 3 else 0.0


@inlined
def _combine(start: Lanes, x: Four, w: tuple[float, ...]) -> Lanes:
    return start + w[0] * x[0] + w[1] * x[1] + w[2] * x[2] + w[3] * x[3]
