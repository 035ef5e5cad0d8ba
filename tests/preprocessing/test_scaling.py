import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from calq.preprocessing import Autoscale, MinMax
from calq.preprocessing.step import fit_chain
from tests.preprocessing.spectra import peaks, problem_of, treated


@pytest.mark.parametrize(
    ("step", "oracle"), [(MinMax(), MinMaxScaler()), (Autoscale(), StandardScaler())]
)
def test_new_spectra_are_scaled_as_scikit_learn_does(step, oracle):
    training, new = peaks(), peaks(seed=1)
    training[:, 5] = 0.1
    chain, _ = fit_chain([step], problem_of(training))
    assert_allclose(chain.apply(new), oracle.fit(training).transform(new), atol=1e-12)


@pytest.mark.parametrize("step", [MinMax(), Autoscale()])
def test_rounding_error_is_not_blown_up(step):
    spectra = peaks()
    spectra[:, 0] = np.random.default_rng(0).normal(0, 1e-17, len(spectra))
    assert np.abs(treated(step, spectra)[:, 0]).max() < 1e-15
