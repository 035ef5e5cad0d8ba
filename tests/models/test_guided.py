"""LDA, and the choice of components that it and a linear regression make for the others."""

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline

from calq.cross_validation import Venetian
from calq.models import GMMABC, GMMEM, GMREM, LDA, MLP, principal_scores
from tests.models.problems import as_problem, mixtures, tuned


def held_out(estimator, components, problem):
    pipeline = make_pipeline(PCA(components, svd_solver="full"), estimator)
    folds = PredefinedSplit(problem.venetian(5))
    return cross_val_predict(pipeline, problem.spectra, problem.reference, cv=folds)


def overlapping(classes):
    rng = np.random.default_rng(classes)
    reference = rng.choice(classes, 90, p=np.arange(1, classes + 1) / sum(range(classes + 1)))
    spectra = rng.normal(size=(90, 12)) + 0.6 * rng.normal(size=(classes, 12))[reference]
    return as_problem(spectra, reference, classes)


@pytest.mark.parametrize("classes", [2, 4])
def test_lda_makes_the_errors_of_scikit_learn_at_every_number_of_components(classes):
    problem = overlapping(classes)
    expected = [
        np.mean(
            held_out(LinearDiscriminantAnalysis(solver="lsqr"), k, problem) != problem.reference
        )
        for k in range(1, 9)
    ]
    assert min(expected) > 0
    np.testing.assert_allclose(LDA(max_components=8).tune(problem).curve, expected)


def test_a_regression_takes_the_components_that_are_best_for_a_line():
    problem, _, _ = mixtures(cv=Venetian(rule="minimum"))
    press = [
        np.sum((held_out(LinearRegression(), k, problem) - problem.reference) ** 2)
        for k in range(1, 9)
    ]
    assert GMREM(max_components=8).tune(problem).setting == {"components": np.argmin(press) + 1}


def test_the_comparisons_share_one_search_and_one_pca(monkeypatch):
    calls, original = [], principal_scores.principal_components
    monkeypatch.setattr(
        principal_scores, "principal_components", lambda *args: calls.append(1) or original(*args)
    )
    problem = overlapping(3)
    states = [tuned(model(), problem) for model in (GMMABC, GMMEM, MLP, LDA)]
    assert len(calls) == 5 + 1
    for state in states:
        np.testing.assert_array_equal(state["directions"], states[0]["directions"])


def test_the_reported_error_is_the_models_own_and_not_its_guides():
    problem = overlapping(4)
    tuning = GMMEM().tune(problem)
    wrong = 0
    for rows in next(problem.training_sets()):
        state = GMMEM().fit(problem.with_rows(rows), tuning.setting)
        wrong += np.sum(GMMEM().predict(state, problem.spectra[~rows]) != problem.reference[~rows])
    assert tuning.curve.tolist() == [wrong / 90]
    assert wrong / 90 != LDA().tune(problem).curve[tuning.setting["components"] - 1]


def test_the_search_uses_the_preprocessing_of_each_training_set():
    problem, _, _ = mixtures(classes=2)
    noise = problem.with_spectra(np.random.default_rng(0).normal(size=problem.spectra.shape))
    assert GMMEM().tune(problem).curve[0] < 0.05
    assert GMMEM().tune(problem, lambda rows: noise).curve[0] > 0.25
