import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

import calq
from calq.simulate import mixtures
from tests.jobs import BY_SET, best_model, table, with_columns

DERIVATIVE = [[{"method": "savitzky_golay", "window": 11, "derivative": 1}]]


@pytest.fixture(scope="module")
def model():
    return best_model(mixtures(200, 200), "c1", preprocessing=DERIVATIVE, region=[[1200, 2400]])


def test_intervals_cover_95_percent_and_few_ordinary_spectra_are_flagged(model):
    new = model.predict(mixtures(2000, 200, seed=1))
    assert 0.92 <= new.validation()["coverage"] <= 0.98
    assert new.outlier.mean() < 0.03


def test_spectra_of_another_material_are_flagged(model):
    assert model.predict(mixtures(50, 200, material=1)).outlier.all()


def test_real_spectra_of_another_material_are_flagged(shared):
    corn, soil = (calq.read_spectra(shared / "data" / f"{n}.csv") for n in ("corn_m5", "nirsoil"))
    few_variables = [{"method": "cars", "runs": 1}]
    for_corn = best_model(corn, "protein", preprocessing=[["snv"]], selection=few_variables)
    for_soil = best_model(soil, "carbon", split=BY_SET, preprocessing=DERIVATIVE)
    assert for_corn.predict(soil).outlier.all()
    assert for_soil.predict(corn).outlier.all()
    assert for_corn.predict(corn).outlier.mean() < 0.05
    assert for_soil.predict(soil).outlier.mean() < 0.05


def test_a_coarse_grid_is_not_interpolated_all_at_once(model):
    coarse = np.random.default_rng(0).random((100_000, 3))
    tracemalloc.start()
    try:
        model.predict(coarse, axis=np.linspace(model.axis[0], model.axis[-1], 3))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < len(coarse) * model.axis.nbytes


def test_another_grid_is_interpolated_and_the_answer_says_so(model):
    same, finer = (model.predict(mixtures(9, p, noise=0, seed=2)) for p in (200, 333))
    np.testing.assert_allclose(finer.value, same.value, atol=1e-4)
    assert (same.interpolated, finer.interpolated) == (False, True)
    assert "interpolated" in finer.to_json()["notes"][0]


def test_a_rounded_or_descending_axis_is_the_same_axis(model):
    new = mixtures(3, 200, seed=2)
    answer = model.predict(new.spectra[:, ::-1], new.axis.round(2)[::-1])
    assert not answer.interpolated
    np.testing.assert_array_equal(answer, model.predict(new).value)


def test_a_shorter_range_is_refused_with_both_ranges(model):
    new = mixtures(3, 200)
    with pytest.raises(calq.InputError, match=r"from 1205.* to 2394.* cover 1451.* to 2500"):
        model.predict(new.spectra[:, 50:], new.axis[50:])


def test_a_hole_in_the_spectra_is_not_interpolated_over(model):
    new, kept = mixtures(3, 200), np.r_[0:80, 120:200]
    with pytest.raises(calq.InputError, match=r"cover 1100 to .* and .* to 2500"):
        model.predict(new.spectra[:, kept], new.axis[kept])


def test_replicates_are_averaged_by_sample(model):
    answer = model.predict(mixtures(4, 200, replicates=3, seed=2))
    by_sample = answer.to_json()["samples"]
    assert [(row["sample"], row["replicates"]) for row in by_sample] == [
        (f"S{i}", 3) for i in range(1, 5)
    ]
    np.testing.assert_allclose(
        [row["value"] for row in by_sample], answer.value.reshape(4, 3).mean(1)
    )


def test_validation_uses_the_rows_that_have_a_reference_and_names_the_unreadable(model):
    new = mixtures(6, 200, seed=2)
    cells = ("", "0..3", *new.columns["c1"].cells[2:])
    answer = model.predict(with_columns(replace(new, columns={}), C1=cells)).to_json()
    assert answer["validation"]["rows"] == 4
    assert 'sample "S2"' in answer["notes"][-1]
    assert model.predict(new.spectra).to_json()["validation"] is None


def test_a_flat_spectrum_is_refused_by_name():
    data = mixtures(30, 50)
    model = best_model(data, "c1", preprocessing=[["snv"]])
    flat = replace(data, spectra=np.where(np.arange(30)[:, None] == 4, 1.0, data.spectra))
    with pytest.raises(calq.InputError, match='sample "S05"'):
        model.predict(flat)


def test_a_classifier_answers_with_labels():
    model = best_model(mixtures(60, 50, adulterant=0.5), "label", models=["pls_da"])
    new = mixtures(20, 50, adulterant=0.5, replicates=2, seed=1)
    answer = model.predict(new).to_json()
    wrong = np.array([row["label"] for row in answer["predictions"]]) != new.columns["label"].labels
    assert answer["validation"]["error"] == pytest.approx(wrong.mean())
    assert wrong.mean() < 0.3
    assert "value" not in answer["samples"][0]


def test_a_value_clearly_outside_the_calibrated_range_is_flagged():
    data = mixtures(120, 50, scatter=0)
    reference = data.columns["c1"].numbers
    low = with_columns(data, c1=[value if value < 0.8 else "" for value in reference])
    answer = best_model(low, "c1", models=["pls"], split="none").predict(data.spectra)
    assert answer.outlier[reference > 0.82].all()
    assert answer.outlier[reference < 0.8].mean() < 0.05
    assert "outside the calibrated range of 0.1" in answer.notes()[-1]


def two_materials(samples, seed=0):
    first, second = (mixtures(n, 40, seed=seed).spectra for n in samples)
    return first, second + 10 * mixtures(1, 40, material=1).spectra


@pytest.mark.parametrize("samples", [(40, 40), (2000, 6)])
def test_a_blend_of_two_distant_classes_is_flagged_and_their_members_are_not(samples):
    first, second = two_materials(samples)
    spectra = np.insert(first, 1, second, axis=0)
    labels = np.insert(["a"] * len(first), 1, ["b"] * len(second))
    model = best_model(table(spectra, label=labels), "label", models=["pls_da"], split="none")
    first, second = two_materials((50, 50), seed=1)
    assert model.predict((first + second) / 2).outlier.all()
    assert max(model.predict(members).outlier.mean() for members in (first, second)) < 0.1


def test_figures_on_the_models_own_data_are_called_no_test(model):
    own, new = (model.predict(mixtures(200, 200, seed=seed)).notes() for seed in (0, 1))
    assert "made from this dataset" in own[-1]
    assert "made from this dataset" not in "".join(new)


def test_intervals_widen_by_what_a_coarser_grid_costs():
    data, new = (mixtures(100, 141, scatter=0, noise=1e-5, seed=seed) for seed in (0, 1))
    exact = best_model(
        data, "c1", models=["pls"], region=[[1100, 1700], [1900, 1900], [2000, 2500]]
    )
    reference = new.columns["c1"].numbers
    coarse = exact.predict(new.spectra[:, ::5], new.axis[::5])
    errors = np.abs(coarse.value - reference)
    assert np.mean(errors <= exact.uncertainty.half_width) < 0.5
    assert np.mean(errors <= coarse.high - coarse.value) > 0.8
    assert "widens the intervals" in coarse.notes()[1]
