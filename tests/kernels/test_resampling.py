import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from calq.cross_validation import draw_samples
from calq.kernels import resampling
from calq.kernels.centring import centred
from calq.kernels.downdating import fit_by_downdating
from calq.kernels.work import Route, cheapest_route
from tests.kernels.oracles import factor_data, held_out_predictions, pls1, press, real

shapes = st.tuples(st.integers(6, 70), st.integers(1, 70), st.integers(1, 19), st.integers(0, 99))


def case(rows, points, sets, seed):
    spectra, reference = factor_data(rows, points, seed)
    return spectra, reference, draw_samples(rows, 0.75, sets, np.random.default_rng(seed))


def errors_of(spectra, reference, training, components):
    y = centred(reference[:, None])
    return resampling.squared_errors(centred(spectra), y.matrix, training, components) * y.unit**2


@pytest.fixture(params=list(Route), ids=lambda route: route.name)
def route(request, monkeypatch):
    monkeypatch.setattr(resampling, "cheapest_route", lambda *_: request.param)
    monkeypatch.setattr(resampling, "_most_held_out", lambda sets, _: sets.shape[1])


@given(shapes)
def test_every_route_gives_the_errors_of_separate_fits(route, shape):
    spectra, reference, training = case(*shape)
    expected = press(spectra, reference, training, 7)
    np.testing.assert_allclose(errors_of(spectra, reference, training, 7), expected, rtol=1e-8)


@given(shapes)
def test_every_route_gives_the_moments_of_separate_fits(route, shape):
    spectra, reference, training = case(*shape[:2], shape[2] + 3, shape[3])
    x, y = centred(spectra), centred(reference[:, None])
    blocks = [training[:2], training[2:]]
    mean, deviation = resampling.coefficient_moments(x, y.matrix, blocks, len(training), 5)
    expected = np.array([pls1(spectra[rows], reference[rows], 5) for rows in training])
    expected *= x.unit / y.unit
    tolerance = 1e-7 * np.abs(expected).max()
    np.testing.assert_allclose(mean, expected.mean(axis=0), atol=tolerance)
    np.testing.assert_allclose(deviation, expected.std(axis=0, ddof=1), atol=tolerance)


def test_a_training_set_without_the_class_has_no_coefficients(route):
    for seed in range(100):
        rng = np.random.default_rng(seed)
        spectra = rng.normal(size=(rng.integers(12, 70), rng.integers(5, 120)))
        member = np.arange(len(spectra)) < rng.integers(1, 4)
        training = ~member & (rng.random(len(spectra)) < 0.9)
        x, y = centred(spectra), centred(member[:, None]).matrix
        mean, _ = resampling.coefficient_moments(x, y, [training[None]], 1, 10)
        np.testing.assert_allclose(mean, 0, atol=1e-9)


@pytest.mark.parametrize(
    ("name", "target"), [("tecator", "fat"), ("corn_m5", "protein"), ("nirsoil", "cec")]
)
def test_every_route_is_accurate_at_25_components_on_real_spectra(route, shared, name, target):
    spectra, reference = real(shared, name, target)
    training = np.arange(len(spectra)) % 3 != np.arange(3)[:, None]
    expected = press(spectra, reference, training, 25)
    np.testing.assert_allclose(errors_of(spectra, reference, training, 25), expected, rtol=1e-7)


def test_components_past_the_rank_change_nothing(route):
    rng = np.random.default_rng(0)
    spectra = rng.normal(size=(40, 3)) @ rng.normal(size=(3, 30)) + 1000
    reference, training = rng.normal(size=40), draw_samples(40, 0.75, 9, rng)
    expected = press(spectra, reference, training, 3)[[0, 1, *[2] * 8]]
    np.testing.assert_allclose(errors_of(spectra, reference, training, 10), expected, rtol=1e-8)


def test_one_huge_variable_does_not_drown_the_others(route):
    spectra, reference, training = case(40, 30, 9, 0)
    spectra[:, 4] *= 1e8
    expected = press(spectra, reference, training, 5)
    np.testing.assert_allclose(errors_of(spectra, reference, training, 5), expected, rtol=1e-6)


def test_downdating_itself_serves_leave_one_out_on_many_rows():
    spectra, reference = factor_data(300, 20)
    training, y, errors = ~np.eye(300, dtype=bool), centred(reference[:, None]), np.zeros(6)
    assert cheapest_route(300, 20, 300, 6, held_out=8) is Route.DOWNDATING
    assert fit_by_downdating(centred(spectra), y.matrix[0], training, 8, errors, resampling.NOTHING)
    np.testing.assert_allclose(
        errors * y.unit**2, press(spectra, reference, training, 6), rtol=1e-9
    )


@given(shapes, st.integers(2, 5))
def test_misclassified_rows_are_those_of_pls2(route, shape, classes):
    spectra, reference, training = case(shape[0] + 20, *shape[1:])
    labels = np.argsort(np.argsort(reference)) * classes // len(reference)
    indicators = np.eye(classes)[labels].T[1 if classes == 2 else 0 :]
    expected = np.zeros(4)
    for rows in training:
        fitted = held_out_predictions(spectra, indicators, rows, 4)
        guessed = fitted[:, 0] > 0.5 if classes == 2 else fitted.argmax(axis=1)
        expected += (guessed != labels[~rows]).sum(axis=1)
    found = resampling.misclassified(centred(spectra), indicators, training, 4)
    np.testing.assert_array_equal(found, expected)


@pytest.mark.parametrize(("rows", "points"), [(20, 15_000), (100_000, 5)])
def test_no_square_matrix_of_the_long_side_is_formed(rows, points):
    spectra, reference, training = case(rows, points, 16, 0)
    x, y = centred(spectra), centred(reference[:, None]).matrix
    resampling.warm_up()
    tracemalloc.start()
    resampling.squared_errors(x, y, training, 10)
    resampling.coefficient_moments(x, y, [training], 500, 10)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 200e6
