"""The M-step as a reader would write it: each new parameter as one sum over another, from the engine's statistics."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations_with_replacement
from typing import Any, NamedTuple

import numpy as np

from em_core.families.parameter import Parameter
from em_core.kernels.layout import Floats, Ints
from em_core.models.estimation import Estimation

MOST_COLUMNS_ROW_BY_ROW = 3
CLOSED_FORMS = ("VVV", "VVI", "VII", "EEE", "EEI", "EII", "V", "E")
"""The covariance structures whose M-step is a quotient."""


@dataclass(frozen=True, eq=False)
class Quotient:
    """A parameter of one component, or with `component` None of all. `value` is the engine's, and is top / bottom.

    `rule` says which formula that is: under "declared", the parameter's own `update`, with no top and bottom unless
    it is a quotient. Under "held" the value is as it was, and under "constrained" it is the best covariance of the
    model's structure, given the scatter `top` and the count `bottom`. With a prior, top and bottom include its terms.
    """

    parameter: Parameter
    rule: str
    component: int | None
    top: Any
    bottom: Any
    value: Any


class PriorTerms(NamedTuple):
    """What a prior adds: `shrinkage` rows at `mean`, and `scale` and `count_below` to a covariance's quotient."""

    shrinkage: float
    mean: Floats
    scale: Floats
    count_below: float


def prior_terms(problem: Estimation) -> PriorTerms | None:
    """Components with one covariance between them share one prior on it."""
    prior, share = problem.prior, 1 if "V" in problem.structure.code else 1 / problem.layout.k
    count = share * (prior.dof + problem.layout.d + 1) + 1
    return (
        PriorTerms(prior.shrinkage, prior.mean + problem.centres, share * prior.scale, count)
        if prior.shrinkage
        else None
    )


def quotients(problem: Estimation, old: Floats, statistics: Floats, new: Floats) -> Iterator[Quotient]:
    """For the vectors before and after an M-step, and the statistics between them."""
    yield from _mixing(problem, old, statistics, new)
    if problem.layout.d:
        yield from _gaussians(problem, statistics, new)
    ratios = {
        (family.column, name): ratio
        for family, site in problem.univariate
        for name, ratio in family.estimate(
            site, family.theta_in(site, old), site.table.of(statistics) + site.pseudo_sums
        ).ratios.items()
    }
    for each, family, site in problem.emitting[2 if problem.layout.d else 0 :]:
        values, fixed = family.read(site, each, new), site.slots[each.name].of(problem.fixed)
        ratio = ratios.get((each.column or "", each.name))
        for k in range(problem.layout.k) if each.component_axes else [None]:
            top, bottom = (None, None) if ratio is None else (ratio.top[k].squeeze(), ratio.bottom[k].item())
            at = () if k is None else k
            yield Quotient(each, "held" if fixed[at].any() or bottom == 0 else "declared", k, top, bottom, values[at])


def _mixing(problem: Estimation, old: Floats, statistics: Floats, new: Floats) -> Iterator[Quotient]:
    table, parameters = problem.mixing, problem.model.parameters
    counts, held, values = table.of(statistics) + table.pseudo_count, table.of(problem.fixed), table.of(new)
    if problem.model.independent_rows:
        room, free = 1 - table.of(old)[held].sum(), counts[~held].sum()
        for k, count in enumerate(counts[0]):
            rule = "held" if held[0, k] else "weight_of_the_rest" if held.any() else "declared"
            yield Quotient(parameters[0], rule, k, room * count, free, values[0, k])
        return
    for row, (top, value) in enumerate(zip(counts, values, strict=True)):
        rule = "held" if held[row].any() or not top.any() else "declared"
        yield Quotient(parameters[row > 0], rule, row - 1 if row else None, top, top.sum(), value)


def _gaussians(problem: Estimation, statistics: Floats, new: Floats) -> Iterator[Quotient]:
    k, d, prior, code = problem.layout.k, problem.layout.d, problem.prior, problem.structure.code
    masses, sums, scatters = gaussian_sums(problem, statistics, new)
    counts, (mean, covariance, *_) = problem.counts(statistics)[:k], problem.sites[0][0].parameters
    means, covariances = problem.means(new) + problem.centres, problem.covariances(new)
    for c in range(k):
        top, bottom = sums[c] + prior.shrinkage * (prior.mean + problem.centres), masses[c] + prior.shrinkage
        rule = "held" if problem.means(problem.fixed)[c].any() or not bottom else "declared"
        yield Quotient(mean, rule, c, top, bottom, means[c])

    is_shared = "V" not in code
    if terms := prior_terms(problem):
        offsets = problem.means(new) - prior.mean
        scatters = scatters + terms.scale + terms.shrinkage * offsets[:, :, None] * offsets[:, None]
        counts = counts + terms.count_below
    if problem.structure.diagonal:
        scatters = scatters * np.eye(d)
    if is_shared:
        scatters, counts = scatters.sum(axis=0, keepdims=True), counts.sum(keepdims=True)
    for c, (top, bottom) in enumerate(zip(scatters, counts, strict=True)):
        value = covariances[c]
        if code.endswith("II"):
            top, bottom, value = np.trace(top), d * bottom, value[0, 0]
        rule = (
            "held" if problem.covariances(problem.fixed)[c].any() else code if code in CLOSED_FORMS else "constrained"
        )
        yield Quotient(covariance, rule, None if is_shared else c, top, bottom, value)


def gaussian_sums(problem: Estimation, statistics: Floats, new: Floats) -> tuple[Floats, Floats, Floats]:
    """Σ r, Σ r x and Σ r (x − μ)(x − μ)ᵀ about the new means, for each component. Heavy tails make r into r u."""
    counts, centres = problem.masses(statistics), problem.means(statistics)
    lower, offsets = np.tril(problem.covariances(statistics)), centres - problem.means(new)
    scatters = (
        lower + np.tril(lower, -1).swapaxes(1, 2) + counts[:, None, None] * offsets[:, :, None] * offsets[:, None]
    )
    return counts, counts[:, None] * (centres + problem.centres), scatters


def row_terms(
    problem: Estimation, statistics: Floats, new: Floats, rows: Ints, r: Floats, u: Floats | None, k: int
) -> dict[str, tuple[Floats, float]]:
    """What these rows add to each of component k's sums, with the sum over all rows, by a heading.

    `u` holds the rows' further weights, if the tails give them any.
    Gaussian columns are listed only if they are few and complete, since a gap adds an expectation and not a product.
    """
    columns, names = problem.observations.columns, problem.schema.gaussian
    terms = {"r": (r, float(problem.counts(statistics)[k]))}
    if 0 < len(names) <= MOST_COLUMNS_ROW_BY_ROW and not problem.observations.has_gaps:
        masses, sums, scatters = gaussian_sums(problem, statistics, new)
        weight, weights = ("r", r) if u is None else ("r u", r * u[:, k])
        terms[weight] = (weights, masses[k])
        values = np.array([columns[name][rows] for name in names], float)
        offsets = values - (problem.means(new)[k] + problem.centres)[:, None]
        terms |= {f"{weight} × {name}": (weights * values[j], sums[k, j]) for j, name in enumerate(names)}
        for i, j in combinations_with_replacement(range(len(names)), 2):
            if i == j or not problem.structure.diagonal:
                heading = f"{weight} ({names[i]} − μ)" + ("²" if i == j else f"({names[j]} − μ)")
                terms[heading] = (weights * offsets[i] * offsets[j], scatters[k, i, j])
    for family, site in problem.univariate:
        for heading, each, total in family.worked_sums(
            lambda name: columns[name][rows], site.table.of(statistics)[k], site.support
        ):
            terms.setdefault(heading, (r * each, total))
    return terms
