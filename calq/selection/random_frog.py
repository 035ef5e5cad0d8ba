"""Random frog."""

from typing import Annotated, Literal

import numpy as np
from numpy.random import Generator
from pydantic import Field

from calq.arrays import Ints
from calq.kernels import resampling
from calq.kernels.single_fit import fit_pls
from calq.problem import Problem, Size
from calq.selection.ranking import PLSSelector, Runs, mean_and_error, tally_of
from calq.selection.selector import Selection, Tally


class RandomFrog(PLSSelector):
    """Selection probabilities from a random walk over variable subsets (Li, Xu and Liang, 2012)."""

    method: Literal["random_frog"] = "random_frog"
    chains: Runs = 100
    """The number of independent walks."""
    iterations: Annotated[int, Field(ge=1, le=1_000_000)] = 10_000
    """The number of steps in each."""
    initial_size: Annotated[int, Field(ge=2, le=10_000)] = 20
    """The number of random variables that a walk starts from."""
    theta: Annotated[float, Field(gt=0, le=1)] = 0.3
    """The standard deviation of a proposal's size, as a share of the current size."""
    omega: Annotated[int, Field(ge=1, le=100)] = 3
    """How many random variables are tried for each one that a proposal adds."""
    eta: Annotated[float, Field(ge=0, le=1)] = 0.1
    """The highest probability of accepting a worse subset."""

    def run_count(self) -> int:
        return self.chains

    def run(self, problem: Problem, rng: Generator) -> Tally:
        points, most = problem.spectra.shape[1], self.max_components
        folds = problem.venetian(3) != np.arange(3)[:, None]

        def score(subset: Ints) -> float:
            return resampling.squared_errors(problem, folds, most, subset).min() ** 0.5

        current = np.sort(rng.permutation(points)[: self.initial_size])
        held, visits = score(current), np.zeros(points)
        for _ in range(self.iterations):
            size = min(max(round(rng.normal(1, self.theta) * len(current)), 2), points)
            others = rng.permutation(np.setdiff1d(np.arange(points), current))
            pool = np.union1d(current, others[: max(0, self.omega * (size - len(current)))])
            spectra = resampling.centred_spectra(problem.with_variables(pool))
            sizes = (fit_pls(spectra, problem.responses, most).coefficients ** 2).sum(axis=0)
            proposal = np.sort(pool[np.argsort(-sizes)[:size]])
            proposed = score(proposal)
            if proposed <= held or rng.random() * proposed < self.eta * held:
                current, held = proposal, proposed
            visits[current] += 1
        return tally_of(visits / self.iterations)

    def combine(self, problem: Problem, total: Tally) -> Selection:
        return self.keep_top(problem, *mean_and_error(total, self.chains))

    def cost(self, size: Size) -> float:
        return self.iterations * 1e-5
