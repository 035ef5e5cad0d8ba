"""A run of CARS: ever smaller subsets, each cross-validated and refitted in one group of lanes.

Lanes 0 to 4 hold the folds, and lane 5 the rows whose coefficients decide what survives. The
survivors are kept at the top of a copy of the spectra, and XXᵀ loses the variables that leave.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from calq.arrays import Floats, Ints, Mask
from calq.kernels.centring import Variables, centred
from calq.kernels.compilation import kernel, routine
from calq.kernels.draws import Stream, stream_from
from calq.kernels.lanes import LANES, aligned_zeros, lane, lanes, padded, splat, total
from calq.kernels.products import add_gram, fill, project
from calq.kernels.resampling import NOTHING
from calq.kernels.sample_space import Space, find_duals, fit_lanes, place_sets, sample_space
from calq.kernels.survivors import Survivors, keep_drawn, keep_largest, sum_first
from calq.kernels.work import CALL, PASS, Route, cheapest_route, product_rate, responses
from calq.problem import Size

FOLDS = 5


class Path(NamedTuple):
    sizes: Ints
    """Of each iteration's subset."""
    errors: Floats
    """Its lowest held-out sum of squares."""
    lifetimes: Ints
    """For each variable, the number of subsets that hold it."""


class _Scratch(NamedTuple):
    duals: Floats
    dual: Floats
    coefficients: Floats
    numbers: Floats
    guide: Ints


def uses_gram(rows: int, points: int, components: int) -> bool:
    return cheapest_route(rows, points, 10 * LANES, components) is Route.SAMPLE_GRAM


def run_seconds(size: Size, iterations: int, components: int) -> float:
    width, counts = padded(size.rows), np.geomspace(size.points, min(2, size.points), iterations)
    products = 2 * counts
    if uses_gram(size.rows, size.points, components):
        products = np.minimum(products, width)
    steps = (
        np.minimum(components, counts)
        * width
        * (products * product_rate(size.rows * size.points) + (components + 10) * PASS)
    )
    fitting = responses(size) * (steps.sum() + counts.sum() * (width / LANES + 50) * PASS)
    return float(3 * CALL + fitting + size.points * (width + 5 * iterations) * PASS)


def compete(
    x: Variables, y: Floats, folds: Ints, fitted: Mask, components: int, rng: Generator | None
) -> Path:
    """`fitted` is iterations × rows. Without `rng`, all the variables that are kept survive."""
    (points, width), iterations = x.matrix.shape, len(fitted)
    quotas = np.floor(
        points * (2 / points) ** (np.arange(1, iterations + 1) / (iterations - 1)) + 0.5
    )
    gram = NOTHING
    if uses_gram(x.rows, points, components):
        gram = aligned_zeros(width, width)
        gram[:] = x.sample_gram
    copy = x.take(np.arange(points))
    survivors = Survivors(
        copy.matrix, gram, np.arange(points), copy.energies, copy.noise,
        np.zeros(points), np.zeros(points, dtype=bool),
    )  # fmt: skip
    scratch = _Scratch(
        aligned_zeros(width * LANES), aligned_zeros(width), np.zeros(padded(points)),
        np.zeros(points), np.zeros(4 * points, dtype=np.int64),
    )  # fmt: skip
    path = Path(np.zeros(iterations, np.int64), np.zeros(iterations), np.zeros(points, np.int64))
    _compete(
        sample_space(width, min(components, points, x.rows)),
        survivors,
        scratch,
        y,
        folds != np.arange(FOLDS + 1)[:, None],
        np.require(fitted, bool, ["C", "W"]),
        np.maximum(quotas, 1).astype(np.int64),
        stream_from(rng) if rng else np.zeros(0, dtype=np.uint64),
        path,
    )
    return path


@kernel
def _compete(
    space: Space,
    survivors: Survivors,
    scratch: _Scratch,
    y: Floats,
    sets: Mask,
    fitted: Mask,
    quotas: Ints,
    stream: Stream,
    path: Path,
) -> None:
    size, width = survivors.matrix.shape
    gram, built = survivors.gram, sum_first(survivors.energies, size)
    place_sets(space.training, space.held_out, sets)
    for iteration in range(len(quotas)):
        for i in range(fitted.shape[1]):
            space.training[i * LANES + FOLDS] = fitted[iteration, i]
        path.sizes[iteration] = size
        path.errors[iteration] = _weigh(space, survivors, scratch, size, gram, built, y)
        for j in range(size):
            path.lifetimes[survivors.columns[j]] += 1
        size, before = keep_largest(survivors, size, quotas[iteration], scratch.numbers), size
        if len(stream):
            size = keep_drawn(survivors, size, scratch.numbers, scratch.guide, stream)
        if 2 * size < width:
            gram = gram[:0]
        elif len(gram) and sum_first(survivors.energies, size) > 0.1 * built:
            add_gram(gram, survivors.matrix[size:before], -1.0)
        elif len(gram):  # Subtracting more would cost digits.
            for i in range(width):
                fill(lanes(gram)[i], width // LANES, splat(0.0))
            add_gram(gram, survivors.matrix[:size], 1.0)
            built = sum_first(survivors.energies, size)


@routine
def _weigh(
    space: Space,
    survivors: Survivors,
    scratch: _Scratch,
    size: int,
    gram: Floats,
    energy: float,
    y: Floats,
) -> float:
    """Set each survivor's weight, the length of its coefficients, and give the subset's error."""
    x, weights, noise = survivors.matrix[:size], survivors.weights, sum_first(survivors.noise, size)
    curve = scratch.numbers[: min(len(space.scores) - 1, size)]
    curve[:] = 0.0
    weights[:size] = 0.0
    for response in range(len(y)):
        found = fit_lanes(
            space, x, gram, energy, noise, y[response : response + 1], np.bool_(False)
        )
        for a in range(len(curve)):
            curve[a] += total(lanes(space.errors)[min(a + 1, found)])
        find_duals(space, found, lanes(scratch.duals))
        for i in range(x.shape[1]):
            scratch.dual[i] = lane(lanes(scratch.duals)[i], FOLDS)
        project(scratch.coefficients, x, scratch.dual)
        for j in range(size):
            weights[j] += scratch.coefficients[j] ** 2
    for j in range(size):
        weights[j] = np.sqrt(weights[j])
    lowest = curve[0]
    for error in curve:
        lowest = min(lowest, error)
    return lowest


def warm_up() -> None:
    data = np.random.default_rng(0).random((6, 4))
    y, fitted = centred(data[:, :1]).matrix, np.ones((2, 6), dtype=bool)
    compete(centred(data), y, np.arange(6) % FOLDS, fitted, 2, None)
