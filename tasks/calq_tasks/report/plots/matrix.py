"""A table of numbers as shaded cells."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from calq.arrays import Floats
from calq_tasks.report.plots.panels import HALF, INK, LETTER, WIDE, panels
from calq_tasks.report.wording import short

_MOST_LABELS = 40


def shaded(
    figure: Figure,
    shades: Floats,
    texts: Sequence[Sequence[str]],
    rows: Sequence[str],
    columns: Sequence[str],
    colours: str,
) -> Axes:
    """`shades` run from 0 to 1. The cell in row i and column j is the unit square at (j, i)."""
    rows, columns = [short(name, 36) for name in rows], [short(name, 18) for name in columns]
    left = 0.45 + LETTER * max(map(len, rows))
    width = HALF if left + 0.45 * len(columns) < HALF else WIDE
    cell, longest = (width - left) / len(columns), LETTER * max(map(len, columns))
    upright = longest > cell - 0.05
    bottom = 0.42 + longest * upright
    tall = min(max(0.22 * len(rows), min(1.7, 0.4 + 0.5 * len(rows))), 7.5)
    (axes,) = panels(figure, width, 0.1 + bottom + tall, left=left, bottom=bottom, top=0.1)
    legible = cell > LETTER * max(len(text) for row in texts for text in row) and len(rows) <= 45
    axes.pcolormesh(
        shades,
        cmap=colours,
        vmin=0,
        vmax=1.15,
        edgecolors="white" if legible else "none",
        linewidth=1,
        rasterized=not legible,
    )
    for (row, column), shade in np.ndenumerate(shades if legible else np.empty((0, 0))):
        colour = "white" if shade > 0.7 else INK
        place: dict[str, Any] = {"ha": "center", "va": "center"}
        if texts[row][column]:
            axes.text(column + 0.5, row + 0.5, texts[row][column], color=colour, size=7, **place)
    for axis, names in ((axes.xaxis, columns), (axes.yaxis, rows)):
        step = -(-len(names) // _MOST_LABELS)
        axis.set_ticks(np.arange(0.5, len(names), step), names[::step])
    axes.tick_params(length=0)
    axes.tick_params(axis="x", labelrotation=90 * upright)
    axes.spines[:].set_visible(False)
    axes.invert_yaxis()
    return axes
