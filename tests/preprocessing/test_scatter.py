import numpy as np
import pytest
from chemotools import scatter
from numpy.testing import assert_allclose
from sklearn.preprocessing import normalize

from calq.errors import InputError, RowError
from calq.preprocessing import EMSC, MSC, SNV, Autoscale, Normalize
from calq.preprocessing.step import fit_chain
from tests.preprocessing.spectra import peaks, problem_of, treated


@pytest.mark.parametrize(
    ("step", "oracle"),
    [
        (SNV(), scatter.StandardNormalVariate()),
        (MSC(), scatter.MultiplicativeScatterCorrection()),
        (EMSC(), scatter.ExtendedMultiplicativeScatterCorrection()),
        (EMSC(order=5), scatter.ExtendedMultiplicativeScatterCorrection(order=5)),
    ],
)
def test_new_spectra_are_corrected_as_chemotools_does(step, oracle):
    training, new = peaks(), peaks(seed=1)
    chain, _ = fit_chain([step], problem_of(training))
    assert_allclose(chain.apply(new), oracle.fit(training).transform(new), atol=1e-11)


@pytest.mark.parametrize("norm", ["l1", "l2", "max"])
def test_normalize_equals_scikit_learn(norm):
    spectra = peaks() - 1.5
    assert_allclose(treated(Normalize(norm=norm), spectra), normalize(spectra, norm))


def test_msc_refuses_a_mean_spectrum_that_centring_has_removed():
    with pytest.raises(InputError, match="Put the step before"):
        fit_chain([Autoscale(), MSC()], problem_of(peaks()))


def test_emsc_refuses_a_spectrum_that_is_all_baseline():
    chain, _ = fit_chain([EMSC()], problem_of(peaks()))
    with pytest.raises(RowError, match="nothing in common"):
        chain.apply(np.linspace(1, 2, 200)[None] ** 2)
