"""A step of interval PLS: the held variables, with each of some intervals added or removed.

The held variables come first. Each interval in turn is swapped to where they end, so a trial
copies only its own variables, and adds only their products to the XXᵀ of the held ones.
"""

import numpy as np

from calq.arrays import Floats, Ints, Mask
from calq.kernels.centring import Variables, centred
from calq.kernels.compilation import kernel
from calq.kernels.lanes import aligned_zeros, lanes
from calq.kernels.products import add_gram
from calq.kernels.resampling import NOTHING, plain, route_for, squared_errors
from calq.kernels.sample_space import Space, fit_sets, sample_space
from calq.kernels.work import Route


def errors_of_changes(
    x: Variables, y: Floats, training: Mask, components: int, held: Mask, changes: list[Ints]
) -> Floats:
    """Changes × components of `squared_errors`. The changes are all outside `held` or all in it."""
    sign, changed = -1 if held[changes[0][0]] else 1, np.concatenate(changes)
    unchanged = held.copy()
    unchanged[changed] = False
    size, widths = int(held.sum()), np.array([len(change) for change in changes])
    route = route_for(x, y, training, components, size + sign * int(widths[0]), len(changes))
    if route is Route.DOWNDATING:
        subsets = (x.take(np.setxor1d(np.flatnonzero(held), change)) for change in changes)
        return np.array([squared_errors(subset, y, training, components) for subset in subsets])
    own = x.take(np.concatenate([np.flatnonzero(unchanged), changed[::sign]]))
    # What is subtracted from XXᵀ leaves its rounding behind, so its energy still counts.
    energies = x.energies[held].sum() + (sign > 0) * _sums(x.energies[changed], widths)
    noise = x.noise[unchanged].sum() + _kept_sums(x.noise[changed], widths, sign)
    base = own.first(size).sample_gram if route is Route.SAMPLE_GRAM else NOTHING
    space = sample_space(x.matrix.shape[1], min(components, len(own.matrix), x.rows))
    errors, gram = np.zeros((len(changes), components)), aligned_zeros(*base.shape)
    _try_each(
        space, own.matrix, size, sign, widths, base, gram, energies, noise, y, plain(training),
        errors,
    )  # fmt: skip
    return errors


def _sums(values: Floats, widths: Ints) -> Floats:
    return np.add.reduceat(values, np.cumsum(widths) - widths)


def _kept_sums(values: Floats, widths: Ints, sign: int) -> Floats:
    """For each change, the sum over the changeable variables that its trial holds."""
    sums = _sums(values, widths)
    return sums if sign > 0 else (sums * (1 - np.eye(len(sums)))).sum(axis=1)


@kernel
def _try_each(
    space: Space,
    x: Floats,
    size: int,
    sign: int,
    widths: Ints,
    base: Floats,
    gram: Floats,
    energies: Floats,
    noise: Floats,
    y: Floats,
    training: Mask,
    errors: Floats,
) -> None:
    """The intervals follow each other from row `size` on: upwards, or downwards if `sign` is −1."""
    values, edge, offset = lanes(x), size if sign > 0 else size - 1, 0
    for trial, width in enumerate(widths):
        for k in range(width):
            near, far = edge + sign * k, edge + sign * (offset + k)
            for i in range(values.shape[1]):
                values[near, i], values[far, i] = values[far, i], values[near, i]
        end, offset = size + sign * width, offset + width
        for row in range(len(gram)):
            for i in range(values.shape[1]):
                lanes(gram)[row, i] = lanes(base)[row, i]
        if len(gram):
            add_gram(gram, x[min(size, end) : max(size, end)], float(sign))
        for j in range(len(y)):
            fit_sets(
                space, x[:end], gram, energies[trial], noise[trial], y[j : j + 1], np.bool_(False),
                training, errors[trial], x[:0],
            )  # fmt: skip


def warm_up() -> None:
    data = np.random.default_rng(0).random((4, 3))
    y, training = centred(data[:, :1]).matrix, ~np.eye(4, dtype=bool)
    errors_of_changes(centred(data), y, training, 2, np.zeros(3, dtype=bool), [np.arange(2)])
