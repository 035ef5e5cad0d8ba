"""Weights in descending order, found with hardly a branch that could be mispredicted.

A weight's place is the count of heavier ones. Many weights are first dealt into buckets by their
leading bits, so that each is compared only with its neighbours.
"""

from typing import NamedTuple

import numpy as np

from calq.arrays import Floats, Ints
from calq.kernels.compilation import inlined, routine
from calq.kernels.lanes import LANES, aligned_zeros, at, if_above, lane, lanes, splat, totals

_FEW = 80  # Up to here, it is quicker to compare every pair.
_BUCKETS, _SHIFT = 128, 50  # Four to each power of two, from the heaviest weight down.


class Buckets(NamedTuple):
    weights: Floats
    numbers: Ints
    """Where each of them came from."""
    keys: Ints
    """Each number's bucket."""
    edges: Ints


def buckets_for(size: int) -> Buckets:
    numbers, keys = np.zeros((2, size), dtype=np.int64)
    return Buckets(aligned_zeros(size + LANES), numbers, keys, np.zeros(_BUCKETS + 2, np.int64))


@routine
def rank(weights: Floats, places: Ints, buckets: Buckets) -> None:
    """Fill `places` with the numbers of as many first weights: heaviest first, equals in order.

    No weight is negative, and a vector's room after them may be written to.
    """
    size, (dealt, numbers, keys, edges) = len(places), buckets
    if size > _FEW:
        _deal(weights, size, buckets)
        weights = dealt
    lanes(weights[size:])[0] = splat(-1.0)
    for j in range(size):
        places[j] = -1
    for j in range(0, size, 4):
        first, end = 0, size
        if size > _FEW:
            first = at(edges, at(keys, at(numbers, j))) & -LANES
            end = at(edges, at(keys, at(numbers, min(j + 3, size - 1))) + 1)
        a = b = c = d = splat(0.0)
        for i in range(first // LANES, (end + LANES - 1) // LANES):
            others = at(lanes(weights), i)
            a = if_above(others, at(weights, j), a + 1.0, a)
            b = if_above(others, at(weights, j + 1), b + 1.0, b)
            c = if_above(others, at(weights, j + 2), c + 1.0, c)
            d = if_above(others, at(weights, j + 3), d + 1.0, d)
        heavier = totals((a, b, c, d))
        for r in range(min(4, size - j)):
            place = first + int(lane(heavier, r))
            while at(places, place) >= 0:
                place += 1
            places[place] = at(numbers, j + r) if size > _FEW else j + r


@inlined
def _deal(weights: Floats, size: int, buckets: Buckets) -> None:
    """A counting sort, which leaves bucket k from edges[k] up to edges[k + 1]."""
    (dealt, numbers, keys, edges), top = buckets, 0
    for j in range(size):
        keys[j] = np.float64(weights[j]).view(np.int64) >> _SHIFT
        top = max(top, keys[j])
    for k in range(len(edges)):
        edges[k] = 0
    for j in range(size):
        key = keys[j] = min(top - keys[j], _BUCKETS - 1)
        edges[key + 2] += 1
    for k in range(1, len(edges)):
        edges[k] += edges[k - 1]
    for j in range(size):
        place = at(edges, keys[j] + 1)
        edges[keys[j] + 1] = place + 1
        dealt[place], numbers[place] = weights[j], j
