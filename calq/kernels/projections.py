"""Chains of successive projections, and the least-squares errors along one."""

import numpy as np

from calq.arrays import Floats, Ints, Mask
from calq.kernels.centring import Variables, centred
from calq.kernels.compilation import kernel
from calq.kernels.lanes import (
    LANES,
    aligned_zeros,
    if_above,
    lane_zeros,
    lanes,
    padded,
    splat,
    total,
)
from calq.kernels.products import dot, dots, project, subtract
from calq.kernels.sample_space import place_sets

_RESOLVED = 1e-13  # The least share of a variable's energy that survives the subtractions.
_REMEMBERED = 4_000_000


def chain_from(x: Variables, start: int, length: int, products: dict[int, Floats]) -> Ints:
    """Each next variable has the most energy orthogonal to those before it.

    This is a Cholesky factorisation of XᵀX with pivots, which needs only the pivots' columns.
    Chains soon meet, so `products` keeps those columns for the next.
    """
    points = len(x.matrix)
    factor = aligned_zeros(min(length, x.rows - 1, points) or 1, padded(points) + 4 * LANES)
    left, floors, chain = x.energies.copy(), _RESOLVED * x.energies + x.noise, [start]
    if len(products) * points > _REMEMBERED:
        products.clear()
    while len(chain) < len(factor):
        pivot = chain[-1]
        if pivot not in products:
            products[pivot] = np.zeros(factor.shape[1])
            project(products[pivot], x.matrix, x.matrix[pivot])
        factor[len(chain) - 1] = products[pivot]
        following = _eliminate(factor[: len(chain)], pivot, left, floors, np.empty(len(chain)))
        if following < 0:
            break
        chain.append(following)
    return np.array(chain)


@kernel
def _eliminate(factor: Floats, pivot: int, left: Floats, floors: Floats, overlaps: Floats) -> int:
    """Finish the factor's last row. Gives the variable with most energy left, or −1."""
    step, row, best, most = len(factor) - 1, factor[-1], -1, 0.0
    for j in range(step):
        overlaps[j] = factor[j, pivot]
    subtract(lanes(row), -(-len(left) // LANES), lanes(factor), step, overlaps)
    scale = 1 / np.sqrt(left[pivot]) if left[pivot] > 0 else 0.0
    for j in range(len(left)):
        row[j] *= scale
        left[j] -= row[j] ** 2
    left[pivot] = 0.0
    for j in range(len(left)):
        if left[j] > most and left[j] > floors[j]:
            best, most = j, left[j]
    return best


def least_squares_errors(x: Variables, chain: Ints, y: Floats, training: Mask) -> Floats:
    """Held-out squared errors with the chain's first 1, 2, ... variables, on up to eight sets."""
    width, count = x.matrix.shape[1], len(chain) + 1
    columns = np.vstack([np.ones(width), x.matrix[chain]])
    errors, vectors, numbers = np.zeros(count), lane_zeros(3, width), lane_zeros(2, count + 4)
    _regress(
        columns,
        y,
        training,
        lane_zeros(count, width),
        lane_zeros(len(y), width),
        vectors,
        numbers,
        errors,
    )
    return errors[1:]


@kernel
def _regress(
    columns: Floats,
    y: Floats,
    sets: Mask,
    basis: Floats,
    remainders: Floats,
    vectors: Floats,
    numbers: Floats,
    errors: Floats,
) -> None:
    """Gram-Schmidt on the training rows, with the held-out rows following along."""
    place_sets(vectors[0], vectors[1], sets)
    training, held_out, masked = lanes(vectors[0]), lanes(vectors[1]), lanes(vectors[2])
    factors, inverses, width = lanes(numbers[0]), lanes(numbers[1]), columns.shape[1]
    for a in range(len(columns)):
        column = lanes(basis[a])
        for i in range(width):
            column[i], masked[i] = splat(columns[a, i]), columns[a, i] * training[i]
        before = dot(masked, masked, width)
        dots(factors, lanes(basis), a, masked, width)
        for j in range(a):
            factors[j] *= inverses[j]
        subtract(column, width, lanes(basis), a, factors)
        for i in range(width):
            masked[i] = column[i] * training[i]
        squares = dot(masked, masked, width)
        inverses[a] = if_above(squares, _RESOLVED * before, 1.0 / squares, 0.0)
        for j in range(len(y)):
            residuals, error = lanes(remainders[j]), splat(0.0)
            for i in range(0 if a else width):
                residuals[i] = splat(y[j, i])
            slope = dot(masked, residuals, width) * inverses[a]
            for i in range(width):
                residuals[i] -= slope * column[i]
                error += held_out[i] * residuals[i] * residuals[i]
            errors[a] += total(error)


def warm_up() -> None:
    x = centred(np.random.default_rng(0).random((6, 4)))
    least_squares_errors(x, chain_from(x, 0, 2, {}), x.matrix[:1], ~np.eye(6, dtype=bool))
