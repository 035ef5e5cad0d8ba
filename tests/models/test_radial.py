"""The models with a radial kernel, against scikit-learn on its own PLS scores."""

import numpy as np
import pytest
from sklearn import svm
from sklearn.cross_decomposition import PLSRegression
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF

from calq.models import LWPLS, PLS, SVM, SVR, GaussianProcess
from tests.models.problems import mixtures, public, tuned


def scores(problem, spectra):
    pls = PLSRegression(4, scale=False, tol=1e-24, max_iter=5000)
    known = pls.fit(problem.spectra, problem.responses.T).transform(problem.spectra)
    scale = np.sqrt(known.std(axis=0))
    scale *= np.sqrt((known / scale).var(axis=0).sum())
    return known / scale, pls.transform(spectra) / scale


def test_the_gaussian_process_predicts_as_scikit_learn_does():
    problem, spectra, _ = mixtures()
    model = GaussianProcess(components=4, gamma=0.125, noise=1e-3)
    known, new = scores(problem, spectra)
    theirs = GaussianProcessRegressor(RBF(2.0), alpha=1e-3, optimizer=None, normalize_y=True)
    expected = theirs.fit(known, problem.reference).predict(new)
    np.testing.assert_allclose(model.predict(tuned(model, problem), spectra), expected, rtol=1e-9)


def test_svr_predicts_as_scikit_learn_does(monkeypatch):
    # Two solvers that stop early stop at different points, so both are run to convergence.
    machine = svm.SVR
    monkeypatch.setattr(svm, "SVR", lambda **options: machine(**options | {"tol": 1e-9}))
    problem, spectra, _ = mixtures()
    model, unit = SVR(components=4, gamma=0.2, c=5, epsilon=0.004), problem.reference.std()
    known, new = scores(problem, spectra)
    theirs = svm.SVR(gamma=0.2, C=5 * unit, epsilon=0.004 * unit)
    expected = theirs.fit(known, problem.reference).predict(new)
    np.testing.assert_allclose(model.predict(tuned(model, problem), spectra), expected, atol=1e-4)


@pytest.mark.parametrize("classes", [2, 3, 5])
def test_svm_votes_as_scikit_learn_does(classes):
    problem, spectra, _ = mixtures(classes=classes)
    between = np.random.default_rng(0).dirichlet(np.full(30, 0.1), 300) @ spectra
    model = SVM(components=4, gamma=0.5, c=2)
    known, new = scores(problem, between)
    expected = svm.SVC(gamma=0.5, C=2).fit(known, problem.reference).predict(new)
    assert len(set(expected)) == classes
    np.testing.assert_array_equal(model.predict(tuned(model, problem), between), expected)


@pytest.mark.parametrize("model", [GaussianProcess(), SVR(), LWPLS()], ids=lambda m: m.method)
def test_they_beat_pls_on_the_fat_of_meat(shared, model):
    calibration, test = (
        public(shared / "data" / "tecator.csv", "fat", f"set {sign} 'train'")
        for sign in ("==", "!=")
    )
    ours, linear = (
        np.linalg.norm(each.predict(tuned(each, calibration), test.spectra) - test.reference)
        for each in (model, PLS(max_components=25))
    )
    assert ours < 0.8 * linear
