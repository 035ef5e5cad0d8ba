from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from calq.cross_validation import LeaveOneOut, MonteCarlo
from calq.problem import Size
from calq.selection import CARS, MCUVE, SELECTORS, SPA, UVE, VIP, IntervalPLS, KeepAll, RandomFrog
from calq.selection.selector import add_tallies
from tests.kernels.oracles import factor_data, factor_problem, problem_of, select

QUICK = [
    UVE(),
    MCUVE(runs=3, resamples=60),
    RandomFrog(chains=4, iterations=400),
    CARS(runs=6, iterations=30),
    CARS(runs=1),
    VIP(),
    SPA(starts=40),
    IntervalPLS(),
    IntervalPLS(direction="backward"),
]
every_selector = pytest.mark.parametrize("selector", QUICK, ids=lambda s: s.describe())
X, Y = factor_data(24, 40)
AWKWARD = {
    "constant columns": problem_of(np.where(np.arange(40) % 3, X, 0.1), Y),
    "flat spectra": problem_of(np.full_like(X, 0.1), Y),
    "duplicated columns": problem_of(np.tile(X[:, :4], 10), Y),
    "rank one": problem_of(np.outer(Y, X[0]), Y),
    "constant target": problem_of(X, np.ones(24)),
    "two rows": problem_of(X[:2], Y[:2]),
    "three rows": problem_of(X[:3], Y[:3]),
    "two samples": problem_of(X, Y, np.arange(24) // 12),
    "one point": problem_of(X[:, :1], Y),
    "two points": problem_of(X[:, :2], Y),
    "mixed scales": problem_of(X * np.logspace(-100, 100, 40), Y),
    "an absent class": problem_of(X, np.arange(24) % 2 * 2, classes=3),
    "many classes": problem_of(X[:, :3], np.arange(24) % 12, classes=12),
    "leave-one-out": factor_problem(90, 6, classes=3, cv=LeaveOneOut()),
    "monte carlo": factor_problem(20, 30, cv=MonteCarlo(resamples=20)),
}


def test_the_table_is_covered():
    assert {type(selector) for selector in QUICK} | {KeepAll} == set(SELECTORS)
    assert select(KeepAll(), problem_of(X, Y)).variables.tolist() == list(range(40))


@every_selector
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("case", AWKWARD)
def test_awkward_data_give_a_usable_selection(selector, case):
    problem = AWKWARD[case]
    selection, points = select(selector, problem), problem.spectra.shape[1]
    assert len(selection.variables)
    assert selection.variables.tolist() == sorted(set(selection.variables) & set(range(points)))
    assert selection.importance.shape == (points,)
    assert all(np.isfinite(v).all() for v in [selection.importance, *selection.curves.values()])
    assert 0 < selector.cost(problem.size) < selector.cost(Size(1000, 2000))


# SPA builds its chains without looking at the target.
@pytest.mark.parametrize("selector", [s for s in QUICK if not isinstance(s, SPA)], ids=str)
@pytest.mark.parametrize("classes", [0, 2, 3])
def test_planted_variables_are_found(selector, classes):
    rng = np.random.default_rng(0)
    spectra = rng.normal(size=(120, 60))
    reference = spectra[:, [7, 8, 40]].sum(axis=1) + rng.normal(0, 0.1, 120)
    if classes:
        reference = np.argsort(np.argsort(reference)) * classes // 120
    selection = select(selector, problem_of(spectra, reference, classes=classes))
    assert {7, 8, 40} <= set(selection.variables)
    assert len(selection.variables) <= 40


@every_selector
@pytest.mark.parametrize(("x_unit", "y_unit"), [(2.0**600, 2.0**-600), (2.0**-600, 1)])
def test_units_do_not_matter(selector, x_unit, y_unit):
    with np.errstate(under="ignore"):
        scaled = select(selector, problem_of(X * x_unit, Y * y_unit))
    np.testing.assert_array_equal(scaled.importance, select(selector, problem_of(X, Y)).importance)


@every_selector
def test_threads_and_earlier_work_change_no_bit(selector):
    alone, busy = factor_problem(45, 150), factor_problem(45, 150)
    runs = [range(run, run + 1) for run in range(selector.run_count())]
    expected = add_tallies(selector.run_unit(alone, run) for run in runs)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda other: other.run_unit(busy, range(1)), QUICK))
        total = add_tallies(pool.map(lambda run: selector.run_unit(busy, run), runs))
    np.testing.assert_equal(total, expected)


@pytest.mark.parametrize("selector", [s for s in QUICK if not isinstance(s, UVE)], ids=str)
def test_replicates_are_never_split(selector):
    rng = np.random.default_rng(0)
    groups = np.arange(90) // 3
    spectra, reference = rng.normal(size=(30, 300))[groups], rng.normal(size=30)[groups]
    curves = select(selector, problem_of(spectra, reference, groups)).curves
    # Split by row, a held-out row's twin would train, and the largest subset be nearly exact.
    assert curves["rmsecv"][np.argmax(curves["variables"])] > 0.3 * reference.std()
