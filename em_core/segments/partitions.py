"""Measures of a partition of the rows that do not depend on the model that made it."""

from itertools import combinations

import numpy as np

from em_core.caching import cached_property
from em_core.kernels.layout import Floats, Ints
from em_core.segments.coordinates import Coordinates


def agreements(labellings: Ints) -> Floats:
    """Hubert and Arabie's (1985) adjusted Rand index between each two of (m, n) labellings."""
    n, sizes = labellings.shape[1], labellings.max(axis=1) + 1
    firsts = np.cumsum(sizes) - sizes
    members = np.zeros((n, sizes.sum()), np.float32)
    members[np.arange(n), labellings + firsts[:, None]] = 1
    shared = (members.T @ members).astype(float)
    pairs = np.add.reduceat(np.add.reduceat(shared * (shared - 1) / 2, firsts), firsts, axis=1)
    own = pairs.diagonal()
    expected = np.outer(own, own) / max(n * (n - 1) / 2, 1)
    return (pairs - expected + 1e-9) / ((own[:, None] + own) / 2 - expected + 1e-9)


class Partition:
    """The sizes (k,), means (k, d) and scatters (k, d, d) of the segments that have rows."""

    def __init__(self, space: Coordinates, labels: Ints) -> None:
        self.space, (self.n, self.d) = space, space.points.shape
        members = [space.points[labels == label] for label in np.unique(labels)]
        self.sizes = np.array([len(rows) for rows in members])
        self.means = np.array([rows.mean(axis=0) for rows in members])
        centred = [rows - mean for rows, mean in zip(members, self.means, strict=True)]
        self.scatters = np.array([rows.T @ rows for rows in centred]) + self.sizes[:, None, None] * space.blur
        self.within = self.scatters.sum(axis=0) / self.n

    @property
    def covariances(self) -> Floats:
        """Each segment's own, drawn toward the shared one by a prior that is worth d + 2 rows."""
        return (self.scatters + (self.d + 2) * self.within) / (self.sizes + self.d + 2)[:, None, None]

    @cached_property
    def evidence(self) -> float:
        """The log-likelihood a row that Gaussian segments gain over one Gaussian, after BIC's penalty.

        The labels are paid for too, as in the ICL of Biernacki, Celeux and Govaert (2000). The segments share one
        covariance or have their own, whichever does better.
        """
        n, d, shares = self.n, self.d, self.sizes / self.n
        total = np.linalg.slogdet(self.within + (self.means.T * shares) @ self.means)[1]
        price = (len(shares) - 1) * np.log(n) / (2 * n)
        shared = (total - np.linalg.slogdet(self.within)[1]) / 2
        own = (total - shares @ np.linalg.slogdet(self.covariances)[1]) / 2 - price * d * (d + 1) / 2
        return float(max(shared, own) + shares @ np.log(shares) - price * (d + 1))

    @cached_property
    def separations(self) -> Floats:
        """(k, k): the standard deviations between two means on Fisher's discriminant, less what chance adds."""
        k, covariances = len(self.sizes), self.covariances
        found = np.full((k, k), np.inf)
        for a, b in combinations(range(k), 2):
            step = self.means[b] - self.means[a]
            direction = np.linalg.solve(covariances[a] + covariances[b], step)
            deviation = np.sqrt(covariances[[a, b]] @ direction @ direction).mean() + 1e-300
            # Lachenbruch and Mickey's (1968) unbiased estimate of a squared Mahalanobis distance.
            rows = self.sizes[a] + self.sizes[b] + self.d + 2
            square = (step @ direction / deviation) ** 2 * (rows - self.d - 3) / (rows - 2)
            found[a, b] = found[b, a] = np.sqrt(max(square - self.d * (1 / self.sizes[[a, b]]).sum(), 0))
        return found
