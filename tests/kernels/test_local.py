import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from calq.kernels.local import _fit_each, local_pls, warm_up


def weighted_nipals(scores, target, weights, row, components):
    weights = weights / weights.sum()
    prediction, centre = weights @ target, weights @ scores
    scores, target, row = scores - centre, target - prediction, row - centre
    for _ in range(components):
        direction = scores.T @ (weights * target)
        t, own = scores @ direction, row @ direction
        loading, slope = (weights * t) @ scores, (weights * t) @ target
        loading, slope = loading / (weights @ t**2), slope / (weights @ t**2)
        scores, target, row = scores - np.outer(t, loading), target - slope * t, row - own * loading
        prediction += slope * own
        yield prediction


@given(st.integers(20, 60), st.integers(1, 8), st.integers(0, 1000))
def test_it_equals_weighted_nipals_for_every_reach_and_number_of_components(count, d, seed):
    rng = np.random.default_rng(seed)
    table, rows = 3 + rng.normal(size=(count, d + 1)), rng.normal(size=(3, d))
    squares = rng.uniform(size=(3, count))
    reaches = np.sort(squares).take([14, count - 1], axis=1)
    paths = local_pls(table, rows, squares, reaches, d)
    for i, r in np.ndindex(3, 2):
        weights = (1 - (squares[i] / reaches[i, r] / 1.001) ** 1.5) ** 3
        weights[squares[i] > reaches[i, r]] = 0
        expected = list(weighted_nipals(table[:, :-1], table[:, -1], weights, rows[i], d))
        np.testing.assert_allclose(paths[i, r], expected, atol=1e-7)


def test_components_past_the_neighbours_rank_change_nothing():
    rng = np.random.default_rng(0)
    table, row = rng.normal(size=(4, 9)), rng.normal(size=(1, 8))
    path = local_pls(table, row, np.zeros((1, 4)), np.zeros((1, 1)), 8)[0, 0]
    expected = list(weighted_nipals(table[:, :-1], table[:, -1], np.ones(4), row[0], 3))
    assert path == pytest.approx(expected + expected[-1:] * 5)


def test_warming_up_compiles_the_only_version_in_use():
    warm_up()
    assert len(_fit_each.signatures) == 1
