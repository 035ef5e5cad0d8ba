"""A small table of made-up spectra, and the ways in which it may be saved."""

import csv
import io
import zipfile

import numpy as np
import xlsxwriter
import xlwt

from calq import read_spectra
from calq.reading import Upload


def make_spectra(rows, points, seed=0):
    rng = np.random.default_rng(seed)
    along = np.linspace(0, 1, points)
    bands = np.exp(-(((along - rng.random((3, 1))) / 0.3) ** 2))
    return (rng.random((rows, 3)) @ bands + rng.random((rows, 1))).round(6)


AXIS = np.arange(1100.0, 1160, 2)
SPECTRA = make_spectra(6, len(AXIS))
IDS = ["007", "008", "a1", "a2", "b1", "b2"]
PROTEIN = [8.746, 9.5, 10.0, 7.25, 8.1, 9.125]


def table(ids=IDS, references=True):
    """Rows of cells, the header first."""
    columns = ([["sample", *ids]] if ids else []) + ([["protein", *PROTEIN]] if references else [])
    columns += [[x, *values] for x, values in zip(AXIS.tolist(), SPECTRA.T.tolist(), strict=True)]
    return transposed(columns)


def transposed(rows):
    return [list(column) for column in zip(*rows, strict=True)]


def as_text(rows, separator=",", mark=".", encoding="utf-8", **dialect):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, **dialect).writerows(
        [f"{cell:.12g}".replace(".", mark) if isinstance(cell, float) else cell for cell in row]
        for row in rows
    )
    return text.getvalue().encode(encoding)


def as_workbook(sheets, finish=lambda workbook: None):
    written = io.BytesIO()
    with xlsxwriter.Workbook(written, {"in_memory": True}) as workbook:
        for name, rows in sheets.items():
            sheet = workbook.add_worksheet(name)
            for index, row in enumerate(rows):
                sheet.write_row(index, 0, row)
        finish(workbook)
    return written.getvalue()


def as_zip(files):
    written = io.BytesIO()
    with zipfile.ZipFile(written, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return written.getvalue()


def read(files, **options):
    """`files` maps names to contents, or is one content: bytes, text or rows of cells."""
    named = files if isinstance(files, dict) else {"data.csv": files}
    uploads = [Upload(name, io.BytesIO(_bytes(content))) for name, content in named.items()]
    return read_spectra(uploads, **options)


def cells(dataset):
    return {name: list(column.cells) for name, column in dataset.columns.items()}


def notes(dataset):
    return " ".join(dataset.understood["notes"])


def _bytes(content):
    if isinstance(content, list):
        return as_text(content)
    return content.encode() if isinstance(content, str) else content


def as_old_workbook(rows):
    book, written = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("Data")
    for row, values in enumerate(rows):
        for column, cell in enumerate(values):
            sheet.write(row, column, cell)
    book.save(written)
    return written.getvalue()
