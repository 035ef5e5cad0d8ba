"""What a preprocessing step is, and how steps are chained."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from calq.arrays import Floats, State
from calq.axis import Axis
from calq.method import Method
from calq.problem import Problem, Size


class Step(Method):
    """Keeps the number of points, and treats each row alone once it is fitted."""

    learns: ClassVar[bool] = False
    """Whether `fit` takes anything from the training rows."""

    def check(self, axis: Axis) -> None:
        """Raise `InputError` if the step cannot run on this axis."""

    def fit(self, problem: Problem) -> State:
        return {}

    @abstractmethod
    def apply(self, spectra: Floats, axis: Axis, state: State) -> Floats:
        """New spectra. Raises `RowError` for a spectrum that the step cannot treat."""

    def settled(self, state: State) -> "Step":
        """The step with any parameter that `fit` tuned held at that value, for quick refits."""
        return self

    def cost(self, size: Size) -> float:
        """Rough seconds on one core to fit and apply the step."""
        return 5e-9 * size.rows * size.points


@dataclass(frozen=True, eq=False)
class Chain:
    """Fitted steps, in order."""

    axis: Axis
    steps: tuple[Step, ...] = ()
    states: tuple[State, ...] = ()

    def apply(self, spectra: Floats) -> Floats:
        for step, state in zip(self.steps, self.states, strict=True):
            spectra = np.ascontiguousarray(step.apply(spectra, self.axis, state))
        return spectra


def fit_chain(steps: Sequence[Step], problem: Problem) -> tuple[Chain, Problem]:
    """The fitted chain, and the problem after it."""
    states = []
    for step in steps:
        states.append(step.fit(problem))
        alone = Chain(problem.axis, (step,), (states[-1],))
        problem = problem.with_spectra(alone.apply(problem.spectra))
    return Chain(problem.axis, tuple(steps), tuple(states)), problem
