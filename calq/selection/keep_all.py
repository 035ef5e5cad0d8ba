"""The choice that leaves every variable in."""

from typing import Literal

import numpy as np
from numpy.random import Generator

from calq.problem import Problem, Size
from calq.selection.selector import Selection, Selector, Tally


class KeepAll(Selector):
    """No selection: the model uses every variable."""

    method: Literal["none"] = "none"

    def run_count(self) -> int:
        return 0

    def run(self, problem: Problem, rng: Generator) -> Tally:
        return {}

    def combine(self, problem: Problem, total: Tally) -> Selection:
        return Selection(np.arange(problem.spectra.shape[1]))

    def cost(self, size: Size) -> float:
        return 0.0
