"""Measurements with heavy tails: one multivariate Student's t in each component (Peel and McLachlan, 2000).

A t is a Gaussian whose covariance each row divides by a hidden u ~ Gamma(ν/2, ν/2). For a row with p observed cells at
squared distance δ, the E-step finds E u = (ν + p) / (ν + δ) and E ln u. The M-step for μ and Σ is then the Gaussian's
with each row's weight times E u, so far rows count for little. `covariances` holds Σ, the scale matrix.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import digamma, gammaln, ndtr, stdtrit

from em_core.caching import cached_property
from em_core.families import gaussian
from em_core.families.family import Site
from em_core.families.gamma import solve_shape
from em_core.families.parameter import RECIPROCAL, Domain, Parameter
from em_core.families.params import Params
from em_core.kernels import lanes
from em_core.kernels.blocks import Scratch, padded_rows
from em_core.kernels.compiler import routine
from em_core.kernels.gaps import has_gaps, spread_by_gaps
from em_core.kernels.lanes import WIDTH, load, spread, store
from em_core.kernels.layout import (
    Floats,
    Ints,
    Layout,
    Rows,
    counts_of,
    log_constants_of,
    masses_of,
    means_of,
    precisions_of,
    q_after,
    q_before,
    tail_sums_of,
    tail_terms_of,
    tails_of,
    unfitted,
)

# Kept as 1 / ν, which settles where ν itself would creep upward for ever on Gaussian data.
DEGREES = Parameter(
    "degrees_of_freedom",
    "Degrees of freedom",
    r"\nu",
    Domain(0.5, 1000),
    r"\text{the root of } \ln \tfrac\nu2 - \psi(\tfrac\nu2) = "
    r"\tfrac{1}{N_@} \sum_n r_{n@} (u_{n@} - \mathrm{E} \ln u_{n@}) - 1",
    link=RECIPROCAL,
    initial=8.0,
)


@routine
def write_log_density(
    rows: Rows, block: int, layout: Layout, vector: Floats, k: int, log_weight: float, out: Floats, scratch: Scratch
) -> None:
    """out[k] = log_weight + cₖ + ln Γ((ν + p)/2) − ln Γ(ν/2) − (p/2) ln(ν/2) − ½ (ν + p) ln(1 + δ/ν)."""
    tail, constant, terms = tails_of(layout, vector)[k], log_weight + log_constants_of(layout, vector)[k], scratch.tails
    gaussian.write_exponent(rows, block, layout, vector, k, 0.0, out, k, scratch)
    spread_by_gaps(rows, block, tail_terms_of(layout, vector)[k], 0, terms)
    for row in range(0, padded_rows(rows, block), WIDTH):
        power = (load(terms, 1, row) - (1 / tail + layout.d)) * 0.5
        density = load(terms, 0, row) + constant + power * lanes.log(load(out, k, row) * (-2 * tail) + 1.0)
        store(out, k, row, density + load(scratch.picked, 0, row) if has_gaps(rows, block) else density)


@routine
def add_statistics(
    rows: Rows, block: int, layout: Layout, vector: Floats, k: int, r: Floats, out: Floats, scratch: Scratch
) -> None:
    """Add Σ r E ln u, and the Gaussian's statistics with weights r E u. `r` is (1, BLOCK)."""
    tail, terms, mass, logs = tails_of(layout, vector)[k], scratch.tails, spread(0.0), spread(0.0)
    gaussian.write_exponent(rows, block, layout, vector, k, 0.0, terms, 2, scratch)
    spread_by_gaps(rows, block, tail_terms_of(layout, vector)[k], 1, terms)
    for row in range(0, padded_rows(rows, block), WIDTH):
        stretch = load(terms, 2, row) * (-2 * tail) + 1.0
        weight = load(r, 0, row) * (load(terms, 1, row) * -tail + (1 + tail * layout.d)) / stretch
        store(terms, 3, row, weight)
        mass, logs = mass + weight, logs + load(r, 0, row) * (load(terms, 0, row) - lanes.log(stretch))
    tail_sums_of(layout, out)[k] += lanes.total(logs)
    if lanes.total(mass) > 0:
        gaussian.add_statistics(rows, block, layout, vector, k, r[0], terms[3:], lanes.total(mass), out, scratch)


@dataclass(frozen=True)
class Student(gaussian.Gaussian):
    title, tail_parameters = "Student's t", (DEGREES,)
    density = (
        r"f_k(x) = \frac{\Gamma(\frac{\nu_k + d}{2})}{\Gamma(\frac{\nu_k}{2}) \sqrt{(\pi \nu_k)^d \det \Sigma_k}} "
        r"\Bigl(1 + \frac{(x - \mu_k)^\top \Sigma_k^{-1} (x - \mu_k)}{\nu_k}\Bigr)^{-(\nu_k + d)/2}"
    )
    density_in_one_column = (
        r"f_k(x) = \frac{\Gamma(\frac{\nu_k + 1}{2})}{\Gamma(\frac{\nu_k}{2}) \sqrt{\pi \nu_k \sigma_k^2}} "
        r"\Bigl(1 + \frac{(x - \mu_k)^2}{\nu_k \sigma_k^2}\Bigr)^{-(\nu_k + 1)/2}"
    )
    row_weight = r"u_{nk} = (\nu_k + d) \big/ \bigl(\nu_k + (x_n - \mu_k)^\top \Sigma_k^{-1} (x_n - \mu_k)\bigr)"

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        means, scales = gaussian.Gaussian(self.names, self.centres, self.transforms).parameters
        weighted = r"\frac{\sum_n r_{n@} u_{n@} \, x_n}{\sum_n r_{n@} u_{n@}}"
        return replace(means, update=weighted), replace(scales, label="Scale", diagonal="Squared scale"), DEGREES

    def derive(self, site: Site, vectors: Floats) -> None:
        super().derive(site, vectors)
        _write_tail_terms(site.layout, vectors)

    def maximise(self, site: Site, rounds: int, statistics: Floats, vectors: Floats, updated: Floats) -> None:
        """ν/2 is the shape of the gamma that fits the rows' u. Labels say nothing of u, so a start keeps its ν."""
        super().maximise(site, rounds, statistics, vectors, updated)
        layout, old = site.layout, tails_of(site.layout, vectors)
        counts, masses, logs = (
            counts_of(layout, statistics)[:, : layout.k],
            masses_of(layout, statistics),
            tail_sums_of(layout, statistics),
        )
        with np.errstate(all="ignore"):
            new = np.clip(0.5 / solve_shape((masses - logs) / counts - 1), *DEGREES.bounds)
        stays = tails_of(layout, site.fixed) | np.isnan(new) | (unfitted(vectors)[:, None] > 0)
        tails_of(layout, updated)[:] = new = np.where(stays, old, new)
        _write_tail_terms(layout, updated)
        for q, half in (q_before, 0.5 / old), (q_after, 0.5 / new):
            terms = counts * (half * np.log(half) - gammaln(half)) + (half - 1 + layout.d / 2) * logs - half * masses
            q(updated)[:] += terms.sum(axis=1)

    def radii(self, params: Params, shares: Any) -> Floats:
        """In two columns, half the squared distance has the F distribution on 2 and ν degrees of freedom."""
        degrees = params.degrees_of_freedom[..., None]
        return np.sqrt(degrees * np.expm1(super().radii(params, shares) ** 2 / degrees))

    def row_weights(self, params: Params, distances: Floats) -> Floats:
        return (params.degrees_of_freedom + len(self.names)) / (params.degrees_of_freedom + distances)

    def variance_factors(self, params: Params) -> Any:
        """A t may have no variance, so its spread is taken as half the width of its central 68%, as a Gaussian's is."""
        return stdtrit(params.degrees_of_freedom, ndtr(1.0)) ** 2

    def sample(self, params: Params, labels: Ints, random: np.random.Generator) -> Iterator[Floats]:
        rows, means = np.array(list(super().sample(params, labels, random))), params.means[labels].T
        degrees = params.degrees_of_freedom[labels]
        yield from means + (rows - means) * np.sqrt(degrees / random.chisquare(degrees))

    def widen_gaps(self, site: Site, vector: Floats, k: int, completed: Floats, variances: Floats) -> None:
        """By (ν + δ) / (ν + p − 2)."""
        degrees, offsets = 1 / tails_of(site.layout, vector)[k], completed - means_of(site.layout, vector)[k][:, None]
        distances = (precisions_of(site.layout, vector)[k] @ offsets * offsets).sum(axis=1, keepdims=True)
        spare = degrees + (variances == 0).sum(axis=1, keepdims=True) - 2
        factors = np.divide(degrees + distances, spare, out=np.full(spare.shape, np.inf), where=spare > 0)
        np.multiply(variances, factors, out=variances, where=variances > 0)


def _write_tail_terms(layout: Layout, vectors: Floats) -> None:
    """For each number of gaps: the part of ln f that holds the gamma functions, and the part of E ln u without δ."""
    half, observed = 0.5 / tails_of(layout, vectors)[..., None], np.arange(layout.d, -1, -1) / 2
    terms, log_half = tail_terms_of(layout, vectors), np.log(half)
    terms[..., 0] = gammaln(half + observed) - gammaln(half) - observed * log_half
    terms[..., 1] = digamma(half + observed) - log_half
