"""The spectral axis, and the gaps in it that no filter may cross."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from calq.arrays import Floats, Ints
from calq.errors import InputError
from calq.gaps import is_gap

Region = Sequence[tuple[float, float]]


@dataclass(frozen=True, eq=False)
class Axis:
    """The points of a measured axis that are in use."""

    measured: Floats
    kept: Ints

    @classmethod
    def whole(cls, measured: Floats) -> "Axis":
        return cls(measured, np.arange(len(measured)))

    @classmethod
    def within(cls, measured: Floats, region: Region | None) -> "Axis":
        """The points inside any of the region's ranges, ends included."""
        if not region:
            return cls.whole(measured)
        inside = np.zeros(len(measured), dtype=bool)
        for index, ends in enumerate(region):
            in_range = (measured >= min(ends)) & (measured <= max(ends))
            if not in_range.any():
                raise InputError(
                    f"The region {ends[0]:g} to {ends[1]:g} is empty: "
                    f"the axis runs from {measured[0]:g} to {measured[-1]:g}.",
                    f"region[{index}]",
                )
            inside |= in_range
        return cls(measured, np.flatnonzero(inside))

    @cached_property
    def values(self) -> Floats:
        return self.measured[self.kept]

    @cached_property
    def bands(self) -> list[slice]:
        """The runs of `values` that have no gap inside."""
        steps = np.diff(self.measured)
        gap_after = np.zeros(len(self.measured), dtype=bool)
        gap_after[1:-2] = is_gap(steps[:-2], steps[1:-1], steps[2:])
        starts = np.flatnonzero((np.diff(self.kept) > 1) | gap_after[self.kept[:-1]]) + 1
        return [slice(*ends) for ends in pairwise([0, *starts.tolist(), len(self.kept)])]

    def cut(self, spectra: Floats) -> Floats:
        """Spectra along `measured`, cut down to `values`."""
        return spectra if len(self.kept) == len(self.measured) else spectra.take(self.kept, axis=1)

    def only(self, variables: Ints) -> "Axis":
        return Axis(self.measured, self.kept[variables])
