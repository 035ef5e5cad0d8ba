"""Each model at fixed settings, and the quickest way to the same kind of model without calq.

A peer takes the training spectra, their references and new spectra, and predicts the new ones.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from ddsimca import ddsimca
from gmr import GMM
from ikpls.numpy import PLS
from n4m.roles import LWPLS
from sklearn import svm
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge, RidgeCV
from sklearn.mixture import GaussianMixture
from sklearn.neural_network import MLPRegressor

from calq import models
from calq.cross_validation import CrossValidation, LeaveOneOut, Venetian
from calq.models.model import Model

COMPONENTS = 5
_EM = {"init_params": "k-means++", "reg_covar": 1e-4, "random_state": 0}  # Quicker than k-means.


@dataclass(frozen=True)
class Pair:
    model: Model
    peer_name: str
    peer: Callable
    cv: CrossValidation = field(default_factory=Venetian)


def principal_scores(spectra, new):
    pca = PCA(COMPONENTS, whiten=True, random_state=0)
    return pca.fit_transform(spectra), pca.transform(new)


def pls_scores(spectra, reference, new):
    pls = PLS(scale_X=False, scale_Y=False)
    pls.fit(spectra, reference, COMPONENTS)
    deviations = pls.T.std(axis=0)
    scale = np.sqrt(deviations * deviations.sum())
    return pls.T / scale, pls.transform(new) / scale


def standard(reference):
    return (reference - reference.mean()) / reference.std()


def lda(spectra, classes, new):
    scores, new = principal_scores(spectra, new)
    return LinearDiscriminantAnalysis().fit(scores, classes).predict(new)


def gaussians(spectra, classes, new):
    scores, new = principal_scores(spectra, new)
    fitted = [
        GaussianMixture(covariance_type="diag", **_EM).fit(scores[classes == code])
        for code in np.unique(classes)
    ]
    return np.argmax([mixture.score_samples(new) for mixture in fitted], axis=0)


def mixture_regression(spectra, reference, new):
    scores, new = principal_scores(spectra, new)
    joint = np.column_stack([scores, standard(reference)])
    fitted = GaussianMixture(2, **_EM).fit(joint)
    mixture = GMM(2, fitted.weights_, fitted.means_, fitted.covariances_)
    return mixture.predict(np.arange(COMPONENTS), new)


def network(spectra, reference, new):
    scores, new = principal_scores(spectra, new)
    regressor = MLPRegressor(
        hidden_layer_sizes=(10,), activation="tanh", solver="lbfgs", alpha=1, max_iter=20
    )
    return regressor.fit(scores, standard(reference)).predict(new)


def simca(spectra, classes, new):
    results = []
    for code in np.unique(classes):
        members = pd.DataFrame(spectra[classes == code])
        members.insert(0, "class", "member")
        results.append(ddsimca(members, COMPONENTS).predict(pd.DataFrame(new)))
    return results


def ridge(spectra, reference, new):
    return Ridge(1e-3).fit(spectra, reference).predict(new)


def tuned_ridge(spectra, reference, new):
    return RidgeCV(np.logspace(-9, 3, 25)).fit(spectra, reference).predict(new)


def on_pls_scores(estimator, standardise=standard):
    def peer(spectra, reference, new):
        scores, new = pls_scores(spectra, reference, new)
        return estimator.fit(scores, standardise(reference)).predict(new)

    return peer


def local_pls(spectra, reference, new):
    return LWPLS(n_components=COMPONENTS, n_neighbors=50).fit(spectra, reference).predict(new)


_FIXED = {"components": COMPONENTS}
_KERNEL = {**_FIXED, "gamma": 0.1}
PAIRS = {
    "lda": Pair(models.LDA(**_FIXED), "scikit-learn", lda),
    "gmm_em": Pair(models.GMMEM(**_FIXED), "scikit-learn", gaussians),
    "gmm_abc": Pair(models.GMMABC(**_FIXED), "scikit-learn (EM)", gaussians),
    "gmr_em": Pair(models.GMREM(**_FIXED), "scikit-learn, gmr", mixture_regression),
    "gmr_abc": Pair(models.GMRABC(**_FIXED), "scikit-learn, gmr (EM)", mixture_regression),
    # So few iterations that neither converges: the times then do not depend on the seeds.
    "mlp": Pair(models.MLP(**_FIXED, iterations=20), "scikit-learn", network),
    "simca": Pair(models.SIMCA(**_FIXED), "ddsimca", simca),
    "ridge": Pair(models.Ridge(penalty=1e-3), "scikit-learn", ridge),
    "ridge, tuned": Pair(models.Ridge(), "scikit-learn (leave one row out)", tuned_ridge),
    "ridge, leave-one-out": Pair(models.Ridge(), "scikit-learn", tuned_ridge, LeaveOneOut()),
    "gaussian_process": Pair(
        models.GaussianProcess(**_KERNEL, noise=0.01),
        "ikpls, scikit-learn",
        on_pls_scores(KernelRidge(alpha=0.01, kernel="rbf", gamma=0.1)),
    ),
    "svr": Pair(
        models.SVR(**_KERNEL, c=30, epsilon=0.05),
        "ikpls, scikit-learn",
        on_pls_scores(svm.SVR(gamma=0.1, C=30, epsilon=0.05, tol=0.0125)),
    ),
    "svm": Pair(
        models.SVM(**_KERNEL, c=30),
        "ikpls, scikit-learn",
        on_pls_scores(svm.SVC(gamma=0.1, C=30), np.asarray),
    ),
    "lwpls": Pair(
        models.LWPLS(**_FIXED, neighbours=50, distance_components=5),
        "nirs4all-methods (on all points)",
        local_pls,
    ),
}
