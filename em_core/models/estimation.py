"""A model on the data that it is to be fitted to: the M-step, and the scales that come from the data."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from em_core.caching import cached_property
from em_core.data.facts import Facts
from em_core.errors import InputError
from em_core.families.family import COLLAPSED_BELOW, Site
from em_core.families.gaussian import seconds_an_m_step
from em_core.families.observations import Observations
from em_core.families.prior import Conjugate, Prior, no_prior
from em_core.findings import Finding
from em_core.kernels import layout as views
from em_core.kernels.layout import VARIABLE, Flags, Floats, Ints, constraints, log_priors, masses_of, unfitted
from em_core.kernels.probabilities import maximise_probabilities
from em_core.kernels.steps import inherit
from em_core.latent.model import Model
from em_core.models.problem import Problem

EXACT_ROUNDS = 200  # of the M-steps that iterate; they stop sooner once settled


class Estimation(Problem):
    """`fixed` flags the parameters that keep their values. `whole` is the problem that this is a sample of."""

    expects_likelihood = True
    """Whether L is a by-product of the E-step."""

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
        self.rows_passed = observations.n
        self.rows_counted: Ints | None = None  # those of the rows passed whose weight is not 0, if any is
        self.rounds = EXACT_ROUNDS
        # How far the objective may fall before that is more than rounding.
        self.rounding = 1e-7 * observations.total_weight + 1e-13 * abs(observations.log_base)
        self.seconds_an_m_step = seconds_an_m_step(layout)

        self.fixed, self.norm_factors = np.zeros(layout.end, bool), np.ones(layout.end)
        self.bounds = np.zeros((2, layout.end))
        for family, site in self.sites:
            site.fixed, site.facts = self.fixed, [facts[name] for name in family.columns]
            site.floors = (
                np.array([0.0 if family.discrete else COLLAPSED_BELOW * f.smallest_step for f in site.facts]) ** 2
            )
        for parameter, factor, site in self.emitting:
            site.slots[parameter.name].of(self.norm_factors)[:] = factor.norm_factors(site, parameter)
        for parameter, slot in self.slots:
            slot.of(self.bounds).T[:] = parameter.bounds
        self.prior: Conjugate = no_prior(layout.d)
        if model.prior:
            self._take_prior(model.prior)

    @cached_property
    def squarem_bounds(self) -> Floats:
        """Probabilities that sum to one may pass 1, since only their ratios matter to the E-step that follows."""
        bounds = self.bounds.copy()
        self.mixing.of(bounds[1])[:] = np.inf
        for parameter, slot in self.slots:
            if parameter.domain.simplex:
                slot.of(bounds[1])[:] = np.inf
        return bounds

    def varied(self, **changes: Any) -> "Estimation":
        """The same data under a changed model."""
        whole = self.whole and self.whole.varied(**changes)
        return type(self)(replace(self.model, **changes), self.observations, self.facts, self.findings, whole)

    def on(self, observations: Observations) -> "Estimation":
        """The same model and scales on a sample. Vectors pass freely between the two."""
        return type(self)(self.model, observations, self.facts, self.findings, self.whole or self)

    def subsample(self, size: int, random: np.random.Generator, vector: Floats | None = None) -> "Estimation":
        """The problem on about `size` rows, or itself if it is not much larger.

        The rows that `vector` explains worst are sure of a place, so that a small, far group is not missed.
        """
        if self.observations.n <= 1.5 * size:
            return self
        rare = np.zeros(0, np.int64)
        if vector is not None and self.model.independent_rows:
            log_densities = self.summarise(vector)[0]
            rare = np.argpartition(log_densities[self.observations.slots], size // 50)[: size // 50]
        if (known := self.observations.known) is not None:  # they say which component is which
            labelled = (np.flatnonzero(known[self.observations.slots] == k) for k in range(self.layout.k))
            rare = np.union1d(rare, np.concatenate([random.permutation(rows)[: size // 50] for rows in labelled]))
        return self.on(self.model.subsample(self.observations, size, random, rare))

    def _take_prior(self, prior: Prior) -> None:
        """A continuous column that is not a measurement lends each component one row of its average statistics."""
        one_label, n = np.zeros((1, self.observations.n), np.int64), self.observations.total_weight
        pooled = self.accumulate(one_label, np.eye(1, self.layout.labels), self.neutral)[0]
        if self.whole:
            self.prior = self.whole.prior
        elif self.layout.d:
            scatter = np.tril(self.covariances(pooled)[0])
            covariance = (scatter + np.tril(scatter, -1).T) / (n - 1 if n >= 2 else n)
            self.prior = prior.conjugate(self.layout.k, self.centres, self.means(pooled)[0].copy(), covariance)
        for family, site in self.sites:
            site.prior, site.pseudo_sums = self.prior, 0.0 if family.discrete else site.table.of(pooled)[0] / n

    @cached_property
    def neutral(self) -> Floats:
        """A vector that knows only each column's mean and variance, and fills gaps before there is an estimate."""
        vectors = self.blank_vectors(1)
        self.means(vectors)[:] = [fact.mean for fact in self.gaussian_facts] - self.centres
        self.covariances(vectors)[:] = np.diag(self.spreads**2)
        unfitted(vectors)[:], constraints(vectors)[:] = 1.0, VARIABLE  # so that whole scatters are summed
        for family, site in self.sites:
            family.derive(site, vectors)
        return vectors[0]

    def fix(self, fixed: Any) -> int:
        """Keep parameters at their values, given as names or {name: True, or a flag a component}. Returns how many."""
        if not isinstance(fixed, Mapping):
            fixed = dict.fromkeys([fixed] if isinstance(fixed, str) or not isinstance(fixed, Iterable) else fixed, True)
        k, noun = self.layout.k, self.model.noun
        if unknown := [name for name in fixed if name not in self.parameter_names]:
            raise InputError(f"“{unknown[0]}” cannot be fixed. The parameters are {', '.join(self.parameter_names)}.")
        if any(
            each.name in fixed for factor, _ in self.covariates for each in (*self.model.parameters, *factor.parameters)
        ):
            raise InputError("With covariates, the weights and log-odds are one regression, so none can be fixed.")
        for each, slot in self.slots:
            flags = np.asarray(fixed.get(each.name, False))
            cell_by_cell = [] if each.symmetric or each.domain.simplex else [slot.shape]
            if flags.dtype != bool or flags.shape not in [(), (k,), *cell_by_cell]:
                raise InputError(f"To fix the {each.name}, give True, or True or False for each of the {k} {noun}s.")
            slot.of(self.fixed).T[...] = flags.T if each.component_axes else flags.any()
        return self.n_free(self.fixed)

    def statistics_of(self, labels: Ints, choices: Floats) -> Floats:
        """The statistics of responsibilities choices[labels], for labels (starts, n) in stored order."""
        statistics = self.accumulate(labels, choices, self.neutral)
        self.mixing.of(statistics)[:] = self.model.count_mixing(self, labels, choices, self.counts(statistics))
        return statistics

    def maximise(self, vectors: Floats, statistics: Floats) -> Floats:
        """The M-step. Each new vector also holds Q before and after, and a fault if a component collapsed."""
        updated = np.zeros(vectors.shape)
        inherit(vectors, statistics, updated)
        maximise_probabilities(self.mixing, self.fixed, statistics, vectors, updated)
        for family, site in self.estimated:
            family.maximise(site, self.rounds, statistics, vectors, updated)
        return updated

    def project(self, vectors: Floats) -> Floats:
        """The nearest vectors whose covariances have the structure: an M-step that takes them for scatters."""
        layout = self.layout
        if not layout.d or self.structure.code in ("VVV", "V"):
            return self.derive(vectors)
        statistics = np.zeros((len(vectors), layout.statistics_size))
        counts = np.maximum(self.mixing.of(vectors).mean(axis=1)[:, : layout.k], 1e-12)
        self.counts(statistics)[:, : layout.k] = masses_of(layout, statistics)[:] = counts
        self.means(statistics)[:] = self.means(vectors)
        self.covariances(statistics)[:] = self.covariances(vectors) * counts[..., None, None]
        projected, unfitted(vectors)[:] = vectors.copy(), 1.0
        self.covariances(projected)[:] = 0.0
        family, site = self.sites[0]
        unbound = replace(site, prior=no_prior(layout.d), floors=0 * site.floors, fixed=np.zeros(layout.end, bool))
        family.maximise(unbound, EXACT_ROUNDS, statistics, vectors, projected)
        return self.derive(projected)

    def is_admissible(self, vectors: Floats, statistics: Floats) -> Flags:
        """For each vector, whether every component has rows, and no family finds it spurious."""
        if self.layout.k == 1:
            return np.ones(len(vectors), bool)
        sizes, weights = self.counts(statistics)[:, : self.layout.k], self.observations.weights

        def overlap_elsewhere(own: Site, start: Ints, component: Ints) -> Floats:
            others = [f.overlap(site, vectors[start], component) for f, site in self.sites if site is not own]
            return np.prod([np.ones(sizes[start].shape), *others], axis=0)

        spurious = sizes < 0.5 * (1.0 if weights is None else weights.min())
        for family, site in self.sites:
            spurious |= family.spurious(
                site, vectors, sizes, self.observations.total_weight, partial(overlap_elsewhere, site)
            )
        return spurious.sum(axis=1) == 0

    def in_domain(self, vectors: Floats) -> Flags:
        """For each vector, whether it describes a distribution."""
        theta, (low, high) = (views.theta_of(self.layout, each) for each in (vectors, self.bounds))
        return (views.faults(vectors) == 0) & ((theta >= low) & (theta <= high)).all(axis=1)

    def q(self, vectors: Floats, statistics: Floats) -> Floats:
        """Q at each vector, up to a constant, under one row of statistics. It is a by-product of the M-step."""
        return views.q_before(self.maximise(vectors, np.repeat(statistics, len(vectors), axis=0)))

    def squared_steps(self, old: Floats, new: Floats) -> dict[str, float]:
        """‖Δθ‖², split by the parameters' names."""
        squares = (views.header_and_theta(self.layout, new - old) * self.norm_factors) ** 2
        return {
            name: sum(float(slot.of(squares).sum()) for each, slot in self.slots if each.name == name)
            for name in self.parameter_names
        }

    def log_likelihoods(self, statistics: Floats) -> Floats:
        return views.log_likelihoods(statistics) + self.observations.log_base

    def log_likelihood_at(self, vector: Floats, statistics: Floats) -> float:
        return float(self.log_likelihoods(statistics))

    def objectives(self, vectors: Floats, statistics: Floats) -> Floats:
        """What EM climbs: L, plus the log-prior if there is one."""
        return self.log_likelihoods(statistics) + log_priors(vectors)

    def distinct_rows(self, enough: int) -> int:
        """How many different rows there are, counting no further than `enough`."""
        if max(len(fact.grid) for fact in self.facts.values()) >= enough:
            return enough
        table = pd.DataFrame(self.observations.columns, copy=False)
        return min(enough, pd.util.hash_pandas_object(table + 0.0, index=False).nunique())
