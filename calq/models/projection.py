"""From spectra to the few scores that a model works on."""

from collections.abc import Callable

import numpy as np

from calq.arrays import Floats, State

_BLOCK = 1 << 17  # Numbers in a block of rows: it stays in the processor's cache.


def each_row(rows: Floats, matrix: Floats) -> Floats:
    """`rows @ matrix` a row at a time, since BLAS rounds a row differently in each batch."""
    return (np.ascontiguousarray(rows)[:, None, :] @ matrix)[:, 0]


def in_blocks(compute: Callable[[Floats], Floats], rows: Floats, width: int) -> Floats:
    """`compute(rows)` in bounded memory, where it needs `width` numbers for each row."""
    step = max(_BLOCK // max(width, 1), 1)
    starts = range(0, max(len(rows), 1), step)
    return np.concatenate([compute(rows[start : start + step]) for start in starts])


def projection(centre: Floats, directions: Floats) -> State:
    """Spectra that do not vary get one score, of zero, so that no model needs a special case."""
    if directions.shape[1] == 0:
        directions = np.zeros((len(centre), 1))
    return {"centre": centre, "directions": np.ascontiguousarray(directions)}


def project(state: State, spectra: Floats) -> Floats:
    """Rows × scores."""
    centre, directions = state["centre"], state["directions"]
    return in_blocks(lambda rows: each_row(rows - centre, directions), spectra, len(centre))
