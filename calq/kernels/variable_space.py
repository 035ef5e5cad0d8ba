"""The steps of PLS1 with a vector over the variables as its unknown (Dayal and MacGregor, 1997).

With s = Xᵀr for the residual r, a component's rotation is s less its overlaps with the earlier
rotations, and its loading is XᵀX times that. The caller supplies this product, between
`next_rotation` and `deflate`.
"""

from typing import NamedTuple

from calq.arrays import Floats
from calq.kernels.compilation import inlined
from calq.kernels.lanes import Lanes, if_above, lane_zeros, lanes, lower_half, splat, total
from calq.kernels.products import dots, fill, subtract

# What the lanes hold:
SETS = 0  # Eight training sets.
PAIRS = 1  # Four training sets, then the same sums over their held-out rows, which follow along.
POINTS = 2  # Eight variables of one training set.


class Basis(NamedTuple):
    """The working memory of one group of fits. Every item is `Lanes`."""

    covariances: Floats
    coefficients: Floats
    rotations: Floats
    loadings: Floats
    inverses: Floats
    """One over each score's sum of squares; zero where a lane has run out of components."""
    factors: Floats


def basis_for(points: int, components: int) -> Basis:
    length = points + 9 - points % 8  # Rows of an odd length do not crowd one set of the cache.
    return Basis(
        *lane_zeros(2, length + 8),
        *lane_zeros(2, components, length + 8),
        *lane_zeros(2, components + 4),
    )


@inlined
def pooled(sums: Lanes, layout: int) -> Lanes:
    """For each lane, its training set's sum."""
    if layout == POINTS:
        return splat(total(sums))
    return lower_half(sums) if layout == PAIRS else sums


@inlined
def next_rotation(basis: Basis, a: int, length: int, layout: int) -> None:
    covariances, rotations = lanes(basis.covariances), lanes(basis.rotations)
    rotation, factors = rotations[a], lanes(basis.factors)
    for i in range(length):
        rotation[i] = lower_half(covariances[i]) if layout == PAIRS else covariances[i]
    fill(rotation[length:], 3, splat(0.0))
    if a == 0:
        fill(lanes(basis.coefficients), length, splat(0.0))
    dots(factors, lanes(basis.loadings), a, rotation, length)
    for j in range(a):
        factors[j] = pooled(factors[j], layout) * lanes(basis.inverses)[j]
    subtract(rotation, length, rotations, a, factors)


@inlined
def deflate(
    basis: Basis, a: int, length: int, layout: int, floor: Lanes, live: Lanes
) -> tuple[Lanes, Lanes, Lanes]:
    """Finish component a in the `live` lanes, unless its variance is under the floor.

    Gives the slope q, the fall in each lane's sum of squared residuals, 2q·tᵀr − q²·tᵀt, and
    the training set's tᵀr, which tends to zero as the fit converges.
    """
    rotation, loading = lanes(basis.rotations)[a], lanes(basis.loadings)[a]
    covariances, coefficients = lanes(basis.covariances), lanes(basis.coefficients)
    squares = covariance = norm = splat(0.0)
    for i in range(length):
        squares += rotation[i] * loading[i]
        covariance += rotation[i] * covariances[i]
        norm += rotation[i] * rotation[i]
    variance, strength = pooled(squares, layout), pooled(covariance, layout)
    live = if_above(variance, floor * pooled(norm, layout) + 1e-300, live, 0.0)
    inverse = lanes(basis.inverses)[a] = if_above(live, 0.0, 1.0 / variance, 0.0)
    slope = strength * inverse
    for i in range(length):
        covariances[i] -= slope * loading[i]
        coefficients[i] += slope * rotation[i]
    return slope, slope * (2.0 * covariance - slope * squares), strength


@inlined
def still_live(basis: Basis, a: int, rows: Lanes, strength: Lanes, first: Lanes) -> Lanes:
    """Positive in the lanes that can have a component after a."""
    unfinished = if_above(strength, 1e-26 * first, lanes(basis.inverses)[a], 0.0)
    return if_above(rows, a + 2, unfinished, 0.0)
