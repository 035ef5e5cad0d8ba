"""The mix of several responses that gives PLS2 its next component."""

from calq.kernels.compilation import routine
from calq.kernels.lanes import LaneArray, Lanes, if_above, root, splat, total
from calq.kernels.products import dot, fill


@routine
def strongest_mix(mixing: LaneArray, mix: LaneArray) -> Lanes:
    """Give the largest eigenvalue of `mixing[0]`, and set `mix` to its unit eigenvector.

    Squaring a matrix again and again leaves only that direction.
    """
    matrix, power, square, size = mixing[0], mixing[1], mixing[2], mixing.shape[1]
    for step in range(50):
        source, trace, purity = square if step else matrix, splat(1e-300), splat(0.0)
        for j in range(size):
            trace += source[j, j]
        for j in range(size):
            for k in range(size):
                power[j, k] = (source[j, k] + source[k, j]) * (0.5 / trace)
        for j in range(size):
            for k in range(size):
                square[j, k] = dot(power[j], power[k], size)
            purity += square[j, j]
        if total(if_above(purity, 1 - 1e-9, 0.0, purity)) == 0:
            break
    largest = strength = splat(0.0)
    fill(mix, size, splat(0.0))
    for j in range(size):
        for k in range(size):
            mix[k] = if_above(square[j, j], largest, square[j, k] / root(square[j, j]), mix[k])
        largest = if_above(square[j, j], largest, square[j, j], largest)
    for j in range(size):
        strength += mix[j] * dot(matrix[j], mix, size)
    return strength
