import numpy as np
import pytest

from calq.cross_validation import draw_samples
from calq.kernels.cars import compete
from calq.kernels.centring import centred
from tests.kernels.oracles import factor_problem, pls1, press


def run(problem, fitted, rng):
    y = centred(problem.responses.T)
    path = compete(centred(problem.spectra), y.matrix, problem.venetian(5), fitted, 6, rng)
    return path, y.unit**2


@pytest.mark.parametrize("chance", [False, True])
@pytest.mark.parametrize(("rows", "points", "classes"), [(30, 600, 0), (90, 20, 0), (41, 99, 3)])
def test_each_subset_is_scored_and_thinned_as_by_separate_fits(rows, points, classes, chance):
    problem, rng = factor_problem(rows, points, classes), np.random.default_rng(0)
    x, y, folds = problem.spectra, problem.responses, problem.venetian(5) != np.arange(5)[:, None]
    fitted = draw_samples(rows, 0.9, 20, rng)
    path, unit = run(problem, fitted, rng if chance else None)
    for i, drawn in enumerate(fitted[:-1]):
        subset, survivors = (np.flatnonzero(path.lifetimes > age) for age in (i, i + 1))
        assert path.sizes[i] == len(subset)
        assert path.errors[i] * unit == pytest.approx(press(x[:, subset], y, folds, 6).min(), 1e-8)
        weights = np.linalg.norm(pls1(x[drawn][:, subset], y[:, drawn], 6), axis=0)
        quota = round(points * np.exp(-np.log(points / 2) / 19 * (i + 1)))
        largest = set(subset[np.argsort(-weights)[:quota]])
        assert set(survivors) <= largest if chance else set(survivors) == largest


def test_variables_are_drawn_in_proportion_to_their_coefficients():
    problem, rng = factor_problem(30, 40), np.random.default_rng(0)
    fitted, runs = np.ones((10, 30), dtype=bool), 1500
    survived = np.mean([run(problem, fitted, rng)[0].lifetimes > 1 for _ in range(runs)], axis=0)
    weights = np.abs(pls1(problem.spectra, problem.reference, 6)[0])
    weights[np.argsort(-weights)[round(40 * 20 ** (-1 / 9)) :]] = 0
    expected = 1 - (1 - weights / weights.sum()) ** 40
    np.testing.assert_allclose(survived, expected, atol=4 * 0.5 / np.sqrt(runs))
