from dataclasses import replace

import numpy as np
import pytest

from calq.models import GMMABC, GMRABC, Ridge
from calq.streams import Streams
from tests.models.problems import as_problem, mixtures, public, tuned


def convergence(model, problem, components=4):
    state = model.fit(problem, {"components": components})
    return model.diagnose(state, problem.spectra)["convergence"]


@pytest.mark.parametrize("global_best", [True, False])
def test_the_curve_falls_to_the_training_error_of_the_saved_model(global_best):
    rng = np.random.default_rng(0)
    labels = np.arange(200) % 2
    problem = as_problem(rng.normal(size=(200, 4)) + 0.8 * labels[:, None], labels, 2)
    model = GMMABC(global_best=global_best)
    curve, state = convergence(model, problem), model.fit(problem, {"components": 4})
    assert len(curve) == 100
    assert 0 < curve[-1] < curve[0]
    assert curve[-1] == np.mean(model.predict(state, problem.spectra) != labels)


def test_the_regression_ends_on_its_training_rmse_which_beats_a_line():
    problem, _, _ = mixtures()
    state = GMRABC().fit(problem, {"components": 4})
    rmse = np.sqrt(np.mean((GMRABC().predict(state, problem.spectra) - problem.reference) ** 2))
    line = Ridge().predict(tuned(Ridge(), problem), problem.spectra)
    assert state["convergence"][-1] == pytest.approx(rmse, rel=1e-8)
    assert rmse < 0.7 * np.std(line - problem.reference)


def test_the_seed_and_the_kind_of_colony_change_the_search():
    problem, _, _ = mixtures()
    curve = convergence(GMRABC(), problem)
    np.testing.assert_array_equal(convergence(GMRABC(), problem), curve)
    assert convergence(GMRABC(), replace(problem, streams=Streams(1)))[-1] != curve[-1]
    assert convergence(GMRABC(global_best=False), problem)[-1] != curve[-1]


def test_many_classes_start_from_their_estimates():
    problem, _, _ = mixtures(rows=120, classes=6)
    assert (
        convergence(GMMABC(), problem)[0] < 0.05 < convergence(GMMABC(start="random"), problem)[0]
    )


def test_it_tells_pure_olive_oil_from_adulterated(shared):
    oils = public(shared / "data" / "olive_adulteration.csv", "label", "label != 'other_oil'")
    errors = []
    for rows in (oils.venetian(3) != fold for fold in range(3)):
        spectra = (oils.spectra - oils.spectra[rows].min(0)) / np.ptp(oils.spectra[rows], axis=0)
        state = tuned(GMMABC(), oils.with_spectra(spectra).with_rows(rows))
        errors.extend(GMMABC().predict(state, spectra[~rows]) != oils.reference[~rows])
    assert np.mean(errors) < 0.02
