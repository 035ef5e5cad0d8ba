"""The preprocessed training rows of one fold, made once for all the candidates that use them."""

import hashlib
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from itertools import takewhile
from threading import Condition
from typing import Any

import numpy as np
from cachetools import LRUCache, cached

from calq.arrays import Floats, Ints, Mask
from calq.dataset import Dataset
from calq.method import Declared
from calq.preprocessing.step import Chain, Step, fit_chain
from calq.problem import Problem
from calq.streams import Streams
from calq_tasks.rows import Partition, Rows, follow

Steps = tuple[Step, ...]
_CACHE_BYTES = 48_000_000
_FEW_FOLDS = 10


class View(Declared):
    partition: Partition
    fold: int = 0
    """0 trains on all calibration rows and holds out the test rows; 1 to 5 are outer folds."""


def _remembered(key: Callable[..., Hashable], size: Callable[[Any], int]) -> Any:
    """A cache of at most 64 entries, in which even the largest fits when it is alone."""

    def weight(value: Any) -> int:
        return min(max(size(value), _CACHE_BYTES // 64), _CACHE_BYTES)

    def decorate(compute: Callable[..., Any]) -> Any:
        cache: LRUCache[Hashable, Any] = LRUCache(_CACHE_BYTES, weight)

        @cached(cache, key, condition=(guard := Condition()))
        def remembered(*arguments: Any) -> Any:
            with guard:
                if len(cache) == 1 and cache.currsize == _CACHE_BYTES:
                    cache.clear()  # It would go anyway, but only once both were in memory.
            return compute(*arguments)

        return remembered

    return decorate


@_remembered(lambda partition, dataset: partition, lambda rows: 48 * len(rows.numbers))
def rows_of(partition: Partition, dataset: Dataset) -> Rows:
    return follow(partition, dataset)


def _rows_key(dataset: Dataset, rows: Rows, steps: Steps) -> Hashable:
    numbers = hashlib.sha256(rows.numbers.data).digest()
    return rows.partition.dataset, rows.partition.region, numbers, steps


def _treated(dataset: Dataset, rows: Rows, steps: Steps) -> Floats:
    """All the rows after steps that learn nothing, which every fold and target can share."""
    if not steps and len(rows.numbers) == dataset.rows and not rows.partition.region:
        return dataset.spectra
    return _treat(dataset, rows, steps)


@_remembered(_rows_key, lambda spectra: spectra.nbytes)
def _treat(dataset: Dataset, rows: Rows, steps: Steps) -> Floats:
    spectra = (
        dataset.spectra if len(rows.numbers) == dataset.rows else dataset.spectra[rows.numbers]
    )
    with dataset.naming_rows(rows.numbers, "preprocessing"):
        return Chain(rows.axis, steps, ({},) * len(steps)).apply(rows.axis.cut(spectra))


@dataclass(frozen=True, eq=False)
class Prepared:
    rows: Rows
    chain: Chain
    problem: Problem
    held_out: Floats
    relearn: Callable[[Mask], Problem] | None
    """The problem with its chain fitted on the marked rows alone, if the chain learns."""


def _footprint(prepared: Prepared) -> int:
    """With room for the cross-products and refitted copies that the problem comes to share."""
    return prepared.problem.spectra.nbytes * (8 if prepared.relearn else 3)


@_remembered(lambda view, steps, dataset: (view, steps), _footprint)
def prepare(view: View, steps: Steps, dataset: Dataset) -> Prepared:
    partition, rows = view.partition, rows_of(view.partition, dataset)
    fixed = tuple(takewhile(lambda step: not step.learns, steps))
    spectra = _treated(dataset, rows, fixed)
    training, held_out = rows.training(view.fold), rows.held_out(view.fold)
    factors = {
        name: np.unique(dataset.columns[name].labels[rows.numbers], return_inverse=True)[1]
        for name in factors_of(steps)
    }
    streams = Streams(partition.seed, partition.repeat, view.fold)
    before = Problem(
        spectra,
        rows.reference,
        rows.groups,
        rows.axis,
        rows.trained,
        partition.cv,
        streams,
        factors,
    )
    if not training.all():
        before = before.with_rows(training)
    with dataset.naming_rows(rows.numbers[training], "preprocessing"):
        learned, problem = fit_chain(steps[len(fixed) :], before)
    with dataset.naming_rows(rows.numbers[held_out], "preprocessing"):
        unseen = learned.apply(spectra[held_out]) if held_out.any() else spectra[:0]
    chain = Chain(rows.axis, steps, ({},) * len(fixed) + learned.states)
    numbers = rows.numbers[training]
    relearn = _relearning(learned, before, dataset, numbers) if learned.steps else None
    return Prepared(rows, chain, problem, unseen, relearn)


def factors_of(steps: Steps) -> list[str]:
    return [name for step in steps if (name := getattr(step, "factor", None))]


def _relearning(
    learned: Chain, before: Problem, dataset: Dataset, numbers: Ints
) -> Callable[[Mask], Problem]:
    steps = [step.settled(state) for step, state in zip(learned.steps, learned.states, strict=True)]
    size = before.size
    worth_keeping = size.fits <= _FEW_FOLDS and size.fits * before.spectra.nbytes < _CACHE_BYTES

    def refit(training: Mask) -> Problem:
        with dataset.naming_rows(numbers[training], "preprocessing"):
            chain, _ = fit_chain(steps, before.with_rows(training))
        with dataset.naming_rows(numbers, "preprocessing"):
            return before.with_spectra(chain.apply(before.spectra))

    if not worth_keeping:
        return refit
    return lambda training: before.shared(training.tobytes(), lambda: refit(training))
