"""What a model is: a grid of settings, a fit that gives plain arrays, and a prediction."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar, TypeAlias

import numpy as np

from calq.arrays import Floats, Mask, State
from calq.cross_validation import justified
from calq.method import Method
from calq.problem import Problem, Size

Setting: TypeAlias = dict[str, float]
"""What cross-validation chooses, such as `{"components": 7}`."""

NO_CLASS = -1.0
"""The prediction for a row that belongs to none of the classes."""


@dataclass(frozen=True, eq=False)
class Tuning:
    grid: Sequence[Setting]
    curve: Floats
    """For each setting, the RMSECV, or the share of held-out rows that were misclassified."""
    chosen: int

    @property
    def setting(self) -> Setting:
        return self.grid[self.chosen]


class Model(Method):
    """Random numbers come from `problem.streams.rng(Purpose.MODEL)`."""

    regresses: ClassVar[bool] = False
    classifies: ClassVar[bool] = False
    one_class: ClassVar[bool] = False
    """Whether it can be trained on a single class."""
    linear: ClassVar[bool] = False
    max_rows: ClassVar[int | None] = None
    """The limit of a model that needs a rows × rows matrix."""

    @abstractmethod
    def grid(self, problem: Problem) -> Sequence[Setting]:
        """The settings to choose from, simplest first."""

    @abstractmethod
    def fit(self, problem: Problem, setting: Setting) -> State:
        """Must cope with a setting that these rows are too few for, and with an absent class."""

    @abstractmethod
    def predict(self, state: State, spectra: Floats) -> Floats:
        """Each row's value or class, which does not depend on the other rows."""

    @abstractmethod
    def cost(self, size: Size) -> float:
        """Rough seconds on one core to tune and fit."""

    def check_state(self, state: State) -> None:
        """Raise `ValueError` for a state from a file that would take a kernel out of bounds."""

    def diagnose(self, state: State, spectra: Floats) -> State:
        """What a report can plot of this model, such as `convergence` or class `distances`."""
        return {}

    def path(self, problem: Problem, grid: Sequence[Setting], spectra: Floats) -> Floats:
        """Settings × rows of predictions. Override it where settings can share work."""
        return np.array([self.predict(self.fit(problem, setting), spectra) for setting in grid])

    def losses(self, problem: Problem, grid: Sequence[Setting], training: Mask) -> Floats:
        """For each setting, the loss summed over the held-out rows of all the training sets.

        Override it where training sets can share work.
        """
        total = np.zeros(len(grid))
        for rows in training:
            predicted = self.path(problem.with_rows(rows), grid, problem.spectra[~rows])
            total += loss(predicted, problem.reference[~rows], problem.classes).sum(axis=1)
        return total

    def choose(self, problem: Problem, losses: Floats) -> int:
        return justified(losses, problem.samples, problem.cv.rule)

    def tune(self, problem: Problem, relearn: Callable[[Mask], Problem] | None = None) -> Tuning:
        """Choose a setting by the problem's cross-validation.

        `relearn` gives the problem with its preprocessing fitted on the marked rows alone.
        """
        grid = self.grid(problem)
        losses, held_out = np.zeros(len(grid)), 0
        for block in problem.training_sets():
            held_out += block.size - int(np.count_nonzero(block))
            if relearn is None:
                losses += self.losses(problem, grid, block)
            else:
                losses += sum(self.losses(relearn(rows), grid, rows[None]) for rows in block)
        curve = losses / held_out if problem.classes else np.sqrt(losses / held_out)
        return Tuning(grid, curve, self.choose(problem, losses))


def loss(predicted: Floats, reference: Floats, classes: int) -> Floats:
    """Each row's squared error, or 1 where its class is wrong."""
    return (predicted != reference).astype(np.float64) if classes else (predicted - reference) ** 2
