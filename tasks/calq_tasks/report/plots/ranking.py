"""The candidates of a search, side by side."""

import textwrap
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from calq_tasks.report.catalogue import RANKED_IN_A_PLOT, Entry
from calq_tasks.report.plots.panels import (
    BLUE,
    GREY,
    INK,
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
from calq_tasks.report.wording import short

_LINE = 64
_REPEATED_IN_A_PLOT = 6


def _rows(figure: Figure, subject: Subject, shown: list[tuple[int | None, Entry]]) -> Axes:
    """A panel with a named row for each candidate, from the top."""
    labels = []
    for rank, entry in shown:
        role = subject.role(entry)
        name = (f"{rank}. " if rank else "") + short(entry["name"], 3 * _LINE - 45)
        labels.append(textwrap.wrap(name + (f" [{role}]" if role else ""), _LINE))
    left = 0.25 + 0.052 * max(len(line) for lines in labels for line in lines)
    pitch = 0.07 + 0.11 * max(2, *map(len, labels))
    (axes,) = panels(figure, WIDE, 0.8 + pitch * len(shown), left=left)
    axes.set_yticks(range(len(shown)), ["\n".join(lines) for lines in labels], fontsize=6.5)
    axes.set_ylim(len(shown) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="y", color="#ececec", linewidth=0.6)
    axes.set_axisbelow(True)
    if subject.classifies:
        percentages(axes.xaxis)
    return axes


def _labels(subject: Subject) -> tuple[str, str, str]:
    if subject.classifies:
        return "Own cross-validation", "Nested cross-validation", "Test set"
    return "Own RMSECV", "Nested RMSECV", "RMSEP (test set)"


def _quantity(subject: Subject) -> str:
    return "Misclassified (%)" if subject.classifies else f"RMSE of {short(subject.name)}"


def leaders(figure: Figure, subject: Subject) -> Caption:
    shown = subject.leaders(RANKED_IN_A_PLOT)
    axes, rows = _rows(figure, subject, shown), np.arange(len(shown))
    own, nested, test = (np.array([e[k] for _, e in shown], dtype=float) for k in subject.errors)
    axes.hlines(rows, own, nested, color=PALE, linewidth=2, zorder=1.8)
    marks = [
        dots(axes, own, rows, BLUE, hollow=True, markersize=6.5),
        dots(axes, nested, rows, BLUE, markersize=4.5, alpha=1),
    ]
    if np.isfinite(test).any():
        marks.append(dots(axes, test, rows, ORANGE, marker="x", markeredgewidth=1.2))
    legend(figure, list(zip(marks, _labels(subject), strict=False)))
    axes.set_xlabel(_quantity(subject))
    return Caption(
        "The ranking",
        "A candidate's own cross-validation scores the rows that chose its variables and settings, "
        "so it can flatter. The nested one redoes those choices in each fold, and sets the rank. A "
        "nested error far above the own one shows overfitting."
        + (" The test set has no say in the rank." if len(marks) > 2 else "")
        + (" Figures are means over the splits." if subject.repeated else ""),
    )


def sweep(figure: Figure, subject: Subject) -> Caption:
    candidates = subject.target["candidates"]
    own, nested = (np.array([e[k] for e in candidates], dtype=float) for k in subject.errors[:2])
    ranks, plain = np.arange(1, len(candidates) + 1), subject.target["baseline"][subject.errors[1]]
    (axes,) = panels(figure, WIDE, 2.4)
    marks = [
        dots(axes, ranks, own, BLUE, hollow=True),
        axes.plot(ranks, nested, color=INK, linewidth=1.3)[0],
        axes.axhline(plain, color=GREY, linestyle="--", linewidth=0.9),
    ]
    labels = *_labels(subject)[:2], f"Nested, {subject.plain}"
    legend(figure, list(zip(marks, labels, strict=True)))
    axes.set(xlabel="Rank", ylabel=_quantity(subject))
    whole_numbers(axes.xaxis)
    errors = np.concatenate([own, nested])
    if subject.classifies:
        percentages(axes.yaxis)
    elif 0 < 10 * np.nanmin(errors) < np.nanmax(errors):
        logarithmic(axes, "y", errors)
    return Caption(
        f"All {len(candidates):,} candidates",
        "Where the line starts flat, many candidates are about as good and the order among them is "
        f"largely chance. Those above the dashed line are worse than {subject.plain}.",
    )


def repeats(figure: Figure, subject: Subject) -> Caption:
    shown = subject.leaders(_REPEATED_IN_A_PLOT)
    axes = _rows(figure, subject, shown)
    errors = np.array([[row[subject.errors[2]] for row in e["repeats"]] for _, e in shown])
    rows, splits = np.arange(len(shown)), errors.shape[1]
    heights = rows[:, None] + np.linspace(-0.28, 0.28, splits)
    each = dots(axes, errors.ravel(), heights.ravel(), BLUE, markeredgewidth=0, alpha=0.6)
    style: dict[str, Any] = {"marker": "|", "markersize": 16, "markeredgewidth": 2, "alpha": 1}
    means = dots(axes, errors.mean(axis=1), rows, ORANGE, **style)
    legend(figure, [(each, "One split"), (means, "Mean")])
    axes.set_xlabel(f"{_quantity(subject)} on the test set")
    return Caption(
        f"Test errors over {splits:,} random splits",
        "All candidates saw the same splits. The spread shows how much one split's figure owes to "
        "luck; a model that is sometimes far off is less safe than its mean suggests.",
    )
