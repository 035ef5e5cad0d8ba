import numpy as np
import pytest
from chemotools import baseline
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.signal import detrend

from calq.axis import Axis
from calq.preprocessing import AirPLS, AsLS, Detrend
from tests.preprocessing.spectra import peaks, treated


def test_detrend_equals_scipy_and_chemotools():
    spectra = peaks()
    assert_allclose(treated(Detrend(), spectra), detrend(spectra), atol=1e-12)
    parabola = baseline.PolynomialCorrection(order=2).fit_transform(spectra)
    assert_allclose(treated(Detrend(order=2), spectra), parabola, atol=1e-12)


def test_detrend_removes_a_line_that_runs_through_a_gap():
    axis = Axis.whole(np.r_[1000:1100:2, 1500:1600:2].astype(float))
    assert_allclose(treated(Detrend(), 0.01 * axis.values[None], axis), 0, atol=1e-12)


@pytest.mark.parametrize(
    ("step", "oracle"), [(AsLS, baseline.AsLs), (AirPLS, baseline.AirPls)], ids=["asls", "airpls"]
)
@given(points=st.integers(30, 300), smoothness=st.sampled_from([10.0, 1e4, 1e6]))
def test_whittaker_baselines_equal_chemotools(step, oracle, points, smoothness):
    spectra = peaks(2, points, seed=points)
    # chemotools starts from the weights of its first training row, so each row trains its own.
    expected = [oracle(lam=smoothness).fit_transform(row[None])[0] for row in spectra]
    assert_allclose(treated(step(smoothness=smoothness), spectra), expected, atol=1e-6)
