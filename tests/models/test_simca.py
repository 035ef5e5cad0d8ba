import numpy as np
import pandas as pd
import pytest
from scipy import stats

from calq.models import SIMCA
from calq.models.model import NO_CLASS
from tests.models.problems import as_problem, mixtures, public, tuned
from tests.needs import lacking


@pytest.mark.parametrize("alpha", [0.05, 0.01])
@pytest.mark.parametrize("components", [1, 2, 3, 5, 8])
def test_data_driven_limits_decide_as_ddsimca_does(shared, components, alpha):
    try:
        from ddsimca import ddsimca
    except ImportError:
        lacking("needs the ddsimca package")
    path = shared / "data" / "oregano.csv"
    table = pd.read_csv(path, index_col="sample")
    calibration = table[table.pop("set") == "train"]
    theirs = ddsimca(calibration, components).predict(table, alpha=alpha).as_df(components)
    model, spectra = SIMCA(components=components, alpha=alpha), public(path, "label").spectra
    accepted = model.predict(tuned(model, public(path, "label", "set == 'train'")), spectra) == 0
    assert 60 < accepted.sum() < 140
    np.testing.assert_array_equal(accepted, theirs["decision"] == "in")


def test_the_f_test_compares_residual_variances():
    problem, spectra, _ = mixtures(classes=1)
    model = SIMCA(limit="f_test", components=2)
    centre = problem.spectra.mean(axis=0)
    rest = np.linalg.svd(problem.spectra - centre)[2][2:].T
    own, new = ((((rows - centre) @ rest) ** 2).sum(axis=1) for rows in (problem.spectra, spectra))
    freedom, left = round(2 * own.mean() ** 2 / own.var(ddof=1)), 60 - 2 - 1
    expected = new / (own.sum() / left) / stats.f.ppf(0.95, freedom, freedom * left)
    distances = model.diagnose(tuned(model, problem), spectra)["distances"]
    np.testing.assert_allclose(distances[:, 0], expected)


@pytest.mark.parametrize("limit", ["f_test", "data_driven"])
def test_one_class_accepts_its_members_and_rejects_a_faint_adulterant(limit):
    everything, _, _ = mixtures(rows=2200, classes=1)
    members = everything.spectra[200:]
    model = SIMCA(limit=limit)
    state = tuned(model, everything.with_rows(np.arange(200)))
    assert 0.88 < np.mean(model.predict(state, members) == 0) < 0.98
    # Too faint to see unless all four sources of the class's own variation are modelled.
    assert np.mean(model.predict(state, members + 0.15 * np.sin(np.arange(40))) == NO_CLASS) > 0.95


def test_distances_have_a_column_for_each_class_and_decide_at_one():
    problem, spectra, _ = mixtures(rows=90, classes=3)
    state = tuned(SIMCA(), problem.with_rows(problem.reference != 1))
    distances = SIMCA().diagnose(state, spectra)["distances"]
    expected = np.where(distances.min(axis=1) <= 1, distances.argmin(axis=1), NO_CLASS)
    assert np.isinf(distances[:, 1]).all()
    assert set(expected) == {0, 2, NO_CLASS}
    np.testing.assert_array_equal(SIMCA().predict(state, spectra), expected)


def test_replicates_do_not_count_as_samples_for_the_components():
    rng = np.random.default_rng(0)
    groups = np.arange(15) // 3
    problem = as_problem(rng.normal(size=(15, 30)), np.zeros(15), 1, groups)
    assert SIMCA().grid(problem)[-1] == {"components": 3}
