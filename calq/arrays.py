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
