"""One chain of random frog."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from calq.arrays import Floats, Ints
from calq.kernels.centring import centred
from calq.kernels.compilation import inlined, kernel, routine
from calq.kernels.draws import Stream, draw_into, stream_from, uniform
from calq.kernels.fold_products import Folds, extend, fold_data
from calq.kernels.large_subsets import score_on_spectra, weigh_on_spectra
from calq.kernels.row_products import (
    CURRENT,
    PROPOSED,
    RowProducts,
    accept,
    propose,
    repays,
    row_products_for,
)
from calq.kernels.row_space import Rows, rows_for
from calq.kernels.sorting import Buckets, buckets_for, rank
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
    buckets: Buckets
    products: RowProducts


def count_visits(
    folds: Folds, components: int, size: int, leaps: Floats, omega: int, eta: float, rng: Generator
) -> Floats:
    """How many iterations hold each variable. `leaps` are the proposals' relative sizes."""
    points = len(folds.floors)
    visits, shrunk = np.zeros(points), np.full(points, _UNKNOWN)
    counting, places, ranks, moved = np.tile(np.arange(points), (4, 1))
    buckets, products = buckets_for(points), row_products_for(folds)
    chain = _Chain(visits, shrunk, counting, places, ranks, moved, buckets, products)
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
    """The current subset is the first `size` of `pool.order`, heaviest first once it is `ranked`.
    The first `known` have their cross-products in the pool. `summed` is `size` if `products`
    holds its XXᵀ, and else zero."""
    order, points = pool.order, len(pool.order)
    draw_into(order, 0, size, stream)
    ranked, products = False, chain.products
    known = summed = np.int64(0).item()  # For a plain 0, numba would compile each callee twice.
    gram, proposed_gram = products.matrices[CURRENT], products.matrices[PROPOSED]
    current = score_on_spectra(folds, rows, order[:size], gram, summed)
    for leap in leaps:
        wanted = min(max(int(size * leap + 0.5), 2), points)
        if wanted < size and not ranked:  # Only a smaller proposal needs this fit.
            weigh_on_spectra(folds, rows, order[:size], gram, summed, pool.weights)
            _put_heaviest_first(pool, chain, size)
            ranked, known = True, 0
        if wanted != size:
            places, needed = chain.counting[:size], wanted
            if wanted > size:
                places = chain.places[: min(size + omega * (wanted - size), points)]
                draw_into(order, size, len(places), stream)
                by_gram = len(places) <= pool.weighed_by_gram
                if by_gram:
                    extend(folds, order, known, len(places), pool.gram, pool.whole)
                    known = len(places)
                    weigh(folds, pool, basis, len(places))
                else:
                    weigh_on_spectra(folds, rows, order[: len(places)], gram, summed, pool.weights)
                rank(pool.weights, places, chain.buckets)
                needed = known if by_gram else _bring_forward(order, chain, places, size, wanted)
            # The proposal is the first `wanted` of `places`. Score it in the cheapest way.
            fits = needed <= len(pool.gram)
            if fits and known < needed:
                extend(folds, order, known, needed, pool.gram, pool.whole)
                known = needed
            known, variables = min(known, size), chain.moved[:wanted]
            for i in range(0 if fits else wanted):
                variables[i] = order[places[i]]
            remembered = wanted < size and chain.shrunk[wanted] != _UNKNOWN
            by_rows = not (fits or remembered) and repays(products, places, size, wanted)
            if by_rows:
                propose(folds, products, order, places, size, wanted)
            if remembered:
                proposed = chain.shrunk[wanted]
            elif fits:
                proposed = score(folds, pool, basis, places[:wanted])
            else:
                proposed = score_on_spectra(folds, rows, variables, proposed_gram, wanted * by_rows)
            if proposed <= current or uniform(stream) < eta * np.sqrt(current / proposed):
                if fits and remembered:
                    score(folds, pool, basis, places[:wanted])
                summed = 0 if fits or wanted < products.smallest or rows.too_fine[0] else wanted
                if summed and not by_rows:
                    propose(folds, products, order, places, size, wanted)
                accept(products, summed > 0)
                _adopt(order, chain.moved, places)
                if fits:  # Its score gave its weights too.
                    _put_heaviest_first(pool, chain, wanted)
                    keep_chosen(pool, chain.ranks[:wanted])
                size, current, ranked, known = wanted, proposed, fits, wanted if fits else 0
                for i in range(size):
                    chain.shrunk[i] = _UNKNOWN
            elif wanted < size:
                chain.shrunk[wanted] = proposed
            else:  # The next draws must not depend on how the pool was weighed.
                _bring_forward(order, chain, places, size, wanted)
        for i in range(size):
            chain.visits[order[i]] += 1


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


@inlined
def _put_heaviest_first(pool: Pool, chain: _Chain, size: int) -> None:
    rank(pool.weights, chain.ranks[:size], chain.buckets)
    _adopt(pool.order, chain.moved, chain.ranks[:size])


@routine
def _adopt(order: Ints, moved: Ints, places: Ints) -> None:
    """Put the first variables in the order of these places."""
    for i in range(len(places)):
        moved[i] = order[places[i]]
    for i in range(len(places)):
        order[i] = moved[i]


def warm_up() -> None:
    rng = np.random.default_rng(0)
    data = rng.random((6, 4))
    folds = fold_data(centred(data), centred(data[:, :1]).matrix, np.arange(6) % 3, tabulate=True)
    count_visits(folds, 2, 2, np.ones(1), 3, 0.1, rng)
