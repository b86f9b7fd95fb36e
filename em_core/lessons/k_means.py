"""k-means, step by step, and the EM runs that are set beside it."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from em_core.analysis.views.matching import match_groups
from em_core.data.dataset import Dataset
from em_core.data.generators import Component, gaussian_groups
from em_core.engine.result import Result
from em_core.engine.run import run
from em_core.errors import InputError
from em_core.kernels.layout import Floats, Ints
from em_core.kernels.nearest import assign_nearest, move_centres
from em_core.latent.mixture import Mixture

MOST_ITERATIONS = 200
EPS1 = 1e-3

# Each kind of cluster: its groups, and the means that both methods open with.
CLUSTERS = {
    "Round": (
        tuple(Component(150, mean, (1.0, 1.0)) for mean in [(-2.5, -1.5), (2.5, -1.5), (0.0, 2.8)]),
        [(-4.5, -0.5), (-2.5, -3.5), (-3.0, 2.5)],
    ),
    "Stretched": (
        tuple(Component(150, mean, (1.8, 1.8), 0.94) for mean in [(-1.6, 1.6), (0.0, 0.0), (1.6, -1.6)]),
        [(-3.0, 2.0), (0.5, 1.0), (3.0, -1.5)],
    ),
    "Unequal": (
        (
            Component(330, (0.0, 1.0), (1.9, 1.9)),
            Component(60, (-3.6, -3.4), (0.45, 0.45)),
            Component(60, (3.6, -3.4), (0.45, 0.45)),
        ),
        [(0.0, 4.5), (-4.5, -1.0), (4.0, -1.0)],
    ),
}


@dataclass(frozen=True, eq=False)
class KMeansRun:
    """For each iteration from 0: the centres, (iterations, K, d), and each row's nearest, (iterations, n)."""

    centres: Floats
    labels: Ints

    @property
    def n_iter(self) -> int:
        return len(self.centres) - 1


@cache
def clusters(kind: str) -> Dataset:
    """The data of an entry in `CLUSTERS`."""
    frame, truth = gaussian_groups(CLUSTERS[kind][0], seed=0)
    return Dataset.from_frame(f"{kind} clusters", frame, k=len(CLUSTERS[kind][0]), groups=truth)


def k_means(rows: Floats, start: Floats) -> KMeansRun:
    """Lloyd's algorithm in the data's units, until no label changes. A centre without rows stays where it is."""
    columns, centres = np.array(rows.T, float, order="C"), np.array(start, float, order="C")[None]
    labels, distances = np.empty((1, len(rows)), np.int64), np.empty((1, len(rows)))
    path: list[Floats] = []
    labellings: list[Ints] = []
    for _ in range(MOST_ITERATIONS + 1):
        assign_nearest(0, 1, columns, centres, labels, distances)
        path.append(centres[0].copy())
        labellings.append(labels[0].copy())
        if len(path) > 1 and np.array_equal(labellings[-2], labellings[-1]):
            break
        move_centres(columns, np.ones(len(rows)), labels, centres)
    return KMeansRun(np.array(path), np.array(labellings))


def em_from_means(dataset: Dataset, means: Floats, spread: float | None = None) -> Result:
    """EM from equal weights and round components. With `spread`, the weights and that standard deviation are held."""
    start = {"weights": np.full(len(means), 1 / len(means)), "means": means, "covariances": (spread or 1.0) ** 2}
    fixed = None if spread is None else ["weights", "covariances"]
    return run(Mixture(len(means)), dataset.data, start, EPS1, 0.0, MOST_ITERATIONS, fixed=fixed)


def em_after_k_means(dataset: Dataset, ended: KMeansRun) -> Result:
    """EM whose iteration 0 is the M-step of k-means' last labels."""
    if np.bincount(ended.labels[-1], minlength=dataset.k).min() <= dataset.data.shape[1]:
        raise InputError("k-means left a group too few points to give EM a covariance. Try another start.")
    return run(Mixture(ended.centres.shape[1]), dataset.data, ended.labels[-1], EPS1, 0.0, MOST_ITERATIONS)


def agreement(truth: Ints, labels: Ints, k: int) -> float:
    """The share of rows whose label is their true group's, once labels and groups are paired as well as they can be."""
    return float((match_groups(truth, np.eye(k)[labels])[truth] == labels).mean())
