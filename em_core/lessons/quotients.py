"""The M-step as a reader would write it: each new parameter as one sum over another, from the engine's statistics."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations_with_replacement
from typing import Any, NamedTuple

import numpy as np

from em_core.families.categorical import Categorical
from em_core.families.discrete import lines_of
from em_core.kernels.layout import Floats, Ints
from em_core.models.estimation import Estimation

MOST_COLUMNS_ROW_BY_ROW = 3
CLOSED_FORMS = ("VVV", "VVI", "VII", "EEE", "EEI", "EII", "V", "E")
"""The covariance structures whose M-step is a quotient."""


@dataclass(frozen=True, eq=False)
class Quotient:
    """A parameter of one component, or with `component` None of all. `value` is the engine's, and is top / bottom.

    `rule` says which formula that is. Two rules are no quotient: under "held" the value is as it was, and under
    "constrained" it is the best covariance of the model's structure, given the scatter `top` and the count `bottom`.
    With a prior, top and bottom include its terms.
    """

    name: str
    rule: str
    component: int | None
    top: Any
    bottom: float
    value: Any
    column: str | None = None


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
    yield from _ties(problem, old, statistics, new)
    if problem.layout.d:
        yield from _gaussians(problem, statistics, new)
    for family, table in problem.discrete:
        lines, values = lines_of(table, statistics), family.read(lines_of(table, new))
        for k, line in enumerate(lines):
            bottom = line[1] if family.parameter == "rates" else line.sum()
            rule = "held" if lines_of(table, problem.held)[k].any() or not bottom else family.name
            yield Quotient(family.name, rule, k, family.read(line), bottom, values[k], family.column)


def _ties(problem: Estimation, old: Floats, statistics: Floats, new: Floats) -> Iterator[Quotient]:
    ties = problem.ties
    counts, held, values = (
        lines_of(ties, statistics) + ties.pseudo_count,
        lines_of(ties, problem.held),
        lines_of(ties, new),
    )
    if problem.model.independent_rows:
        room, free = 1 - lines_of(ties, old)[held].sum(), counts[~held].sum()
        for k, count in enumerate(counts[0]):
            rule = "held" if held[0, k] else "weight_of_the_rest" if held.any() else "weight"
            yield Quotient("weight", rule, k, room * count, free, values[0, k])
        return
    for line, (top, value) in enumerate(zip(counts, values, strict=True)):
        name = "transitions" if line else "initial"
        rule = "held" if held[line].any() or not top.any() else name
        yield Quotient(name, rule, line - 1 if line else None, top, top.sum(), value)


def _gaussians(problem: Estimation, statistics: Floats, new: Floats) -> Iterator[Quotient]:
    k, d, prior, code = problem.layout.k, problem.layout.d, problem.prior, problem.structure.code
    counts, sums, scatters = gaussian_sums(problem, statistics, new)
    means, covariances = problem.means(new) + problem.centres, problem.covariances(new)
    for c in range(k):
        top, bottom = sums[c] + prior.shrinkage * (prior.mean + problem.centres), counts[c] + prior.shrinkage
        rule = "held" if problem.means(problem.held)[c].any() or not bottom else "mean"
        yield Quotient("mean", rule, c, top, bottom, means[c])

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
        rule = "held" if problem.covariances(problem.held)[c].any() else code if code in CLOSED_FORMS else "constrained"
        yield Quotient("covariance", rule, None if is_shared else c, top, bottom, value)


def gaussian_sums(problem: Estimation, statistics: Floats, new: Floats) -> tuple[Floats, Floats, Floats]:
    """Σ r, Σ r x and Σ r (x − μ)(x − μ)ᵀ about the new means, for each component."""
    counts, centres = problem.counts(statistics)[: problem.layout.k], problem.means(statistics)
    lower, offsets = np.tril(problem.covariances(statistics)), centres - problem.means(new)
    scatters = (
        lower + np.tril(lower, -1).swapaxes(1, 2) + counts[:, None, None] * offsets[:, :, None] * offsets[:, None]
    )
    return counts, counts[:, None] * (centres + problem.centres), scatters


def row_terms(
    problem: Estimation, statistics: Floats, new: Floats, rows: Ints, shares: Floats, k: int
) -> dict[str, tuple[Floats, float]]:
    """What these rows add to each of component k's sums, with the sum over all rows, by a heading.

    Gaussian columns are listed only if they are few and complete, since a gap adds an expectation and not a product.
    """
    columns, names = problem.observations.columns, problem.schema.gaussian
    terms = {"r": (shares, float(problem.counts(statistics)[k]))}
    if 0 < len(names) <= MOST_COLUMNS_ROW_BY_ROW and not problem.observations.has_gaps:
        _, sums, scatters = gaussian_sums(problem, statistics, new)
        values = np.array([columns[name][rows] for name in names], float)
        offsets = values - (problem.means(new)[k] + problem.centres)[:, None]
        terms |= {f"r × {name}": (shares * values[j], sums[k, j]) for j, name in enumerate(names)}
        for i, j in combinations_with_replacement(range(len(names)), 2):
            if i == j or not problem.structure.diagonal:
                heading = f"r ({names[i]} − μ)²" if i == j else f"r ({names[i]} − μ)({names[j]} − μ)"
                terms[heading] = (shares * offsets[i] * offsets[j], scatters[k, i, j])
    for family, table in problem.discrete:
        cells, line = columns[family.column][rows], lines_of(table, statistics)[k]
        if isinstance(family, Categorical):
            for j, level in enumerate(family.levels):
                terms[f"r if {family.column} = {level}"] = (shares * (cells == j), line[j])
        else:
            terms[f"r × {family.column}"] = (shares * np.nan_to_num(cells), line[0])
    return terms
