import pytest

import calq
from calq.model_file import SavedModel
from calq.simulate import mixtures
from tests.jobs import BY_SET, finished, outcome


def worst(found):
    return {
        (*design["levels"], design["correction"]): design["worst"] for design in found["designs"]
    }


def test_two_temperatures_cure_what_one_cannot(shared):
    data = calq.read_spectra(shared / "data" / "wulfert_temperature.csv")
    found = outcome(
        data,
        "ethanol",
        recipe="packaging",
        factor="temperature",
        split=BY_SET,
        designs=[[30], [30, 70]],
    )
    cold = found["designs"][0]["rmsep"]
    assert cold["70"] > 10 * cold["30"]
    assert worst(found)["30", "none"] >= 8 * worst(found)["30", "70", "none"]


def test_three_instruments_cure_what_one_cannot(shared):
    corn = calq.read_spectra(shared / "data" / "corn.csv")
    designs = [["m5"], ["m5", "mp5", "mp6"]]
    found = outcome(corn, "protein", recipe="packaging", factor="instrument", designs=designs)
    assert worst(found)["m5", "none"] >= 4 * worst(found)["m5", "mp5", "mp6", "none"]


def test_each_default_design_is_tested_on_unseen_samples_and_saved():
    data = mixtures(25, 60, thicknesses=[3, 1, 2])
    done = finished(data, targets=["c1"], factor="thickness")
    found = done.result["targets"]["c1"]
    pooled = [("1", "3"), ("2", "3"), ("1", "2"), ("1", "2", "3")]
    assert list(worst(found)) == [
        ("1", "none"),
        *((*d, c) for d in pooled for c in ("none", "epo")),
    ]
    tested = {
        line.split(",")[3] for line in done.artifacts["predictions.csv"].decode().splitlines()[1:]
    }
    for design in found["designs"]:
        model = SavedModel.from_bytes(done.models[design["model_id"]])
        assert model.uncertainty.samples == 25 - len(tested)
        errors = model.predict(data).value - data.columns["c1"].numbers
        rows = [
            s in tested and t == "2"
            for s, t in zip(data.samples, data.columns["thickness"].labels, strict=True)
        ]
        assert design["rmsep"]["2"] == pytest.approx((errors[rows] ** 2).mean() ** 0.5)
