import numpy as np
import pytest
import pywt
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from calq.preprocessing import WaveletDenoise, WaveletDerivative
from tests.preprocessing.spectra import peaks, treated


@given(st.integers(1, 40), st.integers(0, 30))
def test_haar_is_the_sum_on_the_right_less_that_on_the_left(half, spare):
    spectrum = peaks(1, 2 * half + spare)
    padded = pywt.pad(spectrum[0], half, "antireflect")
    sums = np.convolve(padded, np.ones(half), "valid")[1:]
    expected = (sums[half:] - sums[:-half]) / np.sqrt(2 * half)
    assert_allclose(treated(WaveletDerivative(scale=2 * half), spectrum)[0], expected, atol=1e-12)


@pytest.mark.parametrize("scale", [7, 60])
def test_haar_of_a_ramp_is_as_large_at_the_edges_as_inside(scale):
    result = treated(WaveletDerivative(scale=scale), 5 + np.arange(100.0)[None])
    assert result[0, 50] > 0
    assert_allclose(result, result[0, 50])


@pytest.mark.parametrize("wavelet", ["gaus1", "gaus2", "mexh"])
@pytest.mark.parametrize("scale", [2, 9, 60])
def test_smooth_wavelets_equal_pywavelets(wavelet, scale):
    spectra, reach = peaks(3), 9 * scale
    padded = pywt.pad(spectra, ((0, 0), (reach, reach)), "antireflect")
    expected = pywt.cwt(padded, [scale], wavelet)[0][0, :, reach:-reach]
    step = WaveletDerivative(wavelet=wavelet, scale=scale)
    assert_allclose(treated(step, spectra), expected, atol=1e-10)


@pytest.mark.parametrize("points", [200, 201])
def test_denoising_equals_pywavelets_on_each_spectrum(points):
    spectra = peaks(3, points)
    for spectrum, denoised in zip(spectra, treated(WaveletDenoise(), spectra), strict=True):
        smooth, *details = pywt.wavedec(spectrum, "db4", "antireflect", 3)
        limit = np.median(np.abs(details[-1])) / 0.6745 * np.sqrt(2 * np.log(points))
        kept = [smooth, *(pywt.threshold(detail, limit, "soft") for detail in details)]
        assert_allclose(denoised, pywt.waverec(kept, "db4", "antireflect")[:points])


def test_denoising_halves_the_noise():
    clean = np.sin(np.linspace(0, 9, 700))
    noisy = clean + np.random.default_rng(0).normal(0, 0.02, (10, 700))
    assert (treated(WaveletDenoise(), noisy) - clean).std() < 0.01
