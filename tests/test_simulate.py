import numpy as np
import pytest
from numpy.testing import assert_allclose

import calq
from calq.axis import Axis
from calq.cross_validation import LeaveOneOut
from calq.models.pls import PLS
from calq.problem import Problem
from calq.simulate import mixtures

CLEAN = {"scatter": 0, "noise": 0}


def coefficients(data):
    reference, axis = data.columns["c1"].numbers, Axis.whole(data.axis)
    problem = Problem(data.spectra, reference, data.groups, axis, cv=LeaveOneOut(rule="minimum"))
    return PLS().fit(problem, PLS().tune(problem).setting)["coefficients"][0]


def cosine(a, b):
    return abs(a @ b) / np.linalg.norm(a) / np.linalg.norm(b)


@pytest.mark.parametrize("constituents", [1, 3])
def test_a_calibration_on_several_thicknesses_is_orthogonal_to_the_package(constituents):
    one, four = (
        mixtures(30, 200, constituents=constituents, thicknesses=thicknesses, **CLEAN)
        for thicknesses in ([1], [1, 2, 3, 4])
    )
    assert cosine(coefficients(one), one.package_spectrum) > 0.01
    assert cosine(coefficients(four), four.package_spectrum) < 1e-8
    assert coefficients(four) @ four.pure_spectra[0] == pytest.approx(1, abs=1e-8)


def test_without_scatter_and_noise_the_columns_explain_the_spectra():
    data = mixtures(8, 50, adulterant=0.2, thicknesses=[1, 2.5], replicates=2, **CLEAN)
    names = ["c1", "c2", "c3", "adulterant", "thickness"]
    amounts = np.array([data.columns[name].numbers for name in names]).T
    shapes = np.vstack([data.pure_spectra, data.adulterant_spectrum, data.package_spectrum])
    assert_allclose(data.spectra, amounts @ shapes)
    assert np.array_equal(data.groups, np.repeat(np.arange(8), 4))
    assert np.array_equal(data.columns["label"].labels == "adulterated", amounts[:, 3] >= 0.02)
    assert amounts[:, 3].max() <= 0.2


def test_noise_has_the_stated_size_and_changes_nothing_else():
    added = mixtures(noise=0.01).spectra - mixtures(noise=0).spectra
    assert added.std() == pytest.approx(0.01, rel=0.02)


def test_scatter_is_a_gain_and_a_straight_baseline():
    clean, scattered = mixtures(400, 60, **CLEAN), mixtures(400, 60, scatter=0.1, noise=0)
    gains = []
    for plain, spectrum in zip(clean.spectra, scattered.spectra, strict=True):
        terms = np.column_stack([plain, np.ones(60), clean.axis])
        fitted = np.linalg.lstsq(terms, spectrum)[0]
        assert_allclose(terms @ fitted, spectrum, atol=1e-10)
        gains.append(fitted[0])
    assert np.log(gains).std() == pytest.approx(0.1, rel=0.1)


def test_the_seed_draws_the_samples_and_the_material_the_pure_spectra():
    assert mixtures().id == mixtures().id != mixtures(seed=1).id
    assert np.array_equal(mixtures().pure_spectra, mixtures(seed=1).pure_spectra)
    assert not np.allclose(mixtures().pure_spectra, mixtures(material=1).pure_spectra)


def test_a_saved_table_reads_back_the_same(tmp_path):
    data = calq.simulate.mixtures(6, 40, replicates=2, adulterant=0.3, thicknesses=[1, 2])
    data.to_csv(tmp_path / "mixtures.csv")
    read = calq.read_spectra(tmp_path / "mixtures.csv")
    assert np.array_equal(read.spectra, data.spectra)
    assert np.array_equal(read.axis, data.axis)
    assert read.samples == data.samples
    for name, column in data.columns.items():
        assert list(read.columns[name].labels) == list(column.labels)


@pytest.mark.parametrize("wrong", [{"samples": 0}, {"noise": -1}, {"adulterant": 20}])
def test_an_impossible_setting_is_refused(wrong):
    with pytest.raises(calq.InputError, match=next(iter(wrong))):
        mixtures(**wrong)
