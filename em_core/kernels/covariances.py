"""The covariance M-step under constraints on volume, shape and orientation: Σₖ = λₖ Dₖ Aₖ Dₖᵀ.

It minimises Σₖ nₖ ln det Σₖ + tr(Σₖ⁻¹ Wₖ) for scatters Wₖ. Where that has no closed form, each round lowers it,
beginning from the previous estimate, so any number of rounds is a valid generalised M-step.
"""

import math

import numpy as np

from em_core.kernels.compiler import allocating_routine, routine
from em_core.kernels.layout import EQUAL, IDENTITY, ORIENTATION, SHAPE, UNFITTED, VARIABLE, VOLUME, Floats
from em_core.kernels.matrices import add_outer, add_scaled, clear, invert_whitened, set_scaled, trace_of_product, whiten

SETTLED_BELOW = 1e-12  # the relative change, or the angle squared, at which rounds end


@routine
def _size_and_shape(
    vector: Floats,
    scatters: Floats,
    counts: Floats,
    diagonal: bool,
    rounds: int,
    sizes: Floats,
    work: Floats,
    out: Floats,
) -> int:
    """Solve for volumes and shapes in the present axes. Returns 0, or 1 + a component with a singular scatter."""
    k, d = scatters.shape[0], scatters.shape[1]
    pooled, whitener, inverse = work[0], work[1], work[2]
    count = size = 0.0
    for c in range(k):
        count += counts[c]

    if vector[SHAPE] == EQUAL:
        for _ in range(rounds):
            clear(pooled)
            for c in range(k):
                add_scaled(pooled, 1 / (count * sizes[c]), scatters[c], diagonal)
            if vector[VOLUME] == EQUAL:
                break
            if math.isnan(whiten(pooled, d, diagonal, whitener)):
                return 1
            invert_whitened(whitener, d, diagonal, inverse)
            change = 0.0
            for c in range(k):
                size = trace_of_product(inverse, scatters[c], diagonal) / (d * counts[c])
                if not size > 0:
                    return 1 + c
                change, sizes[c] = max(change, abs(size / sizes[c] - 1)), size
            if change < SETTLED_BELOW:
                break
        for c in range(k):
            set_scaled(out[c], sizes[c], pooled, diagonal)
        return 0

    for c in range(k):
        if vector[SHAPE] == IDENTITY:
            sizes[c] = 0.0
            for j in range(d):
                sizes[c] += scatters[c, j, j] / d
        else:
            sizes[c] = math.exp(whiten(scatters[c], d, diagonal, whitener) / d) if vector[VOLUME] == EQUAL else 1.0
            if not sizes[c] > 0:
                return 1 + c
        size += sizes[c]
    for c in range(k):
        volume = size / count if vector[VOLUME] == EQUAL else sizes[c] / counts[c]
        if vector[SHAPE] == IDENTITY:
            for j in range(d):
                out[c, j, j] = volume
        else:
            set_scaled(out[c], volume / sizes[c], scatters[c], diagonal)
    return 0


@routine
def _turn_lines(matrix: Floats, p: int, q: int, cosine: float, sine: float) -> None:
    first, second = matrix[p], matrix[q]
    for j in range(len(first)):
        first[j], second[j] = cosine * first[j] + sine * second[j], cosine * second[j] - sine * first[j]


@routine
def _turn_shared_axes(axes: Floats, turned: Floats, variances: Floats) -> float:
    """Turn each pair of axes to its best angle for the given variances, and return the largest sine squared."""
    k, d = turned.shape[0], turned.shape[1]
    largest = 0.0
    for c in range(k):
        for j in range(d):
            variances[c, j, j] = 1 / variances[c, j, j]
    for p in range(d):
        for q in range(p):
            # At angle t the cost is a constant less along × cos 2t + across × sin 2t.
            along = across = 0.0
            for c in range(k):
                contrast = variances[c, q, q] - variances[c, p, p]
                along += contrast * (turned[c, p, p] - turned[c, q, q]) / 2
                across += contrast * turned[c, p, q]
            radius = math.sqrt(along * along + across * across)
            if across == 0 or radius + along == 0:
                continue
            tangent = across / (radius + along)
            cosine = 1 / math.sqrt(1 + tangent * tangent)
            sine = tangent * cosine
            largest = max(largest, sine * sine)
            _turn_lines(axes, p, q, cosine, sine)
            for c in range(k):
                matrix = turned[c]
                _turn_lines(matrix, p, q, cosine, sine)
                for line in (p, q):
                    at_p, at_q = matrix[line, p], matrix[line, q]
                    matrix[line, p], matrix[line, q] = cosine * at_p + sine * at_q, cosine * at_q - sine * at_p
                for j in range(d):
                    matrix[j, p], matrix[j, q] = matrix[p, j], matrix[q, j]
    return largest


@routine
def _multiply_transposed(first: Floats, second: Floats, out: Floats) -> None:
    """out = first × secondᵀ."""
    for i in range(len(out)):
        for j in range(len(out)):
            dot = 0.0
            for m in range(len(out)):
                dot += first[i, m] * second[j, m]
            out[i, j] = dot


@routine
def _express(matrix: Floats, axes: Floats, spare: Floats, out: Floats) -> None:
    """out = a symmetric matrix in the coordinates of `axes`, one axis a line."""
    _multiply_transposed(axes, matrix, spare)
    _multiply_transposed(spare, axes, out)


@allocating_routine
def _principal_axes(matrix: Floats, axes: Floats, variances: Floats) -> bool:
    d = len(matrix)
    for i in range(d):
        if not math.isfinite(matrix[i, i]):
            return False
    values, vectors = np.linalg.eigh(matrix)
    for i in range(d):
        variances[i, i] = values[i]
        for j in range(d):
            axes[i, j] = vectors[j, i]
    return True


@allocating_routine
def constrain(
    vector: Floats,
    scatters: Floats,
    counts: Floats,
    previous: Floats,
    rounds: int,
    may_turn: bool | None,
    work: Floats,
    out: Floats,
) -> int:
    """Write the best covariances of the vector's structure into the zeros of `out`, (k, d, d).

    `work` is (3 k + 4, d, d) of scratch. Returns 0, or 1 + a component that has collapsed. `may_turn` is None when
    no vector `turns_axes`, and then that long code is not compiled.
    """
    k, d = scatters.shape[0], scatters.shape[1]
    diagonal = vector[ORIENTATION] == IDENTITY
    if vector[UNFITTED]:
        previous = scatters
    sizes = np.empty(k)
    for c in range(k):
        sizes[c] = 1.0
        if vector[SHAPE] == EQUAL and vector[VOLUME] == VARIABLE and not vector[UNFITTED]:
            sizes[c] = math.exp(whiten(previous[c], d, diagonal, work[0]) / d)
    if may_turn is not None and turns_axes(vector):
        return _with_turned_axes(vector, scatters, counts, previous, rounds, sizes, work, out)
    return _size_and_shape(vector, scatters, counts, diagonal, rounds, sizes, work, out)


@routine
def turns_axes(vector: Floats) -> bool:
    """Otherwise the axes are the columns, or go with the shape."""
    return vector[ORIENTATION] != IDENTITY and vector[ORIENTATION] != vector[SHAPE]


@allocating_routine
def _with_turned_axes(
    vector: Floats,
    scatters: Floats,
    counts: Floats,
    previous: Floats,
    rounds: int,
    sizes: Floats,
    work: Floats,
    out: Floats,
) -> int:
    k, d = scatters.shape[0], scatters.shape[1]
    axes, turned, variances = work[4 : 4 + k], work[4 + k : 4 + 2 * k], work[4 + 2 * k :]
    shared = vector[ORIENTATION] == EQUAL
    if shared:
        # Matrices with the same axes lend them to their sum; unequal factors keep its eigenvalues apart.
        clear(work[3])
        for c in range(k):
            add_scaled(work[3], 1.0 if vector[UNFITTED] else math.sqrt(c + 2), previous[c], False)
        if not _principal_axes(work[3], axes[0], work[0]):
            return 1
    for c in range(k):
        set_scaled(scatters[c], 1.0, scatters[c], False)
        if shared:
            _express(scatters[c], axes[0], work[0], turned[c])
        elif not _principal_axes(scatters[c], axes[c], turned[c]):
            return 1 + c

    fault = _size_and_shape(vector, turned, counts, True, rounds, sizes, work, variances)
    for _ in range(rounds if shared else 0):
        if fault:
            break
        largest_turn = _turn_shared_axes(axes[0], turned, variances)
        fault = _size_and_shape(vector, turned, counts, True, rounds, sizes, work, variances)
        if largest_turn < SETTLED_BELOW:
            break
    origin = np.empty(d)
    for j in range(d):
        origin[j] = 0.0
    for c in range(k):
        for j in range(d):
            add_outer(out[c], variances[c, j, j], axes[0 if shared else c, j], origin, False)
        set_scaled(out[c], 1.0, out[c], False)
    return fault
