"""Spectra along their axis."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from calq.arrays import Floats
from calq.axis import Axis
from calq_tasks.report.plots.panels import (
    BLUE,
    GREEN,
    ORANGE,
    WIDE,
    Caption,
    class_colours,
    guide,
    key,
    legend,
    named_keys,
    panels,
)
from calq_tasks.report.subject import Subject
from calq_tasks.report.wording import number, short

_MOST_SPECTRA = 20
_MOST_POINTS = 1000
_INFRARED_ENDS = 3400, 15_000
_AXIS_LABELS = {
    "nm": "Wavelength (nm)",
    "um": "Wavelength (µm)",
    "cm-1": "Wavenumber (cm⁻¹)",
    None: "Wavelength or wavenumber, as in the file",
}


def spectral_axis(axes: Axes, subject: Subject) -> None:
    """Wavenumbers descend, by custom. So does an axis with no unit that ends where they do."""
    axes.set_xlabel(_AXIS_LABELS[subject.unit])
    axes.margins(x=0.01)
    infrared = _INFRARED_ENDS[0] <= subject.axis[-1] <= _INFRARED_ENDS[1]
    axes.xaxis.set_inverted(subject.unit == "cm-1" if subject.unit else infrared)


def thinned(axis: Floats, values: Floats) -> tuple[Floats, Floats]:
    """A line that breaks at gaps. A long one keeps each stretch's extremes, so no peak is lost."""
    step = -(-2 * len(axis) // _MOST_POINTS)
    x: list[Any] = []
    y: list[Any] = []
    for band in Axis.whole(axis).bands:
        kept = np.arange(band.start, band.stop)
        if step > 2:
            stretches = np.pad(kept, (0, -len(kept) % step), "edge").reshape(-1, step)
            firsts, parts = stretches[:, 0], values[stretches]
            kept = np.unique([*kept[[0, -1]], *firsts + parts.argmin(1), *firsts + parts.argmax(1)])
        x += [axis[kept], [np.nan]]
        y += [values[kept], [np.nan]]
    return np.concatenate(x), np.concatenate(y)


def spectra(figure: Figure, subject: Subject) -> Caption:
    details = subject.details
    reference = details["spectra_reference"]
    rows = np.linspace(0, len(reference) - 1, min(len(reference), _MOST_SPECTRA)).astype(int)
    rows = rows[np.argsort(np.arange(len(rows)) * 0.618 % 1)]  # So that no colour is all on top.
    treated = "treated" in details and bool(subject.target["best"]["preprocessing"])
    shown = {"As measured": details["spectra"]}
    if treated:
        shown["After preprocessing"] = details["treated"]
    colours, keys = _by_reference(subject, reference[rows])
    made = panels(figure, WIDE, 2.6, [1] * len(shown))
    for axes, (label, lines) in zip(made, shown.items(), strict=True):
        for line, colour in zip(lines[rows], colours, strict=True):
            axes.plot(*thinned(subject.axis, line), color=colour, linewidth=0.5)
        axes.set_ylabel(f"Signal {label.lower()}")
        spectral_axis(axes, subject)
    legend(figure, keys)
    reading = f"{len(rows)} of the calibration spectra, coloured by {subject.name}."
    if treated:
        chain = subject.target["best"]["name"].split(" | ")[0]
        return Caption(
            "Spectra before and after preprocessing",
            f"{reading} On the right, as the best model sees them ({chain}). Good preprocessing "
            "removes offsets and scatter, and leaves differences where the analyte absorbs.",
        )
    unprocessed = " The best model uses them with no preprocessing." if "treated" in details else ""
    return Caption(
        "Spectra",
        f"{reading}{unprocessed} Look for spikes, saturated bands and spectra unlike the rest.",
    )


def _by_reference(subject: Subject, reference: Floats) -> tuple[list[Any], list[tuple[Any, str]]]:
    if classes := subject.details.get("classes"):
        palette, present = class_colours(len(classes)), np.unique(reference).astype(int)
        keys = named_keys([classes[k] for k in present], [palette[k] for k in present])
        return [palette[int(code)] for code in reference], keys
    low, span = reference.min(), np.ptp(reference) or 1.0

    def colour(share: float) -> Any:
        return colormaps["viridis"](0.9 * share)  # Its last yellow is too pale on white.

    keys = [(key(colour(share)), number(low + share * span)) for share in (0.0, 0.5, 1.0)]
    return [colour(s) for s in (reference - low) / span], [
        (key("none"), short(subject.name)),
        *keys,
    ]


def instruments(figure: Figure, subject: Subject) -> Caption:
    source, new, moved = (subject.details[k] for k in ("source", "target", "transferred"))
    corrected = not np.array_equal(new, moved)
    sets = [(source, BLUE, "Model's instrument"), (new, ORANGE, "New instrument")]
    sets += [(moved, GREEN, "New, transferred")] if corrected else []
    means, differences = panels(figure, WIDE, 2.6, (1, 1))
    keys = []
    for lines, colour, label in sets:
        style: dict[str, Any] = {"color": colour, "linestyle": "--" if lines is moved else "-"}
        keys.append((means.plot(*thinned(subject.axis, lines.mean(axis=0)), **style)[0], label))
        if lines is not source:
            distance = np.sqrt(np.mean((lines - source) ** 2, axis=0))
            differences.plot(*thinned(subject.axis, distance), **style)
    guide(differences, y=0)
    for axes, label in ((means, "Mean signal"), (differences, "Difference (root mean square)")):
        axes.set_ylabel(label)
        spectral_axis(axes, subject)
    legend(figure, keys)
    return Caption(
        "The paired samples on both instruments",
        "Their mean spectra, and how far the new instrument's lie from those of the model's own. "
        + (
            "The transfer was fitted on these pairs, so new samples will keep a larger difference."
            if corrected
            else "This transfer corrects the predictions, and leaves the spectra as they are."
        ),
    )
