"""A calibration that can be saved, sent elsewhere and used. docs/models.md gives the format."""

import hashlib
import json
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import Field, TypeAdapter

from calq.arrays import Floats, Ints, State
from calq.axis import Axis
from calq.errors import InputError
from calq.methods import AnyModel, AnyStep, one_of
from calq.models.model import Model, Setting
from calq.outliers import Domain
from calq.packing import pack, unpack
from calq.prediction import Predictions, predict
from calq.preprocessing.step import Chain
from calq.transfer import TRANSFERS, Transfer

FORMAT = 1
_TYPES = np.float64, np.int64, np.bool_
_KIND = "calq model"
Amount = Annotated[float, Field(ge=0, allow_inf_nan=False)]

_read_step = TypeAdapter(AnyStep).validate_python
_read_model = TypeAdapter(AnyModel).validate_python
_read_transfer = TypeAdapter(one_of(TRANSFERS)).validate_python


@dataclass(frozen=True)
class Uncertainty:
    """What the nested cross-validation showed."""

    error: Amount
    """Its RMSE, or its share of misclassified rows."""
    samples: Annotated[int, Field(ge=2, le=10**9)]
    half_width: Amount | None
    """Of a 95 % prediction interval. A classifier has none."""


_read_uncertainty = TypeAdapter(Uncertainty).validate_python


@dataclass(frozen=True, eq=False)
class SavedModel:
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

    @cached_property
    def id(self) -> str:
        return hashlib.sha256(self.to_bytes()).hexdigest()[:32]

    def predict(self, spectra: Any, axis: Any = None) -> Predictions:
        """Predict a Dataset, anything that `read_spectra` reads, or an array along `axis`.

        An array that comes without an axis is taken to lie on the calibration's own, ascending.
        """
        return predict(self, spectra, axis)

    def apply(self, spectra: Floats) -> tuple[Floats, Floats, Floats]:
        """Each row's value or class code, T² and Q, for spectra along `axis`."""
        for transfer in self.transfers:
            spectra = transfer.spectra(spectra)
        treated = self.chain.apply(spectra)
        values = self.model.predict(self.state, treated.take(self.variables, axis=1))
        for transfer in reversed(self.transfers):
            values = transfer.values(values)
        return values, *self.domain.distances(treated)

    def with_examples(self, spectra: Floats) -> "SavedModel":
        return replace(self, examples=spectra, answers=np.array(self.apply(spectra)))

    def summary(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "target": self.target,
            "kind": "classification" if self.classes else "calibration",
            "classes": list(self.classes),
            "range": [float(self.axis[0]), float(self.axis[-1])],
            "points": len(self.axis),
            "variables": len(self.variables),
            "preprocessing": [step.model_dump(mode="json") for step in self.chain.steps],
            "model": self.model.model_dump(mode="json"),
            "setting": self.setting,
            "transfers": [transfer.method.model_dump(mode="json") for transfer in self.transfers],
            "uncertainty": vars(self.uncertainty),
            "provenance": self.provenance,
        }

    def save(self, path: str | PathLike[str]) -> None:
        Path(path).write_bytes(self.to_bytes())

    def to_bytes(self) -> bytes:
        return pack(self.to_document())

    @classmethod
    def from_bytes(cls, packed: bytes) -> "SavedModel":
        stored = unpack(packed)
        if not isinstance(stored, dict) or stored.get("kind") != _KIND:
            raise InputError("This is not a calq model file.")
        if isinstance(stored.get("format"), int) and stored["format"] > FORMAT:
            raise InputError(
                f"This model file has format version {stored.get('format')}, from a newer calq; "
                f"this one reads version {FORMAT}. Upgrade calq."
            )
        try:
            if stored["format"] != FORMAT:
                raise ValueError("it has no known format version")
            saved = cls.from_document(stored)
            saved._check()
        except (
            ArithmeticError,
            AttributeError,
            LookupError,
            MemoryError,
            TypeError,
            ValueError,
        ) as fault:
            raise InputError(f"The model file is damaged ({fault!s:.300}).") from fault
        return saved

    def to_document(self) -> dict[str, Any]:
        def fitted(method: Any, state: State) -> dict[str, Any]:
            return {"parameters": method.model_dump(mode="json"), "state": state}

        return {
            "kind": _KIND,
            "format": FORMAT,
            "target": self.target,
            "classes": self.classes,
            "axis": self.chain.axis.measured,
            "kept": self.chain.axis.kept,
            "transfers": [fitted(transfer.method, transfer.state) for transfer in self.transfers],
            "preprocessing": list(map(fitted, self.chain.steps, self.chain.states)),
            "variables": self.variables,
            "model": fitted(self.model, self.state),
            "setting": self.setting,
            "limits": {part.name: getattr(self.domain, part.name) for part in fields(Domain)},
            "uncertainty": vars(self.uncertainty),
            "examples": self.examples,
            "answers": self.answers,
            "provenance": self.provenance,
        }

    @classmethod
    def from_document(cls, stored: dict[str, Any]) -> "SavedModel":
        steps = stored["preprocessing"]
        return cls(
            target=str(stored["target"]),
            classes=tuple(map(str, stored["classes"])),
            chain=Chain(
                Axis(stored["axis"], stored["kept"]),
                tuple(_read_step(step["parameters"]) for step in steps),
                tuple(step["state"] for step in steps),
            ),
            variables=stored["variables"],
            model=_read_model(stored["model"]["parameters"]),
            setting=dict(stored["setting"]),
            state=stored["model"]["state"],
            domain=Domain(**stored["limits"]),
            uncertainty=_read_uncertainty(stored["uncertainty"]),
            examples=stored["examples"],
            answers=stored["answers"],
            provenance=dict(stored["provenance"]),
            transfers=tuple(
                Transfer(_read_transfer(transfer["parameters"]), transfer["state"])
                for transfer in stored["transfers"]
            ),
        )

    def _check(self) -> None:
        """The file may come from anyone, and compiled kernels trust what they are given."""
        fitted = [self.state, *self.chain.states, *(each.state for each in self.transfers)]
        arrays = [array for state in fitted for array in state.values()]
        arrays += [self.chain.axis.measured, self.chain.axis.kept, self.variables]
        arrays += [self.domain.centre, self.domain.loadings, self.domain.variances]
        if any(array.dtype not in _TYPES for array in [*arrays, self.examples, self.answers]):
            raise ValueError("an array has the wrong type")
        if not np.all(np.diff(self.axis) > 0) or self.examples.shape[1:] != self.axis.shape:
            raise ValueError("its axis does not ascend, or does not fit its examples")
        suited = self.model.classifies if self.classes else self.model.regresses
        if not suited or bool(self.classes) != (self.uncertainty.half_width is None):
            raise ValueError("its model or its interval does not suit its target")
        limits = [float(self.domain.t2_limit), float(self.domain.q_limit)]
        json.dumps([limits, self.setting, self.provenance], allow_nan=False)
        for step in self.chain.steps:
            step.check(self.chain.axis)
        self.model.check_state(self.state)
        # Another processor rounds differently, and Q can be all rounding.
        scales = np.array([self.uncertainty.error, *limits])[:, None] + np.abs(self.answers)
        with np.errstate(all="ignore"):
            differences = np.abs(np.array(self.apply(self.examples)) - self.answers)
        if not (differences.size and np.all(differences <= 1e-5 * scales)):
            raise ValueError("it no longer predicts its own examples as it did")


def load_model(path: str | PathLike[str]) -> SavedModel:
    try:
        return SavedModel.from_bytes(Path(path).read_bytes())
    except InputError as fault:
        raise InputError(f"{path}: {fault}") from fault
