import numpy as np
import pytest
from numpy.random import default_rng
from scipy import stats

from calq.validation import (
    interval_half_width,
    paired_test,
    search_losses,
    share_interval,
    validate,
)


@pytest.fixture
def tested():
    rng = default_rng(0)
    reference = rng.normal(10, 2, 40)
    return 0.9 * reference + rng.normal(1.1, 0.4, 40), reference


def test_significance_tests_match_scipy(tested):
    predicted, reference = tested
    report = validate(predicted, reference, np.arange(40), (0.35, 100), default_rng(0))
    errors = predicted - reference
    assert report["bias_test"]["p"] == pytest.approx(stats.ttest_1samp(errors, 0).pvalue)
    # The slope of the reference is 1 where that of the errors is 0.
    assert report["slope_test"]["p"] == pytest.approx(stats.linregress(predicted, errors).pvalue)
    assert report["sep_test"]["p"] == pytest.approx(
        stats.f.sf(errors.var(ddof=1) / 0.35**2, 39, 99)
    )
    normal = np.sqrt(np.sum(errors**2) / stats.chi2.ppf([0.975, 0.025], 40))
    interval = stats.bootstrap([errors**2], np.mean, method="percentile", rng=0).confidence_interval
    assert report["rmsep_interval"] == pytest.approx(
        [min(interval.low**0.5, normal[0]), max(interval.high**0.5, normal[1])], rel=0.03
    )


def test_replicates_add_no_certainty(tested):
    once = validate(*tested, np.arange(40), (0.35, 100), default_rng(0))
    thrice = validate(*np.tile(tested, 3), np.tile(np.arange(40), 3), (0.35, 100), default_rng(0))
    assert thrice["bias_test"]["p"] == pytest.approx(once["bias_test"]["p"])
    assert thrice["rmsep_interval"] == pytest.approx(once["rmsep_interval"])


def test_the_paired_test_matches_an_exact_permutation_test():
    differences = default_rng(1).normal(0.4, 1, 12)
    exact = stats.permutation_test([differences], np.mean, permutation_type="samples").pvalue
    assert paired_test(differences, default_rng(0))["p"] == pytest.approx(exact, abs=0.03)


@pytest.mark.parametrize(("count", "rank"), [(10, 10), (19, 19), (39, 38), (100, 96)])
def test_the_interval_is_the_conformal_rank_of_the_residuals(count, rank):
    assert interval_half_width(-np.arange(count, 0, -1.0), np.arange(count)) == rank


def test_equal_replicates_count_as_rows_in_the_interval():
    assert interval_half_width(np.arange(1.0, 100), np.arange(99) % 33) == 95


def test_a_sample_measured_very_often_does_not_narrow_the_interval():
    groups = np.r_[np.zeros(400, dtype=int), 1:100]
    assert interval_half_width(groups + 1.0, groups) == 96


def test_a_sample_measured_very_often_makes_nothing_significant():
    rng, groups, alarms = default_rng(0), np.r_[np.zeros(10, dtype=int), 1:21], []
    for reference, errors in rng.normal(size=(200, 2, 21))[..., groups]:
        report = validate(reference + 0.1 * errors, reference, groups, (0.1, 60), rng)
        alarms.append([report[f"{test}_test"]["significant"] for test in ("bias", "slope")])
    assert np.mean(alarms, axis=0).max() <= 0.07


def test_the_searchs_own_error_undoes_the_luck_of_its_winner():
    runs = default_rng(0).normal(size=(30, 50, 60)) ** 2
    assert np.mean([losses.mean(axis=1).min() for losses in runs]) < 0.7
    honest = np.mean([search_losses(losses, default_rng(1)).mean() for losses in runs])
    assert honest == pytest.approx(1, abs=0.06)


@pytest.mark.parametrize("samples", [6, 20])
def test_the_interval_of_rmsep_covers_the_truth_with_few_samples(samples):
    rng, covered = default_rng(0), []
    for errors in rng.normal(size=(300, samples)):
        report = validate(errors, np.zeros(samples), np.arange(samples), (1, 50), rng)
        covered.append(report["rmsep_interval"][0] <= 1 <= report["rmsep_interval"][1])
    assert np.mean(covered) >= 0.93


@pytest.mark.parametrize("wrong", [0, 3, 20])
def test_the_interval_of_an_error_rate_matches_scipy(wrong):
    assert share_interval(wrong / 20, 20) == pytest.approx(
        stats.binomtest(wrong, 20).proportion_ci()
    )
