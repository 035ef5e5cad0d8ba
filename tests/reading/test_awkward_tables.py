"""Tables whose references, ids or signals could be taken for something else."""

import numpy as np
import pytest

from calq import InputError
from tests.reading.saved import as_text, as_workbook, cells, make_spectra, notes, read, transposed

ROWS = 24
AXIS = np.arange(1100.0, 2100, 2)
SPECTRA = make_spectra(ROWS, len(AXIS))
IDS = [f"S{n}" for n in range(ROWS)]
NUMBERED = [str(n + 1) for n in range(ROWS)]
Y = [f"{20.01 + (n * 7 % ROWS) ** 3 % 97:.2f}" for n in range(ROWS)]
THRICE = [Y[n // 3] for n in range(ROWS)]
SCANS = [f"S{n // 3}_{n % 3 + 1}" for n in range(ROWS)]
STEMS = [scan[:2] for scan in SCANS]


def table(before, after=None, labels=AXIS, spectra=SPECTRA):
    points = zip(np.asarray(labels).tolist(), spectra.T.tolist(), strict=True)
    columns = [*before.items(), *points, *(after or {}).items()]
    return transposed([[name, *values] for name, values in columns])


def assert_reads(dataset, ids, columns):
    np.testing.assert_array_equal(dataset.axis, AXIS)
    np.testing.assert_array_equal(dataset.spectra, SPECTRA)
    assert (list(dataset.samples), cells(dataset)) == (ids, columns)


@pytest.mark.parametrize("names", [["2019"], ["100"], ["12.5"], ["2018", "2019"]])
@pytest.mark.parametrize("turn", [list, transposed])
@pytest.mark.parametrize("last", [False, True])
def test_a_reference_named_by_a_number_is_no_point(names, turn, last):
    references, ids = dict.fromkeys(names, Y), {"sample": IDS}
    rows = table(ids, references) if last else table(ids | references)
    assert_reads(read(turn(rows)), IDS, references)


@pytest.mark.parametrize("names", [["B12"], ["A280"], ["2019", "fat"]])
@pytest.mark.parametrize("turn", [list, transposed])
def test_a_reference_named_like_a_point_is_none(names, turn):
    references = dict.fromkeys(names[::-1] if turn is transposed else names, Y)
    assert_reads(read(turn(table({"sample": IDS} | references))), IDS, references)


def test_a_series_of_fatty_acids_is_no_second_set_of_spectra():
    acids = {f"C{n}": Y for n in range(4, 25)}
    assert_reads(read(table({"sample": IDS} | acids)), IDS, acids)


@pytest.mark.parametrize("turn", [list, transposed])
def test_a_lone_label_whose_values_fit_the_spectra_is_refused(turn):
    with pytest.raises(InputError, match="could be a point or a reference"):
        read(turn(table({"sample": IDS, "400": (SPECTRA.mean(axis=1) + 0.1).tolist()})))


@pytest.mark.parametrize("names", [["A420", "A520"], ["2018", "2019"], ["microwave time", "b"]])
def test_a_table_of_such_references_holds_no_spectra(names):
    references = [["sample", *names], *zip(IDS, Y, Y, strict=True)]
    dataset = read({"x.csv": table({"sample": IDS}), "y.csv": references})
    assert_reads(dataset, IDS, dict.fromkeys(names, Y))


@pytest.mark.parametrize(
    "form",
    ["wl_{x}_0", "w{x}p0", "Band {n} ({x} nm)", "S1.{x}", "X1.{x}", "m5.{x}.0", "band_{x} + 0"],
)
def test_labels_with_two_numbers(form):
    labels = [form.format(n=n, x=int(x)) for n, x in enumerate(AXIS, 1)]
    assert_reads(read(table({"sample": IDS, "y": Y}, labels=labels)), IDS, {"y": Y})


@pytest.mark.parametrize("above", [False, True])
def test_a_row_that_numbers_all_the_columns_is_no_spectrum(above):
    header, *body = table({"": IDS, "y": Y})
    numbers = ["", *range(1, len(header))]
    rows = [numbers, header] if above else [header, numbers]
    assert_reads(read(rows + body), IDS, {"y": Y})


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("Sample (g)", Y),
        ("Sample N", Y),
        ("NO", Y),
        ("Scan", ["1", "2", "3"] * 8),
        ("Code", ["1", "2"] * 12),
        ("Sample", ["wheat"] * ROWS),
        ("Analysed", [f"{n + 1:02d}-Jan-2024" for n in range(ROWS)]),
    ],
)
def test_measurements_counters_and_dates_are_no_ids(name, values):
    columns = {name: values, "y": Y}
    assert_reads(read(table(columns)), NUMBERED, columns)


def test_ids_are_found_after_another_column():
    assert_reads(read(table({"y": THRICE, "bottle": STEMS})), STEMS, {"y": THRICE})


def test_the_index_of_joined_frames_and_their_empty_columns_are_left_out():
    rows = table({"": [*range(12)] * 2, "y": Y}, {"Unnamed: 502": [""] * ROWS})
    assert_reads(read(rows), NUMBERED, {"y": Y})
    assert list(cells(read(table({"": [0, 1] * 12}))).values()) == [["0", "1"] * 12]


def test_numbered_scans_that_share_their_references_are_replicates():
    columns = {"y": THRICE, "Temperature": Y}
    rows = table({"sample": SCANS} | columns)
    assert_reads(read(rows), STEMS, columns)
    assert_reads(read(rows, ids="sample"), SCANS, columns)
    references = [["sample", "y"], *zip(STEMS[::3], THRICE[::3], strict=True)]
    joined = read({"x.csv": table({"sample": SCANS}), "y.csv": references})
    assert_reads(joined, STEMS, {"y": THRICE})


def test_numbered_ids_stay_apart_without_such_proof():
    columns = {"dose": THRICE, "y": Y}
    assert_reads(read(table({"sample": SCANS} | columns)), SCANS, columns)
    assert_reads(read(table({"sample": SCANS})), SCANS, {})
    own_class = {"kind": [f"kind {stem}" for stem in STEMS]}
    dataset = read(table({"sample": SCANS} | own_class))
    assert_reads(dataset, SCANS, own_class)
    assert "were read as separate samples" in notes(dataset)


KINDS = {"kind": ["rye"] * 12 + ["oats"] * 12}


@pytest.mark.parametrize("ending", ["_{n}", ".{n}", "r{n}", "{letter}", "-{n}.spa", "_0000{n}"])
@pytest.mark.parametrize("columns", [KINDS, {"dose": [str(n // 3 * 10) for n in range(ROWS)]}])
def test_scans_of_one_class_or_dose_are_replicates(ending, columns):
    scans = [stem + ending.format(n=n % 3, letter="abc"[n % 3]) for n, stem in enumerate(STEMS)]
    assert_reads(read(table({"sample": scans} | columns)), STEMS, columns)


def test_numbered_samples_of_a_few_origins_stay_apart():
    ids = [f"{origin}-{n}" for origin in ("Spain", "Italy", "Greece", "Malta") for n in range(6)]
    assert_reads(read(table({"sample": ids} | KINDS)), ids, KINDS)


def test_a_few_rescans_are_tied_but_not_a_series_among_lone_samples():
    ids, y = [*IDS[:-2], "S1_2", "s2"], [*Y[:-2], Y[1], Y[2]]
    assert read(table({"sample": ids, "y": y})).samples == (*IDS[:-2], "S1", "S2")
    for count, value in ((8, "0"), (3, "")):
        ids = [*IDS[:-count], *(f"pure_{n}" for n in range(count))]
        assert list(read(table({"sample": ids, "y": Y[:-count] + [value] * count})).samples) == ids


@pytest.mark.parametrize(
    ("counter", "name", "columns"), [("Sample No", "Sample", KINDS), ("ID", "oil", {"y": THRICE})]
)
def test_a_column_that_counts_the_rows_does_not_part_replicates(counter, name, columns):
    dataset = read(table({counter: NUMBERED, name: STEMS} | columns))
    assert_reads(dataset, STEMS, {counter: NUMBERED} | columns)


@pytest.mark.parametrize("names", [["Scan 1", "Scan 2", "Scan 3"], ["top", "side", "base"], []])
def test_files_that_all_name_their_spectra_alike_are_one_sample_each(names):
    turn, before = (transposed, {"nm": names}) if names else (list, {})
    files = {
        f"S{n}.csv": turn(table(before, spectra=spectra))
        for n, spectra in enumerate(np.split(SPECTRA, 8))
    }
    assert_reads(read(files), STEMS, {"name": names * 8} if names else {})


def test_the_same_standards_in_a_few_files_keep_their_ids():
    files = {f"{n}.csv": table({"id": IDS[:8]}, spectra=SPECTRA[8 * n :][:8]) for n in range(3)}
    assert_reads(read(files), IDS[:8] * 3, {})


def test_files_that_each_count_from_one_share_samples_only_if_they_share_references():
    def files(y):
        halves = zip(("cal", "val"), (y[:12], y[12:]), np.split(SPECTRA, 2), strict=True)
        return {
            f"{name}.csv": table({"No": NUMBERED[:12], "y": half}, spectra=spectra)
            for name, half, spectra in halves
        }

    assert read(files(Y)).samples[11:13] == ("cal 12", "val 1")
    assert read(files(Y[:12] * 2)).samples[11:13] == ("12", "1")


def test_ids_that_a_spreadsheet_rounded_are_refused():
    with pytest.raises(InputError, match=r"2\.02401E\+11 .* was rounded"):
        read(table({"sample": ["2.02401E+11"] * 12 + ["2.02402E+11"] * 12}))


def test_numbers_below_a_corner_that_names_the_axis_are_ids():
    ids = [str(1001 + n) for n in range(ROWS)]
    assert_reads(read(table({"Wavelength (nm)": ids})), ids, {})


@pytest.mark.parametrize("values", [Y, [0, 1] * 12, [float(y) / 100 for y in Y]])
@pytest.mark.parametrize("turn", [list, transposed])
def test_a_reference_named_like_the_next_wavelength_is_refused(values, turn):
    for rows in (table({"nm": IDS, "1098": values}), table({"nm": IDS}, {"2100": values})):
        with pytest.raises(InputError, match="not continue the spectra"):
            read(turn(rows))
    assert read(turn(rows), spectra="2:502" if turn is list else "2:25").points == 501


def test_classes_that_end_a_bare_matrix_are_refused_even_within_its_range():
    noisy = SPECTRA + np.random.default_rng(0).normal(0, 0.2, SPECTRA.shape)
    with pytest.raises(InputError, match="1:500 leaves those out"):
        read(np.c_[noisy, [1, 2] * 12].tolist(), layout="rows")


@pytest.mark.parametrize("name", ["Mean", "Mean spectrum", "FWHM", "Baseline 100%T"])
@pytest.mark.parametrize("turn", [list, transposed])
@pytest.mark.parametrize("at", [0, 9])
def test_what_is_no_sample_is_left_out(name, turn, at):
    ids, spectra = [*IDS[:at], name, *IDS[at:]], np.insert(SPECTRA, at, SPECTRA.mean(0), axis=0)
    rows = turn(table({"sample": ids}, spectra=spectra))
    dataset = read(rows)
    assert_reads(dataset, IDS, {})
    assert name in notes(dataset)
    assert read(rows, ids="sample").rows == ROWS + 1


def test_any_statistics_below_a_mean_are_left_out():
    below = [[name, 1.5, *SPECTRA.std(0).tolist()] for name in ("Average", "CV %", "Range")]
    assert_reads(read(table({"sample": IDS, "y": Y}) + below), IDS, {"y": Y})


def test_a_reference_that_few_columns_have_is_not_lost():
    few = {"y": [y if n % 4 == 0 else "" for n, y in enumerate(Y)]}
    assert_reads(read(transposed(table({"sample": IDS} | few))), IDS, few)


def test_a_class_merged_over_its_columns_belongs_to_each():
    def merge(workbook):
        workbook.worksheets()[0].merge_range(0, 1, 0, 12, "rye")
        workbook.worksheets()[0].merge_range(0, 13, 0, 24, "oats")

    book = as_workbook({"Data": transposed(table(KINDS | {"sample": IDS}))}, merge)
    assert_reads(read({"a.xlsx": book}), IDS, KINDS)


@pytest.mark.parametrize(
    ("value", "message"), [(-1.23e34, "marks a missing"), (1034567.0, "lost its decimal mark")]
)
def test_a_value_that_stands_for_another_is_refused(value, message):
    spectra = SPECTRA / 4
    spectra[0, 7] = value
    for rows in (table({"sample": IDS}, spectra=spectra), np.c_[AXIS, spectra[0]].tolist()):
        with pytest.raises(InputError, match=message):
            read(rows)


def test_a_lone_spectrum_that_lacks_its_first_value_is_refused():
    with pytest.raises(InputError, match="row 2: the value is missing"):
        read([["nm", "Abs"], [1098, ""], *np.c_[AXIS, SPECTRA[0]].tolist()])


def test_a_last_point_is_not_lost_to_trailing_semicolons():
    with pytest.raises(InputError, match='"2098;;;" is not a wavelength'):
        read(as_text(table({"sample": IDS}), lineterminator=";;;\n"))


@pytest.mark.parametrize("turn", [list, transposed])
def test_names_that_numpy_wrote_as_a_comment(turn):
    assert_reads(read(b"# " + as_text(turn(table({"sample": IDS})), " ")), IDS, {})


def test_microns_that_r_has_prefixed_keep_their_whole_part():
    labels = [f"X{x / 1000:.3f}" for x in AXIS[:400]]
    dataset = read(table({"sample": IDS}, labels=labels, spectra=SPECTRA[:, :400]))
    np.testing.assert_allclose(dataset.axis, AXIS[:400] / 1000)


def test_percentages_are_no_ids_and_zero_needs_no_unit():
    dataset = read(table({"y": ["0", *(f"{y}%" for y in Y[1:])]}))
    assert cells(dataset) == {"y": ["0", *Y[1:]]}


@pytest.mark.parametrize("shared", [1, 5])
@pytest.mark.parametrize("turn", [list, transposed])
def test_points_that_two_detectors_share_keep_their_first_value(shared, turn):
    labels = np.insert(AXIS, 100, AXIS[100 - shared : 100])
    spectra = np.insert(SPECTRA, [100] * shared, SPECTRA[:, 100 - shared : 100] + 0.01, axis=1)
    dataset = read(turn(table({"sample": IDS}, labels=labels, spectra=spectra)))
    assert_reads(dataset, IDS, {})
    assert "the first was kept" in notes(dataset)


@pytest.mark.parametrize(("shift", "message"), [(0, "on the axis twice"), (0.1, "range twice")])
def test_two_sets_of_spectra_side_by_side_are_refused(shift, message):
    labels, spectra = np.r_[AXIS, AXIS + shift], np.c_[SPECTRA, 2 * SPECTRA]
    rows = table({"sample": IDS}, labels=labels, spectra=spectra)
    with pytest.raises(InputError, match=message):
        read(rows)
    assert_reads(read(rows, spectra="2:501"), IDS, {})


def test_a_table_pasted_below_with_its_own_axis_is_refused():
    with pytest.raises(InputError, match="row 26 holds a second axis"):
        read(table({"sample": IDS}) + table({"sample": IDS}, labels=AXIS + 1))


def test_a_reference_below_the_points_is_not_lost():
    with pytest.raises(InputError, match="references belong above"):
        read([*transposed(table({"sample": IDS})), [], ["y", *Y]])


def test_a_bare_matrix_takes_its_axis_from_a_second_file():
    files = {"x.csv": SPECTRA.tolist(), "nm.csv": AXIS[:, None].tolist()}
    assert_reads(read(files | {"y.csv": "\n".join(["y", *Y])}), NUMBERED, {"y": Y})


@pytest.mark.parametrize("labels", [["olive oil", "maize oil"], ["class 1", "class 2"]])
def test_one_column_of_labels_is_not_split_at_its_spaces(labels):
    dataset = read({"x.csv": table({}), "y.csv": "\n".join(["oil type", *labels * 12])})
    assert cells(dataset) == {"oil type": labels * 12}


@pytest.mark.parametrize("other", [0 * AXIS, 1e4 * SPECTRA[1], SPECTRA[0] / 20, 3 - SPECTRA[0]])
def test_unnamed_columns_that_are_unlike_need_the_option(other):
    content = b"factors= 1, 2, 3\n" + as_text(np.c_[AXIS, SPECTRA[0], other].tolist(), " ")
    with pytest.raises(InputError, match="several signals"):
        read(content)
    np.testing.assert_array_equal(read(content, signal="2").spectra, SPECTRA[:1])


def test_signals_in_rows_are_no_samples():
    with pytest.raises(InputError, match="signals Dark, Absorbance in its rows"):
        read(table({"": ["Dark", "Absorbance"]}, spectra=SPECTRA[:2]))


@pytest.mark.parametrize(("name", "values"), [("Index", np.arange(500)), ("eV", 1239.84 / AXIS)])
def test_the_axis_in_another_form_is_no_spectrum(name, values):
    dataset = read([["nm", name, "corn"], *np.c_[AXIS, values, SPECTRA[0]].tolist()])
    np.testing.assert_array_equal(dataset.spectra, SPECTRA[:1])


def test_a_count_of_points_above_them_is_no_point():
    dataset = read([[500, 20], *np.c_[AXIS, SPECTRA[0]].tolist()])
    np.testing.assert_array_equal(dataset.axis, AXIS)


def test_a_decimal_comma_that_shows_late_is_found():
    values = np.linspace(1.1, 0.5, len(AXIS)).round(3)
    lines = (f"{x:g}\t{y:.3f}".replace(".", ",") for x, y in zip(AXIS, values, strict=True))
    np.testing.assert_array_equal(read("\n".join(lines)).spectra, [values])


def test_one_point_beside_a_broken_label_is_refused():
    rows = [["-", "x="], ["", 1.5], *([1100.0 + 2 * n, 1.5 + n / 100] for n in range(1, 20))]
    with pytest.raises(InputError, match=r"data\.csv"):
        read(rows, layout="rows")


@pytest.mark.parametrize("rows", [3, ROWS])
@pytest.mark.parametrize("stem", ["CM", "CM-"])
def test_ids_that_spell_a_unit_are_no_axis(stem, rows):
    ids = [f"{stem}{number}" for number in NUMBERED[:rows]]
    dataset = read(table({"id": ids, "fat": Y[:rows]}, spectra=SPECTRA[:rows]))
    assert list(dataset.samples) == ids
    np.testing.assert_array_equal(dataset.spectra, SPECTRA[:rows])
