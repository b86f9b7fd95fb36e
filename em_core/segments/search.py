"""Choosing a partition: many quick fits, of which the best by three measures wins.

The lowest BIC is the best density, which on real tables spends components on skew and correlation. So a fit is judged
by its partition instead: how well the other fits agree with it, how much it explains, and whether a segment is a scrap.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.stats import entropy

from em_core.analysis.choosing.separation import APART
from em_core.caching import cached_property
from em_core.engine.starts import Starter
from em_core.kernels.layout import Ints
from em_core.limits import MAX_K
from em_core.models.preparation import prepare
from em_core.progress import Progress, portion, pulse
from em_core.segments.candidates import Fit, quick_fits
from em_core.segments.coordinates import coordinates_of
from em_core.segments.partitions import Partition, agreements
from em_core.segments.preparation import Prepared
from em_core.segments.starts import FirstPartitions
from em_core.segments.views import View, views_of

USUAL_K, EVERY_K_UP_TO, ROWS_A_SEGMENT = 9, 12, 5
LEADING = 2  # the Ks, and the starts for each, that a costly view gets
EVIDENCE, BALANCE = 0.5, 0.5  # their weights in the score, beside the agreement's 1
GAPS = 0.1  # the bonus for a K with more evidence than the leader, and a gap around every segment
UNEVEN = -0.25  # a balance, as of two segments of 84% and 16%; below it, gaps may only cut off outliers
NEAR_TIE = 0.02  # in the score: it goes to the model that is truer to the columns
DECISIVE = 10.0  # in BIC (Kass and Raftery, 1995)


class Entry(NamedTuple):
    view: View
    fit: Fit
    partition: Partition


@dataclass(frozen=True, eq=False)
class Ranked:
    """`agreement` is with all the other fits, and `firmness` with those of the same K."""

    view: View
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
    def __init__(self, prepared: Prepared, covariance: str | None, noise: bool, seed: int) -> None:
        self.space = coordinates_of(prepared.sample, prepared.modelled, prepared.treatments)
        self.views, self.seed = views_of(prepared, self.space, covariance, noise), seed
        self._first = FirstPartitions(self.space)
        self._starts: dict[int, Ints] = {}
        self._entries: dict[tuple[int, View], list[Entry]] = {}

    @cached_property
    def ks(self) -> list[int]:
        """The usual ones, and those around the peak of the evidence for Ward's partitions, if that lies beyond."""
        most = max(min(len(self.space.points) // ROWS_A_SEGMENT, self.views[0].problem.distinct_rows(MAX_K)), 1)
        best, peak, k = -np.inf, 1, 2
        while most > USUAL_K and k <= min(2 * max(peak, USUAL_K), most):
            pulse()
            if (evidence := Partition(self.space, self._first.ward(k)).evidence) > best:
                best, peak = evidence, k
            k += 1
        return [k for k in range(1, most + 1) if k <= min(max(USUAL_K, peak + 1), EVERY_K_UP_TO) or abs(k - peak) <= 1]

    def ranked(self, asked: int | None, report: Progress) -> list[Ranked]:
        """Best first. A costly view is fitted only for the Ks that lead in the others, and for the one `asked` for."""
        ks = sorted({*self.ks, asked or 1})
        cheap = [view for view in self.views if not view.is_costly]
        ranked = self._ranked(dict.fromkeys(ks, cheap), portion(report, 0.0, 0.7))
        if len(cheap) == len(self.views):
            return ranked
        leading = [*dict.fromkeys(one.k for one in ranked if one.k > 1 and one.k in self.ks)][:LEADING]
        views = {k: self.views if k in (1, asked, *leading) else cheap for k in ks}
        return self._ranked(views, portion(report, 0.7, 1.0))

    def _ranked(self, views: dict[int, list[View]], report: Progress) -> list[Ranked]:
        """A K has fits with a spurious component only if it has no others."""
        entries: list[Entry] = []
        for k in views:
            report(sum(each for each in views if each < k) / sum(views), f"K = {k}")
            own = [entry for view in views[k] for entry in self._fitted(k, view)]
            entries += [entry for entry in own if entry.fit.sound] or own
        return sorted(_scored(entries), key=lambda one: (not one.view.wanted, -round(one.score, 6)))

    def _fitted(self, k: int, view: View) -> list[Entry]:
        random = np.random.default_rng([self.seed, k])
        if k not in self._starts:
            self._starts[k] = self._first.varied(Starter(self.views[0].problem.varied(k=k), random))
        if (k, view) not in self._entries:
            starts = self._starts[k]
            if view.is_costly:
                starts = np.array(sorted(starts, key=lambda labels: -Partition(self.space, labels).evidence)[:LEADING])
            fits = quick_fits(view.problem, k, view.structures_for(k), starts, random)
            self._entries[k, view] = [Entry(view, fit, Partition(self.space, fit.labels)) for fit in fits]
        return self._entries[k, view]

    def numbering(self, fit: Fit) -> Ints:
        """The order of the segments: the largest first."""
        return np.argsort(-fit.params.weights.round(6), kind="stable")

    def names(self, k: int) -> tuple[str, ...]:
        return tuple(f"Segment {number + 1}" for number in range(k))

    def refined(self, one: Ranked, ranked: list[Ranked]) -> Ranked:
        """With each of its view's refinements for which BIC is decisive, if the partition is no worse for it."""
        view, random = one.view, np.random.default_rng(self.seed)
        others = [Entry(other.view, other.fit, other.partition) for other in ranked if other is not one]
        for change in view.refinements:
            problem = prepare(replace(one.fit.model, **change), view.sample, None, None, drop_dependent=False)
            for fit in quick_fits(problem, one.k, [one.fit.cell.structure.code], one.fit.labels[None], random):
                if fit.sound and fit.cell.bic < one.fit.cell.bic - DECISIVE:
                    rival = _scored([Entry(view, fit, Partition(self.space, fit.labels)), *others])[0]
                    one = rival if rival.score > one.score - NEAR_TIE else one
        return one


def _scored(entries: list[Entry]) -> list[Ranked]:
    """The fits of each K above 1 share a vote of 1/K. That favours few segments, so gaps between more earn a bonus."""
    ks = np.array([entry.fit.cell.k for entry in entries])
    agree, votes = agreements(np.array([entry.fit.labels for entry in entries])), (ks > 1) / ks / np.bincount(ks)[ks]
    scored = []
    for at, entry in enumerate(entries):
        agreement, evidence = agree[at] @ votes / (votes.sum() or 1.0), entry.partition.evidence
        peers, balance = (
            np.delete(agree[at], at)[np.delete(ks, at) == ks[at]],
            entropy(entry.partition.sizes) - np.log(ks[at]),
        )
        score = agreement + EVIDENCE * np.arcsinh(evidence) + BALANCE * balance - NEAR_TIE * entry.view.is_partial
        scored.append(Ranked(*entry, agreement, peers.mean() if len(peers) else 0.0, evidence, balance, score))
    leader = max(scored, key=lambda one: one.score if one.k > 1 else -np.inf)
    clearer = sorted((one for one in scored if one.evidence > leader.evidence), key=lambda one: -one.evidence)
    parted = next((one.k for one in clearer if one.k > 1 and _has_gaps(one)), None)
    return [replace(one, score=one.score + GAPS) if one.k == parted else one for one in scored]


def _has_gaps(one: Ranked) -> bool:
    return one.evidence > 0 and one.balance > UNEVEN and one.partition.separations.min() >= APART
