import pytest

from calq import InputError, read_spectra
from calq.reading.summary import summarise
from tests.reading.instruments import jcamp, omnic
from tests.reading.saved import AXIS, IDS, SPECTRA, read


def unit(files, **options):
    return summarise(read(files, **options))["unit"]


def across(label, corner="sample"):
    return [
        [corner, *map(label.format, AXIS)],
        *([i, *row] for i, row in zip(IDS, SPECTRA, strict=True)),
    ]


def down(*above):
    return [*above, *zip(AXIS, SPECTRA[0], strict=True)]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (across("{:g}"), None),
        (across("NIR.{:g} nm"), "nm"),
        (across("{:g}cm-1"), "cm-1"),
        (across("{:g}", "Wavelength (µm)"), "um"),
        (across("{:g}", "Sample (100 um)"), None),
        (down(["Wavelength", "Absorbance"]), None),
        (down(["Wavenumber", "Absorbance"]), "cm-1"),
        (down(["Wavelength", "Absorbance"], ["nm", "a.u."]), "nm"),
        (down(["Laser at 785 nm"], ["x", "Absorbance"]), None),
    ],
)
def test_a_table_has_a_unit_only_where_its_axis_says_so(rows, expected):
    assert unit(rows) == expected
    assert unit(rows, unit="um") == "um"


def test_instruments_files_state_their_unit():
    assert unit(jcamp([1, 2, 3], labels="##XUNITS= NANOMETERS\n")) == "nm"
    assert unit(omnic(SPECTRA, AXIS)) == "cm-1"


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("opus/617262_1TP_C-1_A5.0", "cm-1"),
        ("spc/Ft-ir.spc", "cm-1"),
        ("spc/nir.spc", "nm"),
        ("omnic/spectre.SPA", "cm-1"),
        ("jcamp/PE1800.DX", "cm-1"),
    ],
)
def test_public_files_state_their_unit(shared, name, expected):
    assert summarise(read_spectra(shared / "files" / name))["unit"] == expected


def test_axes_in_different_units_are_refused_even_where_their_numbers_agree():
    files = {"a.csv": down(["nm", "Absorbance"]), "b.csv": down(["cm-1", "Absorbance"])}
    with pytest.raises(InputError, match=r"b\.csv is in cm-1 and a\.csv is in nm"):
        read(files, resample=True)
