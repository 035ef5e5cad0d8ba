"""Candidates put through nested cross-validation: many at once, each stage in one fan-out."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from calq.arrays import Floats, sum_by_group
from calq.models.model import loss
from calq.packing import pack
from calq.selection.selector import Selector, add_tallies
from calq_tasks.candidates import Candidate
from calq_tasks.rows import OUTER_FOLDS, Rows
from calq_tasks.stages import Choice, Fit, SelectorRuns
from calq_tasks.units import FanOut, Output, Unit
from calq_tasks.views import Steps, View

FOLDS = range(OUTER_FOLDS + 1)
_UNLUCKY = 1.5


@dataclass(frozen=True, eq=False)
class Trial:
    """What one candidate did on one partition."""

    rows: Rows
    selection: Output | None
    """The fields of a `Selection` made on all calibration rows; None without a selector."""
    fit: Output
    """What `Fit` gave on all calibration rows."""
    out_of_fold: Floats
    """Each calibration row, predicted with selection and tuning rerun without it."""

    @property
    def cv(self) -> float:
        return float(self.fit["curve"][self.fit["chosen"]])

    @cached_property
    def sample_losses(self) -> Floats:
        reference = self.rows.reference[self.rows.calibration]
        losses = loss(self.out_of_fold, reference, self.rows.trained)
        return sum_by_group(losses, self.rows.calibration_groups)

    @cached_property
    def nested(self) -> float:
        return mean_error(self.sample_losses, self.rows)

    @cached_property
    def unsound(self) -> bool:
        """Whether a low nested error would mislead.

        Where a class is rare, a classifier that merely guesses has one. And a selector may do
        well in each fold, yet choose badly on all rows: its own error, usually the lower, shows it.
        """
        if not self.rows.trained:
            return self.selection is not None and self.cv > _UNLUCKY * self.nested
        guess = self.rows.guess
        return self.rows.trained > 1 and not guess.beaten_by(guess.losses(self.out_of_fold))


def mean_error(sample_losses: Floats, rows: Rows) -> float:
    """The RMSE, or the share of misclassified rows, over the calibration."""
    mean = float(sample_losses.sum()) / len(rows.calibration_groups)
    return mean if rows.trained else mean**0.5


@dataclass(eq=False)
class Board:
    """All that is known so far of one partition."""

    rows: Rows
    trials: dict[Candidate, Trial] = field(default_factory=dict)
    selections: dict[tuple[Steps, Selector, int], Output] = field(default_factory=dict)
    """By chain, selector and fold."""

    @cached_property
    def views(self) -> list[View]:
        return [View(partition=self.rows.partition, fold=fold) for fold in FOLDS]


def outputs(fan_out: FanOut, stage: str, units: Sequence[Unit]) -> Iterator[Output]:
    return iter(fan_out(stage, units) if units else ())


def select(
    wanted: Iterable[tuple[Board, Steps, Selector, int]], stage: str, fan_out: FanOut
) -> None:
    """Put each selection that its board lacks on it."""
    tasks = [
        (board, steps, selector, fold, selector.units(board.rows.sizes[fold]))
        for board, steps, selector, fold in dict.fromkeys(wanted)
        if selector.run_count() and (steps, selector, fold) not in board.selections
    ]
    runs = [
        SelectorRuns(
            view=board.views[fold],
            steps=steps,
            selector=selector,
            start=block.start,
            stop=block.stop,
            cost=len(block) * selector.cost(board.rows.sizes[fold]),
        )
        for board, steps, selector, fold, blocks in tasks
        if len(blocks) > 1
        for block in blocks
    ]
    tallies = outputs(fan_out, f"{stage}: resampling", runs)
    choices = []
    for board, steps, selector, fold, blocks in tasks:
        size, total = board.rows.sizes[fold], None
        cost = len(blocks[0]) * selector.cost(size)  # Choosing costs about as much as one unit.
        if len(blocks) > 1:
            total = pack(add_tallies(islice(tallies, len(blocks))))
        view = board.views[fold]
        choices.append(Choice(view=view, steps=steps, selector=selector, total=total, cost=cost))
    next(tallies, None)  # Lets the stage end before the next begins.
    chosen = outputs(fan_out, f"{stage}: choosing variables", choices)
    for (board, steps, selector, fold, _), selection in zip(tasks, chosen, strict=True):
        board.selections[steps, selector, fold] = selection


def evaluate(wanted: Iterable[tuple[Board, Candidate]], stage: str, fan_out: FanOut) -> None:
    """Put each trial that its board lacks on it."""
    # Units of one chain and fold run side by side, while their spectra are in the cache.
    by_chain: dict[Steps, dict[Board, list[Candidate]]] = {}
    for board, candidate in dict.fromkeys(wanted):
        if candidate not in board.trials:
            by_chain.setdefault(candidate.steps, {}).setdefault(board, []).append(candidate)
    tasks = [
        (board, candidate, fold)
        for boards in by_chain.values()
        for board, candidates in boards.items()
        for fold in reversed(FOLDS)
        for candidate in candidates
    ]
    select(((board, c.steps, c.selector, fold) for board, c, fold in tasks), stage, fan_out)

    fits = outputs(fan_out, stage, [_fit_unit(*task) for task in tasks])
    unfinished: dict[tuple[Board, Candidate], Floats] = {}
    for (board, candidate, fold), fit in zip(tasks, fits, strict=True):
        rows = board.rows
        if fold:
            predicted = unfinished.setdefault((board, candidate), np.empty(len(rows.numbers)))
            predicted[rows.held_out(fold)] = fit["predicted"]
        else:
            selection = board.selections.get((candidate.steps, candidate.selector, 0))
            out_of_fold = unfinished.pop((board, candidate))[rows.calibration]
            board.trials[candidate] = Trial(rows, selection, fit, out_of_fold)


def fit_fields(board: Board, candidate: Candidate, fold: int) -> dict[str, Any]:
    """The fields of a unit that fits the candidate on the variables selected in this fold."""
    selection = board.selections.get((candidate.steps, candidate.selector, fold))
    variables = None if selection is None else selection["variables"].astype(np.int64)
    count = None if variables is None else len(variables)
    return {
        "view": board.views[fold],
        "steps": candidate.steps,
        "variables": None if variables is None else variables.tobytes(),
        "model": candidate.model,
        "cost": candidate.model_cost(board.rows.sizes[fold], count),
    }


def _fit_unit(board: Board, candidate: Candidate, fold: int) -> Fit:
    return Fit(**fit_fields(board, candidate, fold))
