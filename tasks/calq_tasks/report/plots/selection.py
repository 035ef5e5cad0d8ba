"""Which variables a selector chose, and why."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from calq.arrays import Floats
from calq.wording import bands
from calq_tasks.report.catalogue import Entry, has_path
from calq_tasks.report.plots.panels import (
    BLUE,
    DENSE,
    GREY,
    INK,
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
    "spa": ("Priority", "highest for the variables that the projections picked first"),
    "interval_pls": ("Priority", "the share of the search's steps that held a variable's interval"),
    "vip": ("VIP", "a variable's weight in the components that explain the target"),
}


def importance(figure: Figure, subject: Subject) -> Caption:
    candidate, axis = subject.candidate, subject.axis
    curves, threshold = candidate["selection_curves"], candidate["threshold"]
    scored = len(curves.get("rmsecv", ())) > 1 and not _chose_on_path(candidate)
    axes, *beside = panels(figure, WIDE, 2.6, (3, 1) if scored else (1,))
    measure, meaning = _MEASURES.get(
        candidate["selection"]["method"], ("Importance", "how much the selector values a variable")
    )
    values = np.array(candidate["importance"], dtype=float)
    mean = subject.details["spectra"].mean(axis=0)
    if threshold is None and np.isin(values, (0, 1)).all():  # The bands would say it all again.
        axes.set_ylabel("Mean signal")
        keys = [(axes.plot(*thinned(axis, mean), color=INK)[0], "Mean spectrum")]
        reading = "The selector's choice, over the mean spectrum."
    else:
        axes.set_ylabel(measure)
        line = axes.plot(*thinned(axis, values), color=BLUE, linewidth=0.7, zorder=3)[0]
        heights = 0.05 + 0.9 * (mean - mean.min()) / (np.ptp(mean) or 1)
        behind = axes.plot(
            *thinned(axis, heights), color=GREY, transform=axes.get_xaxis_transform()
        )
        keys = [(line, measure), (behind[0], "Mean spectrum")]
        reading = f"{measure} is {meaning}. The mean spectrum is scaled to fit."
    if threshold is not None:
        for level in (threshold, -threshold) if values.min() < 0 else (threshold,):
            line = axes.axhline(level, color=ORANGE, linewidth=0.9, linestyle="--", zorder=4)
        keys.append((line, "Threshold"))
    _shade(axes, axis, candidate["variables"])
    chosen = f"{len(candidate['variables']):,} of {len(axis):,}"
    legend(figure, [*keys, (Patch(color=_CHOSEN), f"Chosen: {chosen}")])
    spectral_axis(axes, subject)

    reading += " Trust a band more if the analyte absorbs there, and other selectors agree."
    if scored:
        sizes = np.array(curves["variables"])
        _errors(beside[0], sizes, curves["rmsecv"])
        beside[0].set_xlabel("Variables kept")
        logarithmic(beside[0], "x", sizes, ticks=4)
        reading += " On the right, the selector's own, optimistic RMSECV for each size of subset."
    return Caption(f"Variables of {subject.candidate_title}", reading)


def _shade(axes: Axes, axis: Floats, variables: list[float]) -> None:
    """The edge keeps a single variable visible on an axis of any length."""
    spans = [(first, last - first) for first, last in bands(axis.tolist(), variables)]
    axes.broken_barh(
        spans,
        (0, 1),
        transform=axes.get_xaxis_transform(),
        color=_CHOSEN,
        linewidth=np.clip(400 / len(axis), 0.3, 4),
        zorder=0,
        rasterized=len(spans) > DENSE,
    )


def _errors(axes: Axes, x: np.ndarray, errors: list[float]) -> int:
    lowest = int(np.argmin(errors))
    axes.plot(x, errors, color=BLUE)
    dots(axes, x[lowest], errors[lowest], ORANGE, hollow=True, markersize=8, markeredgewidth=1.2)
    axes.set_ylabel("RMSECV")
    return lowest


def _chose_on_path(candidate: Entry) -> bool:
    """A single run of CARS keeps a subset of its path; several keep the most important."""
    selector = candidate["selection"]
    return has_path(candidate) and (selector["runs"] == 1 or not selector["resample"])


def cars_path(figure: Figure, subject: Subject) -> Caption:
    candidate = subject.candidate
    left, rmsecv = (candidate["selection_curves"][key] for key in ("path_variables", "path_rmsecv"))
    iterations = np.arange(1, len(rmsecv) + 1)
    sizes, errors = panels(figure, WIDE, 2.3, (1, 1))
    sizes.plot(iterations, left, color=BLUE)
    sizes.set_ylabel("Variables left")
    lowest = _errors(errors, iterations, rmsecv)
    for axes in (sizes, errors):
        line = guide(axes, x=lowest + 1)
        axes.set_xlabel("Iteration")
        whole_numbers(axes.xaxis)
    if _chose_on_path(candidate):
        path, mark = "The CARS path", "Chosen"
        choice = "The subset at the lowest point is kept. Being the lowest of many, that RMSECV is"
    else:
        runs = f"{candidate['selection']['runs']:,} runs"
        path, mark = "The mean CARS path", f"Lowest mean over {runs}"
        choice = (
            f"Both curves are means over {runs}, each of which votes for the subset at its own "
            "lowest point. The same rows chose the variables, so this RMSECV is"
        )
    legend(figure, [(line, f"{mark}: iteration {lowest + 1}, {left[lowest]:,.0f} variables")])
    return Caption(
        f"{path} of {subject.candidate_title}",
        "Variables are dropped quickly at first, then slowly. RMSECV falls as useless ones go, and "
        f"rises once useful ones do. {choice} optimistic.",
    )
