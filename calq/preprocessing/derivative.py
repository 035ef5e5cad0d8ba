"""Smoothing and derivatives. All are per point, whatever the axis's unit."""

from functools import lru_cache
from typing import Annotated, Literal, Self

import numpy as np
from numpy.polynomial import legendre
from pydantic import Field, field_validator, model_validator

from calq.arrays import Floats, State
from calq.axis import Axis
from calq.preprocessing.filter import Filter, repeat_edges
from calq.preprocessing.refusals import refuse_narrow_bands
from calq.row_wise import row_products


class Difference(Filter):
    """The plain difference between neighbouring points."""

    telling = ("derivative",)

    method: Literal["difference"] = "difference"
    derivative: Annotated[int, Field(ge=1, le=2)] = 1
    """1 for the first difference, 2 for the second."""

    def check(self, axis: Axis) -> None:
        refuse_narrow_bands(axis, self.derivative + 1, self.method)

    def weights(self) -> Floats:
        return np.array([-1.0, 1.0] if self.derivative == 1 else [1.0, -2.0, 1.0])

    def apply(self, spectra: Floats, axis: Axis, state: State) -> Floats:
        if self.derivative == 2:
            return super().apply(spectra, axis, state)
        # One subtraction over all rows end to end: what crosses a row or a gap is an edge value.
        values, differences = spectra.ravel(), np.empty(spectra.shape)
        np.subtract(values[1:], values[:-1], out=differences.ravel()[:-1])
        for band in axis.bands:
            self.mend_edges(spectra[:, band], differences[:, band])
        return differences

    def mend_edges(self, band: Floats, filtered: Floats) -> None:
        repeat_edges(filtered, self.derivative + 1)


class SavitzkyGolay(Filter):
    """Smoothing or a derivative from a sliding polynomial fit (Savitzky and Golay, 1964)."""

    method: Literal["savitzky_golay"] = "savitzky_golay"
    window: Annotated[int, Field(ge=3, le=1001)] = 7
    """The number of points in each fit; odd."""
    order: Annotated[int, Field(ge=0, le=10)] = 3
    """The order of the polynomial; less than the window."""
    derivative: Annotated[int, Field(ge=0, le=4)] = 0
    """0 smooths; otherwise the derivative, at most the order."""

    @field_validator("window")
    @classmethod
    def _is_odd(cls, window: int) -> int:
        if window % 2 == 0:
            raise ValueError(f"The window must be odd: use {window - 1} or {window + 1}.")
        return window

    @model_validator(mode="after")
    def _order_suits(self) -> Self:
        if self.order >= self.window:
            raise ValueError(
                f"A polynomial of order {self.order} needs more than {self.window} points. "
                "Widen the window or lower the order."
            )
        if self.derivative > self.order:
            raise ValueError(
                f"Derivative {self.derivative} of a polynomial of order {self.order} is zero. "
                f"Raise the order to at least {self.derivative}."
            )
        return self

    def check(self, axis: Axis) -> None:
        refuse_narrow_bands(axis, self.window, self.method, "window")

    def weights(self) -> Floats:
        fitting, evaluating = _polynomial_fit(self.window, self.order, self.derivative)
        return fitting @ evaluating[:, self.window // 2]

    def mend_edges(self, band: Floats, filtered: Floats) -> None:
        fitting, evaluating = _polynomial_fit(self.window, self.order, self.derivative)
        for window, edge in (
            (slice(self.window), slice(self.window // 2)),
            (slice(-self.window, None), slice(-(self.window // 2), None)),
        ):
            level = band[:, window][:, :1]
            coefficients = row_products(band[:, window] - level, fitting)
            filtered[:, edge] = row_products(coefficients, evaluating[:, edge])
            if self.derivative == 0:
                filtered[:, edge] += level


@lru_cache(maxsize=256)
def _polynomial_fit(window: int, order: int, derivative: int) -> tuple[np.ndarray, np.ndarray]:
    """The maps from a window's values to coefficients, and from those to each point's result."""
    positions = np.linspace(-1, 1, window)
    derived = legendre.legder(np.eye(order + 1), derivative, scl=2 / (window - 1))
    fitting = np.linalg.pinv(legendre.legvander(positions, order)).T
    return fitting, legendre.legval(positions, derived)


class Norris(Filter):
    """The gap-segment derivative: differences of segments' means (Norris and Williams, 1984)."""

    telling = ("derivative",)

    method: Literal["norris"] = "norris"
    segment: Annotated[int, Field(ge=1, le=500)] = 5
    """The number of points in each mean."""
    gap: Annotated[int, Field(ge=0, le=500)] = 5
    """The number of points between two segments."""
    derivative: Annotated[int, Field(ge=0, le=2)] = 1
    """1 or 2; 0 smooths with a single segment."""

    def check(self, axis: Axis) -> None:
        refuse_narrow_bands(axis, len(self.weights()), self.method, "segment")

    def weights(self) -> Floats:
        spacing = self.segment + self.gap
        difference = np.zeros(spacing + 1)
        difference[[0, -1]] = -1 / spacing, 1 / spacing
        weights = np.full(self.segment, 1 / self.segment)
        for _ in range(self.derivative):
            weights = np.convolve(weights, difference)
        return weights

    def mend_edges(self, band: Floats, filtered: Floats) -> None:
        if self.derivative:
            repeat_edges(filtered, len(self.weights()))
