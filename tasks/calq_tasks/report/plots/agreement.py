"""Predicted values against their references."""

from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from calq.arrays import Floats, Mask
from calq_tasks.report.plots.panels import (
    BLUE,
    DENSE,
    HALF,
    ORANGE,
    PALE,
    WIDE,
    Caption,
    diagonal,
    dots,
    guide,
    legend,
    name_points,
    panels,
    whole_numbers,
)
from calq_tasks.report.subject import Subject
from calq_tasks.report.wording import fixed, number, short


class Group(NamedTuple):
    label: str
    rows: Mask
    colour: str
    hollow: bool = False


def groups_of(subject: Subject) -> list[Group]:
    """Calibration and test rows or, of new spectra, those inside and outside the limits."""
    if subject.spec["kind"] == "prediction":
        flagged = subject.predicted("outlier")
        both = [Group("Within the limits", ~flagged, BLUE), Group("Outlier", flagged, ORANGE)]
    else:
        test = subject.details["test"]
        both = [Group("Calibration (out of fold)", ~test, BLUE, True), Group("Test", test, ORANGE)]
    return [group for group in both if group.rows.any()]


def _pairs(subject: Subject) -> tuple[Floats, Floats]:
    new = subject.spec["kind"] == "prediction"
    values = subject.predicted("value") if new else subject.details["unseen"]
    return subject.details["reference"], values


def scatter(figure: Figure, subject: Subject, x: np.ndarray, y: Floats) -> None:
    (axes,) = panels(figure, HALF)
    marks = [
        (dots(axes, x[group.rows], y[group.rows], group.colour, hollow=group.hollow), group.label)
        for group in groups_of(subject)
    ]
    legend(figure, marks)


def predicted(figure: Figure, subject: Subject) -> Caption:
    scatter(figure, subject, *_pairs(subject))
    axes, name = figure.axes[0], short(subject.name, 24)
    axes.set(xlabel=f"Reference {name}", ylabel=f"Predicted {name}")
    diagonal(axes)
    if (tested := subject.target["validation"]) and not subject.repeated:
        figures = f"RMSEP = {number(tested['rmsep'])}\nR² = {fixed(tested['r2'], 4)}"
        axes.text(0.04, 0.98, figures, transform=axes.transAxes, va="top", size=7, linespacing=1.5)
    if subject.spec["kind"] == "prediction":
        rows = "The rows that have a reference value."
    elif subject.repeated:
        rows = "The saved model is fitted on all rows; each is shown as predicted without it."
    else:
        rows = "No point was predicted by a model that had been fitted on it."
    return Caption(
        "Predicted against reference",
        f"{rows} A good model keeps to the dashed line, on which the two agree, over the whole "
        "range. A flatter cloud means that it pulls its answers towards the mean.",
    )


def residuals(figure: Figure, subject: Subject) -> Caption:
    reference, values = _pairs(subject)
    errors = values - reference
    scatter(figure, subject, reference, errors)
    axes = figure.axes[0]
    axes.set(xlabel=f"Reference {short(subject.name, 24)}", ylabel="Predicted − reference")
    guide(axes, y=0)
    worst = np.argsort(-np.abs(errors), kind="stable")[: min(3, np.isfinite(errors).sum())]
    samples = subject.details.get("samples") or subject.predicted("sample").tolist()
    name_points(axes, reference, errors, samples, worst)
    return Caption(
        "Residuals",
        "They should form an even band about zero. A curve shows a response that is not linear, a "
        "funnel an error that grows with the level, and a lone point often a wrong reference "
        "value. The largest are named where there is room.",
    )


def values(figure: Figure, subject: Subject) -> Caption:
    value = subject.predicted("value")
    rows = np.arange(1, len(value) + 1)
    scatter(figure, subject, rows, value)
    axes = figure.axes[0]
    ends = np.column_stack([subject.predicted("low"), subject.predicted("high"), value * np.nan])
    if len(rows) <= DENSE:
        axes.plot(rows.repeat(3), ends.ravel(), color=PALE, linewidth=0.7, zorder=1)
    axes.set(xlabel="Row, in the order of the data", ylabel=f"Predicted {short(subject.name, 24)}")
    whole_numbers(axes.xaxis)
    intervals = "Grey bars are 95 % prediction intervals. " if len(rows) <= DENSE else ""
    return Caption(
        "Predictions",
        f"{intervals}An outlier's spectrum or value is unlike the calibration's, so neither its "
        "value nor its interval can be trusted. A step or a trend along the rows can be drift.",
    )


def between_instruments(figure: Figure, subject: Subject) -> Caption:
    source = subject.details["on_source"]
    both, differences = panels(figure, WIDE, 2.9, (1, 1))
    keys = []
    for stage, colour in (("before", ORANGE), ("after", BLUE)):
        new, hollow = subject.details[stage], stage == "before"
        keys.append((dots(both, source, new, colour, hollow=hollow), f"{stage.title()} transfer"))
        dots(differences, source, new - source, colour, hollow=hollow)
    across = f"{short(subject.name, 20)} on the model's instrument"
    both.set(xlabel=across, ylabel="On the new instrument")
    differences.set(xlabel=across, ylabel="New − model's instrument")
    diagonal(both)
    guide(differences, y=0)
    legend(figure, keys)
    return Caption(
        "Predictions from the two instruments",
        "Each paired sample, predicted from its spectrum on either instrument. After the transfer "
        "the points should lie on the dashed lines. It was fitted on these pairs, so the held-out "
        "difference in the table is the fairer figure.",
    )
