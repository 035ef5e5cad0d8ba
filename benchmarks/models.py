"""Each model but PLS, fitted on raw spectra and predicting a quarter as many, beside its peer.

Classifiers tell the rows above the target's median from the rest. The bee colonies have no peer,
and stand beside EM. "Tuned" rows add the choice of every hyperparameter by cross-validation.
"""

import warnings
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks.harness import Data, Result, compare, datasets
from benchmarks.model_peers import PAIRS, gaussians
from calq.arrays import Floats
from calq.cross_validation import draw_samples
from calq.models import MODELS
from calq.models.model import Model
from calq.problem import Problem

_FEW_NUMBERS = 1_000_000  # Above this, the locally weighted peer takes minutes.


def run(quick: bool) -> Iterator[Result]:
    with warnings.catch_warnings(action="ignore"):  # The peers'.
        for data in datasets(quick):
            yield from _on(data)


def _on(data: Data) -> Iterator[Result]:
    rows = len(data.spectra)
    new = data.spectra[: rows // 4]
    classes = replace(data, reference=(data.reference > np.median(data.reference)).astype(float))
    for task, pair in PAIRS.items():
        if rows > (pair.model.max_rows or rows):
            continue
        its = data if pair.model.regresses else classes
        peers = {pair.peer_name: partial(pair.peer, its.spectra, its.reference, new)}
        if task == "lwpls" and data.spectra.size > _FEW_NUMBERS:
            peers = {}
        yield compare(task, its, partial(_predictions, pair.model, its, new, cv=pair.cv), peers)
    for kind in MODELS:
        name, its = kind.spec_name(), data if kind.regresses else classes
        if name in PAIRS and f"{name}, tuned" not in PAIRS and rows <= (kind.max_rows or rows):
            yield compare(f"{name}, tuned", its, partial(_predictions, kind(), its, new), {})
    if data.spectra.size < _FEW_NUMBERS:
        yield _splits(classes)


def _predictions(model: Model, data: Data, new: Floats, **fields: object) -> Floats:
    return _predict(model, data.problem(classes=0 if model.regresses else 2, **fields), new)


def _predict(model: Model, problem: Problem, new: Floats) -> Floats:
    grid = model.grid(problem)
    setting = grid[0] if len(grid) == 1 else model.tune(problem).setting
    return model.predict(model.fit(problem, setting), new)


def _splits(data: Data) -> Result:
    """The olive-oil paper's experiment, at a fixed number of components."""
    training = draw_samples(len(data.spectra), 2 / 3, 50, np.random.default_rng(0))
    model, problem = PAIRS["gmm_abc"].model, data.problem(classes=2)

    def ours() -> None:
        for rows in training:
            _predict(model, problem.with_rows(rows), data.spectra[~rows])

    def peer() -> None:
        for rows in training:
            gaussians(data.spectra[rows], data.reference[rows], data.spectra[~rows])

    return compare("gmm_abc, 50 splits", data, ours, {"scikit-learn (EM)": peer})
