"""Interval PLS."""

from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
from numpy.random import Generator
from pydantic import Field

from calq.arrays import Ints, Mask
from calq.kernels.resampling import centred_spectra
from calq.kernels.work import PASS, resampling_seconds
from calq.problem import Problem, Size
from calq.selection.ranking import PLSSelector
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

        def rmsecv(held: Mask) -> float:
            return self.rmsecv_curve(problem, x.take(np.flatnonzero(held[interval_of]))).min()

        held = np.full(count, not forward)
        path = [] if forward else [(rmsecv(held), held)]
        while len(path) < count:
            changed = held ^ np.eye(count, dtype=bool)[held != forward]
            path.append(min(((rmsecv(trial), trial) for trial in changed), key=lambda s: s[0]))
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
            scoring = resampling_seconds(subset, size.fits, self.max_components)
            seconds += trials * (scoring + subset.rows * subset.points * PASS)
        return seconds

    def _interval_of(self, points: int) -> Ints:
        return np.arange(points) * min(self.intervals, points) // points
