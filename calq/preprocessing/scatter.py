"""Corrections for the offset and the gain that scatter and path length give each spectrum."""

from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field

from calq.arrays import Floats, State
from calq.axis import Axis
from calq.errors import InputError
from calq.preprocessing.cost import seconds
from calq.preprocessing.projection import polynomials, project_out
from calq.preprocessing.refusals import ROUNDING, refuse_few_points, refuse_flat, refuse_rows
from calq.preprocessing.step import Step
from calq.problem import Problem, Size


class SNV(Step):
    """Standard normal variate: each spectrum to mean 0 and variance 1 (Barnes et al., 1989)."""

    method: Literal["snv"] = "snv"

    def check(self, axis: Axis) -> None:
        refuse_few_points(axis, 2, self.method)

    def apply(self, spectra: Floats, axis: Axis, state: State) -> Floats:
        refuse_flat(spectra, self.method)
        centred = _centred(spectra)
        centred *= np.sqrt(spectra.shape[1] / np.vecdot(centred, centred))[:, None]
        return centred

    def cost(self, size: Size) -> float:
        return seconds(size, 1.3)


class Normalize(Step):
    """Each spectrum divided by its norm."""

    method: Literal["normalize"] = "normalize"
    norm: Literal["l2", "l1", "max"] = "l2"
    """The vector's length (`l2`), the sum of the absolute values (`l1`), or their largest."""

    def check(self, axis: Axis) -> None:
        refuse_few_points(axis, 2, self.method)

    def apply(self, spectra: Floats, axis: Axis, state: State) -> Floats:
        refuse_flat(spectra, self.method)
        if self.norm == "l2":
            return spectra / np.sqrt(np.vecdot(spectra, spectra))[:, None]
        sizes = np.abs(spectra)
        norms = sizes.sum(axis=1) if self.norm == "l1" else sizes.max(axis=1)
        return np.divide(spectra, norms[:, None], out=sizes)

    def cost(self, size: Size) -> float:
        return seconds(size, 0.8)


class _AgainstReference(Step):
    """Fits spectrum = baseline + gain × reference, and gives (spectrum − baseline) / gain."""

    learns: ClassVar[bool] = True

    def without_baseline(self, spectra: Floats, axis: Axis) -> Floats:
        return _centred(spectra)

    def fit(self, problem: Problem) -> State:
        refuse_flat(problem.spectra, self.method)
        reference = problem.spectra.mean(axis=0)
        shape = self.without_baseline(reference[None], problem.axis)[0]
        if np.abs(shape).max() <= ROUNDING * np.abs(problem.spectra[0]).max():
            raise InputError(
                f"The mean spectrum has no shape for {self.method} to match. "
                "Put the step before any that centres the variables."
            )
        return {"shape": shape, "baseline": reference - shape}

    def apply(self, spectra: Floats, axis: Axis, state: State) -> Floats:
        refuse_flat(spectra, self.method)
        shape, corrected = state["shape"], self.without_baseline(spectra, axis)
        overlaps = np.vecdot(corrected, shape)
        lengths = np.sqrt(np.vecdot(spectra, spectra))
        refuse_rows(
            np.abs(overlaps) <= ROUNDING * lengths * np.linalg.norm(shape),
            f"the spectrum has nothing in common with the mean spectrum, so {self.method} "
            "cannot scale it. Measure it again or remove the row.",
        )
        corrected *= (shape @ shape / overlaps)[:, None]
        corrected += state["baseline"]
        return corrected

    def cost(self, size: Size) -> float:
        return seconds(size, 2.4)


class MSC(_AgainstReference):
    """Multiplicative scatter correction to the mean training spectrum (Geladi et al., 1985)."""

    method: Literal["msc"] = "msc"

    def check(self, axis: Axis) -> None:
        refuse_few_points(axis, 2, self.method)


class EMSC(_AgainstReference):
    """Extended MSC, which also removes a polynomial baseline (Martens and Stark, 1991)."""

    method: Literal["emsc"] = "emsc"
    order: Annotated[int, Field(ge=0, le=10)] = 2
    """The order of the baseline."""

    def check(self, axis: Axis) -> None:
        refuse_few_points(axis, self.order + 2, self.describe())

    def without_baseline(self, spectra: Floats, axis: Axis) -> Floats:
        return project_out(spectra, polynomials(axis, self.order))


def _centred(spectra: Floats) -> Floats:
    return spectra - spectra.mean(axis=1, keepdims=True)
