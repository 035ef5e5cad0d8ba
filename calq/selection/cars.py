"""Competitive adaptive reweighted sampling."""

from typing import Annotated, Literal

import numpy as np
from numpy.random import Generator
from pydantic import Field

from calq.cross_validation import draw_samples
from calq.kernels import resampling
from calq.problem import Problem, Size
from calq.selection.ranking import PLSSelector, Runs, mean_and_error, tally_of
from calq.selection.selector import Selection, Tally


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
        points, most = problem.spectra.shape[1], self.max_components
        folds = problem.venetian(5) != np.arange(5)[:, None]
        training = draw_samples(problem.samples, 0.9, self.iterations, rng) | (not self.resample)
        subset, subsets, scores = np.arange(points), [], []
        for i, rows in enumerate(training[:, problem.groups], start=1):
            part = problem.with_variables(subset)
            subsets.append(subset)
            scores.append(resampling.squared_errors(part, folds, most).min())
            sizes = np.linalg.norm(resampling.coefficients(part, rows[None], most), axis=(0, 1))
            count = max(1, round(points * (2 / points) ** (i / (self.iterations - 1))))
            kept = np.argsort(-sizes)[:count]
            if self.resample and sizes.any():
                kept = kept[rng.multinomial(points, sizes[kept] / sizes[kept].sum()) > 0]
            subset = subset[np.sort(kept)]
        return tally_of(np.isin(np.arange(points), subsets[np.argmin(scores)]) * 1.0) | {
            "variables": np.array([len(subset) for subset in subsets], dtype=float),
            "rmsecv": np.sqrt(np.array(scores) / problem.responses.size),
        }

    def combine(self, problem: Problem, total: Tally) -> Selection:
        importance, error = mean_and_error(total, self.run_count())
        if self.run_count() > 1:
            return self.keep_top(problem, importance, error)
        path = {"variables": total["variables"], "rmsecv": total["rmsecv"]}
        return Selection(np.flatnonzero(importance), importance, curves=path)

    def cost(self, size: Size) -> float:
        return resampling.resampling_seconds(
            size.rows, size.points, 8 * self.iterations, self.max_components
        )
