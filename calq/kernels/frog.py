"""One chain of random frog."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from calq.arrays import Floats, Ints
from calq.kernels.centring import centred
from calq.kernels.compilation import kernel, routine
from calq.kernels.draws import Stream, draw_into, stream_from, uniform
from calq.kernels.fold_products import Folds, extend, fold_data
from calq.kernels.lanes import LANES, if_above, lanes, splat, total
from calq.kernels.large_subsets import Rows, rows_for, score_on_spectra, weigh_on_spectra
from calq.kernels.subsets import Pool, empty_pool, keep_chosen, score, weigh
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
    rows, stream = rows_for(folds, min(components, points)), stream_from(rng)
    _walk(folds, pool, basis, rows, chain, min(size, points), leaps, omega, float(eta), stream)
    return chain.visits


@kernel
def _walk(
    folds: Folds,
    pool: Pool,
    basis: Basis,
    rows: Rows,
    chain: _Chain,
    size: int,
    leaps: Floats,
    omega: int,
    eta: float,
    stream: Stream,
) -> None:
    """The current subset is the first `size` of `pool.order`, heaviest first. The first `known`
    have their cross-products in the pool."""
    order, points = pool.order, len(pool.order)
    draw_into(order, 0, size, stream)
    fits, known = False, 0
    current = score_on_spectra(folds, rows, order[:size])
    weigh_on_spectra(folds, rows, order[:size], pool.weights)
    _adopt(pool, chain, chain.counting[:size], size, fits)
    for leap in leaps:
        wanted = min(max(int(size * leap + 0.5), 2), points)
        if wanted != size:
            places, needed = chain.counting[:wanted], wanted
            if wanted > size:
                places = chain.places[: min(size + omega * (wanted - size), points)]
                draw_into(order, size, len(places), stream)
                by_gram = len(places) <= pool.weighed_by_gram
                if by_gram:
                    extend(folds, order, known, len(places), pool.gram, pool.whole)
                    known = len(places)
                    weigh(folds, pool, basis, len(places))
                else:
                    weigh_on_spectra(folds, rows, order[: len(places)], pool.weights)
                _rank(pool.weights, places)
                needed = known if by_gram else _bring_forward(order, chain, places, size, wanted)
            fits = needed <= len(pool.gram)
            if fits and known < needed:
                extend(folds, order, known, needed, pool.gram, pool.whole)
                known = needed
            known, variables = min(known, size), chain.moved[:wanted]
            for i in range(0 if fits else wanted):
                variables[i] = order[places[i]]
            remembered = wanted < size and chain.shrunk[wanted] != _UNKNOWN
            if remembered:
                proposed = chain.shrunk[wanted]
            elif fits:
                proposed = score(folds, pool, basis, places[:wanted])
            else:
                proposed = score_on_spectra(folds, rows, variables)
            if proposed <= current or uniform(stream) < eta * np.sqrt(current / proposed):
                if not fits:
                    weigh_on_spectra(folds, rows, variables, pool.weights)
                elif remembered:
                    score(folds, pool, basis, places[:wanted])
                _adopt(pool, chain, places, wanted, fits)
                size, current, known = wanted, proposed, wanted if fits else 0
            elif wanted < size:
                chain.shrunk[wanted] = proposed
            else:  # The next draws must not depend on how the pool was weighed.
                _bring_forward(order, chain, places, size, wanted)
        for i in range(size):
            chain.visits[order[i]] += 1


@routine
def _rank(weights: Floats, places: Ints) -> None:
    """Fill `places` with the numbers of as many first weights, heaviest first.

    A weight's place is the count of heavier ones, which takes no branch that could be mispredicted.
    """
    size = len(places)
    lanes(weights[size:])[0] = splat(-1.0)
    for j in range(size):
        places[j] = -1
    for j in range(size):
        heavier = splat(0.0)
        for i in range(-(-size // LANES)):
            heavier += if_above(lanes(weights)[i], weights[j], 1.0, 0.0)
        place = int(total(heavier))
        while places[place] >= 0:
            place += 1
        places[place] = j


@routine
def _bring_forward(order: Ints, chain: _Chain, places: Ints, size: int, wanted: int) -> int:
    """Put the newcomers in order of rank, so that those not wanted need no cross-products.

    Gives the number of the pool's variables that do.
    """
    end = needed = size
    for i in range(len(places)):
        if places[i] >= size:
            chain.moved[end], places[i] = order[places[i]], end
            end += 1
        needed = end if i < wanted else needed
    for i in range(size, end):
        order[i] = chain.moved[i]
    return needed


@routine
def _adopt(pool: Pool, chain: _Chain, places: Ints, size: int, fits: bool) -> None:
    """Make the subset last scored, the first `size` of these places, the current one."""
    ranks = chain.ranks[:size]
    _rank(pool.weights, ranks)
    if fits:
        keep_chosen(pool, ranks)
    for i in range(len(places)):
        chain.moved[i] = pool.order[places[ranks[i] if i < size else i]]
    for i in range(len(places)):
        pool.order[i] = chain.moved[i]
    for i in range(size):
        chain.shrunk[i] = _UNKNOWN


def warm_up() -> None:
    rng = np.random.default_rng(0)
    data = rng.random((6, 4))
    folds = fold_data(centred(data), centred(data[:, :1]).matrix, np.arange(6) % 3, tabulate=True)
    count_visits(folds, 2, 2, np.ones(1), 3, 0.1, rng)
