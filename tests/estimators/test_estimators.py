import numpy as np
import pandas as pd
import pytest
import sklearn
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.cross_decomposition import PLSRegression
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, GroupKFold, LeaveOneGroupOut, cross_val_predict
from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_info, threadpool_limits

import calq
from calq.estimators.models import Regressor
from calq.estimators.threads import one_blas_thread
from calq.simulate import mixtures
from tests.estimators.quick import frame, names, quick

DATA = mixtures(30, 80, replicates=2, adulterant=0.4)
X, Y, LABELS = DATA.spectra, DATA.columns["c1"].numbers, DATA.columns["label"].labels
SAMPLES = np.array(DATA.samples)


def test_pls_equals_scikit_learn_with_groups_held_out_together():
    pls = calq.PLS(max_components=6, cv="leave_one_out", rule="minimum").fit(X, Y, groups=SAMPLES)
    oracles = [PLSRegression(k, scale=False) for k in range(1, 7)]
    held_out = [cross_val_predict(o, X, Y, groups=SAMPLES, cv=LeaveOneGroupOut()) for o in oracles]
    curve = np.sqrt(np.mean((np.array(held_out) - Y) ** 2, axis=1))
    assert_allclose(pls.rmsecv_curve_, curve)
    assert pls.n_components_ == 1 + curve.argmin()
    assert_allclose(pls.coef_, oracles[curve.argmin()].fit(X, Y).coef_[0], atol=1e-8)


@pytest.mark.parametrize("name", [n for n in names(Regressor) if quick(n)._method_class.linear])
def test_a_linear_model_is_its_coefficients_in_any_order_of_columns(name):
    table = frame(DATA).sample(frac=1, axis="columns", random_state=0)
    model = quick(name).fit(table, Y)
    assert_allclose(table @ model.coef_ + model.intercept_, model.predict(table))


def test_with_nothing_to_choose_a_model_cross_validates_only_when_asked():
    plain, asked = (calq.PLS(components=4, cv=cv).fit(X, Y) for cv in (None, 5))
    assert plain.rmsecv_curve_ is None
    assert_allclose(asked.rmsecv_curve_, calq.PLS().fit(X, Y).rmsecv_curve_[3:4])
    assert np.array_equal(plain.coef_, asked.coef_)


def test_twins_stay_together_without_groups():
    rng = np.random.default_rng(0)
    noise, y = np.repeat(rng.normal(size=(30, 200)), 3, axis=0), np.repeat(rng.normal(size=30), 3)
    assert calq.PLS().fit(noise, y).rmsecv_curve_.min() > 0.8 * y.std()


@pytest.mark.parametrize(
    ("y", "groups", "message"),
    [
        (np.ones(60), None, "y is constant"),
        (LABELS, None, 'row 1: "pure" is not a number.*PLSDA'),
        ([*Y[:-1], None], None, "missing in row 60"),
        (np.column_stack([Y, Y]), None, "one target at a time"),
        (Y * 1e200, None, "y has .* in row 1"),
        (Y, np.arange(60) % 2, r"2 sample\(s\)"),
        (Y, SAMPLES[:-1], "a label for each of 60 rows"),
        (Y, [*SAMPLES[:-1], None], "no label for row 60"),
    ],
)
def test_a_fit_that_is_refused_leaves_no_model(y, groups, message):
    pls = calq.PLS().fit(X, Y)
    with pytest.raises(calq.InputError, match=message):
        pls.fit(X, y, groups=groups)
    with pytest.raises(NotFittedError):
        pls.predict(X)


@pytest.mark.parametrize(
    ("y", "kind", "classes"),
    [
        (LABELS, None, 2),
        (LABELS == "pure", None, 2),
        (pd.Series(np.arange(60) % 3 * 10, dtype="category"), None, 3),
        (np.arange(60) % 3 + 1, None, 3),
        (np.arange(60) % 3 * 10, "classification", 3),
        (np.arange(60) % 3 * 10, None, 0),
        (np.arange(60) % 3, "calibration", 0),
        (np.arange(60), None, 0),
        (Y.astype(str), None, 0),
        ((np.arange(60) % 3 * 10).astype(str), None, 3),
    ],
)
def test_a_selector_tells_classes_from_numbers(y, kind, classes):
    assert len(getattr(quick("MCUVE", kind=kind).fit(X, y), "classes_", [])) == classes


@pytest.mark.parametrize(
    ("labels", "no_class"),
    [(["a", "b"], "none"), (["none", "some"], "(none)"), ([2, 10], -1), ([-1, 1], -2)],
)
def test_simca_gives_a_foreign_spectrum_a_label_that_is_no_class(labels, no_class):
    first, second, foreign = (mixtures(30, 80, material=m).spectra for m in range(3))
    simca = calq.SIMCA().fit(np.vstack([first, second]), np.repeat(labels, 30))
    new = np.array([first.mean(axis=0), second.mean(axis=0), foreign[0]])
    assert simca.predict(new).tolist() == [*labels, no_class]
    assert simca.diagnose(new[:2])["distances"].argmin(axis=1).tolist() == [0, 1]


def test_a_pipeline_is_searched_with_groups_routed_to_its_steps():
    selector, model = quick("MCUVE"), calq.PLS(cv="leave_one_out")
    pipeline = make_pipeline(calq.SavitzkyGolay(derivative=1), selector, model)
    grid = {"savitzkygolay__window": np.array([5, 9]), "pls__max_components": [1, 8]}
    search = GridSearchCV(pipeline, grid, cv=GroupKFold(3), error_score="raise")
    with sklearn.config_context(enable_metadata_routing=True):
        search.fit(frame(DATA), Y, groups=SAMPLES)
    assert search.best_params_["pls__max_components"] == 8
    assert search.best_score_ > 0.9
    treated = search.best_estimator_[:-1].transform(frame(DATA))
    alone = clone(search.best_estimator_[-1]).fit(treated, Y, groups=SAMPLES)
    assert np.array_equal(search.best_estimator_[-1].rmsecv_curve_, alone.rmsecv_curve_)


def test_numeric_column_names_give_the_axis_all_along_a_pipeline():
    table = frame(DATA).drop(columns=DATA.axis[30:45])
    steps = calq.SNV(), calq.SavitzkyGolay(derivative=1), quick("CARS")
    ascending = make_pipeline(*steps).set_output(transform="pandas")
    descending = clone(ascending)
    kept = ascending.fit_transform(table, Y)
    assert kept.equals(descending.fit_transform(table.iloc[:, ::-1], Y).iloc[:, ::-1])
    assert np.array_equal(descending[-1].importance_[::-1], ascending[-1].importance_)
    assert_allclose(kept.columns.astype(float), ascending[-1].variables_)
    before_gap = calq.SavitzkyGolay(derivative=1).fit_transform(
        ascending[0].transform(table).to_numpy()[:, :30]
    )
    assert np.array_equal(ascending[:2].transform(table).to_numpy()[:, :30], before_gap)


def test_spectra_on_another_axis_are_refused():
    pls = calq.PLS().fit(frame(DATA), Y)
    with pytest.raises(ValueError, match="feature names should match"):
        pls.predict(pd.DataFrame(X, columns=DATA.axis + 2))


def test_an_axis_is_the_same_however_its_numbers_are_spelt():
    table = frame(DATA)
    pipeline = make_pipeline(calq.VIP(), calq.PLS()).fit(table, Y)
    pls = calq.PLS().fit(table, Y)
    for axis in (DATA.axis.astype(str), DATA.axis.astype(np.float32)):
        respelt = table.set_axis(axis, axis="columns")
        assert np.array_equal(pls.predict(respelt), pls.predict(table))
        assert np.array_equal(pipeline.predict(respelt), pipeline.predict(table))


@pytest.mark.parametrize("spelling", [float, str])
def test_a_reference_left_among_the_wavelengths_is_refused(spelling):
    table = frame(DATA).rename(columns=spelling).assign(protein=Y)
    with pytest.raises(calq.InputError, match="except: protein"):
        calq.PLS().fit(table, Y)


def test_a_column_transformer_keeps_the_wavelengths():
    table = pd.DataFrame(X, columns=1100 + 2 * np.arange(80))
    halves = make_column_transformer((calq.SNV(), slice(40)), (calq.KeepAll(), slice(40, 80)))
    names = halves.set_output(transform="pandas").fit_transform(table, Y).columns
    assert names[[0, 40]].tolist() == ["snv__1100", "keepall__1180"]


def test_a_typing_error_does_not_turn_measurements_into_classes():
    with pytest.raises(calq.InputError, match=r'row 60: "n\.a\." is not a number'):
        calq.VIP().fit(X, pd.Series([*map(str, Y[:-1]), "n.a."]))


@pytest.mark.parametrize("value", [np.nan, -np.inf, -1.797e308])
def test_an_unusable_value_is_named_by_row_and_column(value):
    spectra = X.copy()
    spectra[4, 6] = value
    with pytest.raises(calq.InputError, match="in row 5, column 7"):
        calq.SNV().fit(X).transform(spectra)


@pytest.mark.parametrize("scale", [1e-130, 1e130])
def test_any_scale_gives_the_same_result_or_a_refusal(scale):
    assert_allclose(calq.MSC().fit_transform(X * scale) / scale, calq.MSC().fit_transform(X))
    with pytest.raises(calq.InputError, match=r"1e.140"):
        calq.Ridge().fit(X * scale**1.5, Y)


def test_the_number_of_components_stops_at_the_rank():
    exact = mixtures(60, 80, constituents=3, noise=0, scatter=0).spectra
    assert calq.PLS(components=10).fit(exact, Y).n_components_ == 3
    assert calq.LDA(components=10).fit(exact, LABELS).n_components_ == 3


def test_a_cv_without_a_method_is_venetian():
    spec, number = (calq.PLS(cv=cv).fit(X, Y) for cv in ({"folds": 3}, 3))
    assert np.array_equal(spec.rmsecv_curve_, number.rmsecv_curve_)


def test_threads_change_neither_the_result_nor_the_row_that_is_blamed():
    assert np.array_equal(calq.EMSC(n_jobs=3).fit_transform(X), calq.EMSC().fit_transform(X))
    with pytest.raises(calq.InputError, match="Row 61: the spectrum is flat"):
        calq.SNV(n_jobs=2).fit_transform(np.vstack([X, np.ones(80)]))


def test_the_blas_limit_lasts_until_its_last_holder_leaves():
    def threads():
        return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}

    with threadpool_limits(2):
        first, second = one_blas_thread(), one_blas_thread()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert threads() == {1}
        second.__exit__(None, None, None)
        assert threads() == {2}


def test_epo_removes_the_package_and_warns_when_it_has_no_pairs():
    data = mixtures(12, 60, scatter=0, noise=0, thicknesses=[1, 3])
    y, thickness = data.columns["c1"].numbers, data.columns["thickness"].numbers
    treated = calq.EPO().fit_transform(data.spectra, y, groups=data.samples, factor=thickness)
    assert_allclose(treated[::2], treated[1::2], atol=1e-12)
    with pytest.warns(UserWarning, match="removes nothing"):
        calq.EPO().fit(data.spectra, y)
