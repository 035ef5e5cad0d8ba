"""The mean and standard deviation of PLS coefficients, gathered a block of fits at a time."""

import numpy as np

from calq.arrays import Floats
from calq.kernels.centring import Variables
from calq.kernels.compilation import kernel
from calq.kernels.lanes import LANES, aligned_zeros, lanes, padded
from calq.kernels.products import add_gram, project, quadratic_forms


class Moments:
    """Sums over vectors less the first, which is near their mean, so that little cancels.

    The vectors are coefficients b, or duals α. Since b = Xᵀα, the variance of a variable x's
    coefficient is xᵀ · cov(α) · x, and no coefficient need ever be formed.
    """

    def __init__(self, length: int, duals: bool) -> None:
        self.count, self.duals = 0, duals
        self.origin, self.sums, self.squares = aligned_zeros(3, padded(length))
        self.products = aligned_zeros(len(self.sums) if duals else 0, len(self.sums))
        self._buffer = aligned_zeros(16 * LANES if duals else LANES, len(self.sums))

    def add(self, groups: Floats, count: int) -> None:
        """Each row of `groups` holds eight vectors in lanes; `count` of them are in use."""
        if not self.count:
            self.origin[:] = groups[0, ::LANES]
        self.count += count
        _add(groups, count, self.origin, self.sums, self.squares, self.products, self._buffer)

    def of_coefficients(self, x: Variables) -> tuple[Floats, Floats]:
        points, shift = len(x.matrix), self.sums / self.count
        mean, squares = self.origin + shift, self.squares - self.sums * shift
        if self.duals:
            dual, (mean, squares) = mean, np.zeros((2, padded(points)))
            project(mean, x.matrix, dual)
            _fold_scatter(self.products, self.sums, shift)
            quadratic_forms(squares, x.matrix, self.products)
        return mean[:points], np.sqrt(np.maximum(squares[:points], 0) / max(self.count - 1, 1))


@kernel
def _add(
    groups: Floats,
    count: int,
    origin: Floats,
    sums: Floats,
    squares: Floats,
    products: Floats,
    buffer: Floats,
) -> None:
    for start in range(0, count, len(buffer)):
        vectors = buffer[: count - start]
        for row in range(len(vectors)):
            group, vector = groups[(start + row) // LANES], vectors[row]
            for i in range(len(vector)):
                vector[i] = group[i * LANES + row % LANES] - origin[i]
            for i in range(len(vector) // LANES):
                lanes(sums)[i] += lanes(vector)[i]
                lanes(squares)[i] += lanes(vector)[i] * lanes(vector)[i]
        if len(products):
            add_gram(products, vectors, 1.0)


@kernel
def _fold_scatter(products: Floats, sums: Floats, mean: Floats) -> None:
    """Centre the products, and move their lower triangle onto the upper."""
    for i in range(len(products)):
        for j in range(len(products)):
            share = 2.0 if j > i else 1.0 if j == i else 0.0
            products[i, j] = share * (products[i, j] - sums[i] * mean[j])
