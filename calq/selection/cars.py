"""Competitive adaptive reweighted sampling."""

from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
from numpy.random import Generator
from pydantic import Field

from calq.cross_validation import draw_samples
from calq.kernels.cars import FOLDS, compete, run_seconds
from calq.kernels.resampling import centred_responses, centred_spectra
from calq.problem import Problem, Size
from calq.selection.ranking import PLSSelector, Runs, mean_and_error, tally_of
from calq.selection.selector import Selection, Tally

_FITTED = 0.9  # The share of the samples whose coefficients decide an iteration.


class CARS(PLSSelector):
    """Variables compete by the size of their PLS coefficients (Li, Liang, Xu and Cao, 2009)."""

    method: Literal["cars"] = "cars"
    runs: Runs = 50
    """The number of independent runs. With one, its winning subset is the selection."""
    iterations: Annotated[int, Field(ge=2, le=10_000)] = 100
    """The number of ever smaller subsets in a run."""
    resample: bool = True
    """Whether samples and variables are drawn at random; without, every run is the same."""

    def run_count(self) -> int:
        return self.runs if self.resample else 1

    def run(self, problem: Problem, rng: Generator) -> Tally:
        x, y = centred_spectra(problem), centred_responses(problem)
        fitted = np.ones((self.iterations, x.rows), dtype=bool)
        if self.resample:
            drawn = draw_samples(problem.samples, _FITTED, self.iterations, rng)
            fitted = drawn.take(problem.groups, axis=1)
        folds, chance = problem.venetian(FOLDS), rng if self.resample else None
        path = compete(x, y.matrix, folds, fitted, self.max_components, chance)
        winner = path.lifetimes > np.argmin(path.errors)
        return tally_of(winner.astype(np.float64)) | {
            "variables": path.sizes.astype(np.float64),
            "rmsecv": np.sqrt(path.errors / problem.responses.size) * y.unit,
        }

    def combine(self, problem: Problem, total: Tally) -> Selection:
        importance, error = mean_and_error(total, self.run_count())
        path = {key: total[key] / self.run_count() for key in ("variables", "rmsecv")}
        if self.run_count() > 1:
            chosen = self.keep_top(problem, importance, error)
        else:
            chosen = Selection(np.flatnonzero(importance), importance, curves=path)
        return replace(chosen, curves=chosen.curves | {f"path_{k}": v for k, v in path.items()})

    def cost(self, size: Size) -> float:
        run = run_seconds(size, self.iterations, self.max_components)
        return run + (self.keep_top_cost(size) / self.runs if self.run_count() > 1 else 0.0)
