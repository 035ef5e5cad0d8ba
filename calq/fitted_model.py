"""All that a calibration has learned, and what that makes of a spectrum."""

import json
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field

from calq.arrays import Floats, Ints, State
from calq.models.model import Model, Setting
from calq.outliers import Domain
from calq.preprocessing.step import Chain
from calq.transfer import Transfer

_TYPES = np.float64, np.int64, np.bool_
Amount = Annotated[float, Field(ge=0, allow_inf_nan=False)]


@dataclass(frozen=True)
class Uncertainty:
    """What the nested cross-validation showed."""

    error: Amount
    """Its RMSE, no lower than the whole search's, or its share of misclassified rows."""
    samples: Annotated[int, Field(ge=2, le=10**9)]
    half_width: Amount | None
    """Of a 95 % prediction interval. A classifier has none."""


@dataclass(frozen=True, eq=False)
class FittedModel:
    target: str
    classes: tuple[str, ...]
    """Empty for a numeric target."""
    chain: Chain
    variables: Ints
    model: Model
    setting: Setting
    state: State
    domain: Domain
    uncertainty: Uncertainty
    provenance: dict[str, Any]
    examples: Floats = field(default_factory=lambda: np.empty((0, 0)))
    """A few spectra along `axis`."""
    answers: Floats = field(default_factory=lambda: np.empty((3, 0)))
    """What `apply` gave for them. A file that no longer gives the same is refused."""
    transfers: tuple[Transfer, ...] = ()
    """From the instrument in use back to the one that was calibrated."""

    @property
    def axis(self) -> Floats:
        """The points that a spectrum must cover."""
        return self.chain.axis.values

    @property
    def value_limits(self) -> tuple[float, float] | None:
        """Beyond these, a value's whole interval lies outside the calibration's references."""
        if self.domain.references is None or (width := self.uncertainty.half_width) is None:
            return None
        lowest, highest = self.domain.references
        return lowest - width, highest + width

    def apply(self, spectra: Floats) -> tuple[Floats, Floats, Floats]:
        """Each row's value or class code, T² and Q, for spectra along `axis`."""
        for transfer in self.transfers:
            spectra = transfer.spectra(spectra)
        treated = self.chain.apply(spectra)
        values = self.model.predict(self.state, treated.take(self.variables, axis=1))
        for transfer in reversed(self.transfers):
            values = transfer.values(values)
        return values, *self.domain.distances(treated)

    def with_examples(self, spectra: Floats) -> Self:
        return replace(self, examples=spectra, answers=np.array(self.apply(spectra)))

    def check(self) -> None:
        """Raise if the parts do not fit. Files come from anyone, and kernels trust their input."""
        fitted = [self.state, *self.chain.states, *(each.state for each in self.transfers)]
        arrays = [array for state in fitted for array in state.values()]
        arrays += [self.chain.axis.measured, self.chain.axis.kept, self.variables]
        arrays += [self.domain.centre, self.domain.loadings, self.domain.variances]
        arrays += [self.domain.class_scores, self.examples, self.answers]
        if any(array.dtype not in _TYPES for array in arrays):
            raise ValueError("an array has the wrong type")
        if not np.all(np.diff(self.axis) > 0) or self.examples.shape[1:] != self.axis.shape:
            raise ValueError("its axis does not ascend, or does not fit its examples")
        suited = self.model.classifies if self.classes else self.model.regresses
        if not suited or bool(self.classes) != (self.uncertainty.half_width is None):
            raise ValueError("its model or its interval does not suit its target")
        limits = [float(self.domain.t2_limit), float(self.domain.q_limit)]
        json.dumps([limits, self.value_limits, self.setting, self.provenance], allow_nan=False)
        for step in self.chain.steps:
            step.check(self.chain.axis)
        self.model.check_state(self.state)
        # Another processor rounds differently, and Q can be all rounding.
        scales = np.array([self.uncertainty.error, *limits])[:, None] + np.abs(self.answers)
        with np.errstate(all="ignore"):
            differences = np.abs(np.array(self.apply(self.examples)) - self.answers)
        if not (differences.size and np.all(differences <= 1e-5 * scales)):
            raise ValueError("it no longer predicts its own examples as it did")
