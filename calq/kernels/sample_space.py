"""PLS on eight training sets at once, with a vector over the rows as its unknown.

With r the training residual, a component's score is t = XXᵀr, made orthogonal to the earlier
scores on the training rows. The same steps carry the held-out rows along, so their residuals come
free. Score 0 is the constant, which centres everything on the training set. The coefficients are
Xᵀα, for a vector α of `duals`.
"""

from typing import NamedTuple

from calq.arrays import Floats, Mask
from calq.kernels.compilation import inlined, kernel, routine
from calq.kernels.lanes import (
    LANES,
    LaneArray,
    Lanes,
    if_above,
    lane_zeros,
    lanes,
    splat,
    total,
)
from calq.kernels.mixing import strongest_mix
from calq.kernels.products import dot, dots, fill, multiply, multiply_twice, subtract

TRUSTED = 1e-10
"""A cross-product matrix has too few digits for a direction with less than this share of the
energy; the spectra themselves are used from there on."""
EXACT = 1e-28
"""The share of a sum of squares that is left when a fit is exact."""


class Space(NamedTuple):
    """The working memory of one group of fits. Every item is `Lanes`."""

    training: Floats
    held_out: Floats
    residuals: Floats
    masked: Floats
    """The residuals, with zeros at the rows that do not train."""
    products: Floats
    scores: Floats
    overlaps: Floats
    """How much of each earlier score was taken from each score."""
    inverses: Floats
    """One over each score's sum of squares; zero where a lane has run out of components."""
    slopes: Floats
    errors: Floats
    """The held-out loss after each component."""
    mixing: Floats
    factors: Floats
    spare: Floats


def sample_space(width: int, components: int, responses: int = 1) -> Space:
    training, held_out, spare = lane_zeros(3, max(width, 64))
    residuals, masked, products = lane_zeros(3, responses, width)
    inverses, slopes, errors, factors = lane_zeros(4, max(components, responses) + 5)
    return Space(
        training, held_out, residuals, masked, products,
        lane_zeros(components + 1, width), lane_zeros(components + 1, components + 1),
        inverses, slopes, errors, lane_zeros(3, responses, responses + 4), factors, spare,
    )  # fmt: skip


@kernel
def fit_sets(
    space: Space,
    x: Floats,
    gram: Floats,
    energy: float,
    noise: float,
    y: Floats,
    classify: bool,
    training: Mask,
    errors: Floats,
    duals: Floats,
) -> None:
    """Add up the training sets' held-out losses, and fill in `duals` unless that is empty."""
    for group in range(-(-len(training) // LANES)):
        place_sets(space.training, space.held_out, training[group * LANES : (group + 1) * LANES])
        found = fit_lanes(space, x, gram, energy, noise, y, classify)
        for a in range(len(errors)):
            errors[a] += total(lanes(space.errors)[min(a + 1, found)])
        if len(duals):
            find_duals(space, found, lanes(duals[group]))


@routine
def place_sets(training: Floats, held_out: Floats, sets: Mask) -> None:
    """Put each set in a lane, as zeros and ones. Lanes that are left over stay empty."""
    fill(lanes(training), sets.shape[1], splat(0.0))
    fill(lanes(held_out), 1, splat(0.0))
    for place in range(len(sets)):
        held_out[place] = 1.0
        for i in range(sets.shape[1]):
            training[i * LANES + place] = sets[place, i]
    used = lanes(held_out)[0]
    for i in range(sets.shape[1]):
        lanes(held_out)[i] = used - lanes(training)[i]


@routine
def fit_lanes(
    space: Space, x: Floats, gram: Floats, energy: float, noise: float, y: Floats, classify: bool
) -> int:
    """PLS1, or PLS2 if `y` has several rows. Gives the most components that any lane found.

    `x` is variables × rows; `gram` is XXᵀ, or empty where products with `x` are cheaper.
    """
    width, scores, training = x.shape[1], lanes(space.scores), lanes(space.training)
    residuals, inverses = lanes(space.residuals), lanes(space.inverses)
    for j in range(len(y)):
        for i in range(width):
            residuals[j, i] = splat(y[j, i])
    fill(scores[0], width, splat(1.0))
    count = dot(training, training, width)
    inverses[0] = if_above(count, 0.0, 1.0 / count, 0.0)
    left = _deflate(space, 0, y, classify)
    # With the mean's part, since what centring leaves of a constant response is only rounding.
    whole = left + count * lanes(space.slopes)[0] * lanes(space.slopes)[0]
    most, trusted = min(len(scores) - 1, len(x)), len(gram) > 0
    for a in range(1, most + 1):
        live = if_above(count, a, if_above(left, EXACT * whole, inverses[a - 1], 0.0), 0.0)
        while True:
            strength = _draft_score(space, a, x, gram, trusted)
            if not trusted or total(if_above(strength, TRUSTED * energy * left, 0.0, live)) == 0:
                break
            trusted = False
        live = if_above(strength, noise * left, live, 0.0)
        if total(live) == 0:
            return a - 1
        inverses[a] = if_above(live, 0.0, 1.0 / _orthogonalise(space, a), 0.0)
        left = _deflate(space, a, y, classify)
    return most


@inlined
def _draft_score(space: Space, a: int, x: Floats, gram: Floats, trusted: bool) -> Lanes:
    """Set score a to XXᵀr, and give rᵀXXᵀr. In PLS2, r is the strongest mix of the residuals."""
    masked, products, score = lanes(space.masked), lanes(space.products), lanes(space.scores)[a]
    responses, width = masked.shape
    for j in range(responses):
        out = score if responses == 1 else products[j]
        if trusted:
            multiply(out, gram, masked[j])
        else:
            multiply_twice(out, x, masked[j], lanes(space.spare))
    if responses == 1:
        return dot(score, masked[0], width)
    mixing, mix = lanes(space.mixing), lanes(space.factors)
    for j in range(responses):
        for k in range(responses):
            mixing[0, j, k] = dot(masked[j], products[k], width)
    strength = strongest_mix(mixing, mix)
    fill(score, width, splat(0.0))
    subtract(score, width, products, responses, mix)  # A score's sign does not matter.
    return strength


@inlined
def _orthogonalise(space: Space, a: int) -> Lanes:
    """Take the earlier scores out of score a, and give its training sum of squares."""
    scores, training, masked = lanes(space.scores), lanes(space.training), lanes(space.spare)
    overlaps, factors = lanes(space.overlaps)[a], lanes(space.factors)
    score, width = scores[a], scores.shape[1]
    fill(overlaps, a, splat(0.0))
    before = squares = _mask(masked, score, training)
    for _ in range(2):
        dots(factors, scores, a, masked, width)
        for j in range(a):
            factors[j] *= lanes(space.inverses)[j]
            overlaps[j] += factors[j]
        subtract(score, width, scores, a, factors)
        squares = _mask(masked, score, training)
        # Once is enough, unless nearly all of the score has cancelled.
        if total(if_above(1e-6 * before, squares, 1.0, 0.0)) == 0:
            break
    return squares + 1e-300


@inlined
def _mask(out: LaneArray, vector: LaneArray, mask: LaneArray) -> Lanes:
    """Set out = vector · mask, and give its sum of squares."""
    even = odd = splat(0.0)
    for pair in range(len(vector) // 2):
        i = 2 * pair
        first, second = vector[i] * mask[i], vector[i + 1] * mask[i + 1]
        out[i], out[i + 1] = first, second
        even += first * first
        odd += second * second
    return even + odd


@routine
def _deflate(space: Space, a: int, y: Floats, classify: bool) -> Lanes:
    """Regress the residuals on score a. Note the held-out loss, and give the training one."""
    residuals, masked, score = lanes(space.residuals), lanes(space.masked), lanes(space.scores)[a]
    training, held_out = lanes(space.training), lanes(space.held_out)
    left = errors = splat(0.0)
    for j in range(len(y)):
        residual, trained = residuals[j], masked[j]
        if a == 0:
            _mask(trained, residual, training)
        slope = dot(score, trained, len(score)) * lanes(space.inverses)[a]
        lanes(space.slopes)[a] = slope
        for i in range(len(score)):
            value = residual[i] - slope * score[i]
            kept = value * training[i]
            residual[i], trained[i] = value, kept
            left += kept * kept
            errors += value * held_out[i] * value
    lanes(space.errors)[a] = _misclassified(residuals, y, held_out) if classify else errors
    return left


@inlined
def _misclassified(residuals: LaneArray, y: Floats, held_out: LaneArray) -> Lanes:
    """One indicator splits at 0.5; of several, the largest wins."""
    wrong = splat(0.0)
    for i in range(y.shape[1]):
        best, right = y[0, i] - residuals[0, i], splat(y[0, i])
        if len(y) == 1:
            right = if_above(best, 0.5, right, 1.0 - right)
        for j in range(1, len(y)):
            fitted = y[j, i] - residuals[j, i]
            right = if_above(fitted, best, y[j, i], right)
            best = if_above(fitted, best, fitted, best)
        wrong += (1.0 - right) * held_out[i]
    return wrong


@routine
def find_duals(space: Space, found: int, duals: LaneArray) -> None:
    """The α of the PLS1 fit just made.

    α = Σ βₐrₐ over the residuals that made the scores; back-substitution through the overlaps
    gives β, and each rₐ is the last residual plus the parts of it that later scores explained.
    """
    scores, overlaps, slopes = lanes(space.scores), lanes(space.overlaps), lanes(space.slopes)
    factors, width = lanes(space.factors), scores.shape[1]
    for a in range(found, 0, -1):
        factors[a] = slopes[a]
        for later in range(a + 1, found + 1):
            factors[a] -= factors[later] * overlaps[later, a]
    running = factors[0] = splat(0.0)
    for a in range(1, found + 1):
        running += factors[a]
        factors[a] = 0.0 - running * slopes[a]
    for i in range(width):
        duals[i] = running * lanes(space.masked)[0, i]
    subtract(duals, width, scores, found + 1, factors)
    _mask(duals, duals, lanes(space.training))
