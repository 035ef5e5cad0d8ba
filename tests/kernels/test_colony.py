import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax
from scipy.stats import norm

from calq.kernels.colony import _forage, search, warm_up


def cost(source, scores, target):
    d = len(scores)
    density = norm.logpdf(scores, source[:, :d, None], np.exp(source[:, d : 2 * d, None])).sum(1)
    if source.shape[1] == 2 * d:
        return np.mean(density.argmax(axis=0) != target), -density[
            target.astype(int), range(30)
        ].sum()
    lines = source[:, 2 * d : 3 * d] @ scores + source[:, -2:-1]
    predicted = (softmax(density + source[:, -1:], axis=0) * lines).sum(axis=0)
    return np.sqrt(np.mean((predicted - target) ** 2)), 0


def plain_search(scores, target, food, low, high, iterations, limit, global_best, rng):
    """The colony as it is defined, with every cost computed afresh."""
    food, sources = food.copy(), len(food)
    costs = [cost(source, scores, target) for source in food]
    lowest, best = min(costs), food[costs.index(min(costs))].copy()
    failures, curve = np.zeros(sources), []

    def move(s, source, its_cost):
        nonlocal lowest, best
        food[s], costs[s], failures[s] = source, its_cost, 0
        if its_cost < lowest:
            lowest, best = its_cost, source

    def attempt(s, follows_best):
        place = np.unravel_index(int(rng.random() * best.size), best.shape)
        guide = (
            best if follows_best else food[(s + 1 + int(rng.random() * (sources - 1))) % sources]
        )
        trial = food[s].copy()
        trial[place] += (trial[place] - guide[place]) * (2 * rng.random() - 1)
        trial = trial.clip(low, high)
        failures[s] += 1
        if (its_cost := cost(trial, scores, target)) < costs[s]:
            move(s, trial, its_cost)
        elif its_cost == costs[s]:
            food[s] = trial

    for _ in range(iterations):
        for s in np.flatnonzero(failures >= limit):
            drawn = low + (high - low) * rng.random(best.shape)
            move(s, drawn, cost(drawn, scores, target))
        for s in range(sources):
            attempt(s, global_best)
        wheel = np.cumsum([1 / (1 + first) for first, _ in costs])
        for _ in range(sources):
            attempt(np.searchsorted(wheel, rng.random() * wheel[-1]), False)
        curve.append(lowest[0])
    return best, curve


@given(st.integers(1, 3), st.integers(2, 3), st.booleans(), st.booleans(), st.integers(0, 1000))
def test_it_takes_the_steps_of_a_plain_colony(d, gaussians, regression, global_best, seed):
    rng = np.random.default_rng(seed)
    scores = rng.normal(size=(d, 30))
    target = rng.normal(size=30) if regression else (np.arange(30.0) % gaussians)
    high = np.full(3 * d + 2 if regression else 2 * d, 0.7)
    food = rng.uniform(-high, high, (4, gaussians, len(high)))
    arguments = (scores, target, food, -high, high, 10, 4, global_best)
    best, curve = search(*arguments, np.random.default_rng(seed))
    expected, expected_curve = plain_search(*arguments, np.random.default_rng(seed))
    np.testing.assert_allclose(curve, expected_curve, rtol=1e-9)
    np.testing.assert_allclose(best, expected, atol=1e-9)


def test_warming_up_compiles_the_only_version_in_use():
    warm_up()
    assert len(_forage.signatures) == 1
