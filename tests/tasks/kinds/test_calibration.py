import csv
import json
from dataclasses import replace
from io import StringIO

import numpy as np
import pytest
from sklearn.cross_decomposition import PLSRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import calq
from calq.model_file import SavedModel
from calq.simulate import mixtures
from tests.jobs import BY_SET, best_model, finished, outcome, table, with_columns

DATA = with_columns(mixtures(60, 100), set=["train"] * 45 + ["test"] * 15)
ONE_CARS = {"method": "cars", "runs": 1}


def rmse(predicted, reference):
    return np.sqrt(np.mean((np.ravel(predicted) - reference) ** 2))


def venetian(reference):
    return PredefinedSplit(np.argsort(np.argsort(reference, kind="stable")) % 5)


def test_nested_cross_validation_matches_one_written_with_scikit_learn():
    def pipeline(components):
        return make_pipeline(StandardScaler(), PLSRegression(components, scale=False))

    def curve(x, y):
        return [rmse(cross_val_predict(pipeline(k), x, y, cv=venetian(y)), y) for k in range(1, 7)]

    def tuned(x, y):
        return pipeline(1 + int(np.argmin(curve(x, y)))).fit(x, y)

    (x, test_x), (y, test_y) = (
        np.split(a, [45]) for a in (DATA.spectra, DATA.columns["c1"].numbers)
    )
    out_of_fold = np.empty(45)
    for train, held in venetian(y).split():
        out_of_fold[held] = tuned(x[train], y[train]).predict(x[held]).ravel()
    pls = {"method": "pls", "max_components": 6, "rule": "minimum"}
    best = outcome(DATA, "c1", split=BY_SET, preprocessing=[["autoscale"]], models=[pls])["best"]
    assert best["rmsecv_curve"] == pytest.approx(curve(x, y), rel=1e-8)
    assert best["rmsecv_nested"] == pytest.approx(rmse(out_of_fold, y), rel=1e-8)
    assert best["rmsec"] == pytest.approx(rmse(tuned(x, y).predict(x), y), rel=1e-8)
    assert best["rmsep"] == pytest.approx(rmse(tuned(x, y).predict(test_x), test_y), rel=1e-8)


def test_a_job_meets_the_values_of_rs_pls_package(shared):
    expected = json.loads((shared / "reference" / "gasoline.json").read_text())
    gasoline = calq.read_spectra(shared / "data" / "gasoline.csv")
    models = [{"method": "pls", "components": {"sweep": list(range(1, 11))}}]
    swept = outcome(gasoline, "octane", split=BY_SET, cv="leave_one_out", models=models)
    ordered = sorted(swept["candidates"], key=lambda candidate: candidate["components"])
    assert [c["rmsep"] for c in ordered] == pytest.approx(
        expected["test_rmsep"]["values"], abs=1e-4
    )
    curve = expected["leave_one_out_rmsecv"]["values"]
    assert [c["rmsecv"] for c in ordered] == pytest.approx(curve, abs=1e-3)
    assert swept["baseline"]["rmsecv_curve"] == pytest.approx(curve, abs=1e-3)


@pytest.mark.parametrize("replicates", [1, 3])
def test_cars_finds_nothing_in_noise_once_it_is_nested(replicates):
    own, nested = [], []
    for seed in range(20):
        rng, sample = np.random.default_rng(seed), np.repeat(np.arange(60), replicates)
        spectra = rng.normal(size=(60, 500))[sample] + rng.normal(0, 0.01, (len(sample), 500))
        target = rng.normal(size=60)
        noise = table(spectra, sample, y=target[sample])
        found = outcome(noise, "y", split="none", selection=[ONE_CARS], seed=seed)
        own.append(found["best"]["rmsecv"] / target.std(ddof=1))
        nested.append(found["best"]["rmsecv_nested"] / target.std(ddof=1))
        assert found["verdict"].startswith("Nothing that was tried predicts y")
    assert np.mean(own) < 0.6
    assert np.mean(nested) >= 0.95


@pytest.mark.parametrize(
    "search",
    [
        {"budget": "quick"},
        {"preprocessing": [[], ["msc"], ["snv"]], "screen": 2, "selection": ["none", ONE_CARS]},
    ],
)
def test_the_test_rows_references_choose_nothing(search):
    cells = DATA.columns["c1"].cells
    changed = with_columns(DATA, c1=[*cells[:45], *np.arange(15.0)])
    first, second = (best_model(data, "c1", split=BY_SET, **search) for data in (DATA, changed))
    assert first.provenance["candidate"] == second.provenance["candidate"]
    assert replace(first, provenance={}).to_bytes() == replace(second, provenance={}).to_bytes()


def test_a_model_of_noise_says_so_whenever_it_predicts():
    noise = with_columns(DATA, c1=np.random.default_rng(0).normal(size=60))
    assert (
        "no better than a guess" in best_model(noise, "c1", models=["pls"]).predict(DATA).notes()[0]
    )


def test_a_sweep_is_screened_and_ranked_by_nested_error():
    chains = [[], ["snv"], [{"method": "savitzky_golay", "window": {"sweep": [5, 9]}}]]
    found = outcome(DATA, "c1", preprocessing=chains, screen=2, selection=["none", ONE_CARS])
    errors = [candidate["rmsecv_nested"] for candidate in found["candidates"]]
    assert (len(errors), errors) == (4, sorted(errors))
    assert found["best"] == found["candidates"][0]
    assert found["baseline"]["name"] == "raw | pls"
    lowest = sorted(found["screening"], key=lambda chain: chain["rmsecv"])[:2]
    assert all(
        c["preprocessing"] in [s["preprocessing"] for s in lowest] for c in found["candidates"]
    )


def test_a_twin_of_a_test_row_leaves_the_calibration():
    spectra = DATA.spectra.copy()
    spectra[3] = spectra[50]
    found = outcome(replace(DATA, spectra=spectra), "c1", split=BY_SET, models=["pls"])
    assert (found["rows"]["calibration"], found["rows"]["test"]) == (44, 15)
    assert "1 row (S04)" in found["notes"][0]


def test_a_missing_reference_leaves_a_row_out_of_that_target_only():
    holed = with_columns(DATA, c2=["", "", *DATA.columns["c2"].cells[2:]])
    targets = finished(holed, targets=["c1", "c2"], split="none", models=["pls"]).result["targets"]
    counts = [(t["rows"]["calibration"], t["rows"]["missing_reference"]) for t in targets.values()]
    assert counts == [(60, 0), (58, 2)]


def test_suspects_are_listed_and_stay_until_they_are_excluded():
    spectra, reference = DATA.spectra.copy(), DATA.columns["c1"].numbers.copy()
    spectra[5, 40:45] += 0.3
    reference[9] += 1
    faulty = with_columns(replace(DATA, spectra=spectra), c1=reference)
    found = outcome(faulty, "c1", split=BY_SET, models=["pls"])
    reasons = {suspect["sample"]: suspect["reasons"] for suspect in found["suspects"]}
    assert "q" in reasons["S06"]
    assert reasons["S10"] == ["residual"]
    assert found["rows"]["calibration"] == 45
    cleaned = outcome(faulty, "c1", split=BY_SET, models=["pls"], exclude=["S06", "s10"])
    assert cleaned["rows"]["calibration"] == 43
    assert cleaned["best"]["rmsecv_nested"] < found["best"]["rmsecv_nested"] / 2


def test_acceptance_criteria_pass_or_fail():
    found = outcome(DATA, "c1", models=["pls"], acceptance={"max_rmsep": 1e-6, "min_rpd": 2})
    assert [c["passed"] for c in found["acceptance"]["criteria"]] == [False, True]
    assert found["acceptance"]["criteria"][0]["value"] == found["best"]["rmsep"]
    assert "fails the acceptance criteria (max_rmsep)" in found["verdict"]


def test_repeats_report_every_split_and_save_a_model_of_all_rows():
    done = finished(DATA, targets=["c1"], repeats=4, preprocessing=[[], ["msc"]])
    found = done.result["targets"]["c1"]
    errors = [row["rmsep"] for row in found["best"]["repeats"]]
    assert len(set(errors)) == 4
    expected = {"mean": np.mean(errors), "sd": np.std(errors, ddof=1), "worst": max(errors)}
    assert found["best"]["spread"]["rmsep"] == pytest.approx(expected)
    listed = list(csv.DictReader(StringIO(done.artifacts["split_predictions.csv"].decode())))
    for split, row in enumerate(found["search"]["repeats"]):
        own = min(found["candidates"], key=lambda c: c["repeats"][split]["rmsecv_nested"])
        assert (row["winner"], row["rmsep"]) == (own["name"], own["repeats"][split]["rmsep"])
        tested = [(r["predicted"], r["reference"]) for r in listed if int(r["repeat"]) == split + 1]
        assert rmse(*np.array(tested, float).T) == pytest.approx(row["rmsep"])
    assert SavedModel.from_bytes(done.models[found["best"]["model_id"]]).uncertainty.samples == 60


def test_the_tables_agree_with_the_result():
    done = finished(DATA, targets=["c1"], region=[[1300, 2000]], selection=[ONE_CARS])
    best = done.result["targets"]["c1"]["best"]
    read = {
        n: list(csv.DictReader(StringIO(done.artifacts[f"{n}.csv"].decode())))
        for n in ("metrics", "selection", "predictions")
    }
    assert [row["role"] for row in read["metrics"]] == ["best", "baseline"]
    assert [float(r["axis"]) for r in read["selection"] if r["selected"] == "True"] == best[
        "variables"
    ]
    assert len(best["importance"]) == len(done.result["axis"]) == 49
    tested = np.array(
        [[r["predicted"], r["reference"]] for r in read["predictions"] if r["set"] == "test"], float
    )
    assert rmse(*tested.T) == pytest.approx(best["rmsep"])


@pytest.mark.parametrize("screen", [None, 1])
def test_the_searchs_error_is_that_of_what_could_win_and_never_the_baselines(screen):
    poor = [{"method": "ridge", "penalty": 100}]
    found = outcome(DATA, "c1", split="none", models=poor, screen=screen)
    assert found["search"]["rmsecv_search"] == found["best"]["rmsecv_nested"]
    assert found["search"]["rmsecv_search"] > 2 * found["baseline"]["rmsecv_nested"]


def test_one_wild_test_row_is_named_and_does_not_pass_for_an_unpredictable_target():
    wild = replace(DATA, spectra=DATA.spectra * np.where(np.arange(60) == 50, 100, 1)[:, None])
    found = outcome(wild, "c1", split=BY_SET, models=["pls"])
    assert (found["predictive"], found["fails_on_test"]) == (True, True)
    assert found["verdict"].startswith("The best model cross-validates, but")
    assert found["test_suspects"][0]["sample"] == "S51"
    model = best_model(wild, "c1", split=BY_SET, models=["pls"])
    assert "no better than a guess on its test set" in model.predict(DATA).notes()[0]


def test_a_useless_candidate_is_marked_though_the_search_found_a_good_one():
    done = finished(DATA, targets=["c1"], models=["pls", {"method": "ridge", "penalty": 1e6}])
    models = [done.models[c["model_id"]] for c in done.result["targets"]["c1"]["candidates"]]
    marks = [SavedModel.from_bytes(model).provenance["predictive"] for model in models]
    assert marks == [True, False]


def test_the_table_flags_the_test_rows_that_the_saved_model_flags():
    data = mixtures(60, 50, scatter=0)
    data = with_columns(data, set=np.where(data.columns["c1"].numbers > 0.8, "test", "train"))
    done = finished(data, targets=["c1"], split=BY_SET, models=["pls"])
    (model,) = map(SavedModel.from_bytes, done.models.values())
    flagged = {row["sample"] for row in model.predict(data).rows() if row["outlier"]}
    predictions, suspects = (
        [r for r in csv.DictReader(StringIO(done.artifacts[name].decode())) if r["set"] == "test"]
        for name in ("predictions.csv", "suspects.csv")
    )
    assert len(flagged) > 5
    assert {row["sample"] for row in predictions if row["outlier"] == "True"} == flagged
    assert {row["sample"] for row in suspects if "range" in row["reasons"]} == flagged


@pytest.mark.parametrize(("margin", "doubted"), [(1.05, True), (3, False)])
def test_a_pass_within_the_figures_uncertainty_is_called_unsure(margin, doubted):
    best = outcome(DATA, "c1", models=["pls"])["best"]
    for criteria in ({"max_rmsep": best["rmsep"] * margin}, {"min_rpd": best["rpd"] / margin}):
        found = outcome(DATA, "c1", models=["pls"], acceptance=criteria)
        assert found["acceptance"]["passed"]
        assert ("too small to be sure" in found["verdict"]) == doubted


def test_a_selection_that_went_wrong_on_all_rows_does_not_win(shared):
    oils = calq.read_spectra(shared / "data" / "olive_adulteration.csv")
    found = outcome(
        oils, "adulterant_pct", recipe="melamine", where={"label": ["pure", "adulterated"]}
    )
    luckiest = min(found["candidates"], key=lambda candidate: candidate["rmsecv_nested"])
    assert luckiest["rmsecv"] > 2 * luckiest["rmsecv_nested"]
    assert found["best"]["rmsep"] < luckiest["rmsep"] / 2


def test_a_winners_interval_grows_by_the_luck_of_its_choice():
    chains = [[{"method": "savitzky_golay", "window": {"sweep": [5, 7, 9, 11, 13]}}, "snv"]]
    noisy = mixtures(60, 100, noise=0.1)
    done = finished(noisy, targets=["c1"], split="none", preprocessing=chains)
    found = done.result["targets"]["c1"]
    luck = found["search"]["rmsecv_search"] / found["best"]["rmsecv_nested"]
    rows = csv.DictReader(StringIO(done.artifacts["predictions.csv"].decode()))
    residuals = sorted(abs(float(r["out_of_fold"]) - float(r["reference"])) for r in rows)
    best, plain = (
        SavedModel.from_bytes(done.models[found[role]["model_id"]]).uncertainty
        for role in ("best", "baseline")
    )
    assert luck > 1.01
    assert best.half_width == pytest.approx(luck * residuals[57])
    assert plain.error == found["baseline"]["rmsecv_nested"]
