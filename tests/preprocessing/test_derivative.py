import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from pydantic import ValidationError
from scipy.signal import savgol_filter

from calq.axis import Axis
from calq.errors import InputError
from calq.preprocessing import Difference, Norris, SavitzkyGolay
from tests.preprocessing.spectra import peaks, treated


@given(st.integers(1, 15), st.integers(0, 4), st.integers(0, 4), st.integers(0, 40))
def test_savitzky_golay_equals_scipy(half, order, derivative, spare):
    window = 2 * half + 1
    assume(derivative <= order < window)
    spectra = peaks(3, window + spare)
    step = SavitzkyGolay(window=window, order=order, derivative=derivative)
    expected = savgol_filter(spectra, window, order, derivative, mode="interp")
    assert_allclose(treated(step, spectra), expected, atol=1e-9)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"window": 8}, "use 7 or 9"),
        ({"window": 3}, "Widen the window"),
        ({"order": 1, "derivative": 2}, "Raise the order"),
    ],
)
def test_savitzky_golay_refuses_parameters_that_do_not_fit(parameters, message):
    with pytest.raises(ValidationError, match=message):
        SavitzkyGolay(**parameters)


def test_a_window_wider_than_the_spectrum_names_its_parameter():
    with pytest.raises(InputError, match=r"31 points wide.* has only 30") as refusal:
        SavitzkyGolay(window=31).check(Axis.whole(np.arange(30.0)))
    assert refusal.value.field == "window"


@pytest.mark.parametrize(("derivative", "edges"), [(1, (0, 1)), (2, (1, 1))])
def test_a_difference_repeats_its_edge_value(derivative, edges):
    spectra = peaks()
    expected = np.pad(np.diff(spectra, derivative), ((0, 0), edges), "edge")
    assert_allclose(treated(Difference(derivative=derivative), spectra), expected, atol=1e-14)


@given(st.integers(1, 9), st.integers(0, 9))
def test_norris_gives_1_for_a_ramp_and_2_for_a_square(segment, gap):
    ramp = np.arange(60.0)[None]
    assert_allclose(treated(Norris(segment=segment, gap=gap), ramp), 1)
    assert_allclose(treated(Norris(segment=segment, gap=gap, derivative=2), ramp**2), 2)


def test_norris_is_centred_on_its_gap():
    spectra = peaks()
    left, middle, right = (spectra[:, at - 2 : at + 3].mean(axis=1) for at in (90, 100, 110))
    assert_allclose(treated(Norris(derivative=0), spectra)[:, 100], middle)
    assert_allclose(treated(Norris(), spectra)[:, 95], (middle - left) / 10)
    assert_allclose(
        treated(Norris(derivative=2), spectra)[:, 100], (left - 2 * middle + right) / 100
    )
