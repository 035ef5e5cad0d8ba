import numpy as np
import pytest
from sklearn.mixture import GaussianMixture

from calq.models import GMMEM, GMREM
from calq.models.projection import project
from calq.streams import Purpose
from tests.models.problems import mixtures
from tests.needs import lacking


def scikit_learns(rows, gaussians, covariance, problem):
    return GaussianMixture(
        gaussians,
        covariance_type=covariance[:4],
        reg_covar=1e-4,
        init_params="k-means++",
        random_state=problem.streams.rng(Purpose.MODEL).integers(2**32),
    ).fit(rows)


@pytest.mark.parametrize("covariance", ["diagonal", "full"])
@pytest.mark.parametrize("gaussians", [1, 3])
def test_the_class_is_the_likeliest_by_scikit_learn(gaussians, covariance):
    problem, _, _ = mixtures(rows=120, classes=3)
    model = GMMEM(gaussians=gaussians, covariance=covariance)
    state = model.fit(problem, {"components": 3})
    scores, anywhere = (
        project(state, problem.spectra),
        np.random.default_rng(0).normal(size=(500, 3)),
    )
    likelihoods = [
        scikit_learns(
            scores[problem.reference == code], gaussians, covariance, problem
        ).score_samples(anywhere)
        for code in range(3)
    ]
    np.testing.assert_array_equal(model.predict_scores(state, anywhere), np.argmax(likelihoods, 0))


@pytest.mark.parametrize("gaussians", [1, 2, 3])
def test_the_regression_agrees_with_the_gmr_package(gaussians):
    try:
        from gmr import GMM
    except ImportError:
        lacking("needs the gmr package")
    problem, spectra, _ = mixtures(rows=150)
    model = GMREM(gaussians=gaussians)
    state = model.fit(problem, {"components": 4})
    mean, unit = problem.reference.mean(), problem.reference.std()
    joint = np.column_stack([project(state, problem.spectra), (problem.reference - mean) / unit])
    fitted = scikit_learns(joint, gaussians, "full", problem)
    theirs = GMM(gaussians, fitted.weights_, fitted.means_, fitted.covariances_)
    expected = mean + unit * theirs.predict(np.arange(4), project(state, spectra))[:, 0]
    np.testing.assert_allclose(model.predict(state, spectra), expected, rtol=1e-10)
