from dataclasses import replace

import numpy as np
import pytest

import calq
from calq.model_file import SavedModel
from calq.simulate import mixtures
from calq_tasks.local import GivenInputs
from calq_tasks.resolve import resolve
from tests.jobs import best_model, finished, with_columns


def transferred(done):
    (target,) = done.result["targets"].values()
    return SavedModel.from_bytes(done.models[target["model_id"]])


def test_ten_pairs_carry_a_corn_model_to_another_instrument(shared):
    corn = calq.read_spectra(shared / "data" / "corn.csv")
    model = best_model(corn, "protein", where={"instrument": ["m5"]}, models=["pls"])
    pairs = [f"corn{number:02}" for number in range(1, 80, 8)]
    where, source = {"instrument": ["mp5"], "sample": pairs}, {"where": {"instrument": ["m5"]}}
    moved = transferred(
        finished(corn, model, kind="transfer", model=model.id, where=where, source=source)
    )
    others = (corn.columns["instrument"].labels == "mp5") & ~np.isin(corn.samples, pairs)
    reference = corn.columns["protein"].numbers[others]
    before, after = (m.predict(corn.spectra[others]) for m in (model, moved))
    errors = [np.sqrt(np.mean((answer.value - reference) ** 2)) for answer in (before, after)]
    assert errors[0] >= 4 * errors[1]
    assert np.mean((after.low <= reference) & (reference <= after.high)) >= 0.9
    assert before.outlier.all()
    assert after.outlier.mean() < 0.2


@pytest.fixture(scope="module")
def instruments():
    first, other_grid = mixtures(40, 100), mixtures(40, 150)
    second = replace(
        other_grid, spectra=1.1 * other_grid.spectra[::-1] + 0.2, samples=other_grid.samples[::-1]
    )
    return first, second, best_model(first, "c1", models=["pls"])


@pytest.mark.parametrize("method", ["slope_bias", "ds", "pds"])
def test_two_datasets_are_paired_by_id_whatever_their_order_and_grid(instruments, method):
    first, second, model = instruments
    spec = {"kind": "transfer", "model": model.id, "source": {"dataset": first.id}}
    moved = transferred(finished(second, first, model, transfer=method, **spec))
    assert moved.summary()["transfers"][0]["method"] == method
    np.testing.assert_allclose(
        moved.predict(second).value[::-1], model.predict(first).value, atol=0.02
    )


def test_datasets_that_share_no_ids_are_refused(instruments):
    first, second, model = instruments
    renamed = replace(second, samples=tuple(f"new {name}" for name in second.samples))
    with pytest.raises(calq.InputError, match="0 ids are shared"):
        finished(
            renamed, first, model, kind="transfer", model=model.id, source={"dataset": first.id}
        )


def test_the_intervals_allow_for_how_little_few_pairs_show():
    calibrated, new = mixtures(60, 30, scatter=0), mixtures(200, 30, scatter=0, seed=1)
    model, rng = best_model(calibrated, "c1", models=["pls"]), np.random.default_rng(0)
    spec, coverage = {"model": model.id, "source": {"dataset": calibrated.id}}, []
    for _ in range(80):
        second, later = (
            replace(data, spectra=data.spectra + rng.normal(0.1, 0.02, data.spectra.shape))
            for data in (calibrated, new)
        )
        pairs = {"sample": rng.choice(calibrated.samples, 4, replace=False).tolist()}
        moved = transferred(finished(second, calibrated, model, where=pairs, **spec))
        coverage.append(moved.predict(later).validation()["coverage"])
    assert 0.88 <= np.mean(coverage) <= 0.98


def test_a_useless_model_stays_marked_after_a_transfer(instruments):
    first, second, _ = instruments
    noise = with_columns(first, c1=np.random.default_rng(0).normal(size=40))
    model = best_model(noise, "c1", models=["pls"])
    moved = transferred(
        finished(second, first, model, model=model.id, source={"dataset": first.id})
    )
    assert "no better than a guess" in moved.predict(second).notes()[0]


def test_slope_and_bias_for_a_classifier_is_refused_at_submission():
    first, second = (mixtures(30, 20, adulterant=0.5, scatter=scatter) for scatter in (0, 0.1))
    model = best_model(first, "label", models=["pls_da"])
    spec = {"dataset": second.id, "model": model.id, "source": {"dataset": first.id}}
    with pytest.raises(calq.InputError, match="not classes"):
        resolve(spec | {"transfer": "slope_bias"}, GivenInputs([first, second, model]))
