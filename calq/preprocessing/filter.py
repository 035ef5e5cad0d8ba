"""What the smoothing and derivative filters share: a window of weights, slid along each band."""

from abc import abstractmethod

import numpy as np

from calq.arrays import Floats, State
from calq.axis import Axis
from calq.preprocessing.cost import seconds
from calq.preprocessing.step import Step
from calq.problem import Size


class Filter(Step):
    @abstractmethod
    def weights(self) -> Floats:
        """From left to right. An even window has its extra point on the right."""

    def mend_edges(self, band: Floats, filtered: Floats) -> None:
        """Replace the values whose window left the band, where reflection is not the rule."""

    def apply(self, spectra: Floats, axis: Axis, state: State) -> Floats:
        from calq.preprocessing.sliding import slide

        spectra, weights = np.ascontiguousarray(spectra), self.weights()
        filtered = np.empty_like(spectra)
        for band in axis.bands:
            slide(spectra, band, weights, filtered)
            self.mend_edges(spectra[:, band], filtered[:, band])
        return filtered

    def cost(self, size: Size) -> float:
        return seconds(size, 0.7 + 0.04 * len(self.weights()))


def repeat_edges(filtered: Floats, width: int) -> None:
    """Give the points whose window left the band the nearest value whose window did not."""
    first, last = (width - 1) // 2, filtered.shape[1] - 1 - width // 2
    filtered[:, :first] = filtered[:, first, None]
    filtered[:, last + 1 :] = filtered[:, last, None]
