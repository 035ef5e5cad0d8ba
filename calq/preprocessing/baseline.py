"""Removal of each spectrum's slowly varying baseline."""

from abc import abstractmethod
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from calq.arrays import Floats, State
from calq.axis import Axis
from calq.preprocessing.cost import seconds
from calq.preprocessing.projection import polynomials, project_out
from calq.preprocessing.refusals import refuse_few_points, refuse_flat, refuse_narrow_bands
from calq.preprocessing.step import Step
from calq.problem import Size


class Detrend(Step):
    """Each spectrum less its least-squares polynomial (Barnes et al., 1989)."""

    method: Literal["detrend"] = "detrend"
    order: Annotated[int, Field(ge=0, le=10)] = 1
    """0 removes the mean, 1 a straight line, 2 a parabola."""

    def check(self, axis: Axis) -> None:
        refuse_few_points(axis, self.order + 2, self.describe())

    def apply(self, spectra: Floats, axis: Axis, state: State) -> Floats:
        refuse_flat(spectra, self.method)
        return project_out(spectra, polynomials(axis, self.order))

    def cost(self, size: Size) -> float:
        return seconds(size, 1.3)


class _Whittaker(Step):
    smoothness: Annotated[float, Field(gt=0, le=1e10)] = 1e4
    """λ, the penalty on the baseline's curvature. A larger one gives a stiffer baseline."""
    iterations: Annotated[int, Field(ge=1, le=200)] = 100
    """The most times that the points are reweighted."""

    @abstractmethod
    def subtract(self, band: Floats, penalty: Floats, scratch: Floats) -> None:
        """Take each row's baseline off, in place."""

    def check(self, axis: Axis) -> None:
        refuse_narrow_bands(axis, 3, self.method)

    def apply(self, spectra: Floats, axis: Axis, state: State) -> Floats:
        from calq.preprocessing.whittaker import workspace

        refuse_flat(spectra, self.method)
        bands = [spectra[:, band].copy() for band in axis.bands]
        for band in bands:
            self.subtract(band, *workspace(band.shape[1], self.smoothness))
        return bands[0] if len(bands) == 1 else np.hstack(bands)


class AsLS(_Whittaker):
    """Baseline removal by asymmetric least squares (Eilers and Boelens, 2005)."""

    method: Literal["asls"] = "asls"
    asymmetry: Annotated[float, Field(ge=1e-6, lt=1)] = 0.01
    """The weight of the points above the baseline; those below get the rest of 1."""

    def subtract(self, band: Floats, penalty: Floats, scratch: Floats) -> None:
        from calq.preprocessing.whittaker import subtract_asls

        subtract_asls(band, penalty, scratch, self.asymmetry, self.iterations)

    def cost(self, size: Size) -> float:
        return seconds(size, 50)


class AirPLS(_Whittaker):
    """Baseline removal by adaptively reweighted penalised least squares (Zhang et al., 2010)."""

    method: Literal["airpls"] = "airpls"

    def subtract(self, band: Floats, penalty: Floats, scratch: Floats) -> None:
        from calq.preprocessing.whittaker import subtract_airpls

        subtract_airpls(band, penalty, scratch, self.iterations)

    def cost(self, size: Size) -> float:
        return seconds(size, 25)
