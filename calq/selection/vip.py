"""Variable importance in projection."""

from typing import Literal

import numpy as np
from numpy.random import Generator

from calq.kernels.resampling import centred_responses, centred_spectra
from calq.kernels.single_fit import fit_pls
from calq.kernels.work import fit_seconds, resampling_seconds
from calq.problem import Problem, Size
from calq.selection.ranking import PLSSelector
from calq.selection.selector import Selection, Tally


class VIP(PLSSelector):
    """Each variable's share of the PLS weights, by what each explains (Chong and Jun, 2005)."""

    method: Literal["vip"] = "vip"

    def run_count(self) -> int:
        return 1

    def run(self, problem: Problem, rng: Generator) -> Tally:
        x, y = centred_spectra(problem), centred_responses(problem)
        fit = fit_pls(x, problem.responses, self.chosen_components(problem))
        explained = ((fit.slopes / y.unit) ** 2).sum(axis=1, keepdims=True)
        shares = (explained / explained.sum() * fit.weights**2).sum(axis=0)
        return {"vip": np.sqrt(len(shares) * shares)}

    def combine(self, problem: Problem, total: Tally) -> Selection:
        return self.keep_top(problem, total["vip"])

    def cost(self, size: Size) -> float:
        choosing = resampling_seconds(size, size.fits, self.max_components)
        return choosing + fit_seconds(size, self.max_components) + self.keep_top_cost(size)
