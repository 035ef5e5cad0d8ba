import numpy as np
import pytest
from sklearn.cross_decomposition import PLSRegression

from calq.cross_validation import LeaveOneOut, MonteCarlo, Venetian
from calq.models.model import Model
from calq.models.pls import PLS, PLSDA
from tests.kernels.oracles import factor_data, factor_problem, nipals, problem_of, published, real


@pytest.mark.parametrize(
    ("name", "target"),
    [("gasoline", "octane"), ("tecator", "fat"), ("corn_m5", "moisture"), ("nirsoil", "carbon")],
)
def test_pls_equals_scikit_learn_at_25_components(shared, name, target):
    spectra, reference = real(shared, name, target)
    state = PLS().fit(problem_of(spectra, reference), {"components": 25})
    oracle = PLSRegression(25, scale=False).fit(spectra, reference)
    assert np.abs(state["coefficients"] - oracle.coef_).max() < 1e-8 * np.abs(oracle.coef_).max()
    np.testing.assert_allclose(PLS().predict(state, spectra), oracle.predict(spectra), atol=1e-8)
    explained = (spectra - state["centre"]) @ state["rotations"] @ state["loadings"].T
    np.testing.assert_allclose(explained, oracle.x_scores_ @ oracle.x_loadings_.T, atol=1e-8)


def test_gasoline_gives_the_published_errors(shared):
    spectra, octane = real(shared, "gasoline", "octane")
    expected = {
        name: entry["values"] for name, entry in published(shared).items() if name != "about"
    }

    def curve(rows, cv):
        return PLS().tune(problem_of(spectra[:rows], octane[:rows], cv=cv)).curve

    np.testing.assert_allclose(
        curve(50, LeaveOneOut()), expected["leave_one_out_rmsecv"], atol=1e-3
    )
    np.testing.assert_allclose(curve(60, Venetian()), expected["venetian_5_rmsecv"], rtol=1e-8)
    resampled = curve(60, MonteCarlo(resamples=3000))
    np.testing.assert_allclose(resampled, expected["monte_carlo_rmsecv"], rtol=0.03)
    calibration = problem_of(spectra[:50], octane[:50])
    errors = PLS().path(calibration, PLS().grid(calibration), spectra[50:]) - octane[50:]
    np.testing.assert_allclose(np.sqrt((errors**2).mean(axis=1)), expected["test_rmsep"], atol=1e-4)


@pytest.mark.parametrize(("model", "classes"), [(PLS(), 0), (PLSDA(), 2), (PLSDA(), 4)])
@pytest.mark.parametrize("shape", [(40, 150), (150, 12), (7, 3)])
def test_losses_are_those_of_refitting_on_each_training_set(model, classes, shape):
    problem = factor_problem(*shape, classes)
    grid, training = model.grid(problem), next(problem.training_sets())
    expected = Model.losses(model, problem, grid, training)
    np.testing.assert_allclose(model.losses(problem, grid, training), expected, rtol=1e-8)


def test_pls_da_is_pls2_and_never_predicts_an_absent_class():
    present = factor_problem(60, 40, classes=3)
    problem = problem_of(present.spectra, present.reference + 1, classes=4)
    state = PLSDA().fit(problem, {"components": 6})
    expected = nipals(problem.spectra, problem.responses, 6)[-1]
    np.testing.assert_allclose(state["coefficients"], expected, atol=1e-10)
    assert set(PLSDA().predict(state, problem.spectra)) == {1, 2, 3}


def test_components_can_be_fixed_and_the_rule_overridden(shared):
    problem = problem_of(*real(shared, "gasoline", "octane"))
    assert PLS().tune(problem).setting == {"components": 3}
    assert PLS(rule="minimum").tune(problem).setting == {"components": 7}
    assert PLS(components=12).tune(problem).grid == [{"components": 12}]


def test_components_stop_where_the_rank_runs_out():
    rng = np.random.default_rng(0)
    spectra, reference = rng.normal(size=(30, 3)) @ rng.normal(size=(3, 50)) + 1e3, rng.random(30)
    state = PLS().fit(problem_of(spectra, reference), {"components": 10})
    assert state["rotations"].shape == (50, 3)
    np.testing.assert_allclose(state["coefficients"], nipals(spectra, reference, 3)[-1], atol=1e-9)


def test_flat_spectra_predict_the_mean():
    problem = problem_of(np.full((9, 4), 0.1), np.arange(9))
    state = PLS().fit(problem, PLS().tune(problem).setting)
    assert PLS().predict(state, np.ones((1, 4))) == pytest.approx(4)


@pytest.mark.parametrize(("x_unit", "y_unit"), [(1e-150, 1e100), (1e200, 1e-100)])
def test_units_do_not_matter(x_unit, y_unit):
    spectra, reference = factor_data(30, 50)
    plain, scaled = problem_of(spectra, reference), problem_of(spectra * x_unit, reference * y_unit)
    np.testing.assert_allclose(
        PLS().tune(scaled).curve / y_unit, PLS().tune(plain).curve, rtol=1e-9
    )
    fitted = [PLS().path(p, [{"components": 5}], p.spectra) for p in (plain, scaled)]
    np.testing.assert_allclose(fitted[1] / y_unit, fitted[0], rtol=1e-9)


def test_a_row_is_predicted_alike_alone_and_in_a_batch():
    problem = factor_problem(37, 101)
    state = PLS().fit(problem, {"components": 5})
    alone = [PLS().predict(state, row[None])[0] for row in problem.spectra]
    np.testing.assert_array_equal(PLS().predict(state, problem.spectra), alone)
