"""Excel and OpenDocument workbooks."""

from collections import Counter
from datetime import datetime, time
from io import BytesIO
from typing import Any

import numpy as np

from calq.errors import InputError, LimitError, choices
from calq.reading import limits


def extract(name: str, content: bytes, wanted: list[str], also: str | None) -> list[dict[str, Any]]:
    """The `wanted` sheets and the sheet `also`, or else all visible ones. Runs in the sandbox."""
    from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

    from calq.dataset import name_key

    try:
        workbook = CalamineWorkbook.from_filelike(BytesIO(content))
    except PasswordError:
        raise InputError(f"{name} has a password. Save a copy without one.") from None
    has_merges = b"opendocument" not in content[:200]
    sheets = [one for one in workbook.sheets_metadata if one.typ == SheetTypeEnum.WorkSheet]
    titles = {name_key(one.name): one.name for one in sheets}
    if name_key(",".join(wanted)) in titles:
        wanted = [",".join(wanted)]
    for title in wanted:
        if name_key(title) not in titles:
            known = choices(title, titles.values())
            raise InputError(f'{name} has no sheet "{title}". {known}', "sheet")
    chosen = [titles[name_key(title)] for title in wanted] or [
        one.name for one in sheets if one.visible == SheetVisibleEnum.Visible
    ]
    if also and name_key(also) in titles:
        chosen.append(titles[name_key(also)])

    grids, cells = [], 0
    for title in dict.fromkeys(chosen):
        try:
            sheet = workbook.get_sheet_by_name(title, load_merged_cells=has_merges)
        except Exception as fault:
            if "limit exceeded" not in str(fault):
                raise
            raise _too_many_cells(name) from None
        if sheet.end is None:
            continue
        cells += (sheet.end[0] + 1) * (sheet.end[1] + 1)
        if cells > limits.WORKBOOK_CELLS:
            raise _too_many_cells(name)
        rows = sheet.to_python(skip_empty_area=False)
        _fill_merged(rows, (has_merges and sheet.merged_cell_ranges) or [])
        grids.append({"title": title, **_grid(rows)})
    return grids


def _too_many_cells(name: str) -> LimitError:
    return LimitError(
        f"{name} has more than {limits.WORKBOOK_CELLS:,} cells, counting empty ones, which is "
        "calq's limit. Remove any stray cell far from the table, or save it as CSV."
    )


def _fill_merged(rows: list[list[Any]], merged: list[Any]) -> None:
    """An id or a reference merged over its replicates' rows or columns belongs to each of them."""
    across = Counter(top for (top, left), (bottom, _) in merged if top == bottom and left)
    for (top, left), (bottom, right) in merged:
        if top == bottom and across[top] > 1 and top < len(rows) and _runs_down(rows):
            rows[top][left : right + 1] = [rows[top][left] for _ in rows[top][left : right + 1]]
        if left == right and top < len(rows) and left < len(rows[top]):
            numbers_below = any(isinstance(cell, float) for cell in rows[top][left + 1 :][:50])
            for row in rows[top + 1 : bottom + 1] if numbers_below else []:
                row[left] = rows[top][left]


def _runs_down(rows: list[list[Any]]) -> bool:
    return len(rows) > len(rows[0]) and isinstance(rows[len(rows) // 2][0], float)


def _grid(rows: list[list[Any]]) -> dict[str, Any]:
    numbers = np.full((len(rows), len(rows[0])), np.nan)
    texts = []
    for index, row in enumerate(rows):
        numbers[index] = [cell if type(cell) in (float, int) else np.nan for cell in row]
        for column in np.flatnonzero(np.isnan(numbers[index])).tolist():
            if row[column] != "":
                texts.append((index, column, _text(row[column])))
    return {"numbers": numbers, "texts": texts}


def _text(cell: object) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, datetime) and cell.time() == time():
        return str(cell.date())
    return str(cell)
