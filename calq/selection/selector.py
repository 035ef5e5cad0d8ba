"""What a selector is: independent runs whose tallies add up to a choice of variables."""

from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TypeAlias

from numpy.random import Generator

from calq.arrays import Floats, Ints
from calq.method import Method
from calq.problem import Problem, Size
from calq.streams import Purpose

Tally: TypeAlias = dict[str, Floats]
"""Sums and counts. The tallies of several runs are added key by key."""

_UNIT_SECONDS = 0.1


@dataclass(frozen=True, eq=False)
class Selection:
    variables: Ints
    """Ascending column numbers; never empty."""
    importance: Floats | None = None
    standard_error: Floats | None = None
    """Of the importance, between runs."""
    threshold: float | None = None
    """The importance that a variable needed, where one decided."""
    curves: dict[str, Floats] = field(default_factory=dict)
    """`variables` and `rmsecv` over the subsets that were chosen from. CARS adds `path_variables`
    and `path_rmsecv` over its iterations, as means over its runs."""


class Selector(Method):
    @abstractmethod
    def run_count(self) -> int:
        """The number of independent runs."""

    @abstractmethod
    def run(self, problem: Problem, rng: Generator) -> Tally:
        """One run."""

    @abstractmethod
    def combine(self, problem: Problem, total: Tally) -> Selection:
        """The selection, given the sum of all runs' tallies."""

    @abstractmethod
    def cost(self, size: Size) -> float:
        """Rough seconds on one core for one run."""

    def check(self, size: Size) -> None:
        """Raise `InputError` if the selector cannot run on data of this size."""

    def units(self, size: Size) -> list[range]:
        """The runs in blocks. The size alone sets them, so sums always add in the same order."""
        runs = range(self.run_count())
        step = max(1, int(_UNIT_SECONDS / max(self.cost(size), 1e-6)))
        return [runs[start : start + step] for start in runs[::step]]

    def run_unit(self, problem: Problem, runs: range) -> Tally:
        streams = problem.streams
        return add_tallies(self.run(problem, streams.rng(Purpose.SELECTION, run)) for run in runs)


def add_tallies(tallies: Iterable[Tally]) -> Tally:
    total: Tally = {}
    for tally in tallies:
        total = {key: total[key] + part if total else part for key, part in tally.items()}
    return total
