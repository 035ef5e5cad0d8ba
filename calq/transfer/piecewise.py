"""Piecewise direct standardisation."""

from typing import Annotated, Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from pydantic import Field

from calq.arrays import Floats, State
from calq.preprocessing.refusals import ROUNDING
from calq.transfer.method import Predict, TransferMethod


class PDS(TransferMethod):
    """Piecewise direct standardisation, from each point's neighbours (Wang et al., 1991)."""

    telling = ("half_window", "components")

    method: Literal["pds"] = "pds"
    half_window: Annotated[int, Field(ge=0, le=100)] = 5
    """The number of neighbours on each side of a point."""
    components: Annotated[int, Field(ge=1, le=10)] = 1
    """The PLS components in each window."""

    @classmethod
    def grid(cls) -> list[TransferMethod]:
        settings = (0, 1), (5, 1), (2, 2), (5, 2), (15, 2), (5, 3), (15, 3)
        return [cls(half_window=half, components=components) for half, components in settings]

    def fit(self, source: Floats, target: Floats, predict: Predict | None) -> State:
        centre, offset = target.mean(axis=0), (source - target).mean(axis=0)
        windows, differences = self._windows(target - centre), source - target - offset
        rounding = ROUNDING * np.linalg.norm(target, axis=0)
        coefficients = _pls_in_each_window(windows, differences, self.components, rounding)
        return {"centre": centre, "offset": offset, "coefficients": coefficients}

    def spectra(self, state: State, new: Floats) -> Floats:
        windows = self._windows(new - state["centre"])
        return new + state["offset"] + np.vecdot(windows, state["coefficients"])

    def _windows(self, centred: Floats) -> Floats:
        """Rows × points × neighbours. The zeros beyond the ends get no weight."""
        padded = np.pad(np.ascontiguousarray(centred), ((0, 0), (self.half_window,) * 2))
        return sliding_window_view(padded, 2 * self.half_window + 1, axis=1)


def _pls_in_each_window(
    windows: Floats, responses: Floats, components: int, rounding: Floats
) -> Floats:
    """Points × neighbours of PLS1 coefficients, all windows advancing together."""
    coefficients, residuals = np.zeros(windows.shape[1:]), responses.copy()
    earlier: list[tuple[Floats, Floats]] = []
    for _ in range(components):
        weights = np.einsum("npw,np->pw", windows, residuals)
        noise = rounding * np.linalg.norm(weights, axis=1)
        scores = np.vecdot(windows, weights)
        for their_weights, their_scores in earlier:
            overlap = (scores * their_scores).sum(axis=0)
            scores -= overlap * their_scores
            weights -= overlap[:, None] * their_weights
        lengths = np.linalg.norm(scores, axis=0)
        lengths[lengths <= noise] = np.inf  # The window's rank has run out.
        scores /= lengths
        weights /= lengths[:, None]
        slopes = (scores * residuals).sum(axis=0)
        residuals -= slopes * scores
        coefficients += slopes[:, None] * weights
        earlier.append((weights, scores))
    return coefficients
