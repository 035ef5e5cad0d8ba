"""Which samples are set aside to test a calibration."""

from abc import abstractmethod
from typing import Annotated, Literal

import numpy as np
from numpy.random import Generator
from pydantic import Field

from calq.arrays import Floats, Ints, Mask, mean_by_group
from calq.errors import LimitError
from calq.method import Method
from calq.problem import Problem
from calq.streams import Purpose

Fraction = Annotated[float, Field(gt=0, lt=1)]
MOST_SAMPLES_BY_DISTANCE = 20_000
_BLOCK = 128


class SampleSplit(Method):
    """A split by a rule, which treats each class on its own."""

    test_fraction: Fraction = 0.25
    """The share of the samples that is set aside."""

    @abstractmethod
    def pick(self, problem: Problem, samples: Ints, rng: Generator) -> Ints:
        """Those of `samples` that go to the test set."""

    def test_rows(self, problem: Problem) -> Mask:
        rng = problem.streams.rng(Purpose.SPLIT)
        strata = problem.sample_references if problem.classes else np.zeros(problem.samples)
        tested = np.zeros(problem.samples, dtype=bool)
        for stratum in np.unique(strata):
            tested[self.pick(problem, np.flatnonzero(strata == stratum), rng)] = True
        return tested[problem.groups]

    def _count(self, samples: Ints) -> int:
        return int(len(samples) * self.test_fraction + 0.5)

    def _every_kth(self, count: int) -> Mask:
        return np.diff(np.floor(np.arange(count + 1) * self.test_fraction + 1e-9)) > 0


class Ranking(SampleSplit):
    """Samples sorted by target; every k-th is tested, but never the lowest or the highest."""

    method: Literal["ranking"] = "ranking"

    def pick(self, problem: Problem, samples: Ints, rng: Generator) -> Ints:
        ranked = samples[np.argsort(problem.sample_references[samples], kind="stable")]
        return ranked[1:-1][self._every_kth(len(ranked))[1:-1]]


class Alternate(SampleSplit):
    """Every k-th sample in the order of the file, within each class."""

    method: Literal["alternate"] = "alternate"
    test_fraction: Fraction = 0.5
    """The share of the samples that is set aside."""

    def pick(self, problem: Problem, samples: Ints, rng: Generator) -> Ints:
        return samples[self._every_kth(len(samples))]


class Random(SampleSplit):
    """Samples drawn at random, within each class."""

    method: Literal["random"] = "random"
    test_fraction: Fraction = 1 / 3
    """The share of the samples that is set aside."""

    def pick(self, problem: Problem, samples: Ints, rng: Generator) -> Ints:
        return rng.permutation(samples)[: self._count(samples)]


class DistanceSplit(SampleSplit):
    """Calibrates on the samples that lie farthest apart, and tests on the rest."""

    @abstractmethod
    def spaces(self, problem: Problem, samples: Ints) -> list[Floats]:
        """The samples' coordinates in each space whose distance counts."""

    def check(self, samples: int) -> None:
        if samples > MOST_SAMPLES_BY_DISTANCE:
            raise LimitError(
                f"The {self.method} split takes at most {MOST_SAMPLES_BY_DISTANCE:,} samples, "
                f"and there are {samples:,}. Use a ranking or random split.",
                "split",
            )

    def pick(self, problem: Problem, samples: Ints, rng: Generator) -> Ints:
        self.check(problem.samples)
        spread = farthest_first(self.spaces(problem, samples), len(samples) - self._count(samples))
        return np.delete(samples, spread)


class KennardStone(DistanceSplit):
    """Calibrates on the samples whose spectra lie farthest apart (Kennard and Stone, 1969)."""

    method: Literal["kennard_stone"] = "kennard_stone"

    def spaces(self, problem: Problem, samples: Ints) -> list[Floats]:
        return [mean_by_group(problem.spectra, problem.groups)[samples]]


class SPXY(DistanceSplit):
    """Kennard-Stone on the distances of spectra and references together (Galvão et al., 2005)."""

    method: Literal["spxy"] = "spxy"

    def spaces(self, problem: Problem, samples: Ints) -> list[Floats]:
        spectra = mean_by_group(problem.spectra, problem.groups)
        return [spectra[samples], problem.sample_references[samples, None]]


class ColumnSplit(Method):
    """The rows that a column marks are tested; all others calibrate."""

    method: Literal["column"] = "column"
    column: str
    """The column's name."""
    test: Annotated[tuple[str | bool | int | float, ...], Field(min_length=1)] = ("test",)
    """The values that mark a test row."""


class NoSplit(Method):
    """All rows calibrate."""

    method: Literal["none"] = "none"


SPLITS = (Ranking, Alternate, Random, KennardStone, SPXY, ColumnSplit, NoSplit)


def farthest_first(spaces: list[Floats], count: int) -> list[int]:
    """The two points farthest apart, then always the one farthest from all those chosen.

    A distance is the sum over the spaces of the Euclidean one over the space's largest.
    """
    centred = [space - space.mean(axis=0) for space in spaces]
    norms = [np.einsum("ij,ij->i", space, space) for space in centred]
    points = np.arange(len(spaces[0]))
    blocks = np.array_split(points, len(points) // _BLOCK + 1)

    def within(space: int, rows: Ints) -> Floats:
        products = centred[space][rows] @ centred[space].T
        return np.sqrt(np.maximum(norms[space][rows, None] + norms[space] - 2 * products, 0))

    scales = [1.0]
    if len(spaces) > 1:
        scales = [max(within(s, rows).max() for rows in blocks) or 1.0 for s in range(len(spaces))]

    def distances(rows: Ints) -> Floats:
        return np.sum([within(space, rows) / scale for space, scale in enumerate(scales)], axis=0)

    chosen = [int(np.argmax(np.concatenate([distances(rows).max(axis=1) for rows in blocks])))]
    nearest = np.full(len(points), np.inf)
    known = {chosen[0]: distances(np.array(chosen))[0]}
    while len(chosen) < count:
        if chosen[-1] not in known:
            # The likeliest next choices share one matrix product, and no n × n matrix is kept.
            likely = np.argsort(-nearest, kind="stable")[:_BLOCK]
            known = dict(zip(likely.tolist(), distances(likely), strict=True))
        nearest = np.minimum(nearest, known[chosen[-1]])
        nearest[chosen[-1]] = -1
        chosen.append(int(np.argmax(nearest)))
    return chosen
