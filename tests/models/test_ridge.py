import numpy as np
import pytest
from sklearn import linear_model

from calq.cross_validation import KFold, LeaveOneOut, Venetian
from calq.models import Ridge
from tests.models.problems import mixtures


def scikit_learns(problem, penalty, spectra):
    ridge = linear_model.Ridge(penalty * problem.spectra.var(axis=0).sum(), solver="svd")
    return ridge.fit(problem.spectra, problem.reference).predict(spectra)


@pytest.mark.parametrize("points", [10, 25, 200])
@pytest.mark.parametrize("penalty", [1e-9, 1e-3, 10])
def test_it_predicts_as_scikit_learn_does(points, penalty):
    problem, spectra, _ = mixtures(rows=30, points=points)
    predicted = Ridge().predict(Ridge().fit(problem, {"penalty": penalty}), spectra)
    np.testing.assert_allclose(predicted, scikit_learns(problem, penalty, spectra), rtol=1e-7)


@pytest.mark.parametrize("repeated", [False, True], ids=["distinct", "repeated points"])
@pytest.mark.parametrize("points", [10, 18, 24, 200])
@pytest.mark.parametrize("cv", [Venetian(), KFold(folds=7), LeaveOneOut()], ids=lambda c: c.method)
def test_its_curve_is_that_of_refitting(points, cv, repeated):
    problem, _, _ = mixtures(rows=30, points=points, cv=cv)
    if repeated:
        problem = problem.with_spectra(problem.spectra[:, ::2].repeat(2, axis=1))
    tuning = Ridge().tune(problem)
    for setting, rmsecv in list(zip(tuning.grid, tuning.curve, strict=True))[::6]:
        errors = [
            scikit_learns(problem.with_rows(rows), setting["penalty"], problem.spectra[~rows])
            - problem.reference[~rows]
            for rows in next(problem.training_sets())
        ]
        assert rmsecv == pytest.approx(np.sqrt(np.mean(np.concatenate(errors) ** 2)), rel=1e-5)


@pytest.mark.parametrize("scale", [1e-12, 1, 1e12])
def test_one_training_row_predicts_its_own_value(scale):
    problem, _, _ = mixtures(rows=12, points=40)
    problem, y = problem.with_spectra(problem.spectra * scale), problem.reference
    losses = Ridge().losses(problem, Ridge().grid(problem), np.eye(12, dtype=bool))
    np.testing.assert_allclose(losses, ((y - y[:, None]) ** 2).sum(), rtol=1e-4)
