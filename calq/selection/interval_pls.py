"""Interval PLS."""

from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
from numpy.random import Generator
from pydantic import Field

from calq.arrays import Ints, Mask
from calq.kernels.intervals import errors_of_changes
from calq.kernels.resampling import centred_spectra
from calq.kernels.work import CALL, PASS, PRODUCT, resampling_seconds
from calq.problem import Problem, Size
from calq.selection.ranking import PLSSelector, rmsecv
from calq.selection.selector import Selection, Tally


class IntervalPLS(PLSSelector):
    """Equal intervals, added or removed one at a time by RMSECV (Leardi and Nørgaard, 2004).

    The best set on the whole path is kept. An interval's importance is the share of the path's
    sets that hold it.
    """

    method: Literal["interval_pls"] = "interval_pls"
    intervals: Annotated[int, Field(ge=2, le=100)] = 20
    """The number of intervals that the spectrum is cut into."""
    direction: Literal["forward", "backward"] = "forward"
    """Start with no interval and add the best, or with all and remove the worst."""

    def run_count(self) -> int:
        return 1

    def run(self, problem: Problem, rng: Generator) -> Tally:
        x = centred_spectra(problem)
        interval_of = self._interval_of(len(x.matrix))
        count, forward = int(interval_of[-1]) + 1, self.direction == "forward"
        intervals = [np.flatnonzero(interval_of == i) for i in range(count)]

        def best_change(held: Mask) -> tuple[float, Mask]:
            choices = np.flatnonzero(held != forward)
            trials = self.max_components, held[interval_of], [intervals[i] for i in choices]
            curves = rmsecv(problem, lambda y, sets: errors_of_changes(x, y, sets, *trials))
            lowest = curves.min(axis=1)
            return lowest.min(), held ^ (np.arange(count) == choices[lowest.argmin()])

        held = np.full(count, not forward)
        path = [] if forward else [(self.rmsecv_curve(problem, x).min(), held)]
        while len(path) < count:
            path.append(best_change(held))
            held = path[-1][1]
        errors, sets = zip(*(path if forward else path[::-1]), strict=True)
        return {"rmsecv": np.array(errors), "sets": np.array(sets, dtype=np.float64)}

    def combine(self, problem: Problem, total: Tally) -> Selection:
        sets = total["sets"][:, self._interval_of(problem.spectra.shape[1])]
        importance, kept = sets.mean(axis=0), np.flatnonzero(sets[np.argmin(total["rmsecv"])])
        curves = {"variables": sets.sum(axis=1), "rmsecv": total["rmsecv"]}
        return Selection(kept, importance, threshold=float(importance[kept].min()), curves=curves)

    def cost(self, size: Size) -> float:
        count, seconds = min(self.intervals, size.points), 0.0
        for held in range(1, count + 1):
            trials = count - held + 1 if self.direction == "forward" else held + 1
            subset = replace(size, points=size.points * held // count)
            seconds += resampling_seconds(subset, size.fits, self.max_components, subsets=trials)
            changing = min(size.rows, 2 * subset.points) * PRODUCT / 12 + PASS
            seconds += CALL + trials * size.rows * size.points / count * changing
        return seconds

    def _interval_of(self, points: int) -> Ints:
        return np.arange(points) * min(self.intervals, points) // points
