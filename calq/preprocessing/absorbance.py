"""From intensities to the scale on which Beer's law is linear."""

from typing import Literal

import numpy as np

from calq.arrays import Floats, State
from calq.axis import Axis
from calq.errors import RowError
from calq.preprocessing.cost import seconds
from calq.preprocessing.step import Step
from calq.problem import Size


class Absorbance(Step):
    """−log10 of reflectance or transmittance."""

    method: Literal["absorbance"] = "absorbance"

    def apply(self, spectra: Floats, axis: Axis, state: State) -> Floats:
        if spectra.min(initial=1) <= 0:
            row, point = divmod(int((spectra <= 0).argmax()), spectra.shape[1])
            raise RowError(
                row,
                f"the value at {axis.values[point]:g} is {spectra[row, point]:g}, but absorbance "
                "needs intensities above zero. Leave the step out if the spectra are already "
                "absorbances, or choose a region without this point.",
            )
        logarithms = np.log10(spectra)
        return np.negative(logarithms, out=logarithms)

    def cost(self, size: Size) -> float:
        return seconds(size, 1.3)
