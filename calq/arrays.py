"""Names for the arrays that the library passes around."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Mask: TypeAlias = NDArray[np.bool_]

State: TypeAlias = dict[str, NDArray[Any]]
"""All that a method has learned, as numeric arrays: it is saved without pickle."""


def first_seen_codes(labels: NDArray[Any]) -> Ints:
    """Number equal labels alike, 0, 1, 2, ..., in the order in which they first appear."""
    _, first, codes = np.unique(labels, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[codes].astype(np.int64)


def sum_by_group(values: Floats, groups: Ints) -> Floats:
    return np.asarray(np.bincount(groups, values), dtype=np.float64)


def mean_by_group(rows: Floats, groups: Ints) -> Floats:
    """One row for each group: the mean of its rows."""
    counts = np.bincount(groups)
    sums = np.add.reduceat(rows[np.argsort(groups, kind="stable")], np.cumsum(counts) - counts)
    return (sums.T / counts).T
