"""Tables written in random layouts read back as the same data."""

import csv
from dataclasses import dataclass

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from calq import InputError
from tests.reading.saved import as_text, as_workbook, cells, make_spectra, read, transposed

LABELS = ["{}", "X{}", "{} nm", "NIR.{} nm", "{}cm-1", "Abs ({})"]
ID_FORMS = ["S{}", "{:03d}", "oil {}", "Öl-{}", 'a,"b";{}', "#{}", "70{}"]


@dataclass
class Written:
    rows: list
    spectra: np.ndarray
    axis: np.ndarray
    ids: list
    columns: dict
    layout: str


@st.composite
def tables(draw):
    count = draw(st.sampled_from([1, 2, 3, 7, 30, 60]))
    points = draw(st.sampled_from([5, 12, 40, 450]))
    start, step = draw(st.sampled_from([(1100, 2), (400, 1), (3999.64, 3.857), (908.1, 6.2)]))
    axis = (start + step * np.arange(points)).round(4)
    seed = draw(st.integers(0, 99))
    rng = np.random.default_rng(seed)
    spectra = make_spectra(count, points, seed) + draw(st.sampled_from([0, 0.05])) * rng.normal(
        size=(count, points)
    )
    spectra = (spectra * draw(st.sampled_from([1, -1, 50]))).round(5)
    # Below "ID", a few rows numbered 400, 401, 402 are as likely samples as wavelengths.
    down = draw(st.booleans()) and (step != 1 or points > 100)

    forms = ID_FORMS[:-1] if down and points < 40 else ID_FORMS  # 701, 702 would be a better axis.
    form, replicates = draw(st.sampled_from(forms)), draw(st.sampled_from([1, 3]))
    ids = [form.format(1 + row // replicates) for row in range(count)]
    beside = [[draw(st.sampled_from(["sample", "Sample ID", "ID", "SampleName"])), *ids]]
    columns = {}
    if draw(st.booleans()):
        values = (rng.random(count) * 20 + 0.5).round(2).tolist()
        columns["protein"] = [f"{value:g}" for value in values]
        if count > 2:
            values[1], columns["protein"][1] = draw(st.sampled_from(["", "NA", "n/a", "-"])), ""
        beside.append(["protein", *values])
    if draw(st.booleans()):
        columns["adulterant"] = rng.choice(["none", "maize oil"], count).tolist()
        beside.append(["adulterant", *columns["adulterant"]])

    label = "{}" if down else draw(st.sampled_from(LABELS))
    order = list(range(points))[:: draw(st.sampled_from([1, -1]))]
    if points > 20 and draw(st.booleans()):
        order = order[-1:] + order[:-1]
    inside = [
        [
            float(axis[at]) if label == "{}" else label.format(f"{axis[at]:.12g}"),
            *spectra[:, at].tolist(),
        ]
        for at in order
    ]
    if down:
        rows = beside + inside
    else:
        index = [["", *range(count)]] if draw(st.booleans()) else []
        rows = transposed(index + (beside + inside if draw(st.booleans()) else inside + beside))

    above = draw(
        st.sampled_from(
            [
                [],
                [["Corn, harvest 2024"], []],
                [["# exported by the instrument"]],
                [["Operator:", "A. N."], ["Scans:", 32], []],
            ]
        )
    )
    if count > 2 and draw(st.booleans()):
        rows.insert(len(rows) - 2, [])
    below = draw(st.sampled_from([[], [[], []], [[], ["End of the export"]]]))
    return Written(above + rows + below, spectra, axis, ids, columns, "columns" if down else "rows")


def read_back(files, written):
    """Ids such as 701, 702 may be an axis too, and then the reader may ask which it is."""
    try:
        return read(files)
    except InputError as refusal:
        if refusal.field != "layout" or written.ids[0] != "701":
            raise
        return read(files, layout=written.layout)


def assert_same(dataset, written):
    np.testing.assert_array_equal(dataset.axis, written.axis)
    np.testing.assert_array_equal(dataset.spectra, written.spectra)
    assert list(dataset.samples) == written.ids
    assert cells(dataset) == written.columns


@settings(max_examples=200)
@given(
    tables(),
    st.sampled_from([(",", "."), (";", ","), (";", "."), ("\t", "."), ("\t", ","), ("|", ".")]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC]),
    st.booleans(),
)
def test_text_reads_back(written, dialect, encoding, line_end, quoting, padded):
    width = max(map(len, written.rows)) + 1 if padded else 0
    rows = [row + [""] * (width - len(row)) for row in written.rows]
    content = as_text(rows, *dialect, encoding, lineterminator=line_end, quoting=quoting)
    assert_same(read_back(content, written), written)


@settings(max_examples=20)
@given(tables(), st.booleans())
def test_a_workbook_reads_back_with_the_id_of_its_csv(written, offset):
    rows = [[], *(["", *row] for row in written.rows)] if offset else written.rows
    book = {"book.xlsx": as_workbook({"Notes": [["Measured in May"]], "Data": rows})}
    dataset = read_back(book, written)
    assert_same(dataset, written)
    assert dataset.id == read_back(written.rows, written).id
