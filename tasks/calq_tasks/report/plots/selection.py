"""Which variables a selector chose, and why."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from calq.arrays import Floats
from calq_tasks.report.bands import bands
from calq_tasks.report.catalogue import has_path
from calq_tasks.report.plots.panels import (
    BLUE,
    DENSE,
    GREY,
    ORANGE,
    WIDE,
    Caption,
    dots,
    guide,
    legend,
    logarithmic,
    panels,
    whole_numbers,
)
from calq_tasks.report.plots.spectra import spectral_axis, thinned
from calq_tasks.report.subject import Subject

_CHOSEN = "#f8d9b0"
_MEASURES = {
    "uve": ("Reliability", "a coefficient's mean over its deviation among leave-one-out fits"),
    "mc_uve": ("Reliability", "a coefficient's mean over its deviation among random resamples"),
    "random_frog": (
        "Selection probability",
        "the share of the walk's subsets that held a variable",
    ),
    "cars": ("Selection frequency", "the share of the runs whose winning subset held a variable"),
    "vip": ("VIP", "a variable's weight in the components that explain the target"),
}


def importance(figure: Figure, subject: Subject) -> Caption:
    candidate, axis = subject.candidate, subject.axis
    curves, threshold = candidate["selection_curves"], candidate["threshold"]
    scored = {"variables", "rmsecv"} <= set(curves) and not has_path(candidate)
    axes, *beside = panels(figure, WIDE, 2.6, (3, 1) if scored else (1,))
    measure, meaning = _MEASURES.get(
        candidate["selection"]["method"], ("Importance", "how much the selector values a variable")
    )
    values = np.array(candidate["importance"], dtype=float)
    keys = [(axes.plot(*thinned(axis, values), color=BLUE, linewidth=0.7, zorder=3)[0], measure)]

    mean = subject.details["spectra"].mean(axis=0)
    heights = 0.05 + 0.9 * (mean - mean.min()) / (np.ptp(mean) or 1)
    behind = axes.plot(*thinned(axis, heights), color=GREY, transform=axes.get_xaxis_transform())
    keys.append((behind[0], "Mean spectrum"))
    if threshold is not None:
        for level in (threshold, -threshold) if values.min() < 0 else (threshold,):
            line = axes.axhline(level, color=ORANGE, linewidth=0.9, linestyle="--", zorder=4)
        keys.append((line, "Threshold"))
    _shade(axes, axis, candidate["variables"])
    chosen = f"{len(candidate['variables']):,} of {len(axis):,}"
    legend(axes, [*keys, (Patch(color=_CHOSEN), f"Chosen: {chosen}")])
    axes.set_ylabel(measure)
    spectral_axis(axes, subject)

    reading = (
        f"{measure} is {meaning}. The mean spectrum is scaled to fit. Trust the chosen bands more "
        "where the analyte is known to absorb, and where other selectors agree."
    )
    if scored:
        sizes = np.array(curves["variables"])
        _errors(beside[0], sizes, curves["rmsecv"])
        beside[0].set_xlabel("Variables kept")
        logarithmic(beside[0], "x", sizes)
        beside[0].xaxis.get_major_locator().set_params(subs=(1,), numticks=4)
        reading += " On the right, the selector's own, optimistic RMSECV of each subset's size."
    return Caption(f"Variables of {candidate['name']}", reading)


def _shade(axes: Axes, axis: Floats, variables: list[float]) -> None:
    """The edge keeps a single variable visible on an axis of any length."""
    spans = [(first, last - first) for first, last in bands(axis, variables)]
    axes.broken_barh(
        spans,
        (0, 1),
        transform=axes.get_xaxis_transform(),
        color=_CHOSEN,
        linewidth=np.clip(400 / len(axis), 0.3, 4),
        zorder=0,
        rasterized=len(spans) > DENSE,
    )


def _errors(axes: Axes, x: Floats, errors: list[float]) -> int:
    lowest = int(np.argmin(errors))
    axes.plot(x, errors, color=BLUE)
    dots(axes, x[lowest], errors[lowest], ORANGE, hollow=True, markersize=8, markeredgewidth=1.2)
    axes.set_ylabel("RMSECV")
    return lowest


def cars_path(figure: Figure, subject: Subject) -> Caption:
    curves = subject.candidate["selection_curves"]
    iterations = np.arange(1, len(curves["rmsecv"]) + 1)
    sizes, errors = panels(figure, WIDE, 2.3, (1, 1))
    sizes.plot(iterations, curves["variables"], color=BLUE)
    sizes.set_ylabel("Variables left")
    winner = _errors(errors, iterations, curves["rmsecv"])
    for axes in (sizes, errors):
        line = guide(axes, x=winner + 1)
        axes.set_xlabel("Iteration")
        whole_numbers(axes.xaxis)
    label = f"Chosen: iteration {winner + 1}, {curves['variables'][winner]:,.0f} variables"
    legend(errors, [(line, label)])
    return Caption(
        f"The CARS path of {subject.candidate['name']}",
        "Variables are dropped quickly at first, then slowly. RMSECV falls as useless ones go, and "
        "rises once useful ones do; the subset at the lowest point is kept. Being the lowest of "
        "many, that RMSECV is optimistic.",
    )
