"""A model on the data that it is to be fitted to: the M-step, and the scales that come from the data."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from em_core.caching import cached_property
from em_core.data.facts import Facts
from em_core.families.discrete import lines_of
from em_core.families.observations import Observations
from em_core.findings import Finding
from em_core.kernels.expectation import tally
from em_core.kernels.gaussian_step import Conjugate, derive_gaussians, maximise_gaussians
from em_core.kernels.layout import HEADER, LOG_LIKELIHOOD, LOG_PRIOR, ORIENTATION, UNFITTED, VARIABLE, Floats, Ints
from em_core.kernels.shares import maximise_shares
from em_core.kernels.steps import inherit
from em_core.models.model import Model
from em_core.models.prior import no_prior
from em_core.models.problem import Problem
from em_core.threads import share

EXACT_ROUNDS = 200  # of the M-steps that iterate; they stop sooner once settled
COLLAPSED_BELOW = 1e-3  # a standard deviation, as a share of the least distance between a column's values


class Estimation(Problem):
    """`held` flags the parameters that keep their values. `whole` is the problem that this is a sample of."""

    def __init__(
        self,
        model: Model,
        observations: Observations,
        facts: dict[str, Facts],
        findings: tuple[Finding, ...] = (),
        whole: "Estimation | None" = None,
    ) -> None:
        super().__init__(model, observations)
        self.facts, self.findings, self.whole = facts, findings, whole
        layout = self.layout
        self.gaussian_facts = [facts[name] for name in self.schema.gaussian]
        self.spreads = np.array([fact.spread for fact in self.gaussian_facts])
        self.floors: Floats = whole.floors if whole else self._floors()
        self.rows_passed = observations.n
        self.rows_counted: Ints | None = None  # those of the rows passed whose weight is not 0, if any is
        self.held = np.zeros(layout.end, bool)
        self.rounds = EXACT_ROUNDS
        # How far the objective may fall before that is more than rounding.
        self.rounding = 1e-7 * observations.total_weight + 1e-13 * abs(observations.log_base)
        self.seconds_an_m_step = 1e-9 * layout.k * (300 + 40 * layout.d**2 + layout.d**3)

        self.per_unit = np.ones(layout.end)
        self.means(self.per_unit)[:] = 1 / self.spreads
        self.covariances(self.per_unit)[:] = 1 / np.outer(self.spreads, self.spreads)
        for family, table in self.discrete:
            lines_of(table, self.per_unit)[:] = family.per_unit(facts[family.column].spread)
        self.positive = np.arange(layout.end) < layout.means

    def _floors(self) -> Floats:
        return np.array([(COLLAPSED_BELOW * fact.smallest_step) ** 2 for fact in self.gaussian_facts])

    def varied(self, **changes: Any) -> "Estimation":
        """The same data under a changed model."""
        whole = self.whole and self.whole.varied(**changes)
        return Estimation(replace(self.model, **changes), self.observations, self.facts, self.findings, whole)

    def on(self, observations: Observations) -> "Estimation":
        """The same model and scales on a sample. Points pass freely between the two."""
        return Estimation(self.model, observations, self.facts, self.findings, self.whole or self)

    def subsample(self, size: int, random: np.random.Generator, point: Floats | None = None) -> "Estimation":
        """The problem on about `size` rows, or itself if it is not much larger.

        The rows that `point` explains worst are sure of a place, so that a small, far group is not missed.
        """
        if self.observations.n <= 1.5 * size:
            return self
        rare = np.zeros(0, np.int64)
        if point is not None and self.model.independent_rows:
            log_densities = self.model.summarise(self, point)[0]
            rare = np.argpartition(log_densities[self.observations.slots], size // 50)[: size // 50]
        return self.on(self.model.subsample(self.observations, size, random, rare))

    @cached_property
    def prior(self) -> Conjugate:
        if self.whole:
            return self.whole.prior
        if not (self.model.prior and self.layout.d):
            return no_prior(self.layout.d)
        one_label = np.zeros((1, self.observations.n), np.int64)
        pooled = self._tally(one_label, np.eye(1, self.layout.labels))[0]
        scatter, n = np.tril(self.covariances(pooled)[0]), self.observations.total_weight
        covariance = (scatter + np.tril(scatter, -1).T) / (n - 1 if n >= 2 else n)
        return self.model.prior.conjugate(self.layout.k, self.centres, self.means(pooled)[0].copy(), covariance)

    @cached_property
    def neutral(self) -> Floats:
        """A point that knows only each column's mean and variance: what fills gaps before there is an estimate."""
        points = self.blank_points(1)
        self.means(points)[:] = [fact.mean for fact in self.gaussian_facts] - self.centres
        self.covariances(points)[:] = np.diag(self.spreads**2)
        points[0, UNFITTED], points[0, ORIENTATION] = 1.0, VARIABLE  # so that whole scatters are tallied
        if self.layout.d:
            derive_gaussians(self.layout, no_prior(self.layout.d), points)
        return points[0]

    def tally(self, labels: Ints, shares: Floats) -> Floats:
        """The statistics of responsibilities shares[labels], for labels (starts, n) in stored order."""
        statistics = self._tally(labels, shares)
        lines_of(self.ties, statistics)[:] = self.model.count_ties(self, labels, shares, self.counts(statistics))
        return statistics

    def _tally(self, labels: Ints, shares: Floats) -> Floats:
        statistics = np.zeros((len(labels), self.layout.statistics_size))
        arguments = (self.rows, self.layout, self.neutral, np.ascontiguousarray(labels), shares, statistics)
        share(tally, len(labels), self.seconds_a_pass, *arguments)
        return statistics

    def maximise(self, points: Floats, statistics: Floats) -> Floats:
        """The M-step. Each new point also holds Q before and after, and a fault if a component collapsed."""
        updated = np.zeros(points.shape)
        inherit(points, statistics, updated)
        maximise_shares(self.ties, self.held, statistics, points, updated)
        for family, table in self.discrete:
            family.maximise(table, self.held, statistics, points, updated)
        if self.layout.d:
            settings = (self.layout, self.prior, self.floors, self.rounds, self.held)
            share(maximise_gaussians, len(points), self.seconds_an_m_step, *settings, statistics, points, updated)
        return updated

    def project(self, points: Floats) -> Floats:
        """The nearest points whose covariances have the structure: an M-step that takes them for scatters."""
        layout = self.layout
        if not layout.d or self.structure.code in ("VVV", "V"):
            return self.derive(points)
        statistics = np.zeros((len(points), layout.statistics_size))
        statistics[:, HEADER : layout.end] = points[:, HEADER : layout.end]
        counts = self.counts(statistics)[:, : layout.k]
        counts[:] = np.maximum(lines_of(self.ties, points).mean(axis=1)[:, : layout.k], 1e-12)
        self.covariances(statistics)[:] *= counts[..., None, None]
        projected, points[:, UNFITTED] = points.copy(), 1.0
        self.covariances(projected)[:] = 0.0
        settings = (layout, no_prior(layout.d), np.zeros(layout.d), EXACT_ROUNDS, np.zeros(layout.end, bool))
        maximise_gaussians(0, len(points), *settings, statistics, points, projected)
        return self.derive(projected)

    def log_likelihoods(self, statistics: Floats) -> Floats:
        return statistics[..., LOG_LIKELIHOOD] + self.observations.log_base

    def objectives(self, points: Floats, statistics: Floats) -> Floats:
        """What EM climbs: L, plus the log-prior if there is one."""
        return self.log_likelihoods(statistics) + points[..., LOG_PRIOR]

    def distinct_rows(self, enough: int) -> int:
        """How many different rows there are, counting no further than `enough`."""
        if max(len(fact.grid) for fact in self.facts.values()) >= enough:
            return enough
        table = pd.DataFrame(self.observations.columns, copy=False)
        return min(enough, pd.util.hash_pandas_object(table + 0.0, index=False).nunique())
