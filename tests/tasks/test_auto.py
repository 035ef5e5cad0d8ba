from dataclasses import replace

import numpy as np
import pytest

import calq
from calq.simulate import mixtures
from calq_tasks import repertoire
from calq_tasks.auto import WORK
from calq_tasks.estimate import estimate
from calq_tasks.local import GivenInputs
from calq_tasks.resolve import resolve
from calq_tasks.studies import Study, partition_of
from tests.jobs import BY_SET, outcome, table


def test_the_search_beats_plain_pls_on_a_target_that_is_not_linear(shared):
    found = outcome(
        calq.read_spectra(shared / "data" / "tecator.csv"), "fat", split=BY_SET, budget="quick"
    )
    assert found["best"]["rmsep"] < 0.5 * found["baseline"]["rmsep"]
    assert found["baseline"]["model"]["max_components"] == 25
    assert found["comparison"]["significant"]
    assert "better than plain PLS" in found["verdict"]


def test_plain_pls_wins_where_nothing_is_clearly_better():
    found = outcome(mixtures(80, 60, scatter=0, noise=0.01), "c1", budget="quick")
    assert found["best"] == found["baseline"]
    assert found["candidates"][0]["rmsecv_nested"] <= found["best"]["rmsecv_nested"]


@pytest.mark.parametrize("classes", [False, True])
def test_the_verdict_says_when_nothing_predicts_the_target(classes):
    rng = np.random.default_rng(0)
    target = rng.choice(["a", "b"], 60) if classes else rng.normal(size=60)
    found = outcome(table(rng.normal(size=(60, 80)), y=target), "y", budget="quick")
    assert found["predictive"] is False
    assert found["verdict"].startswith("Nothing that was tried predicts y")


def test_a_list_in_the_spec_narrows_the_search():
    found = outcome(mixtures(40, 60), "c1", budget="quick", models=["ridge"], selection=["none"])
    assert {(c["model"]["method"], c["selection"]["method"]) for c in found["candidates"]} == {
        ("ridge", "none")
    }
    assert len(found["candidates"]) > 10


def test_a_flat_spectrum_rules_out_scatter_corrections_but_not_the_job():
    data = mixtures(40, 60)
    flat = replace(data, spectra=np.where(np.arange(40)[:, None] == 4, 0.5, data.spectra))
    found = outcome(flat, "c1", budget="quick", split="none")
    assert not any("snv" in candidate["name"] for candidate in found["candidates"])
    assert "S05" in [suspect["sample"] for suspect in found["suspects"]]


def test_with_repeats_each_split_has_a_search_of_its_own():
    found = outcome(mixtures(30, 30), "c1", budget="quick", repeats=2, selection=["none"])
    assert all(len(candidate["repeats"]) == 2 for candidate in found["candidates"])
    assert found["search"]["rmsep"] == pytest.approx(
        np.mean([r["rmsep"] for r in found["search"]["repeats"]])
    )


def test_a_large_table_stays_in_budget_and_skips_models_of_n_by_n():
    data = mixtures(20_000, 100)
    inputs = GivenInputs([data])
    spec = resolve({"dataset": data.id, "targets": ["c1"]}, inputs)
    assert estimate(spec, inputs).seconds <= WORK["standard"] + 1
    study = Study(spec, data, partition_of(spec, data, "c1"))
    tried = [model.method for model in repertoire.models(study.sketch, study.plain.model)]
    assert "ridge" in tried
    assert "gaussian_process" not in tried


@pytest.mark.parametrize("points", [2, 5, 6, 9])
def test_the_search_runs_on_a_filter_instruments_few_points(points):
    rng = np.random.default_rng(0)
    spectra = rng.random((24, points))
    found = outcome(table(spectra, y=spectra[:, 0] + rng.normal(0, 0.01, 24)), "y", budget="quick")
    assert found["best"]["rmsep"] < 0.05
