"""The pieces of work that a job hands out, and the shards in which they travel."""

import hashlib
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

from calq.dataset import Dataset
from calq.method import Declared
from calq.version import __version__

if TYPE_CHECKING:
    from calq.model_file import SavedModel

Output: TypeAlias = dict[str, Any]
"""What a unit returns: JSON values and arrays, which `calq.packing` can store."""

_SHORTEST, _LONGEST = 0.2, 2.0  # A shard's seconds. A small job may have to wait for one to end.
_MANY_SHARDS = 4096  # Enough for any cluster, and as many as one process should hand out.


class Inputs(Protocol):
    """Where a job and its units find what their ids name. Both calls should be cached."""

    def dataset(self, dataset_id: str) -> Dataset: ...

    def model(self, model_id: str) -> "SavedModel": ...


class Unit(Declared):
    """A pure function of its fields, which hold references to spectra and never the spectra."""

    cost: float
    """Rough seconds on one core, from the spec and the data's shape alone."""

    @abstractmethod
    def run(self, inputs: Inputs) -> Output: ...


FanOut: TypeAlias = Callable[[str, Sequence[Unit]], Iterator[Output]]
"""Runs a stage's units, anywhere and in any order, and yields their outputs in the units' order."""


@dataclass(frozen=True)
class Shard:
    stage: str
    units: tuple[Unit, ...]

    @property
    def key(self) -> str:
        """Names this work and no other, so a stored shard can stand in for running it."""
        digest = hashlib.sha256(f"{__version__} {self.stage}".encode())
        for unit in self.units:
            digest.update(type(unit).__name__.encode())
            digest.update(unit.model_dump_json(serialize_as_any=True).encode())
        return digest.hexdigest()[:32]

    def run(self, inputs: Inputs) -> list[Output]:
        return [unit.run(inputs) for unit in self.units]


def shards(stage: str, units: Sequence[Unit]) -> list[Shard]:
    """Runs of consecutive units, each worth enough time to repay its scheduling."""
    worth = min(max(sum(unit.cost for unit in units) / _MANY_SHARDS, _SHORTEST), _LONGEST)
    made, start, seconds = [], 0, 0.0
    for end, unit in enumerate(units, start=1):
        seconds += unit.cost
        if seconds >= worth or end == len(units):
            made.append(Shard(stage, tuple(units[start:end])))
            start, seconds = end, 0.0
    return made
