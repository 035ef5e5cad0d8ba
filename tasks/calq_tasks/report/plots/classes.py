"""What a classifier made of each class."""

from collections import Counter

import numpy as np
from matplotlib.figure import Figure

from calq_tasks.report.plots.matrix import shaded
from calq_tasks.report.plots.panels import (
    BLUE,
    HALF,
    LETTER,
    ORANGE,
    WIDE,
    Caption,
    class_colours,
    dots,
    guide,
    legend,
    logarithmic,
    named_keys,
    panels,
    positive,
    whole_numbers,
)
from calq_tasks.report.subject import Subject
from calq_tasks.report.wording import NO_CLASS, short

_MOST_CLASS_MODELS = 9
_MOST_BARS = 20


def confusion(figure: Figure, subject: Subject) -> Caption:
    target = subject.target
    if subject.spec["kind"] == "prediction":
        matrix, rows = target["validation"]["confusion"], "The rows that have a reference"
    else:
        matrix, rows = target["search"]["confusion"], "The test rows"
        if subject.repeated:
            rows += " of all splits together, each under its split's winner"
        elif not target["validation"]:
            rows = "The calibration rows, out of fold"
    counts = np.array(matrix["counts"])
    axes = shaded(
        figure,
        counts / np.maximum(counts.sum(axis=1, keepdims=True), 1),
        [
            [f"{count:,}" if count or counts.size <= 100 else "" for count in row]
            for row in matrix["counts"]
        ],
        matrix["classes"],
        [NO_CLASS if name is None else name for name in matrix["predicted"]],
        "Blues",
    )
    axes.set(xlabel="Predicted class", ylabel="True class")
    rejected = f' "{NO_CLASS}" is right only for a class that the model was not trained on.'
    return Caption(
        "Confusion matrix",
        f"{rows}. A cell counts spectra, and is shaded by its share of the true class. Off the "
        "diagonal, it shows which classes are taken for which."
        + rejected
        * (None in matrix["predicted"]),
    )


def distances(figure: Figure, subject: Subject) -> Caption:
    details = subject.details
    order = np.lexsort((details["test"], details["reference"]))
    true, test = details["reference"][order], details["test"][order]
    scaled = positive(details["distances"][order], 1)
    models = np.flatnonzero(np.isfinite(scaled).any(axis=0))[:_MOST_CLASS_MODELS]
    columns = 2 if len(models) == 4 else min(len(models), 3)
    rows = -(-len(models) // columns)
    made = panels(figure, WIDE, 2.7 if rows == 1 else 2.2, [1] * columns, rows=rows, top=0.5)
    colours, places = class_colours(len(details["classes"])), np.arange(1, len(order) + 1)
    crowded = {"markersize": 1.5, "rasterized": True} if scaled.size > 3000 else {"markersize": 3}
    for axes, model in zip(made, models, strict=False):
        for code, colour in enumerate(colours):
            for tested in (False, True):
                if (at := (true == code) & (test == tested)).any():
                    dots(axes, places[at], scaled[at, model], colour, hollow=not tested, **crowded)
        logarithmic(axes, "y", np.append(scaled[:, model], 1))
        guide(axes, y=1)
        axes.set_xlabel("Row, in order of true class")
        axes.set_ylabel("Distance / limit")
        axes.set_title(f"Model of {short(details['classes'][model], 18)}", pad=3)
        whole_numbers(axes.xaxis)
    for unused in made[len(models) :]:
        unused.remove()
    legend(figure, named_keys(details["classes"], colours, marker="o", linestyle="none"))
    return Caption(
        "SIMCA distances"
        + (subject.target["best"]["model"]["method"] != "simca") * " (another model won)",
        "Each spectrum's distance to a class's model, over that class's limit: the class accepts "
        "what lies under the dashed line. Colours are the true classes; open marks are calibration "
        "rows, filled ones test rows. A class's own rows belong under its line, all others above."
        + f" Only the first {len(models)} models are shown."
        * (scaled.shape[1] > _MOST_CLASS_MODELS),
    )


def labels(figure: Figure, subject: Subject) -> Caption:
    rows = subject.target["predictions"]
    totals = Counter(row["label"] for row in rows).most_common(_MOST_BARS)
    flagged = Counter(row["label"] for row in rows if row["outlier"])
    names = [NO_CLASS if name is None else short(name, 20) for name, _ in totals]
    outside = np.array([flagged[name] for name, _ in totals])
    inside, places = np.array([total for _, total in totals]) - outside, range(len(names))
    (axes,) = panels(figure, HALF, left=0.3 + LETTER * max(map(len, names)))
    within = axes.barh(places, inside, 0.6, color=BLUE)
    beyond = axes.barh(places, outside, 0.6, inside, color=ORANGE)
    legend(figure, [(within, "Within the limits"), (beyond, "Outlier")])
    axes.set_yticks(places, names)
    axes.set(xlabel="Spectra", xlim=(0, 1.05 * totals[0][1]), ylim=(len(names) - 0.4, -0.6))
    whole_numbers(axes.xaxis)
    return Caption(
        "Predicted classes",
        "How many spectra went to each class, the commonest first. An outlier's spectrum is unlike "
        "the calibration's, so its class cannot be trusted.",
    )
