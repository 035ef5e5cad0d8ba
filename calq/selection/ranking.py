"""What selectors that judge variables by PLS have in common: RMSECV, and keeping the top k."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import Annotated

import numpy as np
from pydantic import Field

from calq.arrays import Floats, Ints, Mask
from calq.cross_validation import justified
from calq.kernels.centring import Variables
from calq.kernels.resampling import centred_responses, centred_spectra, squared_errors
from calq.kernels.work import CALL, resampling_seconds
from calq.problem import Problem, Size
from calq.selection.selector import Selection, Selector, Tally

Runs = Annotated[int, Field(ge=1, le=100_000)]
_GRID_RATIO = 1.3
_SHARING = 4  # A subset adds about a quarter of its variables to the XXᵀ of the one before.
_REMEMBERED_MARKS = 2_000_000


class PLSSelector(Selector):
    """For classes, it fits PLS1 to each class's indicator, and pools the errors."""

    max_components: Annotated[int, Field(ge=1, le=100)] = 10
    """The most components in the selector's own PLS models."""

    def rmsecv_curve(self, problem: Problem, x: Variables, subsets: int = 1) -> Floats:
        """By the problem's cross-validation, from 1 to `max_components` components."""
        most = self.max_components
        return rmsecv(problem, lambda y, sets: squared_errors(x, y, sets, most, subsets))

    def chosen_components(self, problem: Problem) -> int:
        """The number that cross-validation on all the variables chooses."""
        curve = self.rmsecv_curve(problem, centred_spectra(problem))
        press = (curve / centred_responses(problem).unit) ** 2
        return justified(press, problem.samples, problem.cv.rule) + 1

    def keep_top(
        self, problem: Problem, importance: Floats, standard_error: Floats | None = None
    ) -> Selection:
        """The most important variables, as many as give the lowest RMSECV."""
        order = np.argsort(-importance, kind="stable")[: np.count_nonzero(importance) or None]
        ranked, counts = centred_spectra(problem).take(order), geometric_grid(len(order))
        subsets = ranked.growing(counts)
        curve = np.array([self.rmsecv_curve(problem, x, _SHARING).min() for x in subsets])
        kept = order[: counts[np.argmin(curve)]]
        curves = {"variables": counts.astype(np.float64), "rmsecv": curve}
        threshold = float(importance[kept[-1]])
        return Selection(np.sort(kept), importance, standard_error, threshold, curves)

    def keep_top_cost(self, size: Size) -> float:
        return _seconds_for_grid(size, self.max_components)


@lru_cache(maxsize=256)  # A job asks once for each of its units.
def _seconds_for_grid(size: Size, components: int) -> float:
    subsets = (replace(size, points=int(k)) for k in geometric_grid(size.points))
    return sum(
        resampling_seconds(subset, size.fits, components, subsets=_SHARING) / _SHARING + CALL
        for subset in subsets
    )


def rmsecv(problem: Problem, errors: Callable[[Floats, Mask], Floats]) -> Floats:
    """`errors` gives held-out sums of squares, from the centred responses and training sets."""
    y, size = centred_responses(problem), problem.size
    blocks = (
        problem.shared("training sets", lambda: list(problem.training_sets()))
        if size.fits * size.rows <= _REMEMBERED_MARKS
        else problem.training_sets()
    )
    press, held_out = np.zeros(1), 0
    for block in blocks:
        press = press + errors(y.matrix, block)
        held_out += block.size - int(np.count_nonzero(block))
    return np.sqrt(press / (held_out * len(y.matrix))) * y.unit


def geometric_grid(most: int) -> Ints:
    steps = int(np.ceil(np.log(most) / np.log(_GRID_RATIO))) + 1
    return np.unique(np.geomspace(1, most, steps).round().astype(np.int64))


def tally_of(importance: Floats) -> Tally:
    return {"sum": importance, "squares": importance**2}


def mean_and_error(total: Tally, runs: int) -> tuple[Floats, Floats | None]:
    """The runs' mean importance, and its standard error if there are several."""
    mean = total["sum"] / runs
    if runs == 1:
        return mean, None
    return mean, np.sqrt(np.maximum(total["squares"] / runs - mean**2, 0) / (runs - 1))
