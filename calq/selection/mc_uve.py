"""Monte Carlo uninformative variable elimination."""

from typing import Annotated, Literal

import numpy as np
from numpy.random import Generator
from pydantic import Field

from calq.cross_validation import draw_samples
from calq.kernels import resampling
from calq.problem import Problem, Size
from calq.selection.ranking import PLSSelector, Runs, mean_and_error, tally_of
from calq.selection.selector import Selection, Tally


class MCUVE(PLSSelector):
    """Stability of each PLS coefficient over random resamples (Cai, Li and Shao, 2008)."""

    method: Literal["mc_uve"] = "mc_uve"
    runs: Runs = 100
    """The number of independent runs, whose reliabilities are averaged."""
    resamples: Annotated[int, Field(ge=2, le=100_000)] = 500
    """The number of random training sets in a run."""
    train_fraction: Annotated[float, Field(gt=0, lt=1)] = 0.75
    """The share of the samples in each, rounded down."""

    def run_count(self) -> int:
        return self.runs

    def run(self, problem: Problem, rng: Generator) -> Tally:
        drawn = draw_samples(problem.samples, self.train_fraction, self.resamples, rng)
        b = resampling.coefficients(problem, drawn[:, problem.groups], self.max_components)
        return tally_of(np.abs(b.mean(axis=1) / (b.std(axis=1, ddof=1) + 1e-300)).max(axis=0))

    def combine(self, problem: Problem, total: Tally) -> Selection:
        return self.keep_top(problem, *mean_and_error(total, self.runs))

    def cost(self, size: Size) -> float:
        return resampling.resampling_seconds(
            size.rows, size.points, self.resamples, self.max_components
        )
