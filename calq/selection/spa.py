"""The successive projections algorithm."""

from typing import Annotated, Literal

import numpy as np
from numpy.random import Generator
from pydantic import Field

from calq.arrays import Floats, Ints
from calq.kernels.projections import chain_from, least_squares_errors
from calq.kernels.resampling import centred_responses, centred_spectra
from calq.kernels.work import CALL, PASS, responses
from calq.problem import Problem, Size
from calq.selection.ranking import PLSSelector
from calq.selection.selector import Selection, Tally

_FOLDS = 5


class SPA(PLSSelector):
    """Chains of the least collinear variables, by successive projections (Araújo et al., 2001).

    The chain whose least-squares fit has the lowest 5-fold RMSECV wins, and its earlier variables
    are the more important.
    """

    method: Literal["spa"] = "spa"
    max_variables: Annotated[int, Field(ge=1, le=200)] = 30
    """The length of a chain."""
    starts: Annotated[int, Field(ge=1, le=20_000)] = 1000
    """The most variables, evenly spread, that a chain is started from."""

    def run_count(self) -> int:
        return self.starts

    def run(self, problem: Problem, rng: Generator) -> Tally:
        return self.run_unit(problem, range(start := int(rng.integers(self.starts)), start + 1))

    def run_unit(self, problem: Problem, runs: range) -> Tally:
        """Run i starts from the i-th variable, if there are so many, and fills in its own error."""
        x, y = centred_spectra(problem), centred_responses(problem).matrix
        training = problem.venetian(_FOLDS) != np.arange(_FOLDS)[:, None]
        errors = np.zeros(self.starts)
        products: dict[int, Floats] = {}
        for run, start in zip(runs, self._starts(problem)[runs.start : runs.stop], strict=False):
            chain = chain_from(x, int(start), self.max_variables, products)
            errors[run] = least_squares_errors(x, chain, y, training).min()
        return {"errors": errors}

    def combine(self, problem: Problem, total: Tally) -> Selection:
        starts = self._starts(problem)
        start = int(starts[np.argmin(total["errors"][: len(starts)])])
        chain = chain_from(centred_spectra(problem), start, self.max_variables, {})
        importance = np.zeros(problem.spectra.shape[1])
        importance[chain] = 1 - np.arange(len(chain)) / len(chain)
        return self.keep_top(problem, importance)

    def cost(self, size: Size) -> float:
        length = min(self.max_variables, size.rows, size.points)
        chain = length * size.points * (size.rows + length) / 4 * PASS
        fitting = responses(size) * length**2 * size.rows * PASS
        return (CALL + chain + fitting) * min(1.0, size.points / self.starts)

    def _starts(self, problem: Problem) -> Ints:
        points = problem.spectra.shape[1]
        count = min(self.starts, points)
        return (2 * np.arange(count) + 1) * points // (2 * count)
