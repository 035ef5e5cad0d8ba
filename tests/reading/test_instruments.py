import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from calq import InputError
from tests.reading.instruments import jcamp, matlab, omnic, opus, spc
from tests.reading.saved import AXIS, IDS, PROTEIN, SPECTRA, cells, notes, read, table

SINGLE = SPECTRA.astype(np.float32)
CLEAN = read(table())


@settings(max_examples=200)
@given(
    st.lists(st.tuples(st.integers(-(10**6), 10**6), st.integers(1, 25)), min_size=2, max_size=12),
    st.booleans(),
    st.sampled_from(["AFFN", "PAC", "SQZ", "SQZDUP", "DIF", "DIFDUP"]),
    st.integers(2, 30),
)
def test_every_jcamp_compression_reads_back(runs, summed, form, per_line):
    values = [value for value, count in runs for _ in range(count)]
    values = np.cumsum(values).tolist() if summed else values
    dataset = read(jcamp(values, form, per_line=per_line))
    np.testing.assert_array_equal(dataset.spectra, [np.array(values) / 2])
    np.testing.assert_allclose(dataset.axis, 1000 + 2 * np.arange(len(values)))


def test_jcamp_blocks_are_samples_with_their_concentrations():
    blocks = [
        jcamp([n, 2, 3], title=f"oil {n}", labels=f"##CONCENTRATIONS= (NCU)\n(fat, {n}.5, %)\n")
        for n in (1, 2)
    ]
    linked = f"##TITLE= oils\n##BLOCKS= 2\n{''.join(blocks)}##END=\n"
    dataset = read(linked)
    assert (dataset.samples, cells(dataset)) == (("oil 1", "oil 2"), {"fat": ["1.5", "2.5"]})
    assert read(linked, signal="OIL 2").spectra.tolist() == [[1, 1, 1.5]]
    with pytest.raises(InputError, match="END is missing"):
        read(f"##TITLE= oils\n##BLOCKS= 2\n{blocks[0]}")


def test_jcamp_points_read_along_their_own_axis():
    dataset = read("##TITLE=a\n##NPOINTS=3\n##XYPOINTS=(XY..XY)\n1, 0.5; 2,0.25\n5,1e-1\n##END=")
    assert (dataset.axis.tolist(), dataset.spectra.tolist()) == ([1, 2, 5], [[0.5, 0.25, 0.1]])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [("1000AJ", "1000AK", "fails its Y check"), ("NPOINTS= 30", "NPOINTS= 31", "holds 30 values")],
)
def test_jcamp_checks_are_enforced(old, new, message):
    with pytest.raises(InputError, match=message):
        read(jcamp(list(range(1, 31)), "DIF").replace(old, new))


@pytest.mark.parametrize("order", "<>")
def test_spc_reads_floats_and_scaled_integers(order):
    dataset = read(spc(SPECTRA, AXIS, order))
    np.testing.assert_array_equal(dataset.spectra, SINGLE)
    np.testing.assert_array_equal(dataset.axis, AXIS)
    for code, bits in (("i4", 32), ("i2", 16)):
        scaled = spc((SPECTRA * 2.0 ** (bits - 4)).round(), AXIS, order, code, exponent=4)
        np.testing.assert_allclose(read(scaled).spectra, SPECTRA, atol=2.0 ** (4 - bits))


def test_omnic_reads_groups_and_leaves_out_a_blanked_region():
    blanked = SPECTRA.copy()
    blanked[:, 3:5] = np.nan
    dataset = read(omnic(blanked[:, ::-1], AXIS[::-1]))
    np.testing.assert_array_equal(dataset.spectra, np.delete(SINGLE, [3, 4], axis=1))
    assert dataset.samples[1] == "scan 1"
    assert "between 1106 and 1108, are blank" in notes(dataset)
    with pytest.raises(InputError, match="interferogram"):
        read(omnic(SPECTRA[:1], AXIS, unit=2))


def test_opus_reads_the_result_unless_another_block_is_asked_for():
    files = {f"corn.{n}": opus(SPECTRA[n], SPECTRA[5], AXIS) for n in range(2)}
    dataset = read({**files, "y.csv": "sample,fat\ncorn,1.5\nrye,2.5"})
    np.testing.assert_array_equal(dataset.spectra, SINGLE[:2])
    assert dataset.samples == ("corn", "corn")
    np.testing.assert_array_equal(read(files, signal="sm").spectra, SINGLE[[5, 5]])


@pytest.mark.parametrize(
    "variables",
    [
        {"X": SPECTRA, "wavelengths": AXIS, "protein": PROTEIN, "names": IDS},
        {"X": SPECTRA.T, "v": AXIS, "protein": PROTEIN, "id": np.array(IDS, dtype=object)},
        {"corn": {"spectra": SPECTRA, "nm": AXIS, "protein": PROTEIN, "sample": IDS}},
        {
            "Matrix": np.column_stack([PROTEIN, SPECTRA]),
            "VarLabels": ["protein", *map(str, AXIS)],
            "ObjLabels": IDS,
        },
    ],
)
def test_matlab_variables_are_told_apart_by_shape(variables):
    assert read(matlab(**variables)).id == CLEAN.id


def test_matlab_with_two_sets_of_spectra_needs_the_option():
    content = matlab(cal=SPECTRA[:4], test=SPECTRA[4:], ycal=PROTEIN[:4], ytest=PROTEIN[4:])
    with pytest.raises(InputError, match=r'"signal" to one of: cal \(4 × 30\), test'):
        read(content)
    assert cells(read(content, signal="test")) == {"ytest": ["8.1", "9.125"]}


def test_matlab_sets_of_equal_size_keep_their_own_references():
    content = matlab(Xcal=SPECTRA[:3], Xval=SPECTRA[3:], Ycal=PROTEIN[:3], Yval=PROTEIN[3:])
    assert list(read(content, signal="Xval").columns) == ["Yval"]


def test_jcamp_after_a_mail_header_is_not_read_as_a_table():
    dataset = read("From: the laboratory\n\n" + jcamp(list(range(100))))
    assert dataset.spectra.tolist() == [[n / 2 for n in range(100)]]


@pytest.mark.parametrize("abscissas", [[4, 3, 2, 1, 0], [0, 0.01, 0.02, 3, 4]])
def test_a_jcamp_table_that_contradicts_its_header_is_refused(abscissas):
    def block(steps):
        lines = "".join(f"{1000 + 100 * step} 0.{n}\n" for n, step in enumerate(steps))
        header = "##TITLE=a\n##FIRSTX=1000\n##LASTX=1400\n##NPOINTS=5\n##XYDATA=(X++(Y..Y))\n"
        return f"{header}{lines}##END=\n"

    assert read(block(range(5))).spectra.tolist() == [[0, 0.1, 0.2, 0.3, 0.4]]
    with pytest.raises(InputError, match="do not run evenly"):
        read(block(abscissas))
