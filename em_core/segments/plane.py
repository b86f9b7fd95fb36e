"""The plane in which the segments lie farthest apart."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.linalg import eigh

from em_core.kernels.layout import Floats, Ints
from em_core.segments.partitions import Partition

NAMED = 2  # columns an axis


@dataclass(frozen=True, eq=False)
class Plane:
    """`points` (n, 2) are the table's `rows`, in standard deviations within a segment, and `labels` their segments.

    `axes` names, for each axis, the columns or labels that follow it most closely, with their rank correlations.
    """

    rows: Ints
    points: Floats
    labels: Ints
    axes: tuple[dict[str, float], ...]


def separating_plane(partition: Partition, sample: pd.DataFrame, labels: Ints) -> Plane:
    """Fisher's two leading discriminants. Where the means leave an axis open, it takes the most variance."""
    points, between = partition.space.points, (partition.means.T * partition.sizes / partition.n) @ partition.means
    total = between + partition.within
    directions = eigh(between + 1e-6 * total @ total / total.trace(), partition.within)[1][:, :-3:-1]
    places = np.zeros((len(points), 2))
    places[:, : directions.shape[1]] = points @ directions
    ranks = pd.get_dummies(sample, prefix_sep=": ").astype(float).rank()
    scores = ((ranks - ranks.mean()) / ranks.std(ddof=0)).fillna(0)
    axes = []
    for axis in places.T:
        along = pd.Series(axis).rank().to_numpy() - (len(axis) + 1) / 2
        correlations = scores.T @ along / (len(axis) * (along.std() or 1.0))
        closest = correlations[correlations.abs().nlargest(NAMED).index] if along.any() else correlations[:0]
        sign = -1 if len(closest) and closest.iloc[0] < 0 else 1
        axis *= sign
        axes.append({str(name): sign * float(value) for name, value in closest.items()})
    return Plane(sample.index.to_numpy(), places, labels, tuple(axes))
