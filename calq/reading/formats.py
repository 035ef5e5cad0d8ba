"""Which reader a file needs. Its first bytes decide, since extensions are often wrong."""

import re
from collections import defaultdict
from pathlib import PurePosixPath
from typing import Any

from calq.dataset import name_key
from calq.errors import InputError, listing
from calq.reading.files import File
from calq.reading.head import numeric_share
from calq.reading.in_columns import read_bare_spectrum, read_columns
from calq.reading.in_rows import read_rows
from calq.reading.jcamp import read_jcamp
from calq.reading.layout import Layout
from calq.reading.long_table import find_long_table, read_long_table
from calq.reading.matlab import read_matlab
from calq.reading.omnic import read_omnic
from calq.reading.options import ReadOptions
from calq.reading.parts import Part, Records, Spectra, Trace, from_traces
from calq.reading.sandbox import Sandbox
from calq.reading.sheet import ArraySheet, Sheet
from calq.reading.spc import read_spc
from calq.reading.tables import read_references
from calq.reading.text import TextSheet

_JCAMP = re.compile(rb"(?i)##\s*(JCAMP.?DX|XYDATA|XYPOINTS|NPOINTS)\s*=")


def read_file(file: File, options: ReadOptions, sandbox: Sandbox) -> list[Part]:
    name, stream = file.name, file.stream
    opening = stream.read(2**14)
    stream.seek(0)
    path = PurePosixPath(file.path)
    suffix = path.suffix.lower()
    holds_references = _is_references(options, path.name, path.stem, file.path)
    if not opening:
        raise InputError(f"{name} is empty. Export it again.")
    if opening.startswith(b"\n\n\xfe\xfe"):
        return _read_opus(sandbox.extract("opus", name, stream.read(), signal=options.signal), name)
    if opening.startswith(b"Spectral Data File"):
        return read_omnic(name, stream.read(), options.signal)
    if (opening.startswith(b"MATLAB ") and b"MAT-file" in opening[:30]) or (
        suffix == ".mat" and b"\0" in opening
    ):
        return read_matlab(name, sandbox.extract("matlab_variables", name, stream.read()), options)
    if opening.startswith(b"PAR1") and b"\x15" in opening[:8]:
        grid = sandbox.extract("frames", name, stream.read())
        return [read_frame(grid, name, options, holds_references)]
    if opening.startswith(b"\xd0\xcf\x11\xe0") and suffix == ".spc":
        raise InputError(f"{name} is Shimadzu's SPC format, not Galactic's. Export it as text.")
    if opening.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return _read_workbook(file, options, sandbox, holds_references)
    if opening[1:2] in (b"K", b"L", b"M") and b"\0\0" in opening[:256]:
        return read_spc(name, stream.read(), options.signal)
    if _JCAMP.search(opening):
        return read_jcamp(name, stream.read(), options.signal)

    sheet = TextSheet(name, stream, options)
    if not options.model_fields_set and (bare := read_bare_spectrum(sheet)):
        return [bare]
    if not sheet.head:
        raise InputError(f"{name} is empty. Export it again.")
    part = read_sheet(sheet, options, holds_references)
    if not sheet.encoding.startswith("utf") and not options.encoding:
        records_of(part).notes.append(
            f'Text was read as {sheet.encoding}. If names look wrong, set the option "encoding".'
        )
    return [part]


def read_sheet(sheet: Sheet, options: ReadOptions, holds_references: bool = False) -> Part:
    """The options of layout and header are for the spectra, and leave a table of references be."""
    if not sheet.head:
        return Records(sheet.name, [])
    unaided = Layout(sheet, None, None)
    if long := _as_long_table(unaided, options, holds_references):
        return long
    stated = options.layout or options.spectra or options.header is not None
    if stated:
        aside = unaided.keyed_table or not any(map(numeric_share, unaided.rows))
    else:
        aside = not holds_references and unaided.way is None
    if holds_references or aside:
        return read_references(unaided, options)
    layout = Layout(sheet, options.header, options.layout) if stated else unaided
    if layout.way is None and not options.spectra:
        return read_references(layout, options)
    return (read_columns if layout.way == "columns" else read_rows)(layout, options)


def read_frame(
    grid: dict[str, Any], name: str, options: ReadOptions, holds_references: bool = False
) -> Part:
    """The first row is known to hold the names, so rows are counted from the one below it."""
    sheet = ArraySheet(name, grid["numbers"], _texts(grid), first_row=0)
    layout = Layout(sheet, None, options.layout, named=True)
    if long := _as_long_table(layout, options, holds_references):
        return long
    if (
        holds_references
        or (layout.way is None and not options.spectra)
        or (options.layout and layout.keyed_table)
    ):
        return read_references(layout, options)
    return (read_columns if layout.way == "columns" else read_rows)(layout, options)


def records_of(part: Part) -> Records:
    return part.records if isinstance(part, Spectra) else part


def _as_long_table(layout: Layout, options: ReadOptions, holds_references: bool) -> Spectra | None:
    if holds_references or options.layout or options.spectra:
        return None
    table = find_long_table(layout, options.signal)
    return read_long_table(layout.sheet, table, options) if table else None


def _read_workbook(
    file: File, options: ReadOptions, sandbox: Sandbox, holds_references: bool
) -> list[Part]:
    wanted = options.sheet.split(",") if options.sheet and not holds_references else []
    content = file.stream.read()
    grids = sandbox.extract("workbook", file.name, content, wanted=wanted, also=options.references)
    parts = []
    for grid in grids:
        title = grid["title"]
        name = f'{file.name}, sheet "{title}"' if len(grids) > 1 else file.name
        sheet = ArraySheet(name, grid["numbers"], _texts(grid), options.decimal, options.header)
        part = read_sheet(sheet, options, holds_references or _is_references(options, title))
        records_of(part).sheet = title if len(grids) > 1 else None
        parts.append(part)
    if not parts:
        raise InputError(f"{file.name} is empty. Export it again.")
    with_spectra = [part.records.sheet for part in parts if isinstance(part, Spectra)]
    if len(with_spectra) > 1 and not wanted:
        # They may be more samples, or the same ones treated another way.
        raise InputError(
            f"{file.name} has spectra on several sheets: {listing(with_spectra)}. Set the option "
            '"sheet" to the sheets to read, references included, separated by commas.',
            "sheet",
        )
    return parts


def _read_opus(block: dict[str, Any], name: str) -> list[Part]:
    stated = {key: block[key] for key in ("title", "quantity", "unit")}
    traces = [Trace(block["axis"], y, **stated) for y in block["values"]]
    parts = from_traces(traces, name, "Bruker OPUS", "spectrum", None)
    for part in parts:
        records_of(part).notes += block["notes"]
    return parts


def _is_references(options: ReadOptions, *names: str) -> bool:
    wanted = options.references or ""
    keys = {name_key(wanted), name_key(PurePosixPath(wanted.replace("\\", "/")).name)}
    return bool(wanted) and bool(keys & set(map(name_key, names)))


def _texts(grid: dict[str, Any]) -> dict[int, dict[int, str]]:
    texts: dict[int, dict[int, str]] = defaultdict(dict)
    for row, column, text in grid["texts"]:
        texts[row][column] = text
    return texts
