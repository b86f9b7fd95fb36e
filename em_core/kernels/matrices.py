"""Small symmetric matrices, at sizes where a call to LAPACK costs more than the work.

Routines read lower triangles only, and use the leading `size` rows and columns of what they are given.
"""

import math

from em_core.kernels.compiler import routine
from em_core.kernels.layout import Floats

# A column with less than this share of its variance left, given the columns before it, is lost in rounding.
SINGULAR_BELOW = 1e-13


@routine
def whiten(matrix: Floats, size: int, diagonal: bool, whitener: Floats) -> float:
    """Write the inverse of the Cholesky factor, and return ln det(matrix), or NaN unless it is positive definite."""
    log_det = 0.0
    for i in range(size):
        first = i if diagonal else 0
        left = matrix[i, i]
        for j in range(first, i):
            dot = matrix[i, j]
            for m in range(j):
                dot -= whitener[i, m] * whitener[j, m]
            whitener[i, j] = dot * whitener[j, j]
            left -= whitener[i, j] ** 2
        if not SINGULAR_BELOW * abs(matrix[i, i]) < left < math.inf:
            return math.nan
        whitener[i, i] = 1 / math.sqrt(left)
        log_det += math.log(left)
    if not diagonal:
        # In place, row by row: entry m of the factor is spent just before the inverse needs its cell.
        for i in range(size):
            for m in range(i):
                factor = -whitener[i, m] * whitener[i, i]
                for j in range(m):
                    whitener[i, j] += factor * whitener[m, j]
                whitener[i, m] = factor * whitener[m, m]
    return log_det


@routine
def invert_whitened(whitener: Floats, size: int, diagonal: bool, inverse: Floats) -> None:
    """Write WᵀW, both triangles: the inverse of the matrix that W whitens."""
    for i in range(size):
        first = i if diagonal else 0
        for j in range(first, i + 1):
            inverse[i, j] = 0.0
        for m in range(i, i + 1 if diagonal else size):
            factor = whitener[m, i]
            for j in range(first, i + 1):
                inverse[i, j] += factor * whitener[m, j]
        for j in range(first, i):
            inverse[j, i] = inverse[i, j]


@routine
def trace_of_product(first: Floats, second: Floats, diagonal: bool) -> float:
    trace = 0.0
    for i in range(len(first)):
        trace += first[i, i] * second[i, i]
        for j in range(i if diagonal else 0, i):
            trace += 2 * first[i, j] * second[i, j]
    return trace


@routine
def add_scaled(target: Floats, factor: float, source: Floats, diagonal: bool) -> None:
    for i in range(len(target)):
        for j in range(i if diagonal else 0, i + 1):
            target[i, j] += factor * source[i, j]


@routine
def set_scaled(target: Floats, factor: float, source: Floats, diagonal: bool) -> None:
    """target = factor × source, in both triangles."""
    for i in range(len(target)):
        for j in range(i if diagonal else 0, i + 1):
            target[i, j] = target[j, i] = factor * source[i, j]


@routine
def add_outer(target: Floats, factor: float, first: Floats, second: Floats, diagonal: bool) -> None:
    """target += factor × (first − second)(first − second)ᵀ."""
    for i in range(len(target)):
        scaled = factor * (first[i] - second[i])
        for j in range(i if diagonal else 0, i + 1):
            target[i, j] += scaled * (first[j] - second[j])


@routine
def clear(matrix: Floats) -> None:
    for i in range(matrix.shape[0]):
        for j in range(matrix.shape[1]):
            matrix[i, j] = 0.0


@routine
def copy(target: Floats, source: Floats) -> None:
    for i in range(len(target)):
        for j in range(len(target)):
            target[i, j] = source[i, j]


@routine
def are_equal(first: Floats, second: Floats) -> bool:
    for i in range(len(first)):
        for j in range(i + 1):
            if first[i, j] != second[i, j]:
                return False
    return True


@routine
def squared_distance(precision: Floats, first: Floats, second: Floats, diagonal: bool) -> float:
    """(first − second)ᵀ precision (first − second)."""
    distance = 0.0
    for i in range(len(first)):
        dot = 0.5 * precision[i, i] * (first[i] - second[i])
        for j in range(i if diagonal else 0, i):
            dot += precision[i, j] * (first[j] - second[j])
        distance += 2 * dot * (first[i] - second[i])
    return distance
