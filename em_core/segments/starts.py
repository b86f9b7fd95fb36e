"""First partitions of the rows, made in several geometries, since groups that one hides another shows."""

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import fcluster, linkage

from em_core.engine.starts import Starter
from em_core.kernels.layout import Floats, Ints
from em_core.segments.coordinates import Coordinates

TRIES, ROUNDS = 4, 10  # of k-means in each geometry


class FirstPartitions:
    def __init__(self, space: Coordinates) -> None:
        self.space, self._tree = space, linkage(space.points, "ward")
        self._whitened = space.points / space.points.std(axis=0)

    def ward(self, k: int) -> Ints:
        return fcluster(self._tree, k, "maxclust").astype(np.int64) - 1

    def varied(self, starter: Starter) -> Ints:
        """(starts, n): Ward's, and k-means of the points as they are and of some leading axes whitened."""
        k, points = starter.k, self.space.points
        if k == 1:
            return self.ward(1)[None]
        widths = sorted({min(width, points.shape[1]) for width in (self.space.leading, k + 1, 2 * k + 2)})
        geometries = [points, *(self._whitened[:, :width] for width in widths)]
        starts = [self.ward(k), *(_k_means(starter, np.ascontiguousarray(each.T)) for each in geometries)]
        return np.array(list({pd.factorize(labels)[0].tobytes(): labels for labels in starts}.values()))


def _k_means(starter: Starter, columns: Floats) -> Ints:
    ends = starter.cluster(columns, starter.spread_rows(TRIES, columns, tries=3), ROUNDS)
    members = np.eye(starter.k)[ends]
    between = ((columns @ members) ** 2).sum(axis=1) / np.maximum(members.sum(axis=1), 1)
    return ends[between.sum(axis=1).argmax()]
