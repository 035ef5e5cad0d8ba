"""PLS1 on training sets that each leave out a few of many rows, as leave-one-out does.

A set's XᵀX is that of all the rows, less its held-out rows and the shift of its mean. Only
products with it are needed, so it is never formed, and eight sets share one pass over XᵀX.
"""

from typing import NamedTuple

import numpy as np

from calq.arrays import Floats, Ints, Mask
from calq.kernels.centring import Variables, blank
from calq.kernels.compilation import kernel, routine
from calq.kernels.lanes import LANES, if_above, lane_zeros, lanes, padded, splat, total
from calq.kernels.products import add_transposed, dot, fill, multiply
from calq.kernels.sample_space import TRUSTED
from calq.kernels.variable_space import SETS, Basis, basis_for, deflate, next_rotation, still_live


class _HeldOut(NamedTuple):
    """The rows that any of eight sets leaves out."""

    rows: Ints
    spectra: Floats
    marks: Floats
    residuals: Floats
    scores: Floats
    masked: Floats
    mean: Floats
    """Of the training rows."""
    correction: Floats


def fit_by_downdating(
    x: Variables, y: Floats, training: Mask, most_held: int, errors: Floats, coefficients: Floats
) -> bool:
    """Add up the held-out squared errors, and fill in `coefficients` unless that is empty.

    Gives up, with False, if XᵀX has too few digits for a component.
    """
    points, width = len(x.matrix), padded(most_held)
    held = _HeldOut(
        np.zeros(x.rows, dtype=np.int64),
        blank(points, width),
        *lane_zeros(4, width),
        *lane_zeros(2, padded(points)),
    )
    basis, floor = basis_for(points, len(errors)), TRUSTED * x.energies.sum() + x.noise.sum()
    xy = np.einsum("ji,i->j", x.matrix, y)
    gram = x.variable_gram
    return _fit_sets(basis, held, x.matrix, gram, floor, y, xy, training, errors, coefficients)


@kernel
def _fit_sets(
    basis: Basis,
    held: _HeldOut,
    x: Floats,
    gram: Floats,
    floor: float,
    y: Floats,
    xy: Floats,
    training: Mask,
    errors: Floats,
    coefficients: Floats,
) -> bool:
    points, width = held.spectra.shape
    marks, residuals, scores = lanes(held.marks), lanes(held.residuals), lanes(held.scores)
    masked, mean, correction = lanes(held.masked), lanes(held.mean), lanes(held.correction)
    squares = total(dot(lanes(y), lanes(y), len(y) // LANES))
    for group in range(-(-len(training) // LANES)):
        _gather(held, x, y, training[group * LANES : (group + 1) * LANES])
        # The data are centred, so the training rows' sums are minus the held-out rows' sums.
        count = float(training.shape[1]) - dot(marks, marks, width)
        level = 0.0 - dot(marks, residuals, width) / count
        left = squares - count * level * level
        for i in range(width):
            left -= marks[i] * residuals[i] * residuals[i]
            residuals[i] -= level
            masked[i] = marks[i] * residuals[i]
        if total(if_above(TRUSTED * squares, left, 1.0, 0.0)) > 0:
            return False  # The response is constant on a training set, but for rounding.
        multiply(mean, held.spectra, marks)
        multiply(correction, held.spectra, masked)
        for j in range(points):
            mean[j] = 0.0 - mean[j] / count
            lanes(basis.covariances)[j] = xy[j] - correction[j]
        live, first = if_above(count, 1.0, 1.0, 0.0), splat(0.0)
        for a in range(len(errors)):
            next_rotation(basis, a, points, SETS)
            rotation, loading = lanes(basis.rotations)[a], lanes(basis.loadings)[a]
            fill(scores, width, splat(0.0))
            add_transposed(scores, held.spectra, rotation)
            shift = dot(mean, rotation, points)
            for i in range(width):
                masked[i] = marks[i] * scores[i]
            multiply(loading, gram, rotation)
            multiply(correction, held.spectra, masked)
            for j in range(points):
                loading[j] -= correction[j] + count * shift * mean[j]
            slope, _, strength = deflate(basis, a, points, SETS, splat(floor), live)
            first = first if a else strength
            cut_short = if_above(lanes(basis.inverses)[a], 0.0, 0.0, live)
            if total(if_above(strength, 1e-26 * first, cut_short, 0.0)) > 0:
                return False
            live = still_live(basis, a, count, strength, first) * (1.0 if a + 1 < points else 0.0)
            for i in range(width):
                residuals[i] -= slope * (scores[i] - shift)
                errors[a] += total(marks[i] * residuals[i] * residuals[i])
        if len(coefficients):
            for j in range(points):
                lanes(coefficients)[group, j] = lanes(basis.coefficients)[j]
    return True


@routine
def _gather(held: _HeldOut, x: Floats, y: Floats, sets: Mask) -> None:
    count, width = 0, held.spectra.shape[1]
    fill(lanes(held.marks), width, splat(0.0))
    fill(lanes(held.residuals), width, splat(0.0))
    for i in range(sets.shape[1]):
        out = False
        for place in range(len(sets)):
            if not sets[place, i]:
                held.marks[count * LANES + place], out = 1.0, True
        if out:
            held.rows[count], lanes(held.residuals)[count] = i, splat(y[i])
            count += 1
    for j in range(len(x)):
        for i in range(count):
            held.spectra[j, i] = x[j, held.rows[i]]
