"""The plots. Each draws on an empty figure, and returns its title and how to read it."""

from collections.abc import Callable

from matplotlib.figure import Figure

from calq_tasks.report.plots import (
    agreement,
    classes,
    outliers,
    ranking,
    robustness,
    selection,
    spectra,
    tuning,
)
from calq_tasks.report.plots.panels import Caption
from calq_tasks.report.subject import Subject

PLOTS: dict[str, Callable[[Figure, Subject], Caption]] = {
    "agreement": agreement.between_instruments,
    "cars_path": selection.cars_path,
    "confusion": classes.confusion,
    "convergence": tuning.convergence,
    "distances": classes.distances,
    "importance": selection.importance,
    "instruments": spectra.instruments,
    "labels": classes.labels,
    "levels": robustness.levels,
    "outliers": outliers.t2_against_q,
    "predicted": agreement.predicted,
    "ranking": ranking.leaders,
    "repeats": ranking.repeats,
    "residuals": agreement.residuals,
    "robustness": robustness.matrix,
    "spectra": spectra.spectra,
    "sweep": ranking.sweep,
    "tuning": tuning.curve,
    "values": agreement.values,
}
