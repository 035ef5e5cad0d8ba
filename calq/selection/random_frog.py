"""Random frog."""

from typing import Annotated, Literal

from numpy.random import Generator
from pydantic import Field

from calq.kernels.fold_products import FOLDS, fold_data
from calq.kernels.frog import count_visits
from calq.kernels.resampling import centred_responses, centred_spectra
from calq.kernels.work import responses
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
        tabulates = self._tabulates(problem.size)
        folds = problem.shared(
            ("frog folds", tabulates),
            lambda: fold_data(
                centred_spectra(problem),
                centred_responses(problem).matrix,
                problem.venetian(FOLDS),
                tabulates,
            ),
        )
        leaps = rng.normal(1.0, self.theta, self.iterations)
        visits = count_visits(
            folds, self.max_components, self.initial_size, leaps, self.omega, self.eta, rng
        )
        return tally_of(visits / self.iterations)

    def combine(self, problem: Problem, total: Tally) -> Selection:
        return self.keep_top(problem, *mean_and_error(total, self.chains))

    def cost(self, size: Size) -> float:
        """The data set the subsets' size, and with it the time, which may be four times more or
        less. This follows the geometric mean over real and simulated spectra of many shapes."""
        rows = min(size.rows, 1000) + size.rows / 25
        step = 2e-6 + 7.5e-8 * rows * min(1.0, size.points / 1200)
        step *= responses(size) * self.max_components / 10
        return self.iterations * step + self.keep_top_cost(size) / self.chains

    def _tabulates(self, size: Size) -> bool:
        """Whether a table of all pairs of variables fits in memory, and repays its making."""
        pairs = size.points**2 // 2
        fits = FOLDS * pairs <= max(8_000_000, size.rows * size.points)
        return fits and (size.rows > 300 or pairs < 100_000) and 500 * self.iterations > pairs
