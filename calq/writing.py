"""Tables as CSV and Excel files, in which users' text stays text and is never a formula."""

import csv
import io
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from numbers import Integral, Real
from typing import Any

from calq.errors import LimitError

# A spreadsheet set to semicolons or tabs starts a new cell after each, quoted or not.
_FORMULA_START = re.compile(r"(?:^|(?<=[;\t\r\n]))(?=[ \"]*[=+\-@＝＋－＠])|^(?=[\t\r\n])")
_SIGNED_NUMBER = re.compile(r"[+-][0-9]+(\.[0-9]*)?([eE][+-]?[0-9]+)?")
_SHEET_ROWS, _SHEET_COLUMNS, _SHEET_NAME = 1_048_576, 16_384, 31


@dataclass(frozen=True)
class Table:
    """Cells are text, numbers or booleans. None and NaN are empty cells."""

    header: Sequence[Any]
    rows: Sequence[Sequence[Any]]


def csv_bytes(table: Table) -> bytes:
    """UTF-8 CSV. Text that a spreadsheet would run as a formula gets an apostrophe before it."""
    text, defused = io.StringIO(), lru_cache(1024)(_defused)
    csv.writer(text).writerows(
        [defused(cell) if isinstance(cell, str) else cell for cell in map(_plain, row)]
        for row in (table.header, *table.rows)
    )
    written = text.getvalue()
    # Without a byte order mark, Excel reads anything but ASCII in the computer's own code page.
    return written.encode("ascii" if written.isascii() else "utf-8-sig", errors="replace")


def workbook_bytes(sheets: Mapping[str, Table]) -> bytes:
    """An .xlsx file. The same tables always give the same bytes."""
    import xlsxwriter

    written = io.BytesIO()
    with xlsxwriter.Workbook(written, {"in_memory": True}) as workbook:
        workbook.set_properties({"created": datetime(2000, 1, 1)})
        bold = workbook.add_format({"bold": True})
        taken = {"history"}  # Excel reserves this name.
        for name, table in sheets.items():
            if len(table.rows) >= _SHEET_ROWS or len(table.header) > _SHEET_COLUMNS:
                raise LimitError(f'The table "{name}" is too large for Excel. Use the CSV file.')
            sheet = workbook.add_worksheet(_sheet_name(name, taken))
            sheet.freeze_panes(1, 0)
            for column, title in enumerate(table.header):
                sheet.set_column(column, column, min(max(len(str(title)) + 2, 11), 40))
            for row, cells in enumerate((table.header, *table.rows)):
                for column, cell in enumerate(map(_plain, cells)):
                    _write(sheet, row, column, cell, None if row else bold)
    return written.getvalue()


def _write(sheet: Any, row: int, column: int, cell: str | float | None, style: Any) -> None:
    if isinstance(cell, str):
        if cell.startswith("<r>") and cell.endswith("</r>"):
            cell += " "  # XlsxWriter would take it for its own markup, and not escape it.
        sheet.write_string(row, column, cell, style)
    elif cell is not None:
        sheet.write(row, column, cell, style)


def _plain(cell: Any) -> str | float | None:
    if cell is None or type(cell) in (str, bool):
        return cell
    if type(cell) is not float and isinstance(cell, Integral):  # The abstract types are slow.
        return int(cell)
    if isinstance(cell, (float, Real)):
        return float(cell) if math.isfinite(cell) else None
    return str(cell)


def _defused(cell: str) -> str:
    return cell if _SIGNED_NUMBER.fullmatch(cell) else _FORMULA_START.sub("'", cell)


def _sheet_name(wanted: str, taken: set[str]) -> str:
    """The nearest name that Excel allows and that no other sheet has."""
    allowed = re.sub(r"[\[\]:*?/\\\x00-\x1f]", "_", wanted)[:_SHEET_NAME].strip("'") or "Sheet"
    name, copy = allowed, 1
    while name.lower() in taken:
        copy += 1
        name = f"{allowed[: _SHEET_NAME - 6]} ({copy})"
    taken.add(name.lower())
    return name
