import numpy as np
import pytest
from scipy import stats

from calq.cross_validation import KFold, LeaveOneOut, MonteCarlo, Venetian, draw_samples, justified


def sets_of(cv, samples):
    rng = np.random.default_rng(0)
    return np.vstack(list(cv.training(rng.random(samples), rng)))


@pytest.mark.parametrize("cv", [Venetian(), KFold(folds=7), LeaveOneOut()])
@pytest.mark.parametrize("samples", [3, 600])
def test_folds_hold_each_sample_out_once(cv, samples):
    training = sets_of(cv, samples)
    assert len(training) == cv.fits(samples)
    assert ((~training).sum(axis=0) == 1).all()


def test_monte_carlo_rounds_the_training_share_down():
    training = sets_of(MonteCarlo(resamples=700), 30)
    assert training.shape == (700, 30)
    assert (training.sum(axis=1) == 22).all()


def test_every_training_set_is_as_likely_as_any_other_whatever_came_before():
    codes = draw_samples(5, 0.6, 20_000, np.random.default_rng(0)) @ 2 ** np.arange(5)
    counts = np.unique(codes[::2] * 32 + codes[1::2], return_counts=True)[1]
    assert len(counts) == 100
    assert stats.chisquare(counts).pvalue > 0.001


def test_the_f_test_takes_the_simplest_setting_that_is_not_significantly_worse():
    limit = stats.f.ppf(0.75, 40, 40)
    press = np.array([9, limit * 1.001, limit * 0.999, 1, 2])
    assert justified(press, 40, "f_test") == 2
    assert justified(press, 40, "minimum") == 3
