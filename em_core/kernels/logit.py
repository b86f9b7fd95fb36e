"""The multinomial logit's normaliser, with its first two derivatives."""

import numpy as np

from em_core.kernels.blocks import dot, normalise
from em_core.kernels.compiler import kernel
from em_core.kernels.layout import BLOCK, Floats, aligned_lines


@kernel
def normalisers(
    first: int, end: int, terms: Floats, counts: Floats, coefficients: Floats, totals: Floats, moments: Floats
) -> None:
    """For each start, add Σₙ countₙ ln Σₖ exp(βₖ · zₙ) to `totals`, for terms z (blocks, q, BLOCK) with z₀ = 1.

    Unless `moments` is empty, add Σₙ countₙ pₙₖ pₙₗ zₙᵢ zₙⱼ to it at [start, k, l, i, j], for l ≤ k and j ≤ i.
    """
    k, q = coefficients.shape[1:]
    shares, log_sums, lines = aligned_lines(k), aligned_lines(2), aligned_lines(2)
    for start in range(first, end):
        for block in range(len(counts)):
            z, count = terms[block], counts[block]
            for c in range(k):
                for row in range(BLOCK):
                    shares[c, row] = coefficients[start, c, 0]
                for i in range(1, q):
                    factor = coefficients[start, c, i]
                    for row in range(BLOCK):
                        shares[c, row] += factor * z[i, row]
            totals[start] += normalise(shares, BLOCK, counts, block, log_sums)
            if not len(moments):
                continue
            for row in range(BLOCK):
                lines[0, row] = 1 / max(count[row], np.float64(1e-300))
            for c in range(k):
                for other in range(c + 1):
                    for i in range(q):
                        for row in range(BLOCK):
                            lines[1, row] = shares[c, row] * lines[0, row] * shares[other, row] * z[i, row]
                        for j in range(i + 1):
                            moments[start, c, other, i, j] += dot(lines[1], z[j], BLOCK)
