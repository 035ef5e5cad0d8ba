"""Random numbers that depend on what they are for, never on where or when they are drawn."""

from dataclasses import dataclass
from enum import IntEnum

from numpy.random import Generator, SeedSequence, default_rng


class Purpose(IntEnum):
    SPLIT = 0
    CROSS_VALIDATION = 1
    SELECTION = 2
    MODEL = 3
    BOOTSTRAP = 4


@dataclass(frozen=True)
class Streams:
    """The streams of one fold of one split. Fold 0 is all of the split's calibration rows.

    No stream depends on the candidate or the target, so candidates see the same resamples.
    """

    seed: int = 0
    repeat: int = 0
    fold: int = 0

    def rng(self, purpose: Purpose, unit: int = 0) -> Generator:
        key = (int(purpose), self.repeat, self.fold, unit)
        return default_rng(SeedSequence(self.seed, spawn_key=key))
