"""The variables that are left in a run of CARS, and the two ways in which they are thinned."""

from typing import NamedTuple

from calq.arrays import Floats, Ints, Mask
from calq.kernels.compilation import routine
from calq.kernels.draws import Stream, uniform
from calq.kernels.lanes import lanes


class Survivors(NamedTuple):
    matrix: Floats
    gram: Floats
    columns: Ints
    energies: Floats
    noise: Floats
    weights: Floats
    kept: Mask


@routine
def keep_largest(survivors: Survivors, size: int, quota: int, numbers: Floats) -> int:
    if quota >= size:
        return size
    weights, kept = survivors.weights, survivors.kept
    for j in range(size):
        numbers[j] = weights[j]
    least, ties = _largest(numbers[:size], quota - 1), quota
    for j in range(size):
        kept[j] = weights[j] > least
        ties -= kept[j]
    for j in range(size):
        if weights[j] == least and ties > 0:
            kept[j], ties = True, ties - 1
    return _close_ranks(survivors, size)


@routine
def _largest(numbers: Floats, rank: int) -> float:
    """The value at this rank, counting down from 0, by Hoare's selection. Reorders `numbers`."""
    low, high = 0, len(numbers) - 1
    while low < high:
        pivot, i, j = numbers[rank], low, high
        while i <= j:
            while numbers[i] > pivot:
                i += 1
            while numbers[j] < pivot:
                j -= 1
            if i <= j:
                numbers[i], numbers[j] = numbers[j], numbers[i]
                i, j = i + 1, j - 1
        low, high = i if j < rank else low, j if rank < i else high
    return numbers[rank]


@routine
def keep_drawn(survivors: Survivors, size: int, ends: Floats, guide: Ints, stream: Stream) -> int:
    """Draw as many times as the spectra have points, in proportion to the weights."""
    whole, kept, cells = sum_first(survivors.weights, size), survivors.kept, 4 * size
    if not whole > 0:
        return size
    # Variable j owns the stretch up to ends[j]; guide[c] is the first that reaches into cell c.
    reached, cell = 0.0, 0
    for j in range(size):
        reached += survivors.weights[j] * (cells / whole)
        ends[j], kept[j] = reached if j < size - 1 else cells, False
        while cell < min(ends[j], cells):
            guide[cell], cell = j, cell + 1
    missing = size
    for _ in range(len(kept)):
        point = uniform(stream) * cells
        j = guide[int(point)]
        j += ends[j] <= point
        while ends[j] <= point:
            j += 1
        missing -= not kept[j]
        kept[j] = True
        if missing == 0:
            break
    return _close_ranks(survivors, size)


@routine
def _close_ranks(survivors: Survivors, size: int) -> int:
    """Swap the variables that are not kept to the end, and give the number of the others."""
    values, columns, weights = lanes(survivors.matrix), survivors.columns, survivors.weights
    energies, noise = survivors.energies, survivors.noise
    for j in range(size - 1, -1, -1):
        if not survivors.kept[j]:
            size -= 1
            for i in range(values.shape[1]):
                values[j, i], values[size, i] = values[size, i], values[j, i]
            columns[j], weights[j] = columns[size], weights[size]
            energies[j], noise[j] = energies[size], noise[size]
    return size


@routine
def sum_first(numbers: Floats, count: int) -> float:
    whole = 0.0
    for j in range(count):
        whole += numbers[j]
    return whole
