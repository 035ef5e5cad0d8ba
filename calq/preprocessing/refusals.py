"""The spectra and the axes that a step cannot treat."""

import numpy as np

from calq.arrays import Floats, Mask
from calq.axis import Axis
from calq.errors import InputError, RowError

ROUNDING = 1e-12
"""A spread below this share of the values' size is rounding error, not signal."""


def refuse_rows(faulty: Mask, cause: str) -> None:
    if faulty.any():
        raise RowError(int(faulty.argmax()), cause)


def refuse_flat(spectra: Floats, step: str) -> None:
    rounding = ROUNDING * np.abs(spectra[:, 0])
    # Two points clear almost every spectrum, which spares a pass over the data.
    flat = np.abs(spectra[:, 0] - spectra[:, -1]) <= rounding
    flat[flat] = np.ptp(spectra[flat], axis=1) <= rounding[flat]
    refuse_rows(
        flat,
        f"the spectrum is flat, so {step} cannot treat it. Measure it again or remove the row.",
    )


def refuse_few_points(axis: Axis, needed: int, step: str) -> None:
    if len(axis.kept) < needed:
        raise InputError(
            f"{step} needs at least {needed} points, but the spectra have {len(axis.kept)}. "
            "Widen the region or leave the step out."
        )


def refuse_narrow_bands(axis: Axis, width: int, step: str, parameter: str | None = None) -> None:
    """`parameter` is the one that sets the width."""
    band = min(axis.bands, key=lambda band: band.stop - band.start)
    values = axis.values[band]
    if len(values) < width:
        what = "spectrum" if len(axis.bands) == 1 else "band"
        remedy = f"Choose a smaller {parameter}" if parameter else "Leave the step out"
        raise InputError(
            f"The window of {step} is {width} points wide, but the {what} from {values[0]:g} to "
            f"{values[-1]:g} has only {len(values)}. {remedy} or widen the region.",
            parameter,
        )
