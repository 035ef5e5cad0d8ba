"""Random numbers inside kernels, where how many are needed is not known beforehand."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from calq.arrays import Ints, Mask
from calq.kernels.compilation import inlined, kernel

Stream = NDArray[np.uint64]


def stream_from(rng: Generator) -> Stream:
    return rng.bit_generator.random_raw(1)


@inlined
def uniform(stream: Stream) -> float:
    """The next number in [0, 1), by SplitMix64 (Steele, Lea and Flood, 2014)."""
    stream[0] += np.uint64(0x9E3779B97F4A7C15)
    bits = stream[0]
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    bits ^= bits >> np.uint64(31)
    return np.int64(bits >> np.uint64(11)) * 2.0**-53


@inlined
def draw_into(items: Ints, start: int, stop: int, stream: Stream) -> None:
    """Swap a random choice of items[start:] into items[start:stop]."""
    for i in range(start, stop):
        j = i + int(uniform(stream) * (len(items) - i))
        items[i], items[j] = items[j], items[i]


@kernel
def leave_out(sets: Mask, count: int, samples: Ints, stream: Stream) -> None:
    """Clear `count` random marks in each row. `samples` holds the column numbers, in any order."""
    for row in range(len(sets)):
        draw_into(samples, 0, count, stream)
        for i in range(count):
            sets[row, samples[i]] = False


def warm_up() -> None:
    stream = stream_from(np.random.default_rng(0))
    leave_out(np.ones((1, 2), dtype=bool), 1, np.arange(2), stream)
