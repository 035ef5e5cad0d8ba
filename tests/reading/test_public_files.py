"""Unmodified public files, against values that other readers gave."""

import csv

import numpy as np
import pandas as pd
import pytest

from calq import InputError, read_spectra
from tests.reading.saved import cells, notes


def test_each_file_gives_its_expected_values(shared):
    lines = (shared / "files/expected.tsv").read_text().splitlines()
    expectations = list(csv.DictReader(lines, delimiter="\t"))
    assert expectations
    for expected in expectations:
        name = expected["file"]
        dataset = read_spectra(shared / "files" / name)
        assert dataset.spectra.shape == (int(expected["rows"]), int(expected["points"])), name
        ends = [float(expected["first_x"]), float(expected["last_x"])]
        nearest = [np.abs(dataset.axis - x).argmin() for x in ends]
        assert dataset.axis[nearest] == pytest.approx(ends, rel=1e-6), name
        first = pytest.approx(float(expected["first_y"]), rel=1e-5)
        assert dataset.spectra[0, nearest[0]] == first, name


def test_the_clean_tables_read_as_pandas_reads_them(shared):
    for path in (shared / "data").glob("*.csv"):
        dataset, frame = read_spectra(path), pd.read_csv(path)
        labels = sorted((name for name in frame if name[0].isdigit()), key=float)
        np.testing.assert_allclose(dataset.spectra, frame[labels], rtol=1e-12)
        assert list(dataset.samples) == list(frame["sample"])
        assert list(dataset.columns) == list(frame.columns[1 : -len(labels)])
        for name, column in dataset.columns.items():
            if column.numeric:
                np.testing.assert_allclose(column.numbers, frame[name], rtol=1e-12)
            else:
                assert list(column.cells) == list(frame[name])


@pytest.mark.parametrize(
    ("names", "column", "first"),
    [
        (["text/Micronir1700rep1.CSV", "text/References.csv"], "TS", "4.76"),
        (["text/datspir_X.csv", "text/datspir_Y.csv"], "dm", "89.43"),
        (["text/FISK-110.0.csv", "text/FISK-10.0.csv", "text/wet-chem-data.csv"], "Bsi", "11.82"),
        (["xlsx/tecator.xlsx"], "fat", "22.5"),
    ],
)
def test_pairs_are_joined(shared, names, column, first):
    dataset = read_spectra([shared / "files" / name for name in names])
    assert cells(dataset)[column][0] == first
    assert ("row order" in notes(dataset)) == (len(names) == 1)


@pytest.mark.parametrize(
    ("name", "signal", "shape"),
    [
        ("jcamp/compound.jdx", "3", (1, 3951)),
        ("spc/m_xyxy.spc", "1", (1, 8)),
        ("omnic/interfero.SPA", "interferogram", (1, 4160)),
        ("mat/eigenvector_corn.mat", "mp5spec", (80, 700)),
    ],
)
def test_an_ambiguous_file_names_the_option_that_settles_it(shared, name, signal, shape):
    with pytest.raises(InputError, match='"signal"'):
        read_spectra(shared / "files" / name)
    assert read_spectra(shared / "files" / name, signal=signal).spectra.shape == shape


@pytest.mark.parametrize(
    ("name", "shape", "columns"),
    [
        ("spc/m_ordz.spc", (10, 857), []),
        ("mat/NIRdata_tablets.mat", (310, 404), ["active (%w/w)", "Type", "Scale"]),
        ("text/avasoft8.txt", (1, 401), []),
        ("text/Honey2021.csv", (165, 450), []),
    ],
)
def test_hard_files_read(shared, name, shape, columns):
    dataset = read_spectra(shared / "files" / name)
    assert (dataset.spectra.shape, list(dataset.columns)) == (shape, columns)


def test_one_data_set_in_two_formats_agrees(shared):
    corn = read_spectra(shared / "files/mat/eigenvector_corn.mat", signal="m5spec")
    clean = read_spectra(shared / "data/corn_m5.csv")
    np.testing.assert_allclose(corn.spectra, clean.spectra)
    assert cells(corn)["Protein"] == cells(clean)["protein"]
    olive = read_spectra(shared / "files/text/FTIR_Spectra_olive_oils.csv")
    clean = read_spectra(shared / "data/olive_origin.csv")
    np.testing.assert_array_equal(olive.groups, clean.groups)
    assert cells(olive)["label"] == cells(clean)["origin"]
