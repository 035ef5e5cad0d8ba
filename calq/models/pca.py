"""The leading principal components, from the smaller of the two cross-products."""

from typing import NamedTuple

import numpy as np

from calq.arrays import Floats

_RESOLVED = 1e-14  # A cross-product's eigenvalues below this share of their sum are rounding.
_ROUNDING = 1e-28  # What centring leaves of identical rows, as a share of their sum of squares.


class Components(NamedTuple):
    centre: Floats
    loadings: Floats
    """Points × components, orthonormal. Each one's largest element is positive."""
    variances: Floats
    """Of the scores, over rows − 1, largest first."""


def principal_components(spectra: Floats, most: int) -> Components:
    """Up to `most` components: fewer, or none, where the rank of the centred spectra runs out."""
    from scipy.linalg import eigh

    rows, points = spectra.shape
    centre = spectra.mean(axis=0)
    most = min(most, rows - 1, points)
    if most < 1:
        return Components(centre, np.empty((points, 0)), np.empty(0))
    centred = spectra - centre
    product = centred @ centred.T if rows < points else centred.T @ centred
    floor = _RESOLVED * np.trace(product) + _ROUNDING * rows * (centre @ centre)
    leading = (len(product) - most, len(product) - 1)
    squares, vectors = eigh(
        product.T, subset_by_index=leading, overwrite_a=True, check_finite=False
    )
    kept = np.flatnonzero(squares > floor)[::-1]
    loadings = vectors[:, kept]
    if rows < points:
        # Plain scaling would leave the small components slightly oblique to the large ones.
        loadings = np.linalg.qr((loadings.T @ centred).T)[0]
    signs = np.sign(loadings[np.abs(loadings).argmax(axis=0), np.arange(len(kept))])
    return Components(centre, np.ascontiguousarray(loadings * signs), squares[kept] / (rows - 1))


def seconds_for_components(rows: int, points: int) -> float:
    """Rough seconds on one core, for a few dozen components and their scores."""
    side = min(rows, points)
    return 3e-4 + rows * points * (4e-9 + 1e-11 * side) + side**2 * (4e-8 + 2e-11 * side)
