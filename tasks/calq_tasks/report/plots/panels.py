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
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator, PercentFormatter
from numpy.typing import ArrayLike

from calq.arrays import Floats
from calq_tasks.report.wording import short

HALF, WIDE = 3.5, 7.2  # A journal's column, and its page.
# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, PINK, AMBER, SKY = "#0072b2 #d55e00 #009e73 #cc79a7 #e69f00 #56b4e9".split()  # noqa: SIM905
INK, GREY, PALE = "#222222", "#808080", "#c4c4c4"
DENSE = 600
"""More marks than this go into an SVG as one image."""
_LEFT, _RIGHT, _BOTTOM, _TOP = 0.68, 0.14, 0.45, 0.3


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
) -> list[Axes]:
    """Row by row, each `height` tall; `shares` are the columns' relative widths."""
    figure.set_size_inches(width, height * rows)
    room = width - len(shares) * (left + _RIGHT)
    spans = room * np.array(shares) / sum(shares)
    starts = np.cumsum(spans + left + _RIGHT) - spans - _RIGHT
    tall = (height - bottom - _TOP) / height / rows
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
    usual = {
        "marker": "o",
        "markersize": 1.8 if dense else 4,
        "alpha": 0.5 if dense else 0.85,
        "markerfacecolor": "none" if style.pop("hollow", False) else colour,
    }
    return axes.plot(x, y, linestyle="none", color=colour, rasterized=dense, **usual | style)[0]


def guide(axes: Axes, *, x: float | None = None, y: float | None = None) -> Line2D:
    style: dict[str, Any] = {"color": GREY, "linewidth": 0.7, "linestyle": "--", "zorder": 1}
    return (
        axes.axvline(x, **style) if y is None and x is not None else axes.axhline(y or 0, **style)
    )


def diagonal(axes: Axes) -> None:
    """The same range on both axes, and the line on which they agree."""
    ends = min(*axes.get_xlim(), *axes.get_ylim()), max(*axes.get_xlim(), *axes.get_ylim())
    axes.plot(ends, ends, color=GREY, linewidth=0.7, linestyle="--", zorder=1)
    axes.set(xlim=ends, ylim=ends)


def legend(axes: Axes, entries: Sequence[tuple[Any, str]]) -> None:
    """One line at the top right of the figure, where it hides no data."""
    handles, labels = zip(*entries, strict=True)
    axes.figure.legend(handles, labels, loc="upper right", ncols=len(entries))


def key(colour: Any, **style: Any) -> Line2D:
    """A legend's sample of a line or a mark."""
    return Line2D([], [], color=colour, **style)


def class_colours(count: int) -> list[Any]:
    distinct = [BLUE, ORANGE, GREEN, PINK, AMBER, SKY, INK]
    if count <= len(distinct):
        return distinct[:count]
    return list(colormaps["turbo"](np.linspace(0.05, 0.95, count)))


def named_keys(names: Sequence[str], colours: Sequence[Any], **style: Any) -> list[tuple[Any, str]]:
    """As many as fit across a wide figure."""
    shown = min(len(names), 8)
    room = 104 // shown - 5
    keys = [(key(c, **style), short(n, room)) for n, c in zip(names, colours, strict=True)][:shown]
    return keys + ([(key("none"), f"{len(names) - shown} more")] if names[shown:] else [])


def whole_numbers(axis: Axis) -> None:
    axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=True, min_n_ticks=1))


def percentages(axis: Axis) -> None:
    axis.set_major_formatter(PercentFormatter(1, symbol=""))


def logarithmic(axes: Axes, which: str, values: Floats) -> None:
    """With plain numbers for ticks: matplotlib's own are mathtext, which is switched off."""
    axes.set(**{f"{which}scale": "log"})
    axis = axes.xaxis if which == "x" else axes.yaxis
    decades = np.log10(np.nanmax(values) / np.nanmin(values))
    steps = (1, 2, 5) if decades < 1.7 else (1, 3) if decades < 3 else (1,)
    axis.set_major_locator(LogLocator(subs=steps, numticks=7))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}".replace("e-0", "e−")))


def positive(values: Floats, limit: float) -> Floats:
    """For a logarithmic axis: what is far inside its limit, or zero, is drawn at a floor."""
    return np.maximum(values, limit * 1e-4)


def name_points(axes: Axes, x: Floats, y: Floats, names: Sequence[str], most: int = 6) -> None:
    """The first few, except those that would overprint another. Call it last."""
    axes.get_xlim(), axes.get_ylim()  # Reading the limits makes matplotlib settle them.
    places = (axes.transData - axes.transAxes).transform(np.column_stack([x, y])[: 4 * most])
    taken: list[Floats] = []
    for at, place in enumerate(places):
        if len(taken) < most and all((np.abs(place - t) > (0.3, 0.06)).any() for t in taken):
            taken.append(place)
            side = -1 if place[0] > 0.6 else 1
            axes.annotate(
                short(names[at], 16),
                (x[at], y[at]),
                (4 * side, 1),
                textcoords="offset points",
                horizontalalignment="right" if side < 0 else "left",
                fontsize=6,
            )
