import numpy as np
import pytest

from calq.kernels.centring import centred
from calq.kernels.draws import stream_from, uniform
from calq.kernels.fold_products import fold_data
from calq.kernels.frog import count_visits
from tests.kernels.oracles import factor_problem, pls1, press, problem_of


def draw_into(items, start, stop, stream):
    for i in range(start, stop):
        j = i + int(uniform.py_func(stream) * (len(items) - i))
        items[[i, j]] = items[[j, i]]


def plain_chain(problem, components, size, leaps, eta, rng):
    """The paper's steps on separate fits, drawing the same random numbers as the kernel."""
    x, y, points = problem.spectra, problem.responses, problem.spectra.shape[1]
    training, stream = problem.venetian(3) != np.arange(3)[:, None], stream_from(rng)

    def ranked(subset):
        return subset[np.argsort(-(pls1(x[:, subset], y, components) ** 2).sum(axis=0))]

    def rmsecv(subset):
        return np.sqrt(press(x[:, subset], y, training, components).min())

    order, visits = np.arange(points), np.zeros(points)
    draw_into(order, 0, size, stream)
    order[:size] = ranked(order[:size])
    for leap in leaps:
        wanted = min(max(round(size * leap), 2), points)
        if wanted != size:
            pooled = min(size + 3 * max(wanted - size, 0), points)
            draw_into(order, size, pooled, stream)
            pool = ranked(order[:pooled])
            if wanted > size:
                order[size:pooled] = pool[np.isin(pool, order[size:pooled])]
            current, proposed = rmsecv(order[:size]), rmsecv(pool[:wanted])
            if proposed <= current or uniform.py_func(stream) < eta * current / proposed:
                order[:pooled], size = [*ranked(pool[:wanted]), *pool[wanted:]], wanted
        visits[order[:size]] += 1
    return visits


@pytest.mark.filterwarnings("ignore:overflow")
@pytest.mark.parametrize("tabulate", [False, True])
@pytest.mark.parametrize(
    ("rows", "points", "size", "classes"),
    [
        (61, 90, 5, 0),
        (130, 120, 20, 0),
        (25, 300, 45, 0),
        (50, 200, 90, 3),
        (45, 60, 8, 4),
        (30, 5, 2, 2),
        (330, 200, 110, 0),
    ],
)
def test_a_chain_takes_the_steps_of_a_plain_one(rows, points, size, classes, tabulate):
    assert_plain_steps(factor_problem(rows, points, classes), size, tabulate=tabulate)


@pytest.mark.filterwarnings("ignore:overflow")
@pytest.mark.parametrize(("rows", "classes"), [(50, 0), (77, 0), (53, 3)])
def test_a_long_walk_among_more_variables_than_rows(rows, classes):
    """XXᵀ is updated often enough to be summed afresh. Samples of many rows make uneven folds."""
    made = factor_problem(rows, 400, classes)
    groups = np.maximum(np.arange(rows) - 11, 0)
    problem = problem_of(made.spectra, made.reference, groups, classes=classes)
    assert assert_plain_steps(problem, 200, steps=300, eta=1.0, leap=1.1).sum() > 300 * rows


@pytest.mark.filterwarnings("ignore:overflow")
def test_components_too_small_for_xxt_are_found_on_the_spectra():
    rng = np.random.default_rng(0)
    spectra = rng.normal(size=(50, 2)) @ rng.normal(size=(2, 2000))
    spectra += rng.normal(0, 4e-6, spectra.shape)
    assert_plain_steps(problem_of(spectra, rng.normal(size=50)), 400, eta=1.0, leap=1.05)


def assert_plain_steps(problem, size, steps=80, eta=0.3, leap=1.0, tabulate=False):
    x, y = centred(problem.spectra), centred(problem.responses.T)
    folds = fold_data(x, y.matrix, problem.venetian(3), tabulate)
    leaps = np.random.default_rng(0).normal(leap, 0.3, steps)
    visits = count_visits(folds, 4, size, leaps, 3, eta, np.random.default_rng(1))
    expected = plain_chain(problem, 4, size, leaps, eta, np.random.default_rng(1))
    np.testing.assert_array_equal(visits, expected)
    return visits
