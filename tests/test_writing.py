import csv
import io
import zipfile

import numpy as np
import pytest
from python_calamine import CalamineWorkbook

from calq.writing import Table, csv_bytes, workbook_bytes

FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1", "{=1}", "a;=1", "<r><f>1</f></r>"]


def csv_rows(table, separator=","):
    text = csv_bytes(table).decode("utf-8-sig")
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=separator))


@pytest.mark.parametrize("separator", ",;\t")
def test_no_cell_of_a_csv_starts_a_formula_however_it_is_split(separator):
    rows = csv_rows(Table(["=name"], [[text] for text in FORMULAS]), separator)
    assert not [cell for row in rows for cell in row if cell.strip()[:1] in set("=+-@")]


def test_a_csv_keeps_numbers_and_plain_text_as_they_are():
    row = ["007", "Öl, kalt", "-20", -0.1, np.float64(1 / 3), np.int64(4), None, np.nan]
    assert csv_rows(Table(range(8), [row]))[1] == [*row[:3], "-0.1", repr(1 / 3), "4", "", ""]


def test_a_workbook_holds_text_as_text_and_numbers_as_numbers():
    table = Table(["=name", "value"], [[text, np.float64(-1.5)] for text in [*FORMULAS, "007"]])
    content = workbook_bytes({"Results": table})
    archive = zipfile.ZipFile(io.BytesIO(content))
    assert not any(b"<f>" in archive.read(name) for name in archive.namelist())
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
    rows = workbook.get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert [text.strip() for text, _ in rows[1:]] == [*map(str.strip, FORMULAS), "007"]
    assert {value for _, value in rows[1:]} == {-1.5}
    assert content == workbook_bytes({"Results": table})


def test_sheet_names_are_made_legal_and_distinct():
    names = ["fat [%]", "fat /%/", "x" * 40, "X" * 41, "'", "History"]
    content = workbook_bytes({name: Table(["a"], []) for name in names})
    written = CalamineWorkbook.from_filelike(io.BytesIO(content)).sheet_names
    assert written[:2] == ["fat _%_", "fat _%_ (2)"]
    assert len({name.lower() for name in written}) == len(names)
