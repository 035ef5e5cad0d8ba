import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

from calq.figures import ClassFigures, RegressionFigures, confusion_counts


def test_regression_figures_match_scipy_and_scikit_learn():
    rng = np.random.default_rng(0)
    reference = rng.normal(10, 2, 40)
    predicted = 0.9 * reference + rng.normal(1.3, 0.4, 40)
    figures, line = (
        RegressionFigures.of(predicted, reference),
        stats.linregress(predicted, reference),
    )
    rmse = metrics.root_mean_squared_error(reference, predicted)
    assert vars(figures) == pytest.approx(
        {
            "rmse": rmse,
            "bias": predicted.mean() - reference.mean(),
            "sep": stats.tstd(predicted - reference),
            "slope": line.slope,
            "r2": metrics.r2_score(reference, predicted),
            "r": line.rvalue,
            "rpd": stats.tstd(reference) / rmse,
        }
    )


def test_figures_that_one_row_cannot_give_are_none():
    figures = RegressionFigures.of(np.array([1.0]), np.array([3.0]))
    assert (figures.rmse, figures.sep, figures.r2, figures.rpd) == (2, None, None, None)


def test_class_figures_match_scikit_learn():
    reference, predicted = np.random.default_rng(0).integers(3, size=(2, 90)).astype(float)
    figures = ClassFigures.of(confusion_counts(predicted, reference, 3, 3), "abc")
    assert figures.confusion["counts"] == metrics.confusion_matrix(reference, predicted).tolist()
    assert figures.error == pytest.approx(1 - metrics.accuracy_score(reference, predicted))
    assert 1 - figures.balanced_error == pytest.approx(
        metrics.balanced_accuracy_score(reference, predicted)
    )
    assert figures.sensitivity["b"] == metrics.recall_score(reference == 1, predicted == 1)
    assert figures.specificity["b"] == metrics.recall_score(reference != 1, predicted != 1)


def test_rejecting_a_class_that_was_not_trained_on_is_right():
    counts = confusion_counts(np.array([0.0, -1, -1, -1, 0]), np.array([0.0, 0, 1, 1, 1]), 2, 1)
    figures = ClassFigures.of(counts, ["oregano", "olive leaf"])
    assert figures.error == pytest.approx(2 / 5)
    assert (figures.sensitivity, figures.specificity) == ({"oregano": 1 / 2}, {"oregano": 2 / 3})
