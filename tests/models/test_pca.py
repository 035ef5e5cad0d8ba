import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from calq.models.pca import principal_components


def assert_matches_svd(spectra, most, expected):
    centre, loadings, variances = principal_components(spectra, most)
    _, singular, directions = np.linalg.svd(spectra - spectra.mean(axis=0), full_matrices=False)
    assert loadings.shape == (spectra.shape[1], expected)
    np.testing.assert_allclose(centre, spectra.mean(axis=0))
    np.testing.assert_allclose(variances * (len(spectra) - 1), singular[:expected] ** 2, rtol=1e-7)
    np.testing.assert_allclose(abs(directions[:expected] @ loadings), np.eye(expected), atol=1e-7)
    assert (loadings.max(axis=0, initial=0) >= -loadings.min(axis=0, initial=0)).all()


@given(st.integers(1, 30), st.integers(1, 30), st.integers(0, 8), st.integers(0, 12))
def test_it_equals_the_svd_and_stops_at_the_rank(rows, points, rank, most):
    rng = np.random.default_rng([rows, points, rank])
    spectra = 0.7 + rng.normal(size=(rows, rank)) @ rng.normal(size=(rank, points))
    assert_matches_svd(spectra, most, min(rows - 1, points, rank, most))


@pytest.mark.parametrize("shape", [(500, 600), (700, 450), (1100, 1101)])
@pytest.mark.parametrize("rank", [3, 30, 450])
def test_large_matrices_are_as_exact(shape, rank):
    rng = np.random.default_rng(rank)
    spectra = rng.normal(size=(shape[0], rank)) @ rng.normal(size=(rank, shape[1]))
    assert_matches_svd(spectra, 10, min(rank, 10))


def test_small_components_stay_orthonormal():
    rng = np.random.default_rng(0)
    spectra = rng.normal(size=(40, 12)) * np.logspace(0, -6, 12) @ rng.normal(size=(12, 300))
    loadings = principal_components(spectra, 20).loadings
    np.testing.assert_allclose(loadings.T @ loadings, np.eye(12), atol=1e-13)


@pytest.mark.parametrize("shape", [(30, 15_000), (100_000, 8)])
def test_it_never_forms_the_larger_cross_product(shape):
    spectra = np.random.default_rng(0).normal(size=shape)
    principal_components(spectra[:5, :5], 2)  # Imports are not its memory.
    tracemalloc.start()
    principal_components(spectra, 5)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3 * spectra.nbytes


@pytest.mark.parametrize("design", ["identity", "circular", "flat"])
def test_repeated_variances_are_all_found(design):
    shifts = np.subtract.outer(np.arange(400), np.arange(400))
    spectra = {
        "identity": np.eye(400),
        "circular": np.exp(30 * (np.cos(2 * np.pi * shifts / 400) - 1)),
        "flat": np.ones((400, 400)),
    }[design]
    expected = np.linalg.svd(spectra - spectra.mean(axis=0), compute_uv=False)[:6] ** 2 / 399
    np.testing.assert_allclose(principal_components(spectra, 6).variances, expected[expected > 0])
