import numpy as np
import pytest

from calq import InputError
from calq.reading.summary import summarise
from tests.reading.saved import (
    AXIS,
    IDS,
    SPECTRA,
    as_old_workbook,
    as_text,
    as_workbook,
    cells,
    make_spectra,
    notes,
    read,
    table,
    transposed,
)

CLEAN = read(table())
LINES = as_text(table(), lineterminator="\n").decode().splitlines()


def changed(row, column, cell, rows=None):
    rows = rows or table()
    rows[row][column] = cell
    return rows


def with_column(name, values, **options):
    rows = [[*row[:2], cell, *row[2:]] for row, cell in zip(table(), [name, *values], strict=True)]
    return read(as_text(rows, options.pop("separator", ",")), **options)


def test_a_clean_table_gives_its_values_and_places():
    np.testing.assert_array_equal(CLEAN.spectra, SPECTRA)
    np.testing.assert_array_equal(CLEAN.axis, AXIS)
    assert list(CLEAN.samples) == IDS
    assert cells(CLEAN) == {"protein": ["8.746", "9.5", "10", "7.25", "8.1", "9.125"]}
    assert CLEAN.places[0] == "data.csv, row 2"
    assert CLEAN.spectra.flags.c_contiguous


def test_the_summary_says_what_was_understood():
    summary = summarise(read(changed(2, 1, "", table(ids=["a", "a", "a", "b", "b", "c"]))))
    assert (summary["samples"], summary["replicates"], summary["sample_column"]) == (3, 3, "sample")
    assert summary["columns"] == [
        {"name": "protein", "kind": "numeric", "missing": 1, "min": 7.25, "max": 10.0}
    ]


HEADER, *BODY = table()
SAME = {
    "separator line": "\n".join(["sep=,", *LINES]),
    "aligned with spaces": "\n".join("  " + line.replace(",", "   ") for line in LINES),
    "spaces after commas": "\n".join(line.replace(",", ", ") for line in LINES),
    "commented header": "\n".join(["# " + LINES[0], *LINES[1:]]),
    "comment between rows": "\n".join([*LINES[:3], "# lamp changed, 2, 3", *LINES[3:]]),
    "pasted together": "\n".join(LINES[:3] + LINES[:1] + LINES[3:]),
    "separator ending the data rows": "\n".join([LINES[0], *(line + "," for line in LINES[1:])]),
    "separator ending the header": "\n".join([LINES[0] + ",", *LINES[1:]]),
    "end-of-file mark": "\n".join(LINES) + "\n\x1a",
    "R's row names": "\n".join([LINES[0], *(f"{n},{line}" for n, line in enumerate(LINES[1:], 1))]),
    "readr's index": [
        [n, *row[2:], *row[:2]] for n, row in zip([0, *range(6)], table(), strict=True)
    ],
    "totals": [*table(), ["Total", 52.7, *SPECTRA.sum(axis=0).tolist()]],
    "units": [HEADER, ["", "%", *["AU"] * len(AXIS)], *BODY],
    "groups": [["Info", "", "Spectra", *[""] * (len(AXIS) - 1)], *table()],
    "two header rows": [["sample", "protein", "Absorbance"], ["", "", *HEADER[2:]], *BODY],
    "two units": [HEADER, ["", "", *(1e7 / AXIS).round(1).tolist()], *BODY],
    "bands above wavelengths": [
        ["sample", "protein", *(f"band{n}" for n in range(1, len(AXIS) + 1))],
        ["", "", *HEADER[2:]],
        *BODY,
    ],
    "empty column": [[*row[:9], "", *row[9:]] for row in table()],
    "shuffled axis": [[*row[:2], *row[2::2], *row[:2:-2]] for row in table()],
    "grouped thousands": as_text([["sample", "protein", *(f"{x:,.1f}" for x in AXIS)], *BODY]),
    "transposed": transposed(table()),
    "transposed with an axis title": [
        *transposed(table())[:2],
        ["Wavelength (nm)"],
        *transposed(table())[2:],
    ],
}


@pytest.mark.parametrize("way", SAME)
def test_the_same_content_saved_another_way_has_the_same_id(way):
    assert read(SAME[way]).id == CLEAN.id


REFUSED = {
    'row 3, column 1104: "n.a." is not a number': changed(2, 4, "n.a."),
    'row 3, column 1104: "inf" is not a number': changed(2, 4, "inf"),
    "row 3, column 1104: the value is missing": changed(2, 4, ""),
    "row 2, column 1100: .0.1x. is not a number": changed(1, 2, "0.1x"),
    'row 1, column 9: "11l2" stands among the wavelengths': changed(0, 8, "11l2"),
    'row 1, column 9: "" is not a wavelength': changed(0, 8, ""),
    "row 1, column 32 has no name": changed(0, -1, ""),
    "1102 is on the axis twice": changed(0, 4, 1102),
    "row 4 has no sample id": changed(3, 0, ""),
    "row 7 has 20 cells, but the table has 32": [*table()[:-1], table()[-1][:20]],
    "row 2 has 33 cells": "\n".join([LINES[0], "x," + LINES[1], *LINES[2:]]),
    "row 2 has 63 cells": "\n".join([LINES[0], *(line.replace(".", ",") for line in LINES[1:])]),
    "row 3: a quotation mark": "\n".join([*LINES[:2], '"' + LINES[2], *LINES[3:]]),
    "a header but no spectra": table()[:1],
    "is empty": "\n\n",
    'row 6, column 1: "11O6" is not a wavelength': changed(5, 0, "11O6", transposed(table())),
    'row 3, column 1: "x 1100 y" is not': changed(2, 0, "x 1100 y", transposed(table())),
    "seem also to be decimal marks": "\n".join(f"{x},5,0,0{x}" for x in range(400, 440)),
    "two sets of spectra": [
        [*(f"{kind}{x:g}" for kind in ("nir", "mir") for x in AXIS)],
        *np.hstack([SPECTRA, SPECTRA]).tolist(),
    ],
    "is on the axis twice": [
        ["wavelength", "value"],
        *([x, y] for row in SPECTRA.tolist() for x, y in zip(AXIS.tolist(), row, strict=True)),
    ],
    "No spectra were found": [["id", "Ca", "K", "Mg"], ["a", 150, 400, 900], ["b", 10, 20, 30]],
}


@pytest.mark.parametrize("message", REFUSED)
def test_a_broken_table_is_refused_with_its_place_and_cause(message):
    with pytest.raises(InputError, match=message) as refusal:
        read(REFUSED[message])
    assert "data.csv" in str(refusal.value)


@pytest.mark.parametrize("cell", ["x", "", "1e999", "0x10", "1_0"])
def test_a_bad_cell_deep_in_a_large_table_is_found(cell):
    rows = [["id", *range(1000, 1600)]]
    rows += [[f"s{n}", *["0.25"] * 600] for n in range(2200)]
    with pytest.raises(InputError, match="row 2101, column 1299"):
        read(changed(2100, 300, cell, rows))


@pytest.mark.parametrize("dialect", [(",", "."), (";", ",")])
def test_a_large_table_reads_to_the_last_digit(dialect):
    spectra = make_spectra(2000, 600)
    rows = [[*range(1000, 1600), "y"], *([*row, 1.5] for row in spectra.tolist())]
    content = as_text(rows, *dialect)
    np.testing.assert_array_equal(read(content).spectra, spectra)
    padded = content.replace(dialect[0].encode(), f"{dialect[0]} ".encode())
    np.testing.assert_array_equal(read(padded).spectra, spectra)


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (["1.50", "NA", "n.d.", "#DIV/0!", "2e1", "-"], ["1.5", "", "", "", "20", ""]),
        (["1", "2", "<0.1", "4", "five", "6"], ["1", "2", "<0.1", "4", "five", "6"]),
        (["none", "None", "oil", "NA", "oil", "none"], ["none", "none", "oil", "", "oil", "none"]),
        (["EU", "NA", "AS", "EU", "NA", "AS"], ["EU", "NA", "AS", "EU", "NA", "AS"]),
        (["Aa", "aa", "AA", "+", "-", "Aa"], ["Aa", "aa", "AA", "+", "-", "Aa"]),
        (["1 %", "2.5%", "3 %", "", "5 %", "6 %"], ["1", "2.5", "3", "", "5", "6"]),
        (
            ["998", "1,234", "1,234.5", "−2", "１２", "0"],
            ["998", "1234", "1234.5", "-2", "12", "0"],
        ),
        (["1,5", "2,125", "3", "4", "5", "6"], ["1.5", "2.125", "3", "4", "5", "6"]),
        (["1.5", "2,125", "3", "4", "5", "6"], ["1.5", "2,125", "3", "4", "5", "6"]),
        (["1", "-9.973E+23", "3", "4", "5", "6"], ["1", "", "3", "4", "5", "6"]),
        (
            ["ｒｙｅ", "rye", "rye", "O\u0308l\xa0x", "Öl x", "b"],
            ["rye"] * 3 + ["Öl x"] * 2 + ["b"],
        ),
        (["1", "-999", "3", "4", "5", "01"], ["1", "", "3", "4", "5", "01"]),
    ],
)
def test_reference_cells_are_normalised_and_strays_are_kept(written, meant):
    assert cells(with_column("y", written))["y"] == meant


def test_a_number_with_two_readings_needs_the_option():
    written = ["1,234", "2,345", "3,456", "4,567", "5,678", "6,789"]
    with pytest.raises(InputError, match=r'row 2, "y": "1,234" could be 1.234 or 1234.*"decimal"'):
        with_column("y", written, separator="\t")
    assert cells(with_column("y", written, separator="\t", decimal="point"))["y"][0] == "1234"


def test_further_spellings_of_missing_can_be_given():
    dataset = with_column("y", ["0.0", "1", "2", "lost", "4", "5"], missing="0, lost")
    assert cells(dataset)["y"] == ["", "1", "2", "", "4", "5"]


def one_column(name, values, **options):
    spectra = make_spectra(len(values), len(AXIS)).tolist()
    rows = [
        [name, *AXIS.tolist()],
        *([cell, *row] for cell, row in zip(values, spectra, strict=True)),
    ]
    return read(rows, **options)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("Sample No.", ["101", "102", "103"] * 12),
        ("Probe", ["1.1", "1.10", "1.2"]),
        ("", ["11", "12", "15"]),
        ("vial", ["001", "002", "003"]),
        ("TreeID", ["5", "9", "2"]),
        ("wine", [f"W{n // 3}" for n in range(30)]),
    ],
)
def test_ids_are_no_target(name, values):
    dataset = one_column(name, values)
    assert (list(dataset.samples), cells(dataset)) == (values, {})


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("Sample", ["pure", "adulterated"] * 15),
        ("name", ["wheat", "rye", "oats"] * 5),
        ("variety", ["wheat", "rye", "oats"]),
        ("quality", ["average", "good", "good", "average"]),
        ("lipid", ["1", "2", "3"]),
        ("class_id", ["1", "2"] * 9),
        ("", ["wheat", "rye"] * 9),
        ("measured", ["2024-01-01", "2024-01-02"]),
    ],
)
def test_labels_and_references_are_no_ids(name, values):
    dataset = one_column(name, values)
    assert list(cells(dataset).values()) == [values]
    assert len(set(dataset.samples)) == len(values)


def test_the_option_ids_overrides_the_guess():
    assert one_column("variety", ["rye", "rye", "oats"], ids=" VARIETY").samples[:2] == ("rye",) * 2
    dataset = one_column("sample", ["rye", "rye", "oats"], ids="none")
    assert (dataset.samples, cells(dataset)) == (
        ("1", "2", "3"),
        {"sample": ["rye", "rye", "oats"]},
    )
    with pytest.raises(InputError, match=r'no column "smaple".*Did you mean "sample"'):
        read(table(), ids="smaple")


@pytest.mark.parametrize("rows", [1, 2])
def test_a_few_bare_rows_read_for_prediction(rows):
    dataset = read(table(ids=None, references=False)[: rows + 1])
    np.testing.assert_array_equal(dataset.spectra, SPECTRA[:rows])
    np.testing.assert_array_equal(dataset.axis, AXIS)


@pytest.mark.parametrize("down", [False, True])
def test_a_bare_matrix_is_oriented_by_its_smoothness(down):
    spectra = make_spectra(20, 60)
    dataset = read((spectra.T if down else spectra).tolist())
    np.testing.assert_array_equal(dataset.spectra, spectra)
    assert "gives no wavelengths" in notes(dataset)


def test_a_matrix_that_could_run_either_way_needs_the_option():
    noise = np.random.default_rng(0).random((20, 30)).round(4)
    with pytest.raises(InputError, match='option "layout"'):
        read(noise.tolist())
    np.testing.assert_array_equal(read(noise.tolist(), layout="columns").spectra, noise.T)
    np.testing.assert_array_equal(read(noise.tolist(), layout="rows").spectra, noise)


def test_a_reference_inside_a_bare_matrix_is_not_taken_for_a_point():
    rows = [row[1:] for row in BODY]
    with pytest.raises(InputError, match="2:31 leaves those out"):
        read(rows)
    dataset = read(rows, spectra="2:31")
    np.testing.assert_array_equal(dataset.spectra, SPECTRA)
    assert cells(dataset) == {"column 1": cells(CLEAN)["protein"]}


def test_the_option_spectra_cuts_the_axis():
    dataset = read(table(), spectra="1104:1110")
    assert (dataset.axis.tolist(), list(dataset.columns)) == ([1104, 1106, 1108, 1110], ["protein"])


def test_pairs_of_axis_and_spectrum_columns_read_as_samples():
    columns = []
    for name, spectrum in zip(IDS, SPECTRA.tolist(), strict=True):
        columns += [[name, "Wavelength (nm)", *AXIS.tolist()], ["", "Abs", *spectrum]]
    assert read(transposed(columns)).id == read(table(references=False)).id
    columns[2][2:] = (AXIS + 0.01).tolist()
    assert read(transposed(columns)).id == read(table(references=False)).id
    columns[2][2:] = (AXIS + 0.7).tolist()
    with pytest.raises(InputError, match="column 3 starts a second axis"):
        read(transposed(columns))


def test_one_of_several_signals_is_chosen_or_asked_for():
    def signals(*names):
        return [["nm", *names], *np.column_stack([AXIS, *SPECTRA[: len(names)]]).tolist()]

    np.testing.assert_array_equal(read(signals("Dark", "Absorbance")).spectra, SPECTRA[1:2])
    with pytest.raises(InputError, match='"signal" to one of: Absorbance, %T'):
        read(signals("Absorbance", "%T"))
    np.testing.assert_array_equal(read(signals("Abs", "%T"), signal="%t").spectra, SPECTRA[1:2])
    assert read(signals("A", "R", "T")).samples == ("A", "R", "T")


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        ("utf-8", "°C"),
        ("utf-8", "−x"),
        ("cp1252", "Temp (°C)"),
        ("cp1252", "Eiweiß Größe"),
        ("cp1252", "Protéine µg"),
        ("cp1251", "Содержание белка"),
        ("cp932", "タンパク質"),
        ("cp1252", "Umidità"),
        ("cp1251", "Белок"),
        ("gb18030", "蛋白质含量"),
        ("cp949", "단백질"),
        ("utf-16-le", "Öl"),
        ("utf-32", "Öl"),
    ],
)
def test_names_survive_their_encoding(encoding, name):
    assert list(read(as_text(changed(0, 1, name), encoding=encoding)).columns) == [name]


def test_the_encoding_and_separator_can_be_stated():
    content = as_text(changed(0, 1, "białko"), ":", encoding="cp1250")
    assert list(read(content, encoding="cp1250", separator=":").columns) == ["białko"]
    for wrong in ("nonsense", "zip", "utf-8"):
        with pytest.raises(InputError, match="encoding"):
            read(content, encoding=wrong, separator=":")


def test_merged_ids_and_hidden_sheets_in_a_workbook():
    def finish(workbook):
        workbook.worksheets()[0].merge_range(1, 0, 3, 0, "one")
        workbook.worksheets()[1].hide()

    dataset = read({"a.xlsx": as_workbook({"Data": table(), "Old": table()}, finish)})
    assert dataset.samples == ("one", "one", "one", "a2", "b1", "b2")


def test_spectra_on_several_sheets_need_the_option():
    book = {"a.xlsx": as_workbook({"Raw": table(), "SNV": table()})}
    with pytest.raises(InputError, match=r'several sheets: Raw, SNV. Set the option "sheet"'):
        read(book)
    assert read(book, sheet="raw").id == CLEAN.id
    assert read(book, sheet="Raw,SNV").rows == 12


def test_an_old_excel_file_reads():
    assert read({"a.xls": as_old_workbook(table())}).id == CLEAN.id


def test_a_wrong_option_is_named():
    with pytest.raises(InputError, match=r'no option "layuot". Did you mean "layout"'):
        read(table(), layuot="rows")
    with pytest.raises(InputError, match="rows") as refusal:
        read(table(), layout="sideways")
    assert refusal.value.field == "layout"


@pytest.mark.parametrize("label", ["", "NaN", "#N/A", "about 1100", "11O0"])
@pytest.mark.parametrize("turn", [list, transposed])
def test_a_broken_first_label_does_not_turn_a_point_into_a_reference(label, turn):
    with pytest.raises(InputError, match="is not a wavelength"):
        read(turn(changed(0, 2, label)))


def points(form):
    return "".join(
        form.format(x=x, y=y, n=n) + "\n"
        for n, (x, y) in enumerate(zip(AXIS, SPECTRA[0], strict=True))
    )


EXPORTS = {
    "settings above and below": (
        "TITLE,corn\nNPOINTS,30\nXYDATA\n" + points("{x},{y}") + "\n[Comments]\nScans,32\nGain,2\n"
    ),
    "markers": "Date: Mon May 6 2024\nIntegration Time (sec): 1.0E-1\n>>>>>Begin<<<<<\n"
    + points("{x}\t{y}")
    + ">>>>>End<<<<<\n",
    "one value to a line above": "PE IR\n-1\ncorn.sp\n4000.0\n#DATA\n" + points("{x}\t{y}"),
    "commented names": "#Wave\t\t#Intensity\n" + points("{x}\t{y}"),
    "aligned": "Name: corn\nData:\n  Wvl    Reflect\n" + points("  {x}   {y}"),
    "raw signals": "Method:,Column 1\nRepeats:,6,,\nWavelength (nm),Absorbance (AU),Reference "
    "Signal (unitless),Sample Signal (unitless)\n" + points("{x},{y},5000{n},70{n}"),
    "pixels": "Pixel;Wavelength;Dark;Absorbance\n" + points("{n};{x};12;{y}"),
    "remarks": "nm,Abs,Remark\n" + points("{x},{y},checked"),
    "log below": "corn,,\nWavelength (nm),Abs,\n"
    + points("{x},{y},")
    + "\ncorn\nStart (nm)  800,\n",
    "sample's name above": "Sample name,unknown\nWavelength,Abs\n" + points("{x},{y}"),
    "decimal commas and spaces": points("{x} {y}").replace(".", ","),
    "radiances": "Wvl\tRad. (Ref.)\tRad. (Target)\tTgt./Ref. %\n" + points("{x}\t9{n}\t7{n}\t{y}"),
    "German signals": "nm;Dunkel;Referenz;Probe;Extinktion\n" + points("{x};3;9{n};7{n};{y}"),
    "two rows": as_text([["Wavelength", *AXIS.tolist()], ["Absorbance", *SPECTRA[0].tolist()]]),
    "numbered names": "0,1\n" + points("{x},{y}"),
}


@pytest.mark.parametrize("kind", EXPORTS)
def test_an_instruments_export_of_one_spectrum_reads(kind):
    dataset = read({"corn 1.txt": EXPORTS[kind]})
    np.testing.assert_array_equal(dataset.spectra, SPECTRA[:1])
    np.testing.assert_array_equal(dataset.axis, AXIS)
    assert (dataset.samples, cells(dataset)) == (("corn 1",), {})


def test_a_second_table_below_the_first_is_not_lost():
    with pytest.raises(InputError, match="a second table starts below row 30"):
        read(points("{x},{y}") + "\nSample,two\n" + points("{x},{y}"))


def test_numbered_samples_beside_a_bare_matrix_are_ids():
    spectra = make_spectra(20, 60)
    dataset = read([[1001 + n, *row] for n, row in enumerate(spectra.tolist())])
    np.testing.assert_array_equal(dataset.spectra, spectra)
    assert dataset.samples[0] == "1001"
