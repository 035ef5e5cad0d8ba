"""A seed gives the same bits from an estimator as from a job."""

import numpy as np
import pytest
from sklearn.pipeline import make_pipeline

import calq
from calq.estimators.models import Classifier, Regressor
from calq.estimators.selectors import VariableSelector
from calq.model_file import SavedModel
from calq.simulate import mixtures
from calq_tasks import local
from tests.estimators.quick import frame, names, quick
from tests.jobs import table

DATA = mixtures(24, 70, replicates=2, adulterant=0.4, noise=0.01)
CV = {"method": "monte_carlo", "resamples": 4}
TARGETS = {"c1": DATA.columns["c1"].numbers, "label": DATA.columns["label"].labels}


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("name", sorted(set(names(VariableSelector)) - {"KeepAll"}))
def test_a_selector(name, target, monkeypatch):
    monkeypatch.setattr("calq.selection.selector._UNIT_SECONDS", 0)  # A unit for each run.
    one, two = (
        make_pipeline(calq.SNV(), quick(name, cv=CV, random_state=7, n_jobs=n_jobs))
        .set_output(transform="pandas")
        .fit(frame(DATA), TARGETS[target], **{f"{name.lower()}__groups": DATA.samples})[-1]
        for n_jobs in (1, 2)
    )
    spec = {
        "kind": "selection",
        "targets": [target],
        "preprocessing": [[{"method": "snv"}]],
        "selection": [one.method_.model_dump()],
        "cv": CV,
        "seed": 7,
    }
    (candidate,) = local.run(spec, DATA, n_jobs=2).result["targets"][target]["candidates"]
    assert one.importance_.tolist() == two.importance_.tolist() == candidate["importance"]
    assert one.variables_.tolist() == pytest.approx(candidate["variables"], rel=1e-14)


@pytest.mark.parametrize(
    ("name", "target"),
    [(name, "c1") for name in names(Regressor)] + [(name, "label") for name in names(Classifier)],
)
def test_a_model(name, target):
    model = quick(name, cv=CV, random_state=7).fit(DATA.spectra, TARGETS[target], DATA.samples)
    spec = {
        "targets": [target],
        "split": {"method": "none"},
        "models": [model.method_.model_dump()],
        "cv": CV,
        "seed": 7,
    }
    finished = local.run(spec, DATA)
    saved = SavedModel.from_bytes(
        finished.models[finished.result["targets"][target]["best"]["model_id"]]
    )
    assert saved.state.keys() == model.state_.keys()
    for key, learned in model.state_.items():
        assert np.array_equal(saved.state[key], learned), key


@pytest.mark.parametrize("kind", [int, str])
def test_classes_are_in_one_order_though_10_is_written_before_2(kind):
    labels = np.repeat([2, 10, 30], [7, 12, 6])
    dataset = table(mixtures(25, 40).spectra, grade=labels.astype(str))
    selector = calq.CARS(runs=3, kind="classification").fit(dataset.spectra, labels.astype(kind))
    spec = {"targets": ["grade"], "kind": "classification", "split": "none"}
    spec["selection"] = [selector.method_.model_dump()]
    found = local.run(spec, dataset).result["targets"]["grade"]["candidates"]
    (candidate,) = (each for each in found if each["importance"])
    assert candidate["importance"] == selector.importance_.tolist()
