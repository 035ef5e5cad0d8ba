"""A calibration that can be saved, sent elsewhere and used. docs/models.md gives the format."""

import hashlib
from dataclasses import fields
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from calq.arrays import State
from calq.axis import Axis
from calq.errors import InputError
from calq.fitted_model import FittedModel, Uncertainty
from calq.methods import AnyModel, AnyStep, one_of
from calq.outliers import Domain
from calq.packing import pack, unpack
from calq.prediction import Predictions, predict
from calq.preprocessing.step import Chain
from calq.transfer import TRANSFERS, Transfer

FORMAT = 1
_KIND = "calq model"

_read_step = TypeAdapter(AnyStep).validate_python
_read_model = TypeAdapter(AnyModel).validate_python
_read_transfer = TypeAdapter(one_of(TRANSFERS)).validate_python
_read_uncertainty = TypeAdapter(Uncertainty).validate_python


class SavedModel(FittedModel):
    @cached_property
    def id(self) -> str:
        return hashlib.sha256(self._packed).hexdigest()[:32]

    @cached_property
    def _packed(self) -> bytes:
        return pack(self.to_document())

    def predict(self, spectra: Any, axis: Any = None) -> Predictions:
        """Predict a Dataset, anything that `read_spectra` reads, or an array along `axis`.

        An array that comes without an axis is taken to lie on the calibration's own, ascending.
        """
        return predict(self, spectra, axis)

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
            "references": self.domain.references,
            "provenance": self.provenance,
        }

    def save(self, path: str | PathLike[str]) -> None:
        Path(path).write_bytes(self.to_bytes())

    def to_bytes(self) -> bytes:
        return self._packed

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
            saved.check()
        except ValidationError as fault:
            part = ".".join(map(str, fault.errors()[0]["loc"])) or fault.errors()[0]["input"]
            raise InputError(
                f"The model file has a method or parameter that this calq cannot read "
                f"({part!s:.200}). It is damaged, or a newer calq wrote it: upgrade calq."
            ) from fault
        except (
            ArithmeticError,
            AttributeError,
            LookupError,
            MemoryError,
            TypeError,
            ValueError,
        ) as fault:
            raise InputError(f"The model file is damaged ({fault!s:.300}).") from fault
        # Another version or system may pack the same model otherwise, and its id must not change.
        vars(saved)["_packed"] = packed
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
            domain=Domain(*(stored["limits"][part.name] for part in fields(Domain))),
            uncertainty=_read_uncertainty(stored["uncertainty"]),
            examples=stored["examples"],
            answers=stored["answers"],
            provenance=dict(stored["provenance"]),
            transfers=tuple(
                Transfer(_read_transfer(transfer["parameters"]), transfer["state"])
                for transfer in stored["transfers"]
            ),
        )


def load_model(path: str | PathLike[str]) -> SavedModel:
    try:
        return SavedModel.from_bytes(Path(path).read_bytes())
    except InputError as fault:
        raise InputError(f"{path}: {fault}") from fault
