"""Covariates on the mixing weights (Dayton and Macready, 1988): wₖ(z) ∝ wₖ exp(aₖ + bₖ · (z − z̄)).

The exponent is features times parameters, so to the E-step it is one more factor of a component's density. The sum that
normalises it is the same for all components: it changes no responsibility, and is taken off L afterwards. The weights
wₖ keep their usual M-step, so they remain the average shares, and the offsets aₖ make up the difference.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import log_softmax, logsumexp

from em_core.caching import cached_property
from em_core.families.design import Design
from em_core.families.family import Factor, Site
from em_core.families.parameter import Parameter
from em_core.families.params import Params
from em_core.families.univariate import MOST_HALVINGS, Feature, finite_log
from em_core.kernels.layout import (
    BLOCK,
    Flags,
    Floats,
    in_blocks,
    log_mixing_weights,
    q_after,
    q_before,
)
from em_core.kernels.logit import normalisers
from em_core.threads import parallel_for

NEWTON = r"\text{a Newton step on } \textstyle\sum_n \sum_j r_{nj} \ln w_j(z_n)"
LONGEST_STEP = 5.0  # in log-odds a standard deviation; where a covariate separates the components, Newton's has no end


@dataclass(frozen=True)
class Covariates(Factor):
    """Only differences between components matter, so the M-step keeps each column of parameters centred on 0.

    A gap in a covariate counts as its mean.
    """

    design: Design

    density = r"w_k(z) \propto w_k \exp\bigl(a_k + b_k^\top (z - \bar z)\bigr)"

    @property
    def given(self) -> Design:
        return self.design

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        return (
            Parameter("offsets", "Offset", "a", update=NEWTON, initial=0.0),
            Parameter("log_odds", "Log-odds", "b", update=NEWTON, axes=(self.design.terms,), initial=0.0),
        )

    def n_free(self, site: Site, parameter: Parameter, among: Flags) -> int:
        return parameter.n_free(among[1:]) if parameter.axes else 0

    def norm_factors(self, site: Site, parameter: Parameter) -> Any:
        return self.design.spreads if parameter.axes else 1.0

    def log_weights(self, params: Params, terms: Floats) -> Floats:
        """ln wₖ(z), (..., n, k), for standardised terms (terms, n)."""
        slopes = (params.log_odds * self.design.spreads) @ np.nan_to_num(terms)
        return log_softmax((finite_log(params.weights) + params.offsets)[..., None] + slopes, axis=-2).mT

    # The E-step

    def features(self, site: Site) -> list[Feature]:
        return list(enumerate(_with_ones(site.terms)))

    def patterns(self, site: Site, weights: Floats) -> Floats:
        """The distinct rows of terms, and then how many rows each stands for, (blocks, terms + 2, BLOCK)."""
        terms = _with_ones(site.terms)
        codes, distinct = pd.factorize(pd.util.hash_pandas_object(pd.DataFrame(terms.T, copy=False), index=False))
        lines, blocks = np.empty((len(terms) + 1, len(distinct))), -(-len(distinct) // BLOCK)
        lines[:-1, codes], lines[-1] = terms, np.bincount(codes, weights)
        return np.stack([in_blocks(line, np.zeros((blocks, BLOCK))) for line in lines], axis=1)

    def natural_parameters(self, site: Site, vectors: Floats) -> Floats:
        """(..., k, 1 + terms): the offsets, and the log-odds of the standardised terms."""
        offsets, log_odds = (slot.of(vectors) for slot in site.slots.values())
        return np.concatenate([offsets[..., None], log_odds * self.design.spreads], axis=-1)

    def exponents(self, site: Site, vector: Floats) -> Floats:
        """(k, n): what the covariates add to each stored row's scores."""
        return self.natural_parameters(site, vector) @ _with_ones(site.terms)

    def log_normalisers(self, site: Site, vector: Floats) -> Floats:
        """What each stored row's scores are too high by."""
        return logsumexp(self._logits(site, vector) @ _with_ones(site.terms), axis=0)

    def total_log_normalisers(self, site: Site, vectors: Floats) -> Floats:
        return _normalisers(site, self._logits(site, vectors))[0]

    def _logits(self, site: Site, vectors: Floats) -> Floats:
        logits = self.natural_parameters(site, vectors)
        logits[..., 0] += log_mixing_weights(site.layout, vectors)
        return logits

    # The M-step

    def derive(self, site: Site, vectors: Floats) -> None:
        """Nothing is kept beside θ."""

    def maximise(self, site: Site, rounds: int, statistics: Floats, vectors: Floats, updated: Floats) -> None:
        """One Newton step of the multinomial logit of the responsibilities, halved until it raises Q."""
        sums, old = site.table.of(statistics), self._logits(site, vectors)
        before, moments = _normalisers(site, old, with_moments=True)
        step, bar = _newton_step(sums, moments), (sums * old).sum(axis=(1, 2)) - before
        after, trying = before.copy(), np.arange(len(old))
        for _ in range(MOST_HALVINGS):
            new = old[trying] + step[trying]
            totals = _normalisers(site, new)[0]
            better = (sums[trying] * new).sum(axis=(1, 2)) - totals >= bar[trying] - 1e-14 * np.abs(totals)
            after[trying[better]], trying = totals[better], trying[~better]
            if not len(trying):
                break
            step[trying] /= 2
        step[trying] = 0.0

        natural = old + step
        natural[..., 0] -= log_mixing_weights(site.layout, updated)
        q_before(updated)[:] += (sums * self.natural_parameters(site, vectors)).sum(axis=(1, 2)) - before
        q_after(updated)[:] += (sums * natural).sum(axis=(1, 2)) - after
        natural -= natural.mean(axis=1, keepdims=True)
        offsets, log_odds = (slot.of(updated) for slot in site.slots.values())
        offsets[:], log_odds[:] = natural[..., 0], natural[..., 1:] / self.design.spreads


def _with_ones(terms: Floats) -> Floats:
    return np.vstack([np.ones(terms.shape[1]), np.nan_to_num(terms)])


def _normalisers(site: Site, logits: Floats, with_moments: bool = False) -> tuple[Floats, Floats]:
    (count, k, q), patterns = logits.shape, site.support
    totals, moments = np.zeros(count), np.zeros((count * with_moments, k, k, q, q))
    seconds = 1e-9 * len(patterns) * BLOCK * k * (2 + 0.1 * with_moments * k * q * q)
    counts = np.ascontiguousarray(patterns[:, -1])
    parallel_for(normalisers, count, seconds, patterns, counts, logits, totals, moments)
    return totals, moments


def _newton_step(sums: Floats, moments: Floats) -> Floats:
    count, k, q = sums.shape
    moments = moments + np.tril(moments, -1).mT
    moments += moments.swapaxes(1, 2) * (1 - np.eye(k))[..., None, None]
    expected = moments.sum(axis=2)  # Σ pₖ z zᵀ, as the shares sum to one
    information = (np.eye(k)[..., None, None] * expected[:, None] - moments).swapaxes(2, 3).reshape(count, k * q, k * q)
    ridge = (1e-9 * sums[..., 0].sum(axis=1)[:, None, None] + 1e-300) * np.eye(k * q)
    step = np.linalg.solve(information + ridge, (sums - expected[..., 0]).reshape(count, k * q, 1)).reshape(sums.shape)
    return step / np.maximum(np.abs(step).max(axis=(1, 2), keepdims=True) / LONGEST_STEP, 1)
