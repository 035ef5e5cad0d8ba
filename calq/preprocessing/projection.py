"""Least-squares removal of known shapes from spectra."""

import numpy as np

from calq.arrays import Floats
from calq.axis import Axis
from calq.row_wise import row_products


def project_out(spectra: Floats, basis: Floats) -> Floats:
    """What is left of the spectra outside the span of the basis's orthonormal rows."""
    basis = np.ascontiguousarray(basis)
    inside = row_products(row_products(spectra, basis.T), basis)
    return np.subtract(spectra, inside, out=inside)


def polynomials(axis: Axis, order: int) -> Floats:
    """Orthonormal rows that span the polynomials in point number. A gap counts by its width."""
    steps = np.ones(len(axis.kept))
    for band in axis.bands[1:]:
        gap = axis.values[band.start] - axis.values[band.start - 1]
        steps[band.start] = gap / np.median(np.diff(axis.measured))
    positions = np.cumsum(steps)
    positions = np.interp(positions, positions[[0, -1]], [-1, 1])
    return np.linalg.qr(np.polynomial.legendre.legvander(positions, order))[0].T
