"""Uninformative variable elimination."""

from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
from numpy.random import Generator
from pydantic import Field

from calq.cross_validation import LeaveOneOut
from calq.kernels.centring import Variables, blank
from calq.kernels.resampling import centred_spectra
from calq.kernels.work import Route, cheapest_route, fit_seconds, resampling_seconds
from calq.problem import Problem, Size
from calq.selection.ranking import PLSSelector
from calq.selection.reliability import reliability, reliability_seconds
from calq.selection.selector import Selection, Tally

_NOISE_SCALE = 1e-10  # Of the spectra's own spread, so that their units do not matter.


class UVE(PLSSelector):
    """Variables whose coefficients are steadier than those of added noise (Centner et al., 1996).

    If there is none, the steadiest variable is kept.
    """

    method: Literal["uve"] = "uve"
    noise_variables: Annotated[int, Field(ge=1, le=2000)] = 200
    """The number of uniform noise columns appended to the spectra."""
    alpha: Annotated[float, Field(gt=0, le=100)] = 1.0
    """The threshold, as a multiple of the highest reliability among the noise."""

    def run_count(self) -> int:
        return 1

    def run(self, problem: Problem, rng: Generator) -> Tally:
        components = self.chosen_components(problem)
        x = self._with_noise(centred_spectra(problem), problem.samples, components, rng)
        return {"reliability": reliability(problem, x, LeaveOneOut(), components, rng)}

    def combine(self, problem: Problem, total: Tally) -> Selection:
        importance, noise = np.split(total["reliability"], [-self.noise_variables])
        threshold = self.alpha * float(noise.max())
        kept = np.flatnonzero(importance > threshold)
        kept = kept if len(kept) else np.array([np.argmax(importance)])
        return Selection(kept, importance, threshold=threshold)

    def cost(self, size: Size) -> float:
        wider = replace(size, points=size.points + self.noise_variables)
        choosing = resampling_seconds(size, size.fits, self.max_components) + fit_seconds(wider, 1)
        return choosing + reliability_seconds(wider, size.rows, self.max_components)

    def _with_noise(self, x: Variables, sets: int, components: int, rng: Generator) -> Variables:
        deviation = np.sqrt(x.energies.max() / x.rows) or 1.0
        noise = rng.random((self.noise_variables, x.rows)) * (_NOISE_SCALE * deviation)
        noise -= noise.mean(axis=1, keepdims=True)
        points, nothing = len(x.matrix), np.zeros(len(noise))
        values = blank(points + len(noise), x.rows)
        values[:points], values[points:, : x.rows] = x.matrix, noise
        wider = Variables(
            values, x.rows, np.append(x.energies, nothing), np.append(x.noise, nothing)
        )
        if cheapest_route(x.rows, len(values), sets, components) is Route.SAMPLE_GRAM:
            return wider.knowing(x.sample_gram)  # The noise adds less than its last digit.
        return wider
