"""Choosing a partition: many quick fits, of which the best by three measures wins.

The lowest BIC is the best density, which on real tables spends components on skew and correlation. So a fit is judged
by its partition instead: how well the other fits agree with it, how much it explains, and whether a segment is a scrap.
"""

from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.stats import entropy

from em_core.caching import cached_property
from em_core.engine.starts import Starter
from em_core.kernels.layout import Floats, Ints
from em_core.latent.mixture import Mixture
from em_core.limits import MAX_K
from em_core.models.estimation import Estimation
from em_core.models.preparation import prepare
from em_core.progress import Progress
from em_core.segments.candidates import Fit, quick_fits
from em_core.segments.coordinates import Coordinates
from em_core.segments.partitions import Partition, agreements

USUAL_K, ROWS_A_SEGMENT = 9, 5
STRUCTURES = ("EEI", "VVI", "EEE", "VEE", "VVV")
STRUCTURES_OF_COMPONENTS = ("EII", "EEE", "VVV")
K_MEANS_STARTS = 6
BALANCE = 0.5


@dataclass(frozen=True, eq=False)
class Ranked:
    fit: Fit
    partition: Partition
    agreement: float
    firmness: float
    evidence: float
    balance: float
    score: float

    @property
    def k(self) -> int:
        return self.fit.cell.k


class Search:
    def __init__(self, problem: Estimation, space: Coordinates, covariance: str | None, seed: int) -> None:
        self.structures = (covariance,) if covariance else STRUCTURES
        self.problem, self.space, self.seed = problem, space, seed
        self._components = prepare(Mixture(1), space.points[:, : space.leading], None, None, drop_dependent=False)
        self._fits: dict[int, list[Fit]] = {}
        self._votes: dict[int, list[Ints]] = {}

    @cached_property
    def _tree(self) -> Floats:
        return linkage(self.space.points, "ward")

    def _ward(self, k: int) -> Ints:
        return fcluster(self._tree, k, "maxclust").astype(np.int64) - 1

    @cached_property
    def ks(self) -> list[int]:
        most = max(min(len(self.space.points) // ROWS_A_SEGMENT, MAX_K, self.problem.distinct_rows(MAX_K)), 1)
        ks = list(range(1, min(most, USUAL_K) + 1))
        if most > USUAL_K:
            best, peak = -np.inf, 1
            for k in range(2, most + 1):
                if k > max(2 * peak, 2 * USUAL_K):
                    break
                if (evidence := Partition(self.space, self._ward(k)).evidence) > best:
                    best, peak = evidence, k
            ks += [k for k in (peak - 1, peak, peak + 1) if USUAL_K < k <= most]
        return ks

    def fit(self, k: int) -> None:
        if k in self._fits:
            return
        random = np.random.default_rng([self.seed, k])
        starts = np.array([self._ward(k), *self._k_means(k, random)]) if k > 1 else self._ward(1)[None]
        views = quick_fits(self._components, k, STRUCTURES_OF_COMPONENTS, starts, random) if k > 1 else []
        self._votes[k] = [fit.labels for fit in views if fit.sound]
        starts = np.array([*starts[:2], *self._votes[k]])
        self._fits[k] = quick_fits(self.problem, k, self.structures, starts, random)

    def _k_means(self, k: int, random: np.random.Generator) -> list[Ints]:
        starter, points = Starter(self._components.varied(k=k), random), np.ascontiguousarray(self.space.points.T)
        labels = starter.cluster(points, starter.spread_rows(K_MEANS_STARTS, points, tries=3), rounds=10)
        best = min(labels, key=lambda labels: Partition(self.space, labels).within.trace())
        return [best, *starter.cluster(starter.whitened, starter.random_rows(3), rounds=2)]

    def ranked(self, ks: list[int], report: Progress) -> list[Ranked]:
        for at, k in enumerate(ks):
            report(sum(ks[:at]) / sum(ks), f"K = {k}")
            self.fit(k)
        fits = [fit for k in ks for fit in self._fits[k] if fit.sound or not any(f.sound for f in self._fits[k])]
        votes = [(k, labels) for k in ks for labels in self._votes[k]]
        sizes = np.array([fit.cell.k for fit in fits] + [k for k, _ in votes])
        agree = agreements(np.array([fit.labels for fit in fits] + [labels for _, labels in votes]))
        weights = (sizes > 1) / sizes + 1e-300
        ranked = []
        for at, fit in enumerate(fits):
            partition, k = Partition(self.space, fit.labels), fit.cell.k
            agreement, evidence = agree[at] @ weights / weights.sum(), partition.evidence
            peers = np.delete(agree[at], at)[np.delete(sizes, at) == k]
            balance = entropy(partition.sizes) - np.log(k)
            score = agreement + np.arcsinh(evidence) + BALANCE * balance
            ranked.append(
                Ranked(fit, partition, agreement, peers.mean() if len(peers) else 0.0, evidence, balance, score)
            )
        return sorted(ranked, key=lambda one: -round(one.score, 6))
