import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier, MLPRegressor

from calq.models import MLP
from calq.models.quiet import quietly
from calq.streams import Purpose
from tests.models.problems import mixtures


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_it_predicts_as_scikit_learn_does(classes):
    problem, _, _ = mixtures(classes=classes)
    _, scores = MLP().scores(problem, 3)
    mean, unit = (0, 1) if classes else (problem.reference.mean(), problem.reference.std())
    network = (MLPClassifier if classes else MLPRegressor)(
        hidden_layer_sizes=(10,),
        activation="tanh",
        solver="lbfgs",
        alpha=1.0,
        max_iter=500,
        random_state=problem.streams.rng(Purpose.MODEL).integers(2**32),
    ).fit(scores, (problem.reference - mean) / unit)
    anywhere = np.random.default_rng(0).normal(size=(200, 3))
    predicted = MLP().predict_scores(MLP().fit(problem, {"components": 3}), anywhere)
    np.testing.assert_allclose(predicted, mean + unit * network.predict(anywhere), rtol=1e-12)


def test_no_warning_escapes_from_fits_on_several_threads():
    problem, _, _ = mixtures()
    with warnings.catch_warnings(record=True) as seen, ThreadPoolExecutor(4) as pool:
        warnings.simplefilter("always")
        list(pool.map(lambda _: MLP(iterations=2).fit(problem, {"components": 3}), range(60)))
    assert not seen


def test_the_users_own_warnings_still_arrive():
    with warnings.catch_warnings(record=True) as seen, ThreadPoolExecutor(1) as pool:
        warnings.simplefilter("always")
        with quietly():
            warnings.warn("inside", ConvergenceWarning, stacklevel=1)
            pool.submit(warnings.warn, "meanwhile", ConvergenceWarning).result()
        warnings.warn("afterwards", ConvergenceWarning, stacklevel=1)
    assert [str(warning.message) for warning in seen] == ["meanwhile", "afterwards"]
