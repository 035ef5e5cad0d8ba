"""What the protocol promises, of each model in the table that is not plain PLS."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from calq.cross_validation import MonteCarlo
from calq.models import MODELS, PLS, PLSDA
from calq.models.model import NO_CLASS, loss
from calq.packing import pack, unpack
from tests.models.problems import as_problem, mixtures, tuned

pytestmark = pytest.mark.filterwarnings("error")

CASES = [
    pytest.param(model(), classes, id=f"{model.spec_name()}-{classes}")
    for model in MODELS
    if model not in (PLS, PLSDA)
    for classes in [0] * model.regresses + [2, 3] * model.classifies
]
every_model = pytest.mark.parametrize(("model", "classes"), CASES)


@every_model
def test_it_learns(model, classes):
    problem, spectra, reference = mixtures(rows=90, classes=classes)
    error = loss(model.predict(tuned(model, problem), spectra), reference, classes).mean()
    assert error < (0.25 if model.one_class else 0.05 if classes else 0.4 * reference.var())


@every_model
def test_a_row_gets_the_same_bits_alone_in_a_batch_and_after_saving(model, classes):
    problem, spectra, _ = mixtures(classes=classes)
    state = tuned(model, problem)
    assert all(np.isfinite(array).all() for array in state.values())
    together = model.predict(state, spectra)
    restored = unpack(pack(state))
    alone = [model.predict(restored, row[None])[0] for row in spectra]
    np.testing.assert_array_equal(alone, together)
    assert model.predict(state, spectra[:0]).shape == (0,)


@every_model
def test_shared_work_gives_the_losses_of_plain_refits(model, classes):
    problem, _, _ = mixtures(rows=40, classes=classes, cv=MonteCarlo(resamples=2))
    grid, training = model.grid(problem)[::3], next(problem.training_sets())
    expected = np.zeros(len(grid))
    for rows in training:
        for index, setting in enumerate(grid):
            state = model.fit(problem.with_rows(rows), setting)
            predicted = model.predict(state, problem.spectra[~rows])
            expected[index] += loss(predicted, problem.reference[~rows], classes).sum()
    # LIBSVM stops within a tolerance, at a point that the kernel's last digits can move.
    tolerance = 0.05 if model.method == "svr" else 1e-5
    np.testing.assert_allclose(model.losses(problem, grid, training), expected, rtol=tolerance)


@every_model
@pytest.mark.parametrize("unit", [2.0**-40, 2.0**40])
def test_the_units_of_the_spectra_do_not_matter(model, classes, unit):
    problem, spectra, _ = mixtures(rows=40, classes=classes)
    scaled = problem.with_spectra(problem.spectra * unit)
    np.testing.assert_allclose(
        model.predict(tuned(model, scaled), spectra * unit),
        model.predict(tuned(model, problem), spectra),
        rtol=1e-2 if model.method in ("mlp", "svr") else 1e-7,  # These two stop at a tolerance.
    )


@every_model
@pytest.mark.parametrize("rows", [1, 2, 3, 5])
def test_it_copes_with_a_setting_that_the_rows_are_too_few_for(model, classes, rows):
    problem, spectra, _ = mixtures(classes=classes)
    state = model.fit(problem.with_rows(np.arange(rows)), model.grid(problem)[-1])
    assert np.isfinite(model.predict(state, spectra)).all()


@every_model
@pytest.mark.parametrize("fault", ["flat", "zero", "one point", "twins", "one reference"])
def test_it_copes_with_degenerate_data(model, classes, fault):
    problem, _, _ = mixtures(rows=12, classes=classes)
    spectra = {
        "flat": np.full((12, 5), 0.1),
        "zero": np.zeros((12, 5)),
        "one point": problem.spectra[:, :1],
        "twins": problem.spectra[np.arange(12) // 6],
        "one reference": problem.spectra,
    }[fault]
    reference = np.ones(12) if fault == "one reference" else problem.reference
    state = tuned(model, as_problem(spectra, reference, classes))
    predicted = model.predict(state, spectra)
    assert np.isfinite(model.predict(state, spectra + 100)).all()
    if classes:
        assert set(predicted) <= {*reference, NO_CLASS}
    else:
        assert np.abs(predicted - reference.mean()).max() <= np.ptp(reference) + 1e-9


@pytest.mark.parametrize("model", [case.values[0] for case in CASES if case.values[1] == 3])
def test_classes_keep_their_codes_when_one_is_absent(model):
    problem, spectra, reference = mixtures(rows=90, classes=3)
    state = tuned(model, problem.with_rows(problem.reference != 1))
    predicted = model.predict(state, spectra)
    assert 1 not in predicted
    assert np.mean(predicted[reference != 1] == reference[reference != 1]) >= 0.75


def test_threads_that_share_a_problem_get_the_results_of_one_thread():
    models = [case.values[0] for case in CASES if case.values[1] == 0]
    alone = [pack(tuned(model, mixtures()[0])) for model in models]
    problem = mixtures()[0]
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda model: pack(tuned(model, problem)), models * 2))
    assert together == alone * 2


@pytest.mark.parametrize(
    "fixed",
    [
        {"method": "ridge", "penalty": 0.5},
        {"method": "svr", "components": 3, "gamma": 0.5, "c": 7, "epsilon": 0},
        {"method": "svm", "components": 3, "gamma": 0.5, "c": 7},
        {"method": "gaussian_process", "components": 3, "gamma": 0.5, "noise": 0.2},
        {"method": "lwpls", "components": 3, "neighbours": 20, "distance_components": 2},
        {"method": "simca", "components": 3},
        {"method": "gmm_abc", "components": 3},
    ],
    ids=lambda fixed: fixed["method"],
)
def test_what_the_spec_fixes_is_not_tuned(fixed):
    model = next(model for model in MODELS if model.spec_name() == fixed["method"])(**fixed)
    tuning = model.tune(mixtures(classes=2 * model.classifies)[0])
    assert [{"method": model.method} | setting for setting in tuning.grid] == [fixed]
