"""What the recipe `auto` may try, most promising first: a budget cuts the lists from the end."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from calq.arrays import Floats, Ints
from calq.dataset import Dataset
from calq.errors import InputError
from calq.models import LDA, LWPLS, SVM, SVR, GaussianProcess, Ridge
from calq.models.model import Model
from calq.preprocessing import (
    EMSC,
    MSC,
    SNV,
    Absorbance,
    AirPLS,
    AsLS,
    Autoscale,
    Detrend,
    Normalize,
    SavitzkyGolay,
    WaveletDenoise,
)
from calq.preprocessing.step import Step
from calq.selection import CARS, MCUVE, SPA, VIP, IntervalPLS, KeepAll, RandomFrog
from calq.selection.selector import Selector
from calq_tasks.candidates import Candidate
from calq_tasks.rows import Rows
from calq_tasks.spec import Budget
from calq_tasks.views import Steps

T = TypeVar("T")

_SELECTORS: dict[Budget, list[Selector]] = {
    "quick": [CARS(runs=10), IntervalPLS()],
    "standard": [CARS(), IntervalPLS(), IntervalPLS(intervals=40), MCUVE(runs=2), VIP()],
}
_SELECTORS["thorough"] = [
    *_SELECTORS["standard"],
    IntervalPLS(intervals=10),
    IntervalPLS(direction="backward"),
    RandomFrog(chains=20),
    SPA(),
]
_OTHER_MODELS: list[Model] = [GaussianProcess(), LWPLS(), Ridge(), SVR(), LDA(), SVM()]


def chains(dataset: Dataset, rows: Rows, budget: Budget) -> list[Steps]:
    """Smoothing or a derivative, with scatter removed before or after it: the order matters."""
    narrow, middle, wide = _windows(len(rows.axis.kept))
    first, second = (
        [SavitzkyGolay(window=w, order=2, derivative=order) for w in (middle, narrow, wide)]
        for order in (1, 2)
    )
    found: list[Steps] = [(), (SNV(),)]
    for filters in zip(first, second, strict=True):
        found += [chain for f in filters for chain in ((f,), (f, SNV()), (SNV(), f))]
    if budget != "quick":
        smoothing = SavitzkyGolay(window=middle, order=2)
        found += [(smoothing,), (smoothing, SNV()), (SNV(), Detrend()), (Detrend(), SNV())]
        found += [(Detrend(),), (MSC(),), (EMSC(),), (Normalize(),), (Autoscale(),)]
        found += [(first[0], Autoscale()), (SNV(), first[0], Autoscale()), (second[0], Autoscale())]
    if budget == "thorough":
        found += [(AsLS(),), (AirPLS(),), (AsLS(), SNV()), (WaveletDenoise(),), (Absorbance(),)]
        found += [(scatter, f) for f in first + second for scatter in (MSC(), EMSC())]
        found += [(Absorbance(), *chain) for chain in ((SNV(),), (first[0],), (second[0], SNV()))]
    unusable = _unusable_steps(dataset, rows)

    def suits(step: Step) -> bool:
        flattens = getattr(step, "window", 0) == len(rows.axis.kept)  # One parabola fits all.
        return not (flattens or isinstance(step, unusable)) and _passes(step.check, rows.axis)

    return [chain for chain in dict.fromkeys(found) if all(map(suits, chain))]


def _windows(points: int) -> list[int]:
    """Band widths in points grow with the number of points, but more slowly."""
    return [2 * max(least, round(share * points**0.5)) + 1 for share, least in _HALF_WINDOWS]


_HALF_WINDOWS = (0.15, 2), (0.35, 4), (0.7, 7)


def _unusable_steps(dataset: Dataset, rows: Rows) -> tuple[type[Step], ...]:
    """A flat spectrum has no scatter to remove, and a negative intensity no logarithm."""
    unusable: list[type[Step]] = (
        [SNV, MSC, EMSC, Normalize] if len(flat_rows(dataset, rows)) else []
    )
    return (*unusable, Absorbance) if _extremes(dataset, rows)[0].min() <= 0 else tuple(unusable)


def flat_rows(dataset: Dataset, rows: Rows) -> Ints:
    lowest, highest = _extremes(dataset, rows)
    return rows.numbers[highest - lowest <= 1e-9 * np.abs(highest)]


def _extremes(dataset: Dataset, rows: Rows) -> tuple[Floats, Floats]:
    """Each row's lowest and highest intensity in the region, without copying the spectra."""
    kept = rows.axis.kept
    bands = [dataset.spectra[:, kept[b.start] : kept[b.stop - 1] + 1] for b in rows.axis.bands]
    lowest = np.min([band.min(axis=1) for band in bands], axis=0)
    highest = np.max([band.max(axis=1) for band in bands], axis=0)
    return lowest[rows.numbers], highest[rows.numbers]


def _passes(check: Callable[[T], None], subject: T) -> bool:
    try:
        check(subject)
    except InputError:
        return False
    return True


def selectors(rows: Rows, budget: Budget) -> list[Selector]:
    smallest = min(rows.sizes, key=lambda size: size.rows)
    listed = _SELECTORS[budget] if rows.trained != 1 else []
    return [KeepAll(), *(selector for selector in listed if _passes(selector.check, smallest))]


def models(rows: Rows, plain: Model) -> list[Model]:
    suited = [
        model
        for model in _OTHER_MODELS
        if (model.classifies if rows.trained else model.regresses)
        and len(rows.calibration_groups) <= (model.max_rows or len(rows.numbers))
    ]
    return [plain] if rows.trained == 1 else [plain, *suited]


def varied(ranked: Sequence[Candidate]) -> list[Candidate]:
    """The best chain of each kind first, then those that differ from one only by a window."""
    leaders: dict[tuple, Candidate] = {}
    for candidate in ranked:
        kind = tuple((step.method, getattr(step, "derivative", 0)) for step in candidate.steps)
        leaders.setdefault(kind, candidate)
    return list(dict.fromkeys([*leaders.values(), *ranked]))
