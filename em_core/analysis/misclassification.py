"""Comparing segments on columns that did not define them (Bolck, Croon and Hagenaars, 2004; Vermunt, 2010).

Some rows are placed in the wrong segment, so plain means by segment lie too close together. The model knows how often
that happens, and the inverse of that table gives each row weights, some of them negative, that undo it.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from em_core.errors import InputError
from em_core.kernels.layout import Floats

WORST_CONDITION = 1e4


def bch_weights(probabilities: Floats, frequencies: Floats | None = None) -> Floats:
    """(n, K): what each row counts for in each segment, from its probabilities, (n, K). Each row's sum to one."""
    placed = np.eye(probabilities.shape[1])[probabilities.argmax(axis=1)]
    counts = probabilities.T @ (placed if frequencies is None else placed * frequencies[:, None])
    confusion = counts / (counts.sum(axis=1, keepdims=True) + 1e-300)  # P(placed in s | truly in t), at [t, s]
    if not np.linalg.cond(confusion) < WORST_CONDITION:
        raise InputError("A segment is almost never a row's likeliest, so misclassification cannot be corrected for.")
    return placed @ np.linalg.inv(confusion)


@dataclass(frozen=True, eq=False)
class Comparison:
    """`means` and their `errors` are (m, K). `p_value` is that of Wald's test that all segments have the same means."""

    means: Floats
    errors: Floats
    p_value: float


def corrected_means(values: Floats, probabilities: Floats, frequencies: Floats | None = None) -> Comparison:
    """Each segment's mean of `values`, (n,) or (n, m) for a category's indicators. Rows with a gap are left out.

    The errors are the sandwich's, which takes the table of misclassification as known.
    """
    values, weights = np.reshape(values, (len(values), -1)).astype(float), bch_weights(probabilities, frequencies)
    seen = ~np.isnan(values).any(axis=1)
    values, weights, counts = values[seen], weights[seen], 1.0 if frequencies is None else frequencies[seen, None]
    (n, m), k = values.shape, weights.shape[1]
    with np.errstate(divide="ignore", invalid="ignore"):
        sizes = (counts * weights).sum(axis=0)
        weights = weights / np.where(sizes > 0, sizes, np.nan)
    means = values.T @ (counts * weights)
    influences = ((values[:, :, None] - means) * weights[:, None]).reshape(n, m * k)
    covariance = influences.T @ (counts * influences)
    errors = np.sqrt(covariance.diagonal()).reshape(m, k)
    if k == 1 or np.isnan(means).any():
        return Comparison(means, errors, np.nan)
    contrasts = np.kron(np.eye(m), np.diff(np.eye(k), axis=0))
    differences, spread = contrasts @ means.ravel(), contrasts @ covariance @ contrasts.T
    statistic = differences @ np.linalg.pinv(spread, 1e-10, hermitian=True) @ differences
    return Comparison(means, errors, float(chdtrc(np.linalg.matrix_rank(spread, rtol=1e-10), statistic)))
