"""Choosing a partition: many quick fits, of which the best by three measures wins.

The lowest BIC is the best density, which on real tables spends components on skew and correlation. So a fit is judged
by its partition instead: how well the other fits agree with it, how much it explains, and whether a segment is a scrap.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.stats import entropy

from em_core.caching import cached_property
from em_core.engine.starts import Starter
from em_core.kernels.layout import Floats, Ints
from em_core.limits import MAX_K
from em_core.models.preparation import prepare
from em_core.progress import Progress, pulse
from em_core.segments.candidates import Fit, quick_fits
from em_core.segments.coordinates import OPT, coordinates_of
from em_core.segments.partitions import Partition, agreements
from em_core.segments.preparation import Prepared
from em_core.segments.views import View, views_of

USUAL_K, ROWS_A_SEGMENT = 9, 5
K_MEANS_STARTS = 4
EVIDENCE, BALANCE, OWN_COLUMNS = 0.35, 0.45, 0.02
DECISIVE = 10.0  # in BIC (Kass and Raftery, 1995)


@dataclass(frozen=True, eq=False)
class Ranked:
    fit: Fit
    view: View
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
    def __init__(self, prepared: Prepared, covariance: str | None, noise: bool, seed: int) -> None:
        self.space = coordinates_of(prepared.sample, prepared.modelled, prepared.treatments)
        self.views, self.covariance, self.seed = views_of(prepared, self.space, noise), covariance, seed
        self._fits: dict[int, list[tuple[View, Fit, Partition]]] = {}

    @cached_property
    def _tree(self) -> Floats:
        return linkage(self.space.points, "ward")

    def _ward(self, k: int) -> Ints:
        return fcluster(self._tree, k, "maxclust").astype(np.int64) - 1

    @cached_property
    def ks(self) -> list[int]:
        most = max(min(len(self.space.points) // ROWS_A_SEGMENT, self.views[0].problem.distinct_rows(MAX_K)), 1)
        ks = list(range(1, min(most, USUAL_K) + 1))
        if most > USUAL_K:
            best, peak = -np.inf, 1
            for k in range(2, most + 1):
                pulse()
                if k > max(2 * peak, 2 * USUAL_K):
                    break
                if (evidence := Partition(self.space, self._ward(k)).evidence) > best:
                    best, peak = evidence, k
            ks += [k for k in (peak - 1, peak, peak + 1) if USUAL_K < k <= most]
        return ks

    def _fit(self, k: int) -> list[tuple[View, Fit, Partition]]:
        random, fits = np.random.default_rng([self.seed, k]), []
        starts = self._starts(k, random) if k > 1 else self._ward(1)[None]
        for view in self.views:
            own = quick_fits(view.problem, k, view.structures, starts, random)
            fits += [(view, fit, Partition(self.space, fit.labels)) for fit in own]
            if OPT.get("chain") and view is self.views[0] and own:
                starts = np.array([*starts, *(fit.labels for fit in own[1:])])
        return fits

    def _starts(self, k: int, random: np.random.Generator) -> Ints:
        starter, points = Starter(self.views[0].problem.varied(k=k), random), self.space.points
        whitened, starts = points / points.std(axis=0), [self._ward(k)]
        lead, d = self.space.leading, points.shape[1]
        spaces = [points, *(whitened[:, :w] for w in sorted({min(w, d) for w in OPT.get("widths", lambda k, l, d: [max(l, k + 1)])(k, lead, d)}))]
        if OPT.get("ics"):
            w = whitened[:, :OPT["ics"]]
            r = (w**2).sum(axis=1)
            v, a = np.linalg.eigh((w.T / (r + 1e-3 * w.shape[1])) @ w)
            spaces.append(w @ a[:, ::-1][:, : k - 1])
        for space in spaces:
            columns = np.ascontiguousarray(space.T)
            ends = starter.cluster(columns, starter.spread_rows(OPT.get("km", K_MEANS_STARTS), columns, tries=3), rounds=10)
            members = np.eye(k)[ends]
            between = ((columns @ members) ** 2).sum(axis=1) / np.maximum(members.sum(axis=1), 1)
            starts.append(ends[between.sum(axis=1).argmax()])
        return np.array(starts)

    def ranked(self, ks: list[int], report: Progress) -> list[Ranked]:
        for at, k in enumerate(ks):
            report(sum(ks[:at]) / sum(ks), f"K = {k}")
            if k not in self._fits:
                self._fits[k] = self._fit(k)
        entries = [one for k in ks for one in [e for e in self._fits[k] if e[1].sound] or self._fits[k]]
        sizes = np.array([fit.cell.k for _, fit, _ in entries])
        agree = agreements(np.array([fit.labels for _, fit, _ in entries]))
        weights = (sizes > 1) / sizes + 1e-300
        ranked = []
        for at, (view, fit, partition) in enumerate(entries):
            agreement, evidence = agree[at] @ weights / weights.sum(), partition.evidence
            peers = np.delete(agree[at], at)[np.delete(sizes, at) == sizes[at]]
            balance = entropy(partition.sizes) - np.log(sizes[at])
            score = agreement + EVIDENCE * np.arcsinh(evidence) + BALANCE * balance + OWN_COLUMNS * (view is not self.views[0])
            firmness = peers.mean() if len(peers) else 0.0
            ranked.append(Ranked(fit, view, partition, agreement, firmness, evidence, balance, score))
        return sorted(ranked, key=lambda one: -round(one.score, 6))

    def with_suitable_tails(self, one: Ranked) -> Ranked:
        """With Student's t in place of the Gaussian, if BIC is decisive for it."""
        problem, random = one.view.problem, np.random.default_rng(self.seed)
        if not problem.layout.d or OPT.get("not"):
            return one
        heavy = prepare(replace(problem.model, tails="student"), one.view.sample, None, None, False)
        for fit in quick_fits(heavy, one.k, [one.fit.cell.structure.code], one.fit.labels[None], random):
            if fit.sound and fit.cell.bic < one.fit.cell.bic - DECISIVE:
                return replace(one, fit=fit)
        return one
