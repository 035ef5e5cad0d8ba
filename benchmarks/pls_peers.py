"""PLS and its cross-validation as ikpls does them, centred and unscaled like ours."""

import contextlib
import io
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from ikpls.fast_cross_validation.numpy import PLS as FastValidation
from ikpls.numpy import PLS

from benchmarks.harness import Data, Result
from calq.arrays import Floats, Ints, Mask

COMPONENTS = 10


def algorithms(data: Data) -> tuple[int, ...]:
    """ikpls's second algorithm forms XᵀX, which can win only with many rows."""
    rows, points = data.spectra.shape
    return (1, 2) if 3 * rows > points else (1,)


def fit(spectra: Floats, reference: Floats, algorithm: int, components: int = COMPONENTS) -> PLS:
    model = PLS(algorithm, scale_X=False, scale_Y=False)
    model.fit(spectra, reference, components)
    return model


def press(data: Data, training: Mask, algorithm: int) -> Floats:
    total = np.zeros(COMPONENTS)
    for rows in training:
        model = fit(data.spectra[rows], data.reference[rows], algorithm)
        predicted = model.predict(data.spectra[~rows])[..., 0]
        total += ((predicted - data.reference[~rows]) ** 2).sum(axis=1)
    return total


def reliability(
    spectra: Floats, reference: Floats, training: Mask, algorithm: int, components: int = COMPONENTS
) -> Floats:
    found = [
        fit(spectra[rows], reference[rows], algorithm, components).B[-1, :, 0] for rows in training
    ]
    return np.mean(found, axis=0) / np.std(found, axis=0, ddof=1)


def fast_press(data: Data, folds: Ints, algorithm: int, components: int = COMPONENTS) -> Floats:
    def errors(reference: Floats, predicted: Floats) -> Floats:
        return ((predicted - reference) ** 2).sum(axis=(1, 2))

    return np.sum(_by_fold(data, folds, algorithm, components, errors), axis=0)


def leave_one_out_seconds(data: Data, algorithm: int, folds: int) -> float:
    """The set-up as measured, and the first few folds scaled to them all."""
    rows, ends, start = len(data.spectra), [], time.process_time()

    def clock(reference: Floats, predicted: Floats) -> None:
        ends.append(time.process_time())
        if len(ends) > folds:
            raise TimeoutError

    with contextlib.suppress(TimeoutError):
        _by_fold(data, np.arange(rows), algorithm, COMPONENTS, clock)
    return float(ends[0] - start + (rows - 1) * np.median(np.diff(ends)))


def _by_fold(
    data: Data, folds: Ints, algorithm: int, components: int, measure: Callable[..., Any]
) -> list[Any]:
    validation = FastValidation(algorithm, scale_X=False, scale_Y=False)
    with contextlib.redirect_stdout(io.StringIO()):
        by_fold = validation.cross_validate(
            data.spectra, data.reference, components, folds, measure, n_jobs=1, verbose=0
        )
    return list(by_fold.values())


def is_small(data: Data) -> bool:
    """Whether the peers are quick enough to be timed in full."""
    return data.spectra.size < 1_000_000


def scaled(result: Result, timed: str) -> Result:
    """With a note of the part of the peer's work that was timed."""
    notes = filter(None, (result.note, f"peer scaled from {timed}"))
    return replace(result, note="; ".join(notes))


def few_fits(data: Data) -> int:
    """How many fits of a loop are timed: each takes as long as any other."""
    return int(np.clip(2e7 / data.spectra.size, 3, 100))
