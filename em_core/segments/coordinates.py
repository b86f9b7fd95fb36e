"""The rows as points in one space, whatever their columns' kinds, where any two partitions can be compared."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import eigh

from em_core.kernels.layout import Floats
from em_core.progress import pulse
from em_core.segments.derived import Summary, free_name
from em_core.segments.scales import BETWEEN_LEVELS, Circle, Dummies, Line, Scale, spelled
from em_core.segments.treatments import Treatment

MOST_AXES, ROWS_AN_AXIS = 25, 8
FARTHEST = 0.005  # the share of the values at each end that is pulled in, so that no outlier makes an axis
RIDGE = 0.002  # of an axis's mean variance: what stands in for the rounding of continuous columns


@dataclass(frozen=True, eq=False)
class Coordinates:
    """`points` (n, d) are the `summary`'s components, of which the first `leading` vary more than a column does.

    `blur` (d, d) is the covariance that rounding and gaps hide. Added to a segment's own, it leaves nothing to be
    gained by splitting on a category alone.
    """

    summary: Summary
    points: Floats
    blur: Floats
    leading: int


def line_of(values: Floats, treatment: Treatment) -> Line:
    seen = np.sort(values[~np.isnan(values)])
    outer = round(FARTHEST * (len(seen) - 1))
    low, high = seen[[outer, -1 - outer] if seen[outer] < seen[-1 - outer] else [0, -1]].tolist()
    power = treatment.power if treatment.pile is None else None
    shift = -low if power is None else treatment.shift
    line = Line(low, high, power, shift, high + shift, 1.0, treatment.levels)
    return replace(line, unit=float(line(seen).std()))


def principal_axes(scores: Floats) -> tuple[Floats, Floats]:
    """The variances and directions (columns, axes) of as many leading components as the rows can support."""
    n, width = scores.shape
    count = min(MOST_AXES, max(n // ROWS_AN_AXIS, 2), width, n)
    products = scores.T @ scores if width <= n else scores @ scores.T
    squares, vectors = eigh(products, subset_by_index=[len(products) - count, len(products) - 1])
    kept = np.flatnonzero(squares > 1e-9 * squares[-1])[::-1]
    axes = vectors[:, kept] if width <= n else scores.T @ vectors[:, kept] / np.sqrt(squares[kept])
    return squares[kept] / n, axes * np.where(((scores @ axes) ** 3).sum(axis=0) < 0, -1, 1)


def coordinates_of(sample: pd.DataFrame, treatments: Sequence[Treatment], taken: Collection[str]) -> Coordinates:
    """The components get names that are not `taken`."""
    scales, columns, blurs = zip(*(_scored(sample[one.column], one) for one in treatments), strict=True)
    scores = np.vstack(columns).T
    variances, axes = principal_axes(scores)
    blur = (axes.T * np.concatenate(blurs)) @ axes + RIDGE * variances.mean() * np.eye(len(variances))
    leading = int((variances > scores.var(axis=0).sum() / len(treatments)).sum())
    names = tuple(free_name(f"Summary {at + 1}", taken) for at in range(len(variances)))
    summary = Summary(names, tuple(one.column for one in treatments), scales, tuple(map(tuple, axes.tolist())))
    return Coordinates(summary, scores @ axes, blur, max(leading, min(2, len(variances))))


def _scored(column: pd.Series, treatment: Treatment) -> tuple[Scale, Floats, Floats]:
    """A column's scale, its scores with 0 in gaps, and the variance that is hidden in each."""
    pulse()
    scale: Any
    if treatment.levels:
        positions = pd.Index(treatment.levels).get_indexer(pd.Index(column, dtype=object))
        values, hidden = np.where(positions < 0, np.nan, positions).astype(float), 0.0
        scale = line_of(values, treatment)
    elif treatment.nominal:
        codes, levels = pd.factorize(column)
        values, hidden = np.where(codes < 0, np.nan, codes), BETWEEN_LEVELS**2 / 12
        scale = Dummies(tuple(map(spelled, levels.tolist())), (0.0,) * len(levels))
    else:
        values, hidden = column.to_numpy(float), 0.0
        scale = Circle(treatment.period) if treatment.period else line_of(values, treatment)
    seen = ~np.isnan(values)
    scores = scale(values)
    means = scores[:, seen].mean(axis=1)
    if isinstance(scale, Line):  # Sheppard's correction, for the step at each value that repeats
        distinct, counts = np.unique(scores[0, seen], return_counts=True)
        hidden = float(np.gradient(distinct) ** 2 @ (counts - 1)) / seen.sum() / 12
    scores = np.where(seen, scores - means[:, None], 0.0)
    in_gaps = (1 / seen.mean() - 1) * (scores**2).mean(axis=1)
    return replace(scale, means=tuple(means.tolist())), scores, hidden + in_gaps
