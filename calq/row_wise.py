"""Work on many spectra in which each row gets the same bits as it would alone."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from calq.arrays import Floats, Ints

Rows = TypeVar("Rows", Floats, Ints)
_BLOCK = 1 << 17  # Numbers in a block of rows: it stays in the processor's cache.


def row_products(rows: Floats, matrix: Floats) -> Floats:
    """`rows @ matrix` a row at a time, since BLAS rounds a row differently in each batch."""
    return (np.ascontiguousarray(rows)[:, None, :] @ matrix)[:, 0]


def in_blocks(compute: Callable[[Rows], Floats], rows: Rows, width: int) -> Floats:
    """`compute(rows)` in bounded memory, where it needs `width` numbers for each row."""
    step = max(_BLOCK // max(width, 1), 1)
    starts = range(0, max(len(rows), 1), step)
    return np.concatenate([compute(rows[start : start + step]) for start in starts])
