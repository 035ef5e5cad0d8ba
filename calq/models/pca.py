"""The leading principal components, from the smaller of the two cross-products."""

from typing import NamedTuple

import numpy as np

from calq.arrays import Floats

_RESOLVED = 1e-14  # A cross-product's eigenvalues below this share of their sum are rounding.
_ROUNDING = 1e-28  # What centring leaves of identical rows, as a share of their sum of squares.
_CONVERGED = 1e-15  # A residual, over the largest eigenvalue, as small as LAPACK would leave.


class Components(NamedTuple):
    centre: Floats
    loadings: Floats
    """Points × components, orthonormal. Each one's largest element is positive."""
    variances: Floats
    """Of the scores, over rows − 1, largest first."""


def principal_components(spectra: Floats, most: int) -> Components:
    """Up to `most` components: fewer, or none, where the rank of the centred spectra runs out."""
    rows, points = spectra.shape
    centre = spectra.mean(axis=0)
    most = min(most, rows - 1, points)
    if most < 1:
        return Components(centre, np.empty((points, 0)), np.empty(0))
    centred = spectra - centre
    wide = centred if rows < points else centred.T
    squares, vectors = _lanczos(wide, most) or _dense(wide, most)
    floor = _RESOLVED * np.vdot(centred, centred) + _ROUNDING * rows * (centre @ centre)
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
    return 3e-4 + rows * points * (5e-9 + 1.5e-11 * side) + 3e-8 * side**2


def _dense(wide: Floats, most: int) -> tuple[Floats, Floats]:
    """The largest eigenvalues of `wide @ wide.T`, ascending, and their vectors."""
    from scipy.linalg import eigh

    if len(wide) <= 250:  # NumPy finds them all as quickly, and lets other threads run.
        squares, vectors = np.linalg.eigh(wide @ wide.T)
        return squares[-most:], vectors[:, -most:]
    leading = (len(wide) - most, len(wide) - 1)
    return eigh((wide @ wide.T).T, subset_by_index=leading, overwrite_a=True, check_finite=False)


def _lanczos(wide: Floats, most: int) -> tuple[Floats, Floats] | None:
    """The same by the Lanczos iteration, or None where that would not be quicker.

    ARPACK is no substitute: before SciPy 1.17 it takes a global lock and keeps a random state.
    """
    from scipy.linalg import eigh_tridiagonal

    side = len(wide)
    if side < 200 + 8 * most:
        return None
    # Forming the product costs about as much as side / 30 steps without it.
    steps, product = side // 3, None
    forming = 0 if 2 * most + 16 > side // 30 else side // 20
    basis, diagonal, beside = np.empty((steps, side)), np.empty(steps), np.empty(steps)
    vector = np.random.default_rng(0).normal(size=side)
    length = np.linalg.norm(vector)
    for step in range(steps):
        if length == 0:
            break
        if step == forming:
            product = wide @ wide.T
        basis[step] = vector / length
        vector = wide @ (basis[step] @ wide) if product is None else product @ basis[step]
        diagonal[step], found = basis[step] @ vector, basis[: step + 1]
        for _ in range(2):
            vector -= (found @ vector) @ found
        beside[step] = length = np.linalg.norm(vector)
        if step > most and step % (2 + step // 16) == 0:
            squares, mixes = eigh_tridiagonal(diagonal[: step + 1], beside[:step])
            if length * np.abs(mixes[-1, -most:]).max() <= _CONVERGED * squares[-1]:
                return squares[-most:], found.T @ mixes[:, -most:]
    return None
