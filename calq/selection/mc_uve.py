"""Monte Carlo uninformative variable elimination."""

from typing import Annotated, Literal

from numpy.random import Generator
from pydantic import Field

from calq.cross_validation import MonteCarlo
from calq.kernels.resampling import centred_spectra
from calq.problem import Problem, Size
from calq.selection.ranking import PLSSelector, Runs, mean_and_error, tally_of
from calq.selection.reliability import reliability, reliability_seconds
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
        scheme = MonteCarlo(resamples=self.resamples, train_fraction=self.train_fraction)
        x = centred_spectra(problem)
        return tally_of(reliability(problem, x, scheme, self.max_components, rng))

    def combine(self, problem: Problem, total: Tally) -> Selection:
        return self.keep_top(problem, *mean_and_error(total, self.runs))

    def cost(self, size: Size) -> float:
        run = reliability_seconds(size, self.resamples, self.max_components)
        return run + self.keep_top_cost(size) / self.runs
