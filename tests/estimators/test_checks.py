"""scikit-learn's own checks, on every estimator."""

import numpy as np
import pytest
from sklearn.utils import estimator_checks

from calq.axis import Axis
from calq.errors import InputError
from calq.estimators.steps import Preprocessor
from tests.estimators.quick import names, quick

pytestmark = pytest.mark.filterwarnings(
    "ignore:EPO removes nothing", "ignore::sklearn.exceptions.SkipTestWarning"
)

# The checks' tables are not spectra: they have 2 to 10 columns, centred or negative values and a
# row of zeros. A step fails a check only by refusing such a table, with one of these messages.
FLAT, FEW_POINTS, WINDOW = "the spectrum is flat", "needs at least", "points wide"
CENTRED = "The mean spectrum has no shape"
REFUSALS = {
    "Absorbance": ["needs intensities above zero"],
    "SNV": [FLAT],
    "MSC": [FLAT, CENTRED],
    "EMSC": [FLAT, FEW_POINTS],
    "Detrend": [FLAT, FEW_POINTS],
    "Normalize": [FLAT],
    "AsLS": [FLAT, WINDOW],
    "AirPLS": [FLAT, WINDOW],
    "SavitzkyGolay": [WINDOW],
    "Norris": [WINDOW],
    "WaveletDerivative": [WINDOW],
    "WaveletDenoise": [WINDOW],
}
EXPECTED_FAILURES = {
    "SIMCA": {"check_classifiers_one_label": "a one-class model rejects some rows by design"},
}


def failures(name):
    expected = EXPECTED_FAILURES.get(name, {})
    results = estimator_checks.check_estimator(
        quick(name), expected_failed_checks=expected, on_fail=None
    )
    assert {each["check_name"] for each in results if each["status"] == "xfail"} == set(expected)
    return {each["check_name"]: each["exception"] for each in results if each["status"] == "failed"}


def is_refusal(fault, messages):
    while fault is not None and not isinstance(fault, InputError):
        fault = fault.__cause__ or fault.__context__
    return fault is not None and any(message in str(fault) for message in messages)


@pytest.fixture
def as_spectra(monkeypatch):
    """Once validated, a check's table becomes the first points of spectra that any step accepts."""
    validated = Preprocessor._spectra

    def widened(self, X, fitting=False):
        table = validated(self, X, fitting=fitting)
        if fitting:
            self._axis = Axis.whole(np.arange(table.shape[1] + 64.0))
        return np.hstack([1 + np.abs(table), np.tile(2 + np.sin(np.arange(64)), (len(table), 1))])

    monkeypatch.setattr(Preprocessor, "_spectra", widened)
    monkeypatch.setattr(Preprocessor, "_as_given", lambda self, spectra: spectra[:, :-64])


@pytest.mark.parametrize("name", names())
def test_every_check_passes_unless_a_step_refuses_its_table(name):
    refusals = REFUSALS.get(name, [])
    failed = failures(name)
    assert {key: fault for key, fault in failed.items() if not is_refusal(fault, refusals)} == {}
    assert bool(failed) == bool(refusals)


@pytest.mark.parametrize("name", REFUSALS)
def test_those_steps_pass_every_check_on_spectra(name, as_spectra):
    assert failures(name) == {}


@pytest.mark.filterwarnings("ignore:X (has|does not have valid) feature names")
@pytest.mark.parametrize("name", names())
def test_the_checks_of_pandas_support_pass(name, as_spectra):
    checks = [estimator_checks.check_dataframe_column_names_consistency]
    if hasattr(quick(name), "transform"):
        checks += [
            estimator_checks.check_transformer_get_feature_names_out,
            estimator_checks.check_transformer_get_feature_names_out_pandas,
            estimator_checks.check_set_output_transform,
            estimator_checks.check_set_output_transform_pandas,
            estimator_checks.check_global_output_transform_pandas,
        ]
    for check in checks:
        check(name, quick(name))
