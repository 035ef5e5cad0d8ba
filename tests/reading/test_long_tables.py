"""Long tables that pandas made read as the wide ones they came from."""

import pandas as pd
import pytest

from calq import InputError, read_spectra
from tests.reading.saved import as_workbook, read, table

WIDE = pd.DataFrame(table()[1:], columns=table()[0])
MELTED = WIDE.melt(["sample", "protein"])
LONG = MELTED.set_axis(["sample", "protein", "wavelength", "absorbance"], axis=1).sort_values(
    ["sample", "wavelength"]
)
FORMS = {
    "melted": lambda: MELTED.to_csv(),
    "R's names": lambda: MELTED.assign(variable="X" + MELTED.variable.astype(str)).to_csv(),
    "by sample": lambda: LONG.to_csv(index=False),
    "axis first": lambda: LONG.iloc[:, [2, 3, 0, 1]].to_csv(index=False, sep=";"),
    "second unit": lambda: LONG.assign(wavenumber=1e7 / LONG.wavelength).to_csv(),
    "raw signal": lambda: LONG.assign(counts=range(len(LONG))).to_csv(index=False),
    "workbook": lambda: as_workbook({"Data": [list(LONG), *LONG.to_numpy().tolist()]}),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_long_table_reads_as_the_wide_one(form):
    assert read(FORMS[form]()).id == read(table()).id


def test_a_long_frame_reads_as_the_wide_one():
    assert read_spectra(LONG).id == read(table()).id


def test_a_wavelength_that_comes_again_starts_a_replicate():
    wide = WIDE.drop(columns="protein").assign(sample=list("aaabbb"))
    assert read_spectra(wide.melt("sample")).id == read_spectra(wide).id


def test_a_missing_point_is_refused():
    with pytest.raises(InputError, match="row 32 starts a spectrum that has no value at 1104"):
        read(LONG.drop(LONG.index[32]).to_csv(index=False))


def test_one_of_several_signals_is_asked_for():
    content = LONG.assign(reflectance=10**-LONG.absorbance).to_csv(index=False)
    with pytest.raises(InputError, match='"signal" to one of: absorbance, reflectance'):
        read(content)
    assert read(content, signal="absorbance").id == read(table()).id
