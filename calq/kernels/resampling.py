"""PLS on many training sets of one problem, each time by the route that costs least."""

from collections.abc import Iterable, Iterator

import numpy as np

from calq.arrays import Floats, Mask
from calq.kernels.centring import Centred, Variables, centred
from calq.kernels.downdating import fit_by_downdating
from calq.kernels.lanes import LANES, aligned_zeros, lane_zeros, padded
from calq.kernels.moments import Moments
from calq.kernels.products import multiply_each
from calq.kernels.sample_space import fit_sets, sample_space
from calq.kernels.work import Route, cheapest_route
from calq.problem import Problem

NOTHING = np.zeros((0, 0))
_BLOCK_VALUES = 2_000_000  # Coefficients and duals are made in blocks of about this many numbers.


def centred_spectra(problem: Problem) -> Centred:
    return problem.shared("centred spectra", lambda: centred(problem.spectra))


def centred_responses(problem: Problem) -> Centred:
    return problem.shared("centred responses", lambda: centred(problem.responses.T))


def squared_errors(
    x: Variables, y: Floats, training: Mask, components: int, subsets: int = 1
) -> Floats:
    """For 1 to `components` components, the held-out squared errors of PLS1, summed over the
    training sets and the responses. `y` is centred, and laid out as `x.matrix` is."""
    training = plain(training)
    route = route_for(x, y, training, components, len(x.matrix), subsets)
    if route is Route.DOWNDATING:
        held, errors = _most_held_out(training, len(x.matrix)), np.zeros(components)
        if all(fit_by_downdating(x, response, training, held, errors, NOTHING) for response in y):
            return errors
    return sum(
        (_fit(x, response[None], training, components, route) for response in y),
        start=np.zeros(components),
    )


def route_for(
    x: Variables, y: Floats, training: Mask, components: int, points: int, subsets: int = 1
) -> Route:
    """For the squared errors of so many points, if `subsets` share the making of their XXᵀ."""
    fits = padded(len(training)) * len(y) * subsets
    return cheapest_route(x.rows, points, fits, components, _most_held_out(training, points))


def misclassified(x: Variables, indicators: Floats, training: Mask, components: int) -> Floats:
    """For 1 to `components` components, the held-out rows that PLS-DA puts in a wrong class."""
    y = aligned_zeros(len(indicators), x.matrix.shape[1])
    y[:, : x.rows] = indicators
    route = cheapest_route(x.rows, len(x.matrix), len(training), components * len(y))
    return _fit(x, y, plain(training), components, route, classify=True)


def coefficient_moments(
    x: Variables, y: Floats, blocks: Iterable[Mask], sets: int, components: int
) -> tuple[Floats, Floats]:
    """Responses × points: the mean and standard deviation of the PLS1 coefficients over `sets`
    training sets, which come in blocks."""
    points, width = x.matrix.shape
    route = cheapest_route(x.rows, points, sets * len(y), components)
    # Coefficients are Xᵀα, so with few rows the moments of α give theirs at less cost.
    through_duals = width < min(points, 2 * sets) and len(y) * width**2 < 4 * _BLOCK_VALUES
    moments = [Moments(width, True) if through_duals else Moments(points, False) for _ in y]
    for training in _split(blocks, max(LANES, _BLOCK_VALUES // max(points, width) & -LANES)):
        held = 0 if through_duals else _most_held_out(training, points)
        downdate = cheapest_route(x.rows, points, sets, components, held) is Route.DOWNDATING
        groups = padded(len(training)) // LANES
        for response, moment in zip(y, moments, strict=True):
            found = lane_zeros(groups, width if through_duals else padded(points))
            if through_duals:
                _fit(x, response[None], training, components, route, found)
            elif not (
                downdate
                and fit_by_downdating(x, response, training, held, np.zeros(components), found)
            ):
                duals = lane_zeros(groups, width)
                _fit(x, response[None], training, components, route, duals)
                multiply_each(found, x.matrix, duals)
            moment.add(found, len(training))
    means, deviations = zip(*(moment.of_coefficients(x) for moment in moments), strict=True)
    return np.array(means), np.array(deviations)


def _fit(
    x: Variables,
    y: Floats,
    training: Mask,
    components: int,
    route: Route,
    duals: Floats = NOTHING,
    classify: bool = False,
) -> Floats:
    gram = x.sample_gram if route is Route.SAMPLE_GRAM else NOTHING
    space = sample_space(x.matrix.shape[1], min(components, len(x.matrix), x.rows), len(y))
    errors = np.zeros(components)
    energy, noise = x.energies.sum(), x.noise.sum()
    fit_sets(space, x.matrix, gram, energy, noise, y, classify, training, errors, duals)
    return errors


def plain(training: Mask) -> Mask:
    """In the one layout that the kernels are compiled for."""
    return np.require(training, bool, ["C", "W"])


def _split(blocks: Iterable[Mask], most: int) -> Iterator[Mask]:
    for block in blocks:
        for start in range(0, len(block), most):
            yield plain(block[start : start + most])


def _most_held_out(training: Mask, points: int) -> int:
    """The most rows that the sets in one group of lanes leave out; 0 where it cannot matter."""
    sets, rows = training.shape
    if rows <= points or sets <= LANES:
        return 0
    groups = (training[start : start + LANES] for start in range(0, sets, LANES))
    return max(rows - int(np.count_nonzero(group.all(axis=0))) for group in groups)


def warm_up() -> None:
    data = np.random.default_rng(0).random((16, 40))
    x, y, training = centred(data), centred(data[:, :1]).matrix, ~np.eye(16, dtype=bool)
    coefficient_moments(x, y, [training], 16, 2)
    coefficient_moments(x.first(4), y, [training[:2]], 2, 2)
    fit_by_downdating(x.first(4), y[0], training, LANES, np.zeros(2), NOTHING)
