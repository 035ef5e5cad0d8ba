"""Which samples train and which are held out, and how much complexity the errors justify."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Annotated, Literal

import numpy as np
from numpy.random import Generator
from pydantic import Field

from calq.arrays import Floats, Ints, Mask
from calq.method import Method

Rule = Literal["f_test", "minimum"]
Folds = Annotated[int, Field(ge=2, le=1000)]


def _blocks(sets: int, samples: int) -> list[range]:
    """Masks come in blocks, so that memory does not grow with the number of training sets."""
    step = 512 if samples <= 20_000 else 64
    return [range(start, min(start + step, sets)) for start in range(0, sets, step)]


def deal(order: Ints, folds: int) -> Ints:
    """Each sample's fold, when samples are dealt in turn in this order."""
    dealt = np.empty(len(order), dtype=np.int64)
    dealt[order] = np.arange(len(order)) % folds
    return dealt


def venetian_folds(references: Floats, folds: int) -> Ints:
    """Sorted by reference and dealt in turn, which also stratifies class codes."""
    return deal(np.argsort(references, kind="stable"), folds)


def draw_samples(samples: int, fraction: float, resamples: int, rng: Generator) -> Mask:
    """Resamples × samples: each row marks `fraction` of the samples, rounded down."""
    from calq.kernels.draws import leave_out, stream_from

    drawn = min(max(int(samples * fraction + 1e-9), 1), samples - 1)
    sets = np.ones((resamples, samples), dtype=bool)
    leave_out(sets, int(samples - drawn), np.arange(samples), stream_from(rng))
    return sets


def justified(press: Floats, samples: int, rule: Rule) -> int:
    """The index of the simplest setting that the rule accepts; `press` runs simplest first."""
    lowest = int(np.argmin(press))
    if rule == "minimum" or press[lowest] <= 0:
        return lowest
    from scipy.special import fdtri

    return int(np.argmax(press / press[lowest] < fdtri(samples, samples, 0.75)))


class CrossValidation(Method):
    rule: Rule = "f_test"
    """How the number of components is chosen: the fewest that are not significantly worse than
    the best (`f_test`), or the best (`minimum`)."""

    @abstractmethod
    def fits(self, samples: int) -> int:
        """How many training sets there are."""

    @abstractmethod
    def training(self, references: Floats, rng: Generator) -> Iterator[Mask]:
        """Blocks of training sets × samples, given one reference for each sample."""


class _Folded(CrossValidation):
    """Each sample is held out once."""

    @abstractmethod
    def assign(self, references: Floats, rng: Generator) -> Ints:
        """Each sample's fold."""

    def training(self, references: Floats, rng: Generator) -> Iterator[Mask]:
        assigned = self.assign(references, rng)
        for folds in _blocks(self.fits(len(references)), len(references)):
            yield assigned != np.array(folds)[:, None]


class Venetian(_Folded):
    """Samples sorted by target and dealt in turn to the folds."""

    method: Literal["venetian"] = "venetian"
    folds: Folds = 5
    """The number of folds."""

    def fits(self, samples: int) -> int:
        return min(self.folds, samples)

    def assign(self, references: Floats, rng: Generator) -> Ints:
        return venetian_folds(references, self.folds)


class KFold(_Folded):
    """Samples shuffled and dealt in turn to the folds."""

    method: Literal["kfold"] = "kfold"
    folds: Folds = 5
    """The number of folds."""

    def fits(self, samples: int) -> int:
        return min(self.folds, samples)

    def assign(self, references: Floats, rng: Generator) -> Ints:
        return deal(rng.permutation(len(references)), self.folds)


class LeaveOneOut(_Folded):
    """Each sample, with all its rows, held out in turn."""

    method: Literal["leave_one_out"] = "leave_one_out"

    def fits(self, samples: int) -> int:
        return samples

    def assign(self, references: Floats, rng: Generator) -> Ints:
        return np.arange(len(references))


class MonteCarlo(CrossValidation):
    """Many random training sets (MCCV)."""

    method: Literal["monte_carlo"] = "monte_carlo"
    resamples: Annotated[int, Field(ge=1, le=1_000_000)] = 500
    """The number of random training sets."""
    train_fraction: Annotated[float, Field(gt=0, lt=1)] = 0.75
    """The share of the samples in each, rounded down."""

    def fits(self, samples: int) -> int:
        return self.resamples

    def training(self, references: Floats, rng: Generator) -> Iterator[Mask]:
        for block in _blocks(self.resamples, len(references)):
            yield draw_samples(len(references), self.train_fraction, len(block), rng)


CROSS_VALIDATIONS = (Venetian, KFold, LeaveOneOut, MonteCarlo)
