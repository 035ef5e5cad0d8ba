"""The matrix products of the kernels.

They are small and thin, and come between steps that take a microsecond, so a BLAS would spend
its time on calls and packing. They also round the same way however many threads a BLAS has.
Results are written in whole tiles: arrays must have room up to the next multiple of eight.
"""

from typing import Any

from calq.arrays import Floats
from calq.kernels.compilation import inlined, kernel, routine
from calq.kernels.lanes import (
    LANES,
    ONE_REGISTER,
    LaneArray,
    Lanes,
    at,
    keep_plain,
    lanes,
    splat,
    total,
)

_CHUNK = 64  # Rows that are used twice while they are still in the cache.


@inlined
def _tile(
    a: Floats, start: int, across: int, along: int, b: LaneArray, first: int, step: int, count: int
) -> tuple[Lanes, ...]:
    """For r in 0..7, Σₖ a[start + r·across + k·along] · b[first + k·step], held in registers."""
    upper = lower = splat(0.0), splat(0.0), splat(0.0), splat(0.0)
    for k in range(count):
        place, factor = start + k * along, at(b, first + k * step)
        upper = _add_four(upper, a, place, across, factor)
        if ONE_REGISTER:
            lower = _add_four(lower, a, place + 4 * across, across, factor)
    for k in range(0 if ONE_REGISTER else count):
        place, factor = start + k * along, at(b, first + k * step)
        lower = _add_four(lower, a, place + 4 * across, across, factor)
    return upper + lower


@inlined
def _add_four(sums: Any, a: Floats, place: int, across: int, factor: Lanes) -> Any:
    return (
        sums[0] + at(a, place) * factor,
        sums[1] + at(a, place + across) * factor,
        sums[2] + at(a, place + 2 * across) * factor,
        sums[3] + at(a, place + 3 * across) * factor,
    )


@routine
def multiply(out: LaneArray, matrix: Floats, vector: LaneArray) -> None:
    """out = matrix · vector."""
    keep_plain()
    rows, columns = matrix.shape
    for row in range(0, rows, LANES):
        sums = _tile(matrix, row * columns, columns, 1, vector, 0, 1, columns)
        out[row], out[row + 1], out[row + 2], out[row + 3] = sums[:4]
        out[row + 4], out[row + 5], out[row + 6], out[row + 7] = sums[4:]


@routine
def add_transposed(out: LaneArray, matrix: Floats, vector: LaneArray) -> None:
    """out += matrixᵀ · vector."""
    keep_plain()
    rows, columns = matrix.shape
    for row in range(0, rows, _CHUNK):
        count = min(_CHUNK, rows - row)
        for column in range(0, columns, LANES):
            sums = _tile(matrix, row * columns + column, 1, columns, vector, row, 1, count)
            for r in range(LANES):
                out[column + r] += sums[r]


@routine
def multiply_twice(out: LaneArray, matrix: Floats, vector: LaneArray, between: LaneArray) -> None:
    """out = matrixᵀ · matrix · vector, in one pass over the matrix."""
    fill(out, len(out), splat(0.0))
    chunk = _CHUNK if matrix.shape[1] < 1000 else 2 * LANES
    for row in range(0, len(matrix), chunk):
        multiply(between, matrix[row : row + chunk], vector)
        add_transposed(out, matrix[row : row + chunk], between)


@routine
def add_lower_gram(gram: Floats, matrix: Floats, sign: float) -> None:
    """gram += sign · matrixᵀ · matrix, in the 8 × 8 blocks on and below the diagonal."""
    keep_plain()
    rows, columns = matrix.shape
    out, vectors, width = lanes(gram), lanes(matrix), columns // LANES
    for row in range(0, rows, _CHUNK):
        count = min(_CHUNK, rows - row)
        for i in range(0, columns, LANES):
            for j in range(i // LANES + 1):
                start = row * columns + i
                sums = _tile(matrix, start, 1, columns, vectors, row * width + j, width, count)
                for r in range(LANES):
                    out[i + r, j] += sign * sums[r]


@kernel
def add_gram(gram: Floats, matrix: Floats, sign: float) -> None:
    """gram += sign · matrixᵀ · matrix."""
    add_lower_gram(gram, matrix, sign)
    columns = matrix.shape[1]
    for block in range(0, columns, LANES):
        for i in range(block + LANES, columns):
            for j in range(block, block + LANES):
                gram[j, i] = gram[i, j]


@kernel
def quadratic_forms(out: Floats, matrix: Floats, upper: Floats) -> None:
    """out[i] = xᵢ · U · xᵢ for each row xᵢ, where U is zero below its diagonal."""
    keep_plain()
    rows, columns = matrix.shape
    vectors, triangle, width = lanes(matrix), lanes(upper), columns // LANES
    for row in range(0, rows, LANES):
        for j in range(width):
            sums = _tile(matrix, row * columns, columns, 1, triangle, j, width, (j + 1) * LANES)
            for r in range(LANES):
                out[row + r] += total(sums[r] * vectors[row + r, j])


@kernel
def multiply_each(out: Floats, matrix: Floats, vectors: Floats) -> None:
    """out[g] = matrix · vectors[g], for each group of lanes."""
    for row in range(0, len(matrix), _CHUNK):
        for group in range(len(vectors)):
            multiply(lanes(out[group])[row:], matrix[row : row + _CHUNK], lanes(vectors[group]))


@kernel
def project(out: Floats, matrix: Floats, vector: Floats) -> None:
    """out = matrix · vector, for a vector of plain floats."""
    rows, width = lanes(matrix), len(vector) // LANES
    for row in range(0, len(matrix), 4):
        sums = four_dots(rows, row, row + 1, row + 2, row + 3, lanes(vector), width)
        for r in range(4):
            out[row + r] = total(sums[r])


@kernel
def project_each(out: Floats, matrix: Floats, vectors: Floats) -> None:
    """out[k] = matrix · vectors[k], in one pass over the matrix."""
    for row in range(0, len(matrix), 2 * LANES):
        for k in range(len(vectors)):
            project(out[k, row:], matrix[row : row + 2 * LANES], vectors[k])


@inlined
def multiply_symmetric(out: LaneArray, matrix: LaneArray, vector: LaneArray, size: int) -> None:
    """out = matrix · vector, each lane with a symmetric matrix of its own.

    Only the 4 × 4 blocks on and below the diagonal are read. The vector is zero past `size`.
    """
    for i in range(0, size, 4):
        v0, v1, v2, v3 = at(vector, i), at(vector, i + 1), at(vector, i + 2), at(vector, i + 3)
        row0, row1, row2, row3 = matrix[i], matrix[i + 1], matrix[i + 2], matrix[i + 3]
        s0 = s1 = s2 = s3 = splat(0.0)
        for j in range(i, i + 4):
            factor = at(vector, j)
            s0, s1 = s0 + at(row0, j) * factor, s1 + at(row1, j) * factor
            s2, s3 = s2 + at(row2, j) * factor, s3 + at(row3, j) * factor
        for j in range(i):
            m0, m1, m2, m3, factor = row0[j], row1[j], row2[j], row3[j], vector[j]
            s0, s1, s2, s3 = s0 + m0 * factor, s1 + m1 * factor, s2 + m2 * factor, s3 + m3 * factor
            out[j] = out[j] + m0 * v0 + m1 * v1 + m2 * v2 + m3 * v3
        out[i], out[i + 1], out[i + 2], out[i + 3] = s0, s1, s2, s3


@inlined
def fill(vector: LaneArray, length: int, value: Lanes) -> None:
    for i in range(length):
        vector[i] = value


@inlined
def dot(a: LaneArray, b: LaneArray, length: int) -> Lanes:
    """Σᵢ aᵢ·bᵢ in each lane."""
    even = odd = splat(0.0)
    for i in range(0, length - 1, 2):
        even += at(a, i) * at(b, i)
        odd += at(a, i + 1) * at(b, i + 1)
    if length % 2:
        even += at(a, length - 1) * at(b, length - 1)
    return even + odd


@inlined
def four_dots(
    rows: LaneArray, a: int, b: int, c: int, d: int, vector: LaneArray, length: int
) -> tuple[Lanes, ...]:
    """The dot products of four of the rows with one vector."""
    width = rows.shape[1]
    s0 = s1 = s2 = s3 = splat(0.0)
    for i in range(length):
        factor = at(vector, i)
        s0 += at(rows, a * width + i) * factor
        s1 += at(rows, b * width + i) * factor
        s2 += at(rows, c * width + i) * factor
        s3 += at(rows, d * width + i) * factor
    return s0, s1, s2, s3


@inlined
def dots(out: LaneArray, rows: LaneArray, count: int, vector: LaneArray, length: int) -> None:
    """out[j] = rows[j] · vector for the first `count` rows, each lane with a matrix of its own."""
    last = count - 1
    for j in range(0, count, 4):
        b, c, d = min(j + 1, last), min(j + 2, last), min(j + 3, last)
        out[j], out[j + 1], out[j + 2], out[j + 3] = four_dots(rows, j, b, c, d, vector, length)


@inlined
def subtract(vector: LaneArray, length: int, rows: LaneArray, count: int, factors: Any) -> None:
    """vector −= Σⱼ factors[j] · rows[j] over the first `count` rows."""
    width = rows.shape[1]
    for i in range(0, length, 4):
        s0, s1, s2, s3 = at(vector, i), at(vector, i + 1), at(vector, i + 2), at(vector, i + 3)
        for j in range(count):
            factor, place = at(factors, j), j * width + i
            s0 -= factor * at(rows, place)
            s1 -= factor * at(rows, place + 1)
            s2 -= factor * at(rows, place + 2)
            s3 -= factor * at(rows, place + 3)
        vector[i], vector[i + 1], vector[i + 2], vector[i + 3] = s0, s1, s2, s3
