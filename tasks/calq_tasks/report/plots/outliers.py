"""How like the calibration's each spectrum is."""

import numpy as np
from matplotlib.figure import Figure

from calq_tasks.report.plots.agreement import scatter
from calq_tasks.report.plots.panels import Caption, guide, logarithmic, name_points, positive
from calq_tasks.report.subject import Subject


def t2_against_q(figure: Figure, subject: Subject) -> Caption:
    details = subject.details
    if subject.spec["kind"] == "prediction":
        t2, q, samples = (subject.predicted(column) for column in ("t2", "q", "sample"))
        limits = subject.target["limits"]["t2"], subject.target["limits"]["q"]
    else:
        t2, q, samples = details["t2"], details["q"], details["samples"]
        limits = details["t2_limit"], details["q_limit"]
    t2_limit, q_limit = (limit or 1e-30 for limit in limits)
    t2, q = positive(t2, t2_limit), positive(q, q_limit)
    scatter(figure, subject, t2, q)
    axes = figure.axes[0]
    axes.set(xlabel="Hotelling's T²", ylabel="Q residual")
    logarithmic(axes, "x", np.append(t2, t2_limit))
    logarithmic(axes, "y", np.append(q, q_limit))
    guide(axes, x=t2_limit)
    guide(axes, y=q_limit)
    excess = np.maximum(t2 / t2_limit, q / q_limit)
    worst = np.argsort(-excess, kind="stable")[: np.count_nonzero(excess > 1)]
    name_points(axes, t2, q, list(samples), worst)
    new = subject.spec["kind"] == "prediction"
    by_value = new and bool((subject.predicted("outlier") & (excess <= 1)).any())
    return Caption(
        "T² against Q",
        "Dashed lines are the calibration's limits, and both axes are logarithmic. Beyond the T² "
        "limit lies an extreme sample of the usual kind. Above the Q limit lies a spectrum with "
        "features that the calibration lacks, such as a contaminant or a faulty measurement."
        + " An outlier within both limits has a value outside the calibrated range."
        * by_value,
    )
