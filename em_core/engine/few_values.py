"""The guard against components that only trace the shape of a rating or another few-valued column.

No Gaussian fits such a column, so extra components always raise L. When K is chosen, a fit is therefore not credited
with what it gains on that column alone: only what the column tells about the others, or the others about it, counts.
"""

import numpy as np

from em_core.data.facts import Facts
from em_core.engine.loop import State
from em_core.kernels.layout import Floats
from em_core.models.estimation import Estimation

FEW = 12  # distinct values: a 0 to 10 scale, or the months
DEEP_VALLEY = 0.25  # of the lower of the peaks on its two sides
PEAKS_APART = 5  # steps, which no 1 to 5 rating allows


def few_valued_columns(problem: Estimation) -> list[int]:
    """The Gaussian columns with few values, unless those plainly fall into separate humps."""
    return [j for j, fact in enumerate(problem.gaussian_facts) if len(fact.grid) <= FEW and not _has_a_valley(fact)]


def _has_a_valley(fact: Facts) -> bool:
    places = np.round((fact.grid - fact.low) / np.median(np.diff(fact.grid)))
    counts, total = fact.counts, fact.counts.sum()
    for cut in range(1, len(counts)):
        left, right = counts[:cut].argmax(), cut + counts[cut:].argmax()
        if places[right] - places[left] < PEAKS_APART or not 0.05 < counts[:cut].sum() / total < 0.95:
            continue
        skipped = places[cut] - places[cut - 1] > 1
        if (0 if skipped else min(counts[cut - 1], counts[cut])) < DEEP_VALLEY * min(counts[left], counts[right]):
            return True
    return False


def unearned_gains(problem: Estimation, state: State, columns: list[int]) -> Floats:
    """(vectors, columns): how much better than one Gaussian each vector fits each of the columns taken alone."""
    gains = np.zeros((len(state.vectors), len(columns)))
    total = problem.observations.total_weight
    weights = problem.counts(state.statistics)[:, : problem.layout.k, None] / total
    for at, j in enumerate(columns):
        fact = problem.gaussian_facts[j]
        means, variances = (
            problem.means(state.vectors)[..., j, None],
            problem.covariances(state.vectors)[..., j, j, None],
        )
        distances = (fact.grid - problem.centres[j] - means) ** 2 / variances
        densities = (weights * np.exp(-distances / 2) * fact.spread / np.sqrt(variances)).sum(axis=1)
        observed = total * fact.counts / (problem.whole or problem).observations.total_weight
        gains[:, at] = (np.log(densities + 1e-300) + 0.5) @ observed
    return np.maximum(gains, 0)
