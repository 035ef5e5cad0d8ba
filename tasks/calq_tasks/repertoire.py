"""What the recipe `auto` may try, most promising first: a budget cuts the lists from the end."""

from collections.abc import Sequence

import numpy as np

from calq.dataset import Dataset
from calq.errors import InputError
from calq.models import MODELS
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
from calq.selection import SELECTORS, KeepAll
from calq.selection.selector import Selector
from calq_tasks.candidates import Candidate
from calq_tasks.rows import Rows
from calq_tasks.spec import Budget
from calq_tasks.views import Steps

_SELECTORS: dict[Budget, list[tuple[str, dict]]] = {
    "quick": [("cars", {"runs": 10}), ("interval_pls", {})],
    "standard": [
        ("cars", {"runs": 25}),
        ("interval_pls", {}),
        ("mc_uve", {"runs": 2}),
        ("vip", {}),
    ],
    "thorough": [
        ("cars", {}),
        ("interval_pls", {}),
        ("mc_uve", {"runs": 5}),
        ("vip", {}),
        ("random_frog", {"chains": 10}),
        ("spa", {}),
    ],
}
_OTHER_MODELS = ("gaussian_process", "lwpls", "svr", "ridge", "lda", "svm")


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
    return [
        chain
        for chain in dict.fromkeys(found)
        if all(not isinstance(step, unusable) and _fits(step, rows) for step in chain)
    ]


def _windows(points: int) -> list[int]:
    """Band widths in points grow with the number of points, but more slowly."""
    return [2 * max(least, round(share * points**0.5)) + 1 for share, least in _HALF_WINDOWS]


_HALF_WINDOWS = (0.15, 2), (0.35, 4), (0.7, 7)


def _unusable_steps(dataset: Dataset, rows: Rows) -> tuple[type[Step], ...]:
    """A flat spectrum has no scatter to remove, and a negative intensity no logarithm."""
    lowest = np.min([dataset.spectra[:, b].min(axis=1) for b in _measured(rows)], axis=0)
    highest = np.max([dataset.spectra[:, b].max(axis=1) for b in _measured(rows)], axis=0)
    flat = (highest - lowest <= 1e-9 * np.abs(highest))[rows.numbers].any()
    unusable: list[type[Step]] = [SNV, MSC, EMSC, Normalize] if flat else []
    return (*unusable, Absorbance) if (lowest[rows.numbers] <= 0).any() else tuple(unusable)


def _measured(rows: Rows) -> list[slice]:
    kept = rows.axis.kept
    return [slice(kept[band.start], kept[band.stop - 1] + 1) for band in rows.axis.bands]


def _fits(step: Step, rows: Rows) -> bool:
    try:
        step.check(rows.axis)
    except InputError:
        return False
    return True


def selectors(rows: Rows, budget: Budget) -> list[Selector]:
    known = {selector.spec_name(): selector for selector in SELECTORS}
    found: list[Selector] = [KeepAll()]
    for name, parameters in _SELECTORS[budget] if rows.trained != 1 else ():
        if name not in known:
            continue
        selector = known[name](**parameters)
        try:
            selector.check(min(rows.sizes, key=lambda size: size.rows))
        except InputError:
            continue
        found.append(selector)
    return found


def models(rows: Rows, plain: Model) -> list[Model]:
    if rows.trained == 1:
        return [plain]
    known = {model.spec_name(): model for model in MODELS}
    suited = [
        model()
        for model in map(known.get, _OTHER_MODELS)
        if model
        and (model.classifies if rows.trained else model.regresses)
        and len(rows.numbers) <= (model.max_rows or len(rows.numbers))
    ]
    return [plain, *suited]


def varied(ranked: Sequence[Candidate]) -> list[Candidate]:
    """The best chain of each kind first, then those that differ from one only by a window."""
    leaders: dict[tuple, Candidate] = {}
    for candidate in ranked:
        kind = tuple((step.method, getattr(step, "derivative", 0)) for step in candidate.steps)
        leaders.setdefault(kind, candidate)
    return list(dict.fromkeys([*leaders.values(), *ranked]))
