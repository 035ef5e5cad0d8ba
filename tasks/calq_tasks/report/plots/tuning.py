"""How a model's setting was chosen, and how its fit converged."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from calq.arrays import Floats
from calq_tasks.report.catalogue import Entry
from calq_tasks.report.plots.panels import (
    BLUE,
    GREY,
    HALF,
    ORANGE,
    PALE,
    WIDE,
    Caption,
    dots,
    legend,
    logarithmic,
    panels,
    percentages,
    whole_numbers,
)
from calq_tasks.report.subject import Subject

_MOST_CURVES = 50


def _slice(candidate: Entry, along: str, key: str) -> tuple[Floats, Floats]:
    """The error along one setting, with the others as they were chosen."""
    chosen = candidate["setting"]
    points = [
        (setting[along], error)
        for setting, error in zip(candidate["grid"], candidate[key], strict=True)
        if setting | {along: chosen[along]} == chosen
    ]
    x, y = np.array(points, dtype=float).T
    return x[np.argsort(x)], y[np.argsort(x)]


def _from_zero(axes: Axes) -> None:
    highest = axes.dataLim.y1 or 0.01
    axes.set_ylim(-0.04 * highest, 1.05 * highest)


def curve(figure: Figure, subject: Subject) -> Caption:
    best, baseline = subject.target["best"], subject.target["baseline"]
    shown = best if len(best["grid"]) > 1 else baseline
    distinct = {
        name: len({setting[name] for setting in shown["grid"]}) for name in shown["setting"]
    }
    along = (
        "components"
        if distinct.get("components", 0) > 1
        else max(distinct, key=distinct.__getitem__)
    )
    plain = subject.plain[0].upper() + subject.plain[1:]
    lines = [(shown, BLUE, "Best model" if shown is best else plain)]
    if shown["name"] != baseline["name"] and along in baseline["setting"]:
        lines.append((baseline, GREY, plain))

    (axes,) = panels(figure, HALF)
    keys = []
    for candidate, colour, label in lines:
        x, y = _slice(candidate, along, f"{subject.errors[0]}_curve")
        style: dict[str, Any] = {
            "marker": "o",
            "markersize": 2.5,
            "zorder": 3 if candidate is shown else 2,
        }
        keys.append((axes.plot(x, y, color=colour, **style)[0], label))
        at = x == candidate["setting"][along]
        ring = dots(axes, x[at], y[at], ORANGE, hollow=True, markersize=8, markeredgewidth=1.2)
    legend(figure, [*keys, (ring, "Chosen")])
    name = along.replace("_", " ")
    error = "Cross-validated error" if subject.classifies else "RMSECV"
    axes.set(xlabel=name.capitalize(), ylabel=error + " (%)" * subject.classifies)
    _from_zero(axes)
    if subject.classifies:
        percentages(axes.yaxis)
    if along == "components":
        whole_numbers(axes.xaxis)
    elif x[0] > 0 and x[-1] > 20 * x[0]:
        logarithmic(axes, "x", x)

    reading = (
        "The error falls while components add signal, then levels off or rises as they fit noise. "
        "A ring before the lowest point means that more were not clearly better; one at the very "
        "end, that a larger max_components may help."
        if along == "components"
        else "The ring marks the choice. At either end of the range, a better one may lie beyond."
    )
    if subject.details["trained"] == 1:
        reading = (
            "With one class, the error is the share of its own held-out rows that it rejects. More "
            "components keep more strangers out, so the ring is on the most that keep this low."
        )
    if shown is not best:
        reading = f"Of {subject.plain}, since the best model has no such curve. {reading}"
    if others := [f"{k} {value:.3g}" for k, value in shown["setting"].items() if k != along]:
        reading += f" The other settings are as chosen: {', '.join(others)}."
    return Caption(f"{error} against {name}", reading)


def convergence(figure: Figure, subject: Subject) -> Caption:
    curves = np.array(subject.candidate["convergence"], dtype=float)
    iterations = np.arange(1, curves.shape[1] + 1)
    (axes,) = panels(figure, WIDE, 2.3)
    if len(curves) > 1:
        splits = axes.plot(iterations, curves[:_MOST_CURVES].T, color=PALE, linewidth=0.6)
    (mean,) = axes.plot(iterations, curves.mean(axis=0), color=BLUE, linewidth=1.5)
    if len(curves) > 1:
        legend(figure, [(splits[0], "One split"), (mean, f"Mean of {len(curves):,}")])
    cost = "Training error (%)" if subject.classifies else "Training RMSE"
    axes.set(xlabel="Iteration", ylabel=cost)
    whole_numbers(axes.xaxis)
    if subject.classifies:
        _from_zero(axes)
        percentages(axes.yaxis)
    return Caption(
        f"Convergence of {subject.candidate_title}",
        "The best fit that the colony had found by each iteration. A curve that still falls at the "
        "end needs more iterations. This is the training error: it does not say how well the model "
        "predicts.",
    )
