import gzip
import io

import numpy as np
import pandas as pd
import pytest

from calq import InputError, read_spectra
from calq.reading import Upload
from tests.reading.saved import (
    AXIS,
    IDS,
    PROTEIN,
    SPECTRA,
    as_text,
    as_workbook,
    as_zip,
    cells,
    notes,
    read,
    table,
    transposed,
)

CLEAN = read(table())
REFERENCES = [["Sample", "protein"], *map(list, zip(IDS, PROTEIN, strict=True))]
KEYED, BARE = table(references=False), table(ids=None, references=False)


def single(row, axis=AXIS, header=()):
    return as_text([*header, *np.column_stack([axis, SPECTRA[row]]).tolist()])


SINGLES = {f"{name}.csv": single(row) for row, name in enumerate(IDS)}


@pytest.mark.parametrize(
    "references",
    [
        REFERENCES[:1] + REFERENCES[:0:-1],
        [["Wet chemistry"], [], *REFERENCES],
        [["Laboratory:", "North"], ["Date:", "2024-05-01"], [], *REFERENCES],
        [REFERENCES[0], ["", "%"], *REFERENCES[1:], ["Mean", 8.8]],
        [["ID", "protein"], *([name.upper().lstrip("0"), y] for name, y in REFERENCES[1:])],
        [row[::-1] for row in REFERENCES],
        REFERENCES + REFERENCES[1:2],
        as_text(REFERENCES, ";", ","),
    ],
)
def test_references_join_by_id(references):
    assert read({"y.csv": references, "x.csv": KEYED}).id == CLEAN.id


@pytest.mark.parametrize("stem", ["CM", "CM_", "CM-"])
def test_a_first_sample_named_like_a_unit_keeps_its_row(stem):
    ids = [f"{stem}{number}" for number in range(1, len(IDS) + 1)]
    files = {f"{name}.csv": single(row) for row, name in enumerate(ids)}
    others = [[name, "south", y] for name, y in zip(ids[1:], PROTEIN[1:], strict=True)]
    files["y.csv"] = [["id", "origin", "protein"], [ids[0], "north", ""], *others]
    assert cells(read(files))["origin"] == ["north", *["south"] * len(others)]


@pytest.mark.parametrize("remark", ["dry; sieved", "a|b", "sieves 0.5,1.0", "word " * 200])
@pytest.mark.parametrize("separator", ",;")
def test_punctuation_in_remarks_is_no_separator(remark, separator):
    references = [[*REFERENCES[0], "remark"], *([*row, remark] for row in REFERENCES[1:])]
    dataset = read({"x.csv": KEYED, "y.csv": as_text(references, separator)})
    assert cells(dataset) == cells(CLEAN) | {"remark": [remark.strip()] * 6}


def test_references_named_like_a_long_table_are_none():
    rows = [["sample", "peak wavelength", "absorbance"], *([a, 520, b] for a, b in REFERENCES[1:])]
    assert cells(read({"x.csv": KEYED, "y.csv": rows}))["absorbance"] == cells(CLEAN)["protein"]


def test_unmatched_ids_are_listed_both_ways():
    dataset = read({"x.csv": KEYED, "y.csv": [*REFERENCES[:-1], ["z9", 1.0]]})
    assert cells(dataset)["protein"][-1] == ""
    assert "no row for these spectra: b2" in notes(dataset)
    assert "rows with no spectrum: z9" in notes(dataset)


@pytest.mark.parametrize("mark", ".,")
def test_row_order_joins_only_where_neither_side_has_ids(mark):
    column = as_text([row[1:] for row in REFERENCES], ";", mark)
    dataset = read({"x.csv": BARE, "y.csv": column})
    assert cells(dataset) == cells(CLEAN)
    assert "by row order" in notes(dataset)
    for files in ({"x.csv": KEYED, "y.csv": column}, {"x.csv": BARE, "y.csv": REFERENCES}):
        with pytest.raises(InputError, match='option "join"'):
            read(files)
        assert read(files, join="order").id == CLEAN.id


@pytest.mark.parametrize(
    ("message", "files"),
    [
        ("5 rows for 6 spectra", {"x.csv": BARE, "y.csv": [row[1:] for row in REFERENCES[:-1]]}),
        ("No sample id of y.csv", {"x.csv": KEYED, "y.csv": [["id", "fat"], ["z", 1.0]]}),
        (
            'row 4 and y.csv, row 8 are both for "a1"',
            {"x": KEYED, "y.csv": [*REFERENCES, ["a1", 1.0]]},
        ),
        ("but already", {"x.csv": table(), "y.csv": [["id", "Protein"], ["a1", 1.0]]}),
        (
            "no sample ids in x.csv",
            {
                "x.csv": [[n, *row] for n, row in zip(["", *range(6)], BARE, strict=True)],
                "y.csv": [["id", "fat"], *([n, 1.5 * n] for n in range(1, 7))],
            },
        ),
        ("The axes differ.*resample", {"a.csv": single(0), "b.csv": single(1, AXIS + 1)}),
        (
            "a.csv holds absorbance and b.csv holds transmittance",
            {"a.csv": single(0, header=[["nm", "Abs"]]), "b.csv": single(1, header=[["nm", "%T"]])},
        ),
        (
            "a.csv holds absorbance and b.txt holds transmittance",
            {
                "a.csv": single(0, header=[["Created as New Dataset", "corn"], ["cm-1", "A"]]),
                "b.txt": single(1, header=[["##YUNITS=%T"]]),
            },
        ),
        ("all.zip/b.csv is empty", {"all.zip": as_zip({"a.csv": single(0), "b.csv": b""})}),
    ],
)
def test_what_cannot_be_combined_is_refused(message, files):
    with pytest.raises(InputError, match=message):
        read(files)


def test_numbered_references_are_not_taken_for_a_spectrum():
    ids = [str(n) for n in range(1001, 1007)]
    references = [["Lab no", "protein"], *map(list, zip(ids, PROTEIN, strict=True))]
    dataset = read({"x.csv": table(ids, references=False), "y.csv": references})
    assert dataset.id == read(table(ids)).id


def test_the_option_references_names_a_table_that_looks_like_spectra():
    references = [["id", "310", "320", "330"], *([name, 1.0, 2.0, 3.0] for name in IDS)]
    with pytest.raises(InputError, match='"references"'):
        read({"x.csv": KEYED, "y.csv": references})
    dataset = read({"x.csv": KEYED, "y.csv": references}, references="y.csv")
    assert list(dataset.columns) == ["310", "320", "330"]


def test_a_stated_layout_leaves_the_references_alone():
    assert read({"x.csv": transposed(KEYED), "y.csv": REFERENCES}, layout="columns").id == CLEAN.id


def test_files_a_folder_and_a_zip_give_one_dataset(tmp_path):
    files = {**SINGLES, "references.csv": as_text(REFERENCES)}
    litter = {
        ".DS_Store": b"\0",
        "photo.jpg": b"\xff\0",
        "about.txt": b"Corn of 2024\nBy the lab\n",
    }
    for name, content in {**files, **litter}.items():
        (tmp_path / name).write_bytes(content)
    packed = as_zip({f"corn/{name}": content for name, content in {**files, **litter}.items()})
    assert read(files).id == read_spectra(tmp_path).id == read({"a.zip": packed}).id == CLEAN.id
    assert read({"a.zip": as_zip({"b.zip": packed})}).places[0] == "a.zip/b.zip/corn/007.csv"
    assert "photo.jpg" in notes(read_spectra(tmp_path))
    assert read({"a.csv.gz": gzip.compress(as_text(table()))}).id == CLEAN.id


def test_the_references_say_which_files_are_replicates():
    references = [["file", "sample", "fat"], *([f"{name}.csv", name[0], 1.0] for name in IDS)]
    assert read({**SINGLES, "y.csv": references}).samples == ("0", "0", "a", "a", "b", "b")


@pytest.mark.parametrize("form", ["{}_{}.csv", "{}.{}.dpt", "{}/{}.csv"])
def test_replicate_files_join_by_their_common_name(form):
    files = {form.format(name, n): single(n) for name in ("x-1", "x-2") for n in range(2)}
    dataset = read({**files, "y.csv": [["id", "fat"], ["x-2", 2.5], ["x-1", 1.5]]})
    assert dataset.samples == ("x-1", "x-1", "x-2", "x-2")
    assert cells(dataset)["fat"] == ["1.5", "1.5", "2.5", "2.5"]


def test_files_of_one_name_in_two_folders_are_two_samples():
    dataset = read({"a.zip": as_zip({"pure/1.csv": single(0), "mixed/1.csv": single(1)})})
    assert dataset.samples == ("mixed/1.csv", "pure/1.csv")
    assert cells(dataset) == {"folder": ["mixed", "pure"]}


def test_different_axes_are_interpolated_on_request():
    dataset = read({"a.csv": single(0), "b.csv": single(1, AXIS + 1)}, resample=True)
    np.testing.assert_array_equal(dataset.axis, AXIS[1:])
    np.testing.assert_allclose(dataset.spectra[1], (SPECTRA[1, 1:] + SPECTRA[1, :-1]) / 2)


def test_references_on_a_second_sheet_join():
    book = as_workbook(
        {"Y": REFERENCES, "Notes": [["By", "the lab"], ["On", "Monday"]], "X": KEYED}
    )
    assert read({"a.xlsx": book}).id == read({"a.xlsx": book}, layout="rows").id == CLEAN.id


def test_data_frames_and_parquet_files_read_like_their_csv():
    frame = pd.DataFrame(table()[1:], columns=table()[0])
    indexed = frame.set_index("sample")
    for one in (frame, indexed, frame.set_axis(range(10, 16))):
        assert read_spectra(one).id == CLEAN.id
        assert read({"a.parquet": one.rename(columns=str).to_parquet()}).id == CLEAN.id
    assert read_spectra(indexed.drop(columns="protein"), indexed["protein"]).id == CLEAN.id
    down = pd.DataFrame(SPECTRA.T, index=AXIS, columns=IDS)
    assert read_spectra(down).id == read(KEYED).id
    frame.iloc[2, 4] = np.nan
    with pytest.raises(InputError, match="row 3, column 1104: the value is missing"):
        read_spectra(frame)


def test_arrays_read_along_their_axis():
    assert read_spectra(SPECTRA[:, ::-1], axis=AXIS[::-1]).id == read(BARE).id
    assert read_spectra(SPECTRA.tolist(), axis=AXIS.tolist()).id == read(BARE).id
    assert read_spectra(pd.DataFrame(SPECTRA), axis=AXIS).id == read(BARE).id
    np.testing.assert_array_equal(read_spectra(pd.DataFrame(SPECTRA)).spectra, SPECTRA)
    assert read_spectra(SPECTRA[0]).rows == 1
    for wrong in ([[1, 2], [3]], np.ones((2, 2, 2)), np.array([[1, np.inf]]), object(), []):
        with pytest.raises(InputError):
            read_spectra(wrong)
    with pytest.raises(InputError, match="The axis has 29 values"):
        read_spectra(SPECTRA, axis=AXIS[1:])


def test_an_upload_stays_open_and_need_not_be_seekable():
    class Pipe(io.BytesIO):
        def seekable(self):
            return False

    for stream in (io.BytesIO(as_text(table())), Pipe(as_text(table()))):
        assert read_spectra(Upload("a.csv", stream)).id == CLEAN.id
        assert not stream.closed


def test_a_name_is_never_fetched_and_a_missing_path_is_named():
    with pytest.raises(InputError, match="cannot be read: no such file"):
        read_spectra("https://calq.invalid/a.csv")
