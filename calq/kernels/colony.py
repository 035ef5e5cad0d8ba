"""An artificial bee colony that searches the parameters of diagonal Gaussians (Xie et al., 2016).

A food source is Gaussians × parameters. With d scores, a Gaussian's parameters are d means and
d log standard deviations; in a regression, d slopes, an intercept and a log weight follow.

A bee changes one parameter, which changes one term of one Gaussian's log density or line. Each
source keeps those sums for every row, so a try costs O(rows × Gaussians) whatever d is.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.random import Generator

from calq.arrays import Floats, Ints
from calq.kernels.compilation import kernel, routine

_vectorised = njit(error_model="numpy", fastmath=True)  # Free to reorder its sums.
_DENSITY, _LINE = 0, 1


class _Hive(NamedTuple):
    food: Floats
    sums: Floats
    """Sources × Gaussians × (log density, line) × rows."""
    costs: Floats
    """Each source's cost and tie-break."""
    failures: Ints
    wheel: Floats
    before: Floats
    """A Gaussian's sums before a try."""
    work: Floats


@routine
def _shift(values: Floats, amount: float) -> None:
    for i in range(len(values)):
        values[i] += amount


@_vectorised
def _add_term(sums: Floats, gaussian: Floats, j: int, scores: Floats, sign: float) -> None:
    """Add to a Gaussian's sums, or take from them, the term that holds its parameter j."""
    d, rows = scores.shape
    density, line = sums[_DENSITY], sums[-1]
    if j < 2 * d:
        score, mean, log_deviation = scores[j % d], gaussian[j % d], gaussian[d + j % d]
        curvature = 0.5 * np.exp(-2 * log_deviation)
        for i in range(rows):
            density[i] -= sign * (curvature * (score[i] - mean) ** 2 + log_deviation)
    elif j < 3 * d:
        score, slope = scores[j - 2 * d], sign * gaussian[j]
        for i in range(rows):
            line[i] += slope * score[i]
    elif j == 3 * d:
        _shift(line, sign * gaussian[j])
    else:
        _shift(density, sign * gaussian[j])


@_vectorised
def _copy(source: Floats, copy: Floats) -> None:
    """numba's slice assignment is several times slower."""
    for part in range(source.shape[0]):
        for i in range(source.shape[1]):
            copy[part, i] = source[part, i]


@_vectorised
def _misclassified(sums: Floats, classes: Floats, work: Floats) -> tuple[float, float]:
    """The error rate and, to break ties, minus the log likelihood of the true classes."""
    own, rival = work[0], work[1]
    for g in range(len(sums)):
        density = sums[g, _DENSITY]
        for i in range(len(classes)):
            # Arithmetic: choosing what to store takes twice as long.
            member = 1.0 * (classes[i] == g)
            own[i] = member * density[i] + (own[i] if g else 0.0)
            rival[i] = max(density[i] - member * 1e300, rival[i] if g else -1e300)
    wrong, likelihood = 0, 0.0
    for i in range(len(classes)):
        wrong += rival[i] >= own[i]
        likelihood += own[i]
    return wrong / len(classes), -likelihood


@_vectorised
def _decay(x: float) -> float:
    """exp(x) for x ≤ 0, to 1e-12. Unlike the C library's, it vectorises."""
    x = max(x, -40.0) / 256
    series = 1.0
    for order in range(9, 0, -1):
        series = 1 + series * x * (1 / order)
    for _ in range(8):
        series *= series
    return series


@_vectorised
def _rmse(sums: Floats, target: Floats, work: Floats) -> tuple[float, float]:
    """Of the lines' mean, weighted by each Gaussian's responsibility."""
    highest, weights, weighted = work[0], work[1], work[2]
    highest[:], weights[:], weighted[:] = -1e300, 0.0, 0.0
    for g in range(len(sums)):
        density = sums[g, _DENSITY]
        for i in range(len(target)):
            highest[i] = max(highest[i], density[i])
    for g in range(len(sums)):
        density, line = sums[g, _DENSITY], sums[g, _LINE]
        for i in range(len(target)):
            weight = _decay(density[i] - highest[i])
            weights[i] += weight
            weighted[i] += weight * line[i]
    squares = 0.0
    for i in range(len(target)):
        squares += (weighted[i] / weights[i] - target[i]) ** 2
    return np.sqrt(squares / len(target)), 0.0


@routine
def _cost(sums: Floats, target: Floats, work: Floats) -> tuple[float, float]:
    return _rmse(sums, target, work) if sums.shape[1] > 1 else _misclassified(sums, target, work)


@routine
def _sum_terms(source: Floats, sums: Floats, scores: Floats) -> None:
    sums[:] = 0.0
    for g in range(source.shape[0]):
        for j in range(len(scores), source.shape[1]):  # A mean shares its term with a deviation.
            _add_term(sums[g], source[g], j, scores, 1.0)


@routine
def _scout(source: Floats, low: Floats, high: Floats, rng: Generator) -> None:
    for g in range(source.shape[0]):
        for j in range(len(low)):
            source[g, j] = low[j] + (high[j] - low[j]) * rng.random()


@routine
def _roulette(wheel: Floats, rng: Generator) -> int:
    stop, s = rng.random() * wheel[-1], 0
    while wheel[s] < stop:
        s += 1
    return s


def search(
    scores: Floats,
    target: Floats,
    food: Floats,
    low: Floats,
    high: Floats,
    iterations: int,
    limit: int,
    global_best: bool,
    rng: Generator,
) -> tuple[Floats, Floats]:
    """The best source found, and its cost after each iteration.

    `scores` is d × rows, `food` holds the first sources, and `low` and `high` bound one
    Gaussian's parameters. With 2d of them, `target` holds each row's Gaussian and the cost is
    the error rate; otherwise it is the RMSE.
    """
    sources, gaussians, parameters = food.shape
    parts = 1 if parameters == 2 * len(scores) else 2
    hive = _Hive(
        food=food.copy(),
        sums=np.empty((sources, gaussians, parts, len(target))),
        costs=np.empty((sources, 2)),
        failures=np.zeros(sources, dtype=np.int64),
        wheel=np.empty(sources),
        before=np.empty((parts, len(target))),
        work=np.zeros((3, len(target))),
    )
    best, convergence = np.zeros((gaussians, parameters)), np.empty(iterations)
    _forage(best, convergence, hive, scores, target, low, high, limit, global_best, rng)
    return best, convergence


@kernel
def _forage(
    best: Floats,
    convergence: Floats,
    hive: _Hive,
    scores: Floats,
    target: Floats,
    low: Floats,
    high: Floats,
    limit: int,
    global_best: bool,
    rng: Generator,
) -> None:
    food, sums, costs, failures, wheel, before, work = hive
    sources, gaussians, parameters = food.shape
    lowest = (np.inf, np.inf)
    for iteration in range(len(convergence)):
        for s in range(sources):
            if failures[s] >= limit:
                _scout(food[s], low, high, rng)
            if failures[s] >= limit or iteration == 0:
                _sum_terms(food[s], sums[s], scores)
                cost = _cost(sums[s], target, work)
                (costs[s, 0], costs[s, 1]), failures[s] = cost, 0
                if cost < lowest:
                    lowest = cost
                    _copy(food[s], best)

        for bee in range(2 * sources):
            if bee == sources:
                for s in range(sources):
                    wheel[s] = 1 / (1 + costs[s, 0]) + (wheel[s - 1] if s else 0.0)
            employed = bee < sources
            s = bee if employed else _roulette(wheel, rng)
            g, j = divmod(int(rng.random() * gaussians * parameters), parameters)
            if employed and global_best:
                guide = best[g, j]
            else:
                guide = food[(s + 1 + int(rng.random() * (sources - 1))) % sources, g, j]
            old = food[s, g, j]
            new = min(max(old + (old - guide) * (2 * rng.random() - 1), low[j]), high[j])
            failures[s] += 1
            if new == old:
                continue

            gaussian, its_sums = food[s, g], sums[s, g]
            _copy(its_sums, before)
            _add_term(its_sums, gaussian, j, scores, -1.0)
            gaussian[j] = new
            _add_term(its_sums, gaussian, j, scores, 1.0)
            cost, held = _cost(sums[s], target, work), (costs[s, 0], costs[s, 1])
            if cost > held:
                gaussian[j] = old
                _copy(before, its_sums)
            elif cost < held:
                (costs[s, 0], costs[s, 1]), failures[s] = cost, 0
                if cost < lowest:
                    lowest = cost
                    _copy(food[s], best)
        convergence[iteration] = lowest[0]


def warm_up() -> None:
    """Compile the search, or load it from the cache."""
    scores, bound = np.array([[0.0, 1.0], [1.0, 0.0]]), np.ones(4)
    search(
        scores, scores[0], np.zeros((2, 2, 4)), -bound, bound, 1, 1, True, np.random.default_rng(0)
    )
