"""What the plots share: sizes, colours and marks.

Margins are fixed, in inches, because matplotlib's automatic layout takes longer than the drawing.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator
from numpy.typing import ArrayLike

from calq.arrays import Floats, Ints
from calq_tasks.report.wording import short

HALF, WIDE = 3.5, 7.2  # A journal's column, and its page.
# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN = "#0072b2", "#d55e00", "#009e73"
_DISTINCT = [BLUE, ORANGE, GREEN, "#cc79a7", "#e69f00", "#56b4e9", "#222222"]
INK, GREY, PALE = "#222222", "#808080", "#c4c4c4"
DENSE = 600
"""More marks than this go into an SVG as one image."""
LETTER = 0.062
"""The inches that a letter of a tick or a legend takes."""
_MOST_NAMES = 8
_LOGARITHMIC_STEPS = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8), (1, 2, 5), (1, 3)
_GUIDE: dict[str, Any] = {"color": "#555555", "linewidth": 0.6, "linestyle": "--", "zorder": 2.1}
_LEFT, _RIGHT, _BOTTOM, _TOP = 0.68, 0.14, 0.45, 0.34


class Caption(NamedTuple):
    title: str
    reading: str


def panels(
    figure: Figure,
    width: float,
    height: float = 2.9,
    shares: Sequence[float] = (1,),
    *,
    rows: int = 1,
    left: float = _LEFT,
    bottom: float = _BOTTOM,
    top: float = _TOP,
) -> list[Axes]:
    """Row by row, each `height` tall; `shares` are the columns' relative widths."""
    figure.set_size_inches(width, height * rows)
    room = width - len(shares) * (left + _RIGHT)
    spans = room * np.array(shares) / sum(shares)
    starts = np.cumsum(spans + left + _RIGHT) - spans - _RIGHT
    tall = (height - bottom - top) / height / rows
    made = [
        figure.add_axes((start / width, (row + bottom / height) / rows, span / width, tall))
        for row in reversed(range(rows))
        for start, span in zip(starts, spans, strict=True)
    ]
    for axes in made:
        axes.locator_params(nbins=6)
    return made


def dots(axes: Axes, x: ArrayLike, y: ArrayLike, colour: Any, **style: Any) -> Line2D:
    """`hollow=True` marks rows that the model was fitted on."""
    dense = np.size(x) > DENSE
    usual: dict[str, Any] = {
        "rasterized": dense,
        "marker": "o",
        "markersize": 1.8 if dense else 4,
        "alpha": 0.5 if dense else 0.85,
        "markerfacecolor": "none" if style.pop("hollow", False) else colour,
    }
    return axes.plot(x, y, linestyle="none", color=colour, **usual | style)[0]


def guide(axes: Axes, *, x: float | None = None, y: float | None = None) -> Line2D:
    return axes.axhline(y or 0, **_GUIDE) if x is None else axes.axvline(x, **_GUIDE)


def diagonal(axes: Axes) -> None:
    """The same range on both axes, and the line on which they agree."""
    ends = min(*axes.get_xlim(), *axes.get_ylim()), max(*axes.get_xlim(), *axes.get_ylim())
    axes.plot(ends, ends, **_GUIDE)
    axes.set(xlim=ends, ylim=ends)


def legend(figure: Figure, entries: Sequence[tuple[Any, str]]) -> None:
    """At the top right, where it hides no data: one line, or as much as fits on two."""
    widths = [0.29 + LETTER * len(label) for _, label in entries]
    columns = len(entries)
    if sum(widths) > figure.get_figwidth():
        columns = min(int(figure.get_figwidth() / max(*widths, 0.8)), -(-len(entries) // 2))
        if (hidden := len(entries) - 2 * columns + 1) > 1:
            entries = [*entries[:-hidden], (key("none"), f"and {hidden} more")]
    figure.legend(*zip(*entries, strict=True), loc="upper right", ncols=columns)


def key(colour: Any, **style: Any) -> Line2D:
    """A legend's sample of a line or a mark."""
    return Line2D([], [], color=colour, **style)


def class_colours(count: int) -> list[Any]:
    if count <= len(_DISTINCT):
        return list(_DISTINCT[:count])
    return list(colormaps["turbo"](np.linspace(0.05, 0.95, count)))


def named_keys(names: Sequence[str], colours: Sequence[Any], **style: Any) -> list[tuple[Any, str]]:
    return [(key(c, **style), short(name, 22)) for name, c in zip(names, colours, strict=True)]


def whole_numbers(axis: Axis) -> None:
    axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=True, min_n_ticks=1))


def percentages(axis: Axis) -> None:
    axis.set_major_formatter(FuncFormatter(lambda share, _: f"{round(100 * share, 9):zg}"))


def logarithmic(axes: Axes, which: str, values: Floats, ticks: int = 7) -> None:
    """With plain numbers for ticks: matplotlib's own are mathtext, which is switched off."""
    axes.set(**{f"{which}scale": "log"})
    axis = axes.xaxis if which == "x" else axes.yaxis
    decades = np.log10(np.nanmax(values) / np.nanmin(values))
    steps = next((s for s in _LOGARITHMIC_STEPS if decades * len(s) < ticks - 1), (1,))
    axis.set_major_locator(LogLocator(subs=steps, numticks=ticks))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}".replace("e-0", "e−")))


def positive(values: Floats, limit: float) -> Floats:
    """For a logarithmic axis: what is far inside its limit, or zero, is drawn at a floor."""
    return np.maximum(values, limit * 1e-4)


def name_points(axes: Axes, x: Floats, y: Floats, names: Sequence[str], rows: Ints) -> None:
    """Name these rows of the points, where a name has room beside its point. Call it last."""
    axes.get_xlim(), axes.get_ylim()  # Reading the limits makes matplotlib settle them.
    places = (axes.transData - axes.transAxes).transform(np.column_stack([x, y]))
    taken = places
    firsts = {names[row]: row for row in rows[:_MOST_NAMES][::-1]}  # Replicates share a name.
    for row in reversed(firsts.values()):
        name = short(names[row], 16)
        half = np.array([0.011 * len(name), 0.035])  # Of the name's box, in shares of the panel.
        for side, alignment in ((1, "left"), (-1, "right")):
            middle = places[row] + (side * (half[0] + 0.015), 0)
            if (
                0 < middle[0] + side * half[0] < 1.04
                and not (abs(taken - middle) < half).all(1).any()
            ):
                place: dict[str, Any] = {"ha": alignment, "va": "center", "size": 6}
                axes.annotate(
                    name, (x[row], y[row]), (4 * side, 0), textcoords="offset points", **place
                )
                taken = np.vstack([taken, middle + np.outer([-1, 0, 1], (half[0], 0))])
                break
