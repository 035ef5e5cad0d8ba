"""The artifacts that are made on demand from a finished job: its report, workbook and plots."""

from collections.abc import Callable
from typing import Any

from calq_tasks.finished import DETAILS

REPORT = "report.html"
WORKBOOK = "tables.xlsx"


def names(result: dict[str, Any]) -> list[str]:
    """The file names that `render` can make for this result."""
    return [REPORT, WORKBOOK]


def render(
    name: str, result: dict[str, Any], stored: Callable[[str], bytes], inputs: object = None
) -> bytes:
    """One of `names(result)`. `stored` gives the job's stored artifacts by name."""
    from html import escape

    from calq.packing import unpack
    from calq.writing import workbook_bytes
    from calq_tasks.tables import tables

    if name == WORKBOOK:
        return workbook_bytes(tables(result, unpack(stored(DETAILS))["targets"]))
    if name != REPORT:
        raise KeyError(name)
    verdicts = "".join(f"<p>{escape(str(t['verdict']))}</p>" for t in result["targets"].values())
    return f'<!doctype html><meta charset="utf-8"><title>calq report</title>{verdicts}'.encode()
