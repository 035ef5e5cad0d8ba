import numpy as np
import pytest

from calq.kernels.centring import centred
from calq.kernels.draws import stream_from, uniform
from calq.kernels.fold_products import fold_data
from calq.kernels.frog import count_visits
from tests.kernels.oracles import factor_problem, pls1, press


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
    ],
)
def test_a_chain_takes_the_steps_of_a_plain_one(rows, points, size, classes, tabulate):
    problem = factor_problem(rows, points, classes)
    x, y = centred(problem.spectra), centred(problem.responses.T)
    folds = fold_data(x, y.matrix, problem.venetian(3), tabulate)
    leaps = np.random.default_rng(0).normal(1, 0.3, 80)
    visits = count_visits(folds, 4, size, leaps, 3, 0.3, np.random.default_rng(1))
    expected = plain_chain(problem, 4, size, leaps, 0.3, np.random.default_rng(1))
    np.testing.assert_array_equal(visits, expected)
