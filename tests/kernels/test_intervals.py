import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from calq.cross_validation import draw_samples
from calq.kernels.centring import centred
from calq.kernels.intervals import errors_of_changes
from tests.kernels.oracles import factor_data, press


def assert_each_change_is_a_plain_fit(spectra, y, training, held, changes):
    responses = centred(y[:, None])
    found = errors_of_changes(centred(spectra), responses.matrix, training, 3, held, changes)
    for errors, change in zip(found * responses.unit**2, changes, strict=True):
        variables = np.setxor1d(np.flatnonzero(held), change)
        np.testing.assert_allclose(errors, press(spectra[:, variables], y, training, 3), 1e-6)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.integers(12, 70), st.integers(4, 30), st.booleans(), st.booleans(), st.integers(0, 999))
def test_changes_of_any_widths_score_as_plain_fits(rows, widest, adding, leave_one_out, seed):
    rng = np.random.default_rng(seed)
    interval_of = np.repeat(np.arange(5), rng.integers(3, widest + 1, 5))
    inside = rng.permutation(5) < rng.integers(0 if adding else 2, 5)
    changes = [np.flatnonzero(interval_of == i) for i in np.flatnonzero(inside != adding)]
    training = ~np.eye(rows, dtype=bool) if leave_one_out else draw_samples(rows, 0.8, 5, rng)
    spectra, y = factor_data(rows, len(interval_of))
    assert_each_change_is_a_plain_fit(spectra, y, training, inside[interval_of], changes)


@pytest.mark.parametrize("scale", [1e4, 1e7, 1e12])
def test_removing_a_far_stronger_interval_costs_no_digits(scale):
    spectra, y = factor_data(20, 120)
    spectra[:, :40] *= scale
    training = draw_samples(20, 0.8, 5, np.random.default_rng(0))
    assert_each_change_is_a_plain_fit(spectra, y, training, np.ones(120, bool), [np.arange(40)])
