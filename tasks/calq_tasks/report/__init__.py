"""The artifacts that are made on demand from a finished job: its report, workbook and plots."""

from collections.abc import Callable
from typing import Any

from calq_tasks.finished import DETAILS
from calq_tasks.report.catalogue import plots_of
from calq_tasks.report.origin import Origin

REPORT = "report.html"
WORKBOOK = "tables.xlsx"
_FORMATS = ("svg", "png")


def names(result: dict[str, Any]) -> list[str]:
    """The file names that `render` can make for this result."""
    return [REPORT, WORKBOOK, *(f"{p.stem}.{form}" for p in plots_of(result) for form in _FORMATS)]


def render(
    name: str, result: dict[str, Any], stored: Callable[[str], bytes], origin: Origin | None = None
) -> bytes:
    """One of `names(result)`, or else a KeyError. `stored` gives a stored artifact by its name."""
    from calq.packing import unpack

    details = unpack(stored(DETAILS))["targets"]
    if name == REPORT:
        from calq_tasks.report.page import page

        return page(result, details, origin)
    if name == WORKBOOK:
        from calq.writing import workbook_bytes
        from calq_tasks.tables import tables

        return workbook_bytes(tables(result, details))
    from calq_tasks.report.drawing import Drawing

    plot, form = {f"{p.stem}.{f}": (p, f) for p in plots_of(result) for f in _FORMATS}[name]
    drawing = Drawing(plot, result, details, origin)
    return drawing.svg() if form == "svg" else drawing.png()
