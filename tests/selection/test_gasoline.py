"""The selectors against what libPLS gives on the same spectra."""

import numpy as np
import pytest

from calq.selection import CARS, MCUVE, RandomFrog
from tests.kernels.oracles import problem_of, published, real, select


@pytest.fixture(scope="module")
def gasoline(shared):
    return problem_of(*real(shared, "gasoline", "octane"))


def test_cars_without_resampling_picks_the_same_variables(shared, gasoline):
    expected = published(shared)["cars_without_resampling"]
    selection = select(CARS(iterations=50, resample=False), gasoline)
    assert (900 + 2 * selection.variables).tolist() == expected["values"]
    assert selection.curves["rmsecv"].min() == pytest.approx(expected["rmsecv"], abs=1e-8)


def test_cars_importance(shared, gasoline):
    importance = select(CARS(runs=100, iterations=50), gasoline).importance
    assert np.corrcoef(importance, published(shared)["cars_importance"]["values"])[0, 1] >= 0.95


def test_mc_uve_importance(shared, gasoline):
    expected = published(shared)["mc_uve_importance"]["values"]
    importance = select(MCUVE(runs=1, resamples=3000), gasoline).importance
    assert np.corrcoef(importance, expected)[0, 1] >= 0.995
    assert importance.mean() == pytest.approx(np.mean(expected), rel=0.05)


def test_random_frog_importance(shared, gasoline):
    expected = published(shared)["random_frog_importance"]["values"]
    importance = select(RandomFrog(chains=50), gasoline).importance
    assert np.corrcoef(importance, expected)[0, 1] >= 0.95
    assert importance.sum() == pytest.approx(np.sum(expected), rel=0.15)
