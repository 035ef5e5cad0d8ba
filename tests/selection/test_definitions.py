"""Each selector against its definition, written out on separate fits."""

import numpy as np
import pytest
from scipy.linalg import qr
from sklearn.cross_decomposition import PLSRegression
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from calq.cross_validation import KFold, draw_samples
from calq.models.pls import PLS
from calq.selection import CARS, MCUVE, SPA, UVE, VIP, IntervalPLS
from calq.streams import Purpose
from tests.kernels.oracles import factor_data, factor_problem, pls1, press, problem_of, select


def reliability(spectra, responses, training, components):
    found = np.array([pls1(spectra[rows], responses[:, rows], components) for rows in training])
    return np.abs(found.mean(axis=0) / found.std(axis=0, ddof=1)).max(axis=0)


def rmsecv(problem, variables):
    errors = press(
        problem.spectra[:, variables], problem.reference, next(problem.training_sets()), 10
    )
    return np.sqrt(errors.min() / len(problem.reference))


@pytest.mark.parametrize("classes", [0, 3])
def test_mc_uve_averages_its_runs_and_resamples_samples(classes):
    plain, groups = factor_problem(40, 70, classes), np.arange(40) // 2
    problem = problem_of(plain.spectra, plain.reference, groups, classes=classes)
    rngs = [problem.streams.rng(Purpose.SELECTION, run) for run in range(3)]
    drawn = [draw_samples(20, 0.75, 30, rng)[:, groups] for rng in rngs]
    runs = np.array([reliability(problem.spectra, problem.responses, sets, 10) for sets in drawn])
    selection = select(MCUVE(runs=3, resamples=30), problem)
    np.testing.assert_allclose(selection.importance, runs.mean(axis=0), rtol=1e-7)
    np.testing.assert_allclose(selection.standard_error, runs.std(axis=0, ddof=1) / 3**0.5, 1e-5)


@pytest.mark.parametrize(("rows", "points"), [(30, 80), (700, 9)])
def test_uve_compares_with_noise_and_leaves_out_samples(rows, points):
    groups = np.arange(rows) // 2
    problem = problem_of(*factor_data(rows, points), groups)
    noise = problem.streams.rng(Purpose.SELECTION, 0).random((20, rows)).T
    spectra = np.hstack([problem.spectra, 1e-7 * noise])
    components = PLS().tune(problem).setting["components"]
    training = groups != np.arange(rows // 2)[:, None]
    expected = reliability(spectra, problem.responses, training, components)
    selection = select(UVE(noise_variables=20, alpha=0.9), problem)
    np.testing.assert_allclose(selection.importance, expected[:points], rtol=1e-6)
    assert selection.threshold == pytest.approx(0.9 * expected[points:].max(), rel=1e-5)
    assert (
        selection.variables.tolist()
        == np.flatnonzero(expected[:points] > selection.threshold).tolist()
    )


@pytest.mark.parametrize("seed", range(5))
def test_uve_keeps_planted_bands_and_drops_planted_noise(seed):
    rng = np.random.default_rng(seed)
    amounts, spectra = rng.random((80, 2)), rng.normal(0, 0.02, (80, 500))
    for amount, band in zip(amounts.T, (slice(100, 120), slice(300, 320)), strict=True):
        spectra[:, band] += np.outer(amount, np.hanning(26)[3:-3])
    reference = amounts @ [1, -0.7] + rng.normal(0, 0.01, 80)
    kept = np.isin(np.arange(500), select(UVE(), problem_of(spectra, reference)).variables)
    planted = np.isin(np.arange(500), np.r_[100:120, 300:320])
    assert kept[planted].all()
    assert kept[~planted].mean() <= 0.05


def test_vip_and_the_top_k_by_the_problems_own_cross_validation():
    problem = factor_problem(50, 80, cv=KFold(folds=4))
    components = PLS().tune(problem).setting["components"]
    pls = PLSRegression(components, scale=False).fit(problem.spectra, problem.reference)
    explained = (pls.x_scores_**2).sum(axis=0) * pls.y_loadings_[0] ** 2
    expected = np.sqrt(80 * pls.x_weights_**2 @ explained / explained.sum())
    selection = select(VIP(), problem)
    np.testing.assert_allclose(selection.importance, expected, rtol=1e-8)
    counts, order = selection.curves["variables"].astype(int), np.argsort(-expected)
    curve = [rmsecv(problem, order[:count]) for count in counts]
    np.testing.assert_allclose(selection.curves["rmsecv"], curve, rtol=1e-8)
    assert (counts[0], counts[-1]) == (1, 80)
    assert selection.variables.tolist() == sorted(order[: counts[np.argmin(curve)]])
    assert selection.threshold == selection.importance[selection.variables].min()


def test_spa_keeps_the_chain_of_projections_with_the_best_least_squares_fit():
    problem = factor_problem(40, 25)
    x, y, folds = problem.spectra, problem.reference, PredefinedSplit(problem.venetian(5))
    best = []
    for start in range(25):
        first = (x - x.mean(axis=0)) * np.where(np.arange(25) == start, 1e3, 1)
        chain = qr(first, pivoting=True)[2][:6]
        fits = (
            cross_val_predict(LinearRegression(), x[:, chain[:k]], y, cv=folds) for k in range(1, 7)
        )
        best.append((min(((fit - y) ** 2).sum() for fit in fits), chain.tolist()))
    importance = select(SPA(max_variables=6), problem).importance
    assert set(np.flatnonzero(importance)) == set(min(best)[1])
    assert np.argsort(-importance)[:6].tolist() in [chain for _, chain in best]


@pytest.mark.parametrize("direction", ["forward", "backward"])
def test_interval_pls_keeps_the_best_set_on_the_greedy_path(direction):
    problem = factor_problem(40, 60)

    def variables(held):
        return np.flatnonzero(np.isin(np.arange(60) // 12, list(held)))

    def error(held):
        return rmsecv(problem, variables(held))

    everything = set(range(5))
    path = [set() if direction == "forward" else everything]
    for _ in range(5 if direction == "forward" else 4):
        choices = everything - path[-1] if direction == "forward" else path[-1]
        path.append(min((path[-1] ^ {choice} for choice in choices), key=error))
    path = sorted(filter(None, path), key=len)
    selection = select(IntervalPLS(intervals=5, direction=direction), problem)
    np.testing.assert_allclose(selection.curves["rmsecv"], [error(held) for held in path], 1e-8)
    assert selection.variables.tolist() == variables(min(path, key=error)).tolist()


@pytest.mark.parametrize("runs", [1, 4])
def test_the_cars_path_is_the_mean_of_the_runs(runs):
    problem, selector = factor_problem(40, 60), CARS(runs=runs, iterations=15)
    each = [selector.run(problem, problem.streams.rng(Purpose.SELECTION, i)) for i in range(runs)]
    curves = select(selector, problem).curves
    for key in ("variables", "rmsecv"):
        np.testing.assert_allclose(curves[f"path_{key}"], np.mean([run[key] for run in each], 0))
        assert np.array_equal(curves[key], curves[f"path_{key}"]) == (runs == 1)
