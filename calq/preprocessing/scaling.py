"""Scaling of each variable by what the training rows show of it."""

from typing import ClassVar, Literal

import numpy as np

from calq.arrays import Floats, State
from calq.axis import Axis
from calq.preprocessing.cost import seconds
from calq.preprocessing.refusals import ROUNDING
from calq.preprocessing.step import Step
from calq.problem import Problem, Size


class _Scaling(Step):
    learns: ClassVar[bool] = True

    def apply(self, spectra: Floats, axis: Axis, state: State) -> Floats:
        scaled = spectra - state["origin"]
        scaled /= state["spread"]
        return scaled

    def cost(self, size: Size) -> float:
        return seconds(size, 1.5)


class MinMax(_Scaling):
    """Each variable scaled so that the training rows run from 0 to 1."""

    method: Literal["min_max"] = "min_max"

    def fit(self, problem: Problem) -> State:
        lowest = problem.spectra.min(axis=0)
        return _scales(lowest, problem.spectra.max(axis=0) - lowest)


class Autoscale(_Scaling):
    """Each variable scaled so that the training rows have mean 0 and variance 1."""

    method: Literal["autoscale"] = "autoscale"

    def fit(self, problem: Problem) -> State:
        mean = problem.spectra.mean(axis=0)
        centred = problem.spectra - mean
        return _scales(mean, np.sqrt(np.einsum("ij,ij->j", centred, centred) / len(centred)))


def _scales(origin: Floats, spread: Floats) -> State:
    """A constant variable is only shifted: dividing would turn its rounding error into signal."""
    constant = spread <= ROUNDING * np.maximum(np.abs(origin), np.median(spread))
    return {"origin": origin, "spread": np.where(constant, 1.0, spread)}
