"""Direct standardisation."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from calq.arrays import Floats, State
from calq.preprocessing.refusals import ROUNDING
from calq.row_wise import row_products
from calq.transfer.method import Predict, TransferMethod


class DS(TransferMethod):
    """Direct standardisation, from the whole spectrum (Wang, Veltkamp and Kowalski, 1991)."""

    telling = ("components",)

    method: Literal["ds"] = "ds"
    components: Annotated[int, Field(ge=0, le=100)] = 2
    """The principal components that predict the difference. 0 removes only its mean."""

    @classmethod
    def grid(cls) -> list[TransferMethod]:
        return [cls(components=components) for components in (0, 1, 2, 3, 5, 8, 12, 20)]

    def fit(self, source: Floats, target: Floats, predict: Predict | None) -> State:
        centre, offset = target.mean(axis=0), (source - target).mean(axis=0)
        # LAPACK is quicker on the tall form of a wide matrix.
        loadings, sizes, scores = np.linalg.svd((target - centre).T, full_matrices=False)
        kept = np.flatnonzero(sizes[: self.components] > ROUNDING * np.linalg.norm(target))
        rotations = np.ascontiguousarray(loadings.T[kept]) / sizes[kept, None]
        differences = scores[kept] @ (source - target - offset)
        return {
            "rotations": rotations,
            "mean_scores": rotations @ centre,
            "differences": np.vstack([differences, offset]),
        }

    def spectra(self, state: State, new: Floats) -> Floats:
        scores = np.ones((len(new), len(state["differences"])))  # The last 1 adds the offset.
        scores[:, :-1] = row_products(new, state["rotations"].T) - state["mean_scores"]
        differences = row_products(scores, state["differences"])
        return np.add(differences, new, out=differences)
