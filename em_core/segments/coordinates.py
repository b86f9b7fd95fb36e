"""The rows as points in one space, whatever their columns' kinds, where any two partitions can be compared."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.linalg import eigh

from em_core.kernels.layout import Floats
from em_core.segments.derived import Scale
from em_core.segments.treatments import Treatment

MOST_AXES, ROWS_AN_AXIS = 25, 8
FARTHEST = 0.005  # the share of the values at each end that is pulled in, so that no outlier makes an axis
RANGE = 4.0  # of a column of numbers, whose standard deviation is then about 1
BETWEEN_LEVELS = 2.0  # so that an even category of two levels has a standard deviation of 1 too
RIDGE = 0.002  # of an axis's mean variance: what stands in for the rounding of continuous columns


@dataclass(frozen=True, eq=False)
class Coordinates:
    """`points` (n, d) are principal components, of which the first `leading` have more variance than a column has.

    `blur` (d, d) is the covariance that rounding and gaps hide. Added to a segment's own, it leaves nothing to be
    gained by splitting on a category alone.
    """

    points: Floats
    blur: Floats
    leading: int


def scale_of(values: Floats, treatment: Treatment) -> Scale:
    """By the range, which favours columns with two humps and not those with a few odd rows (Milligan and Cooper, 1988)."""
    seen = values[~np.isnan(values)]
    low, high = np.quantile(seen, [FARTHEST, 1 - FARTHEST], method="nearest")
    low, high = (low, high) if low < high else (seen.min(), seen.max())
    scale = Scale(float(low), float(high), treatment.power if treatment.pile is None else None, treatment.shift, 0.0, 1.0)
    transformed = scale(seen)
    return replace(scale, mean=float(transformed.mean()), unit=float(np.ptp(transformed)) / RANGE or 1.0)


def principal_axes(scores: Floats) -> tuple[Floats, Floats]:
    """The variances and directions (columns, axes) of as many leading components as the rows can support."""
    n, width = scores.shape
    count = min(MOST_AXES, max(n // ROWS_AN_AXIS, 2), width, n)
    products = scores.T @ scores if width <= n else scores @ scores.T
    squares, vectors = eigh(products, subset_by_index=[len(products) - count, len(products) - 1])
    kept = np.flatnonzero(squares > 1e-9 * squares[-1])[::-1]
    axes = vectors[:, kept] if width <= n else scores.T @ vectors[:, kept] / np.sqrt(squares[kept])
    return squares[kept] / n, axes * np.where(((scores @ axes) ** 3).sum(axis=0) < 0, -1, 1)


def coordinates_of(sample: pd.DataFrame, treatments: Sequence[Treatment]) -> Coordinates:
    parts = [_scores(sample[treatment.column], treatment) for treatment in treatments]
    scores = np.hstack([scores for scores, _ in parts])
    blurs = np.concatenate([np.full(scores.shape[1], blur) for scores, blur in parts])
    variances, axes = principal_axes(scores)
    blur = (axes.T * blurs) @ axes + RIDGE * variances.mean() * np.eye(len(variances))
    leading = int((variances > scores.var(axis=0).sum() / len(parts)).sum())
    return Coordinates(scores @ axes, blur, max(leading, min(2, len(variances))))


def _scores(column: pd.Series, treatment: Treatment) -> tuple[Floats, float]:
    """A column's centred scores, with 0 in gaps, and the variance hidden in each."""
    seen = column.notna().to_numpy()
    if treatment.nominal:
        codes = pd.factorize(column)[0]
        scores, hidden = BETWEEN_LEVELS / 2**0.5 * (codes[:, None] == np.arange(codes.max() + 1)), BETWEEN_LEVELS**2 / 12
    elif treatment.period:
        angles = column.to_numpy(float) * 2 * np.pi / treatment.period
        scores, hidden = np.column_stack([np.cos(angles), np.sin(angles)]), 0.0
    else:
        values = column.to_numpy(float)
        scores = scale_of(values, treatment)(values)[:, None]
        distinct, counts = np.unique(scores[seen], return_counts=True)
        # Sheppard's correction, for the step at each value that repeats.
        hidden = float(np.gradient(distinct) ** 2 @ (counts - 1)) / seen.sum() / 12 if len(distinct) > 1 else 0.0
    scores = np.where(seen[:, None], scores - scores[seen].mean(axis=0), 0.0)
    return scores, hidden + (1 - seen.mean()) * (scores[seen] ** 2).mean()
