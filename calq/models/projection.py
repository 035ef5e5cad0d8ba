"""From spectra to the few scores that a model works on."""

import numpy as np

from calq.arrays import Floats, State
from calq.row_wise import in_blocks, row_products


def projection(centre: Floats, directions: Floats) -> State:
    """Spectra that do not vary get one score, of zero, so that no model needs a special case."""
    if directions.shape[1] == 0:
        directions = np.zeros((len(centre), 1))
    return {"centre": centre, "directions": np.ascontiguousarray(directions)}


def project(state: State, spectra: Floats) -> Floats:
    """Rows × scores."""
    centre, directions = state["centre"], state["directions"]
    return in_blocks(lambda rows: row_products(rows - centre, directions), spectra, len(centre))
