"""The training rows that a method learns from, and how it may validate itself on them."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from calq.arrays import Floats, Ints, Mask, first_seen_codes
from calq.axis import Axis
from calq.cross_validation import CrossValidation, Venetian, venetian_folds
from calq.streams import Purpose, Streams

T = TypeVar("T")


@dataclass(frozen=True)
class Size:
    """All that an estimate of work may depend on."""

    rows: int
    points: int
    fits: int = 5
    """The number of training sets in the cross-validation."""
    classes: int = 0


@dataclass(frozen=True, eq=False)
class Problem:
    spectra: Floats
    """Rows × points, C-ordered. Shared between threads: never written to."""
    reference: Floats
    """Each row's value, or its class as 0.0, 1.0, ..."""
    groups: Ints
    """Each row's sample, numbered from 0 in order of first appearance."""
    axis: Axis
    classes: int = 0
    """The number of classes, of which some may have no row here; 0 for a numeric target."""
    cv: CrossValidation = field(default_factory=Venetian)
    streams: Streams = field(default_factory=Streams)
    factors: Mapping[str, Ints] = field(default_factory=dict)
    """Each row's level of the external factors that the preprocessing names."""
    _shared: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def samples(self) -> int:
        return int(self.groups.max()) + 1

    @property
    def size(self) -> Size:
        rows, points = self.spectra.shape
        return Size(rows, points, self.cv.fits(self.samples), self.classes)

    @cached_property
    def sample_references(self) -> Floats:
        """One reference for each sample: its rows' mean, or its first row's class."""
        if self.classes:
            return self.reference[np.unique(self.groups, return_index=True)[1]]
        return np.bincount(self.groups, self.reference) / np.bincount(self.groups)

    @cached_property
    def responses(self) -> Floats:
        """Responses × rows: the value, or each class's 0/1 indicator (one serves two classes)."""
        if self.classes <= 2:
            return self.reference[None, :]
        return (self.reference == np.arange(self.classes)[:, None]).astype(np.float64)

    def venetian(self, folds: int) -> Ints:
        """Each row's venetian fold."""
        return venetian_folds(self.sample_references, folds)[self.groups]

    def training_sets(self) -> Iterator[Mask]:
        """Blocks of training sets × rows from `cv`. Every call gives the same ones."""
        rng = self.streams.rng(Purpose.CROSS_VALIDATION)
        for block in self.cv.training(self.sample_references, rng):
            yield block.take(self.groups, axis=1)

    def with_rows(self, rows: Mask | Ints) -> "Problem":
        return replace(
            self,
            spectra=self.spectra[rows],
            reference=self.reference[rows],
            groups=first_seen_codes(self.groups[rows]),
            factors={name: levels[rows] for name, levels in self.factors.items()},
        )

    def with_variables(self, variables: Ints) -> "Problem":
        """`variables` are ascending column numbers."""
        if len(variables) == self.spectra.shape[1]:
            return self
        spectra = self.spectra.take(variables, axis=1)
        return replace(self, spectra=spectra, axis=self.axis.only(variables))

    def with_spectra(self, spectra: Floats) -> "Problem":
        return replace(self, spectra=spectra)

    def shared(self, key: Hashable, compute: Callable[[], T]) -> T:
        """A value, such as a cross-product, computed once for all methods that use these rows."""
        if key not in self._shared:
            self._shared[key] = compute()
        return self._shared[key]
