import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.cross_decomposition import PLSRegression

from calq.axis import Axis
from calq.cross_validation import Venetian
from calq.preprocessing import EPO
from calq.problem import Problem
from calq.simulate import mixtures
from tests.preprocessing.spectra import peaks, problem_of


def disturbed(samples, points, effects, seed=0):
    """Each sample at three levels, which add random amounts of `effects` narrow bands."""
    rng = np.random.default_rng(seed)
    data = mixtures(samples, points, replicates=3, scatter=0, noise=0.01)
    bands = np.exp(-(((np.linspace(0, 1, points) - rng.random((effects, 1))) / 0.05) ** 2))
    spectra = data.spectra + rng.normal(size=(data.rows, effects)) @ bands
    return Problem(
        spectra,
        data.columns["c1"].numbers,
        data.groups,
        Axis.whole(data.axis),
        cv=Venetian(rule="minimum"),
        factors={"level": np.arange(data.rows) % 3},
    )


def pairwise_directions(spectra):
    cube = spectra.reshape(-1, 3, spectra.shape[1])
    pairs = np.vstack([cube[:, a] - cube[:, b] for a, b in ((0, 1), (0, 2), (1, 2))])
    return np.linalg.svd(pairs, full_matrices=False)[2]


@pytest.mark.parametrize(("samples", "points"), [(10, 80), (40, 30)])
def test_the_first_singular_vectors_of_the_pairwise_differences_are_removed(samples, points):
    problem, step = disturbed(samples, points, 4), EPO(factor="level", components=3)
    removed = pairwise_directions(problem.spectra)[:3]
    assert_allclose(
        step.apply(problem.spectra, problem.axis, step.fit(problem)),
        problem.spectra - problem.spectra @ removed.T @ removed,
        atol=1e-10,
    )


@pytest.mark.parametrize(("samples", "points", "effects"), [(15, 80, 4), (25, 40, 2)])
def test_the_choice_is_that_of_a_plain_loop_that_refits_the_projection(samples, points, effects):
    problem = disturbed(samples, points, effects)
    press, folds = np.zeros((10, 10)), problem.venetian(5)
    for fold in range(5):
        rows = folds != fold
        directions = pairwise_directions(problem.spectra[rows])
        for k, components in np.ndindex(press.shape):
            x = problem.spectra - problem.spectra @ directions[: k + 1].T @ directions[: k + 1]
            pls = PLSRegression(components + 1, scale=False).fit(x[rows], problem.reference[rows])
            press[k, components] += np.sum((pls.predict(x[~rows]) - problem.reference[~rows]) ** 2)
    assert len(EPO(factor="level").fit(problem)["directions"]) == 1 + press.min(axis=1).argmin()


@pytest.mark.parametrize("components", [None, 5])
def test_only_the_package_is_removed_where_nothing_else_differs(components):
    data = mixtures(12, 60, scatter=0, noise=0, thicknesses=[1, 2, 4], replicates=2)
    factors = {"thickness": data.columns["thickness"].numbers.astype(np.int64)}
    reference, axis = data.columns["c1"].numbers, Axis.whole(data.axis)
    problem = Problem(data.spectra, reference, data.groups, axis, factors=factors)
    (direction,) = EPO(factor="thickness", components=components).fit(problem)["directions"]
    assert_allclose(abs(direction @ data.package_spectrum), np.linalg.norm(data.package_spectrum))


@pytest.mark.parametrize("components", [None, 2])
def test_without_a_sample_at_two_levels_nothing_is_projected(components):
    step, paired = EPO(factor="level", components=components), problem_of(peaks())
    single = paired.with_rows(np.array([0, 3, 4, 7]))
    replicated = paired.with_rows(np.array([0, 0, 3, 3]))
    for problem in (single, replicated):
        assert np.array_equal(
            step.apply(paired.spectra, paired.axis, step.fit(problem)), paired.spectra
        )
