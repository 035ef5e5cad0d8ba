import inspect
import pickle
import re

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.model_selection import KFold

import calq
from calq.models import MODELS
from calq.preprocessing import STEPS
from calq.selection import SELECTORS
from calq.simulate import mixtures
from tests.estimators.quick import names, quick


def test_every_method_has_an_estimator():
    covered = {getattr(calq, name)._method_class for name in names()}
    assert covered == {*STEPS, *SELECTORS, *MODELS}
    assert {"MLPRegressor", "MLPClassifier"} < set(names())


def test_completion_offers_the_names_that_load_on_first_use():
    assert {"CARS", "Client", "read_spectra", "simulate"} < set(dir(calq))


@pytest.mark.parametrize("name", names())
def test_the_signature_and_the_docstring_come_from_the_method(name):
    kind = getattr(calq, name)
    parameters = inspect.signature(kind).parameters
    for key, field in kind._method_class.model_fields.items():
        if key not in ("method", "factor"):
            assert parameters[key].default == field.default
    for key in parameters:
        assert re.search(rf"^{key} : .*\n    \S", kind.__doc__, re.MULTILINE)
    changed = quick(name, random_state=3, n_jobs=2)
    assert pickle.loads(pickle.dumps(clone(changed))).get_params() == changed.get_params()


def test_a_misspelt_parameter_is_refused_at_once():
    with pytest.raises(TypeError, match='Did you mean "components"'):
        calq.PLS(n_components=3)


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (calq.SavitzkyGolay(window=8), "SavitzkyGolay, window: The window must be odd"),
        (calq.SavitzkyGolay(window=51), "51 points wide"),
        (calq.PLS(max_components=0), "PLS, max_components: .* greater than or equal to 1"),
        (calq.PLS(cv="loo"), "PLS, cv: .*leave_one_out"),
        (calq.PLS(cv=np.int64(1)), "PLS, cv.folds: "),
        (calq.PLS(cv=KFold()), "not a KFold"),
        (calq.PLS(random_state=-1), "random_state"),
        (calq.CARS(kind="classes"), 'kind is "calibration" or'),
    ],
)
def test_a_wrong_value_is_refused_by_name_in_fit(estimator, message):
    data = mixtures(12, 40)
    with pytest.raises(calq.InputError, match=message):
        estimator.fit(data.spectra, data.columns["c1"].numbers)
