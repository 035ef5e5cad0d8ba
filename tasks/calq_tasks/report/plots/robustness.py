"""How calibrations fare at each level of an external factor."""

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from calq_tasks.report.plots.matrix import shaded
from calq_tasks.report.plots.panels import (
    INK,
    WIDE,
    Caption,
    diagonal,
    dots,
    key,
    legend,
    named_keys,
    panels,
)
from calq_tasks.report.subject import Subject
from calq_tasks.report.wording import design_name, number, short

_MOST_DESIGNS = 30


def _best_first(subject: Subject) -> list[int]:
    designs, best = subject.target["designs"], subject.target["best"]
    return sorted(range(len(designs)), key=lambda at: (designs[at] != best, designs[at]["worst"]))


def matrix(figure: Figure, subject: Subject) -> Caption:
    target, levels = subject.target, subject.target["levels"]
    shown = [target["designs"][at] for at in sorted({0, *_best_first(subject)[:_MOST_DESIGNS]})]
    errors = [[design["rmsep"][level] for level in levels] for design in shown]
    sizes = np.array(errors, dtype=float)
    axes = shaded(
        figure,
        sizes / (np.nanmax(sizes) or 1),
        [[number(error) for error in row] for row in errors],
        [design_name(design) for design in shown],
        levels,
        "Oranges",
    )
    for row, design in enumerate(shown):
        for level in (level for level in levels if level in design["levels"]):
            corner = levels.index(level) + 0.03, row + 0.08
            axes.add_artist(Rectangle(corner, 0.94, 0.84, fill=False, color=INK, linewidth=0.6))
    factor = short(target["factor"], 20)
    axes.set(xlabel=f"Tested at {factor}", ylabel="Calibrated at")
    some = f" Of {len(target['designs'])} designs, the first and the best are shown."
    return Caption(
        "RMSEP of each design at each level",
        "A row is one calibration, and boxes mark the levels that it was calibrated at. The test "
        f"samples were unseen at every level. Shades run from 0 to {number(np.nanmax(sizes))}, so "
        "a robust design is pale across its row. EPO projects the factor out of the spectra."
        + some
        * (len(shown) < len(target["designs"])),
    )


def levels(figure: Figure, subject: Subject) -> Caption:
    target, details, name = subject.target, subject.details, short(subject.name, 24)
    shown = dict.fromkeys([0, _best_first(subject)[0]])
    colours = list(colormaps["plasma"](np.linspace(0, 0.85, len(target["levels"]))))
    tested = np.array(details["levels"])
    made = panels(figure, WIDE, 2.9, [1] * len(shown))
    for axes, at in zip(made, shown, strict=True):
        for level, colour in zip(target["levels"], colours, strict=True):
            rows = tested == level
            dots(axes, details["reference"][rows], details["predicted"][at][rows], colour)
        axes.set(xlabel=f"Reference {name}", ylabel=f"Predicted {name}")
        calibrated = f"Calibrated at {short(design_name(target['designs'][at]), 30)}"
        axes.text(0.03, 1, calibrated, transform=axes.transAxes, va="top", size=7)
    ends = [end for axes in made for end in (*axes.get_xlim(), *axes.get_ylim())]
    for axes in made:
        axes.set(xlim=(min(ends), max(ends)), ylim=(min(ends), max(ends)))
        diagonal(axes)
    keys = named_keys(target["levels"], colours, marker="o", linestyle="none")
    legend(figure, [(key("none"), short(target["factor"], 14)), *keys])
    return Caption(
        "Test samples by level",
        ("The first design and the best. " if len(shown) > 1 else "")
        + "Where a sample's colours fan out from the dashed line, the model takes a change of "
        f"{target['factor']} for a change of {subject.name}.",
    )
