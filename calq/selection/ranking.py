"""From each variable's importance to the best k variables."""

from typing import Annotated

import numpy as np
from pydantic import Field

from calq.arrays import Floats, Ints
from calq.kernels import resampling
from calq.problem import Problem
from calq.selection.selector import Selection, Selector, Tally

Runs = Annotated[int, Field(ge=1, le=100_000)]
_GRID_RATIO = 1.3


class PLSSelector(Selector):
    max_components: Annotated[int, Field(ge=1, le=100)] = 10
    """The most components in the selector's own PLS models."""

    def rmsecv(self, problem: Problem, variables: Ints | None = None) -> float:
        return float(self.rmsecv_curve(problem, variables).min())

    def rmsecv_curve(self, problem: Problem, variables: Ints | None = None) -> Floats:
        press, held_out = np.zeros(self.max_components), 0
        for block in problem.training_sets():
            press += resampling.squared_errors(problem, block, self.max_components, variables)
            held_out += np.count_nonzero(~block) * len(problem.responses)
        return np.sqrt(press / held_out)

    def keep_top(
        self, problem: Problem, importance: Floats, standard_error: Floats | None = None
    ) -> Selection:
        order = np.argsort(-importance, kind="stable")
        steps = int(np.ceil(np.log(len(order)) / np.log(_GRID_RATIO))) + 1
        counts = np.unique(np.geomspace(1, len(order), steps).round().astype(np.int64))
        curve = np.array([self.rmsecv(problem, np.sort(order[:count])) for count in counts])
        kept = order[: counts[np.argmin(curve)]]
        curves = {"variables": counts.astype(np.float64), "rmsecv": curve}
        return Selection(
            np.sort(kept), importance, standard_error, float(importance[kept[-1]]), curves
        )


def tally_of(importance: Floats) -> Tally:
    return {"sum": importance, "squares": importance**2}


def mean_and_error(total: Tally, runs: int) -> tuple[Floats, Floats | None]:
    """The runs' mean importance, and its standard error if there are several."""
    mean = total["sum"] / runs
    if runs == 1:
        return mean, None
    return mean, np.sqrt(np.maximum(total["squares"] / runs - mean**2, 0) / (runs - 1))
