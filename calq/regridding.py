"""Spectra from another instrument setting, brought onto the points that a model uses."""

from itertools import pairwise

import numpy as np

from calq.arrays import Floats
from calq.axis import Axis
from calq.errors import InputError

_SAME_POINT = 0.01  # Of a step: files round their axes differently.


def regrid(spectra: Floats, axis: Floats, wanted: Floats) -> tuple[Floats, bool]:
    """The spectra at the `wanted` points, and whether that took interpolation."""
    if len(axis) == len(wanted) and np.array_equal(axis, wanted):
        return spectra, False
    tolerance = _SAME_POINT * float(np.diff(wanted).min()) if len(wanted) > 1 else 0.0
    above = np.searchsorted(axis, wanted - tolerance).clip(max=len(axis) - 1)
    if np.all(np.abs(axis[above] - wanted) <= tolerance):
        return spectra.take(above, axis=1), False

    bands = Axis.whole(axis).bands
    inside = [
        (wanted >= axis[b][0] - tolerance) & (wanted <= axis[b][-1] + tolerance) for b in bands
    ]
    if not np.any(inside, axis=0).all():
        covered = " and ".join(f"{axis[band][0]:g} to {axis[band][-1]:g}" for band in bands[:5])
        raise InputError(
            f"The model needs spectra from {wanted[0]:g} to {wanted[-1]:g}, and these cover "
            f"{covered}. Check the unit of the axis, or calibrate on the region that both share."
        )
    regridded = np.empty((len(spectra), len(wanted)))
    for band, points in zip(bands, inside, strict=True):
        regridded[:, points] = _interpolated(spectra[:, band], axis[band], wanted[points])
    return regridded, True


def as_if_regridded(spectra: Floats, axis: Axis, other: Floats) -> Floats:
    """What would be left of spectra along `axis` had they been measured at the `other` points."""
    left = np.empty_like(spectra)
    for band in axis.bands:
        own, values = axis.values[band], spectra[:, band]
        # Nothing is known beyond a band, so its ends stand in for the points that lie there.
        margin = _SAME_POINT * np.diff(own).min(initial=np.inf)
        inner = other[(other > own[0] + margin) & (other < own[-1] - margin)]
        for start, end in pairwise([own, np.union1d(inner, own[[0, -1]]), own]):
            values = _interpolated(values, start, end)
        left[:, band] = values
    return left


def _interpolated(spectra: Floats, axis: Floats, wanted: Floats) -> Floats:
    """Cubic, since straight lines flatten peaks and derivatives magnify their corners."""
    from scipy.interpolate import make_interp_spline

    return make_interp_spline(axis, spectra, k=min(3, len(axis) - 1), axis=1)(wanted)
