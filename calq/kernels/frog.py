"""One chain of random frog."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from calq.arrays import Floats, Ints
from calq.kernels.centring import centred
from calq.kernels.compilation import kernel, routine
from calq.kernels.draws import Stream, draw_into, stream_from, uniform
from calq.kernels.subsets import (
    Folds,
    Pool,
    empty_pool,
    extend,
    fold_data,
    keep_chosen,
    rank,
    score,
    weigh_pool,
)
from calq.kernels.variable_space import Basis

_UNKNOWN = -1.0


class _Chain(NamedTuple):
    visits: Floats
    shrunk: Floats
    """The scores of the current subset's heaviest variables, by their number, once computed."""
    counting: Ints
    """0, 1, 2, ..."""
    places: Ints
    ranks: Ints
    moved: Ints


def count_visits(
    folds: Folds, components: int, size: int, leaps: Floats, omega: int, eta: float, rng: Generator
) -> Floats:
    """How many iterations hold each variable. `leaps` are the proposals' relative sizes."""
    points = len(folds.matrix)
    chain = _Chain(*np.zeros((2, points)), *np.tile(np.arange(points), (4, 1)))
    pool, basis = empty_pool(folds, min(components, points))
    _walk(folds, pool, basis, chain, min(size, points), leaps, omega, float(eta), stream_from(rng))
    return chain.visits


@kernel
def _walk(
    folds: Folds,
    pool: Pool,
    basis: Basis,
    chain: _Chain,
    size: int,
    leaps: Floats,
    omega: int,
    eta: float,
    stream: Stream,
) -> None:
    """The current subset is the first `size` of `pool.order`, heaviest first."""
    order, points, room = pool.order, len(pool.order), len(pool.gram)
    draw_into(order, 0, size, stream)
    fits = np.bool_(False)
    current = score(folds, pool, basis, chain.counting[:size], fits)
    _adopt(pool, chain, chain.counting[:size], size, fits)
    known = np.int64(0)  # How many of the current variables have their cross-products in the pool.
    for leap in leaps:
        wanted = min(max(int(size * leap + 0.5), 2), points)
        if wanted != size:
            pooled = min(size + omega * max(wanted - size, 0), points)
            draw_into(order, size, pooled, stream)
            fits = pooled <= room
            if fits and known < pooled:
                extend(folds, pool, known, pooled)
                known = size
            places = chain.counting[:pooled]
            if wanted > size:
                if fits:
                    weigh_pool(folds, pool, basis, pooled)
                else:
                    score(folds, pool, basis, places, fits)
                places = chain.places[:pooled]
                rank(pool, places)
            remembered = wanted < size and chain.shrunk[wanted] != _UNKNOWN
            if remembered:
                proposed = chain.shrunk[wanted]
            else:
                proposed = score(folds, pool, basis, places[:wanted], fits)
                if wanted < size:
                    chain.shrunk[wanted] = proposed
            if proposed <= current or uniform(stream) < eta * np.sqrt(current / proposed):
                if remembered:
                    score(folds, pool, basis, places[:wanted], fits)
                _adopt(pool, chain, places, wanted, fits)
                size, current, known = wanted, proposed, wanted if fits else 0
        for i in range(size):
            chain.visits[order[i]] += 1


@routine
def _adopt(pool: Pool, chain: _Chain, places: Ints, size: int, fits: bool) -> None:
    """Make the subset last scored, the first `size` of these places, the current one."""
    ranks = chain.ranks[:size]
    rank(pool, ranks)
    if fits:
        keep_chosen(pool, ranks)
    for i in range(len(places)):
        chain.moved[i] = pool.order[places[ranks[i] if i < size else i]]
    for i in range(len(places)):
        pool.order[i] = chain.moved[i]
    chain.shrunk[:size] = _UNKNOWN


def warm_up() -> None:
    rng = np.random.default_rng(0)
    data = rng.random((6, 4))
    folds = fold_data(centred(data), centred(data[:, :1]).matrix, np.arange(6) % 3, tabulate=True)
    count_visits(folds, 2, 2, np.ones(1), 3, 0.1, rng)
