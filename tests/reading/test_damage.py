"""Damaged and oversized files give a clear error, and never a crash or a hang."""

import gzip
import io
import struct
import zipfile
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from calq import InputError
from calq.errors import LimitError
from calq.reading import limits, sources
from calq.reading.sandbox import Sandbox
from tests.reading.instruments import jcamp, matlab, omnic, opus, spc
from tests.reading.saved import (
    AXIS,
    PROTEIN,
    SPECTRA,
    as_old_workbook,
    as_text,
    as_workbook,
    as_zip,
    read,
    table,
    transposed,
)

FRAME = pd.DataFrame(table()[1:], columns=map(str, table()[0]))
BINARY = {
    "a.xlsx": as_workbook({"Data": table()}),
    "a.xls": as_old_workbook(table()),
    "a.parquet": FRAME.to_parquet(),
    "a.mat": matlab(wl=AXIS, protein=PROTEIN, X=SPECTRA),
    "packed.mat": matlab(compressed=True, wl=AXIS, protein=PROTEIN, X=SPECTRA),
    "a.0": opus(SPECTRA[0], SPECTRA[1], AXIS),
    "a.spa": omnic(SPECTRA[:2], AXIS),
    "a.spc": spc(SPECTRA, AXIS),
    "a.jdx": jcamp(list(range(-50, 50, 3)), "DIFDUP").encode(),
    "a.zip": as_zip({"a.csv": as_text(table())}),
    "a.csv.gz": gzip.compress(as_text(table()), mtime=0),
}
FILES = {
    **BINARY,
    "rows.csv": as_text(table()),
    "columns.txt": as_text(transposed(table()), "\t", ",", "utf-16"),
}


@pytest.fixture(scope="module")
def one_sandbox():
    """Hundreds of readings would each start a process."""
    with closing(Sandbox()) as sandbox, pytest.MonkeyPatch.context() as patch:
        patch.setattr(sources, "Sandbox", lambda: _Kept(sandbox))
        yield


class _Kept:
    def __init__(self, sandbox):
        self.extract = sandbox.extract

    def close(self):
        pass


def outcome(name, content):
    try:
        dataset = read({name: content})
    except InputError as refusal:
        return str(refusal)
    assert np.isfinite(dataset.spectra).all()
    assert (np.diff(dataset.axis) > 0).all()
    assert dataset.spectra.shape == (dataset.rows, dataset.points)
    assert all(len(column.cells) == dataset.rows for column in dataset.columns.values())
    return dataset


@pytest.mark.usefixtures("one_sandbox")
@pytest.mark.parametrize("name", BINARY)
def test_a_file_cut_short_is_refused_by_name_or_lost_nothing(name):
    content = BINARY[name]
    whole = read({name: content})
    for length in range(0, len(content), len(content) // 25):
        result = outcome(name, content[:length])
        assert name in result if isinstance(result, str) else result.id == whole.id, length


@pytest.mark.usefixtures("one_sandbox")
@pytest.mark.parametrize("name", FILES)
@given(data=st.data())
def test_a_damaged_file_reads_or_is_refused_by_name(name, data):
    content = bytearray(FILES[name])
    places = st.integers(0, len(content) - 1)
    patches = st.binary(min_size=1, max_size=4) | st.sampled_from([b"\xff\xff\xff\x7f", b"\0" * 4])
    for place, patch in data.draw(st.lists(st.tuples(places, patches), min_size=1, max_size=5)):
        content[place : place + len(patch)] = patch
    result = outcome(name, bytes(content))
    assert not isinstance(result, str) or name in result


CELLS = ["", "1", "2", "0", "0.5", "1,5", "1100", "1102", "1104", "x", "id", "nm", "wl1", "#", "NA"]
OPTIONS = [
    {"layout": "rows"},
    {"layout": "columns"},
    {"spectra": "2:3"},
    {"header": 0},
    {"header": 2},
]


@settings(max_examples=500)
@given(
    st.lists(st.lists(st.sampled_from(CELLS), max_size=6), max_size=8),
    st.sampled_from([{}, {}, *OPTIONS]),
)
@pytest.mark.filterwarnings("error")
def test_any_grid_of_cells_reads_or_is_refused(rows, options):
    try:
        dataset = read(rows, **options)
    except InputError:
        return
    assert dataset.spectra.shape == (len(dataset.places), dataset.points)
    assert np.isfinite(dataset.spectra).all()


def nested(levels):
    content = as_text(table())
    for level in range(levels):
        content = as_zip({f"level{level}": content})
    return content


def far_cell():
    return as_workbook({"Data": table()}, lambda book: book.worksheets()[0].write("XFD1000000", 1))


def endless_opus():
    """A parameter of negative length sends brukeropus back to its start for ever."""
    return BINARY["a.0"].replace(
        struct.pack("<4shh", b"NPT", 0, 2), struct.pack("<4shh", b"NPT", 0, -4)
    )


def runs_of_repeats(points):
    block = jcamp([1, 2]).replace("NPOINTS= 2", f"NPOINTS= {points}")
    return block.partition("1000 1.0")[0] + f"1000AS{'0' * (len(str(points)) - 1)}\n##END=\n"


TOO_MUCH = {
    "1,000,000 rows": lambda: b"1100,1102\n" + b"1,2\n" * 1_100_000,
    "columns": lambda: b"1," * 300_000,
    "characters in a line": lambda: b"x" * 9_000_000,
    "unpacks to more than": lambda: as_zip({"a.csv": bytes(80 * 2**20)}),
    "200 times its size": lambda: gzip.compress(bytes(80 * 2**20)),
    "levels of archives": lambda: nested(limits.NESTING + 1),
    "cells, counting empty ones": far_cell,
    "memory or time than": endless_opus,
    "200,000 points": lambda: runs_of_repeats(10**9),
    "values for each byte": lambda: runs_of_repeats(10**5) * 50,
    "1,000,000 rows, which": lambda: pd.DataFrame({"a": np.zeros(1_000_001)}).to_parquet(),
    "is damaged, or needs more": lambda: matlab(True, X=np.zeros((9000, 9000), np.uint8)),
}


@pytest.mark.parametrize("message", TOO_MUCH)
def test_input_past_a_limit_is_refused(message, monkeypatch):
    monkeypatch.setattr(limits, "SECONDS", 2)
    monkeypatch.setattr(sources, "Sandbox", Sandbox)
    with pytest.raises(LimitError, match=message):
        read(TOO_MUCH[message]())


def test_one_row_too_many_is_refused_before_any_is_parsed():
    with pytest.raises(LimitError, match="1,000,000 rows"):
        read(b"1100,1102,1104\n" + b"0.1,0.3,0.2\n" * 500 + b"x,0.3,0.2\n" * (limits.ROWS - 499))


def test_input_within_the_limits_reads():
    assert read(nested(limits.NESTING)).rows == 6
    assert read(runs_of_repeats(10**5)).points == 100_000
    assert read(b"1100,1102,1104\n" + b"0.1,0.3,0.2\n" * 100_000).rows == 100_000
    assert read([list(range(400, 20_400)), [0.5] * 20_000]).points == 20_000


def test_a_zip_never_writes_where_its_names_point(tmp_path):
    target = tmp_path / "escaped.csv"
    written = io.BytesIO()
    with zipfile.ZipFile(written, "w") as archive:
        archive.writestr(zipfile.ZipInfo(str(target)), as_text(table()))
    assert read({"a.zip": written.getvalue()}).rows == 6
    assert not target.exists()
