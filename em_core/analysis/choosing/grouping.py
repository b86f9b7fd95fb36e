"""Which components make up one group: those that share a peak of the fitted density.

Every pass between two Gaussians lies on their ridgeline (Ray and Lindsay, 2005). Groups meet at their highest pass, and
the lower one survives only if its own peak stands clear of that pass (Chazal, Guibas, Oudot and Skraba, 2013). So a
chain of small steps cannot join two peaks that have a deep valley between them.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.linalg import eigh
from scipy.special import expit, logsumexp

from em_core.data.sampling import spread_rows
from em_core.families.levels import Levelled
from em_core.families.spurious import TOLD_APART
from em_core.kernels.layout import Floats
from em_core.models.estimation import Estimation
from em_core.progress import pulse

Group = tuple[int, ...]

ALONG = expit(np.linspace(-12, 12, 97))[:, None]
# The density at a pass, as a share of that at the lower peak.
GAP = 0.02  # as between two equal Gaussians six standard deviations apart
DIP = 0.75  # Gaussians that patch a flat shape leave ripples, so a dip counts only if the rows show it too
WINDOW, CLEAR = 0.3, 1.645  # a share of the way from a pass to a peak, and a one-sided test at 5%
FEWEST_ROWS, MOST_ROWS = 6.5, 20_000


@dataclass(frozen=True, eq=False)
class Ellipses:
    """The components' sizes (k,), and their moments in the columns that have an order, in standard deviations.

    `rows` (n, columns) are some of the data's, and `memberships` (n, k) their weighted responsibilities.
    """

    sizes: Floats
    means: Floats
    covariances: Floats
    rows: Floats
    memberships: Floats

    def discriminant(self, a: int, b: int) -> Floats:
        return np.linalg.solve(self.covariances[[a, b]].mean(axis=0), self.means[b] - self.means[a])

    def rows_thin_out(self, a: int, b: int, place: Floats) -> bool:
        """Whether two components' rows are clearly fewer near `place` than near either mean, on Fisher's line."""
        line, weights = self.discriminant(a, b), self.memberships[:, [a, b]].sum(axis=1)
        ends, middle = self.means[[a, b]] @ line, place @ line
        width = WINDOW * np.abs(ends - middle).min() + 1e-100
        near = np.exp(-(((self.rows @ line - np.append(ends, middle)[:, None]) / width) ** 2) / 2)
        excess = near[:2] - near[2]
        return bool((excess @ weights > CLEAR * np.sqrt(excess**2 @ weights)).all())

    def distance(self, a: int, b: int) -> float:
        """Mahalanobis's, under the mean of the two covariances."""
        return float(self.discriminant(a, b) @ (self.means[b] - self.means[a])) ** 0.5

    def ridgeline(self, a: int, b: int) -> Floats:
        """(places, columns), from the first mean to the second."""
        ratios, axes = eigh(self.covariances[b], self.covariances[a])
        gone = ALONG / (ALONG + (1 - ALONG) * ratios)
        return self.means[a] + (gone * ((self.means[b] - self.means[a]) @ axes)) @ (self.covariances[a] @ axes).T

    def log_heights(self, places: Floats) -> Floats:
        terms = []
        for size, mean, covariance in zip(self.sizes, self.means, self.covariances, strict=True):
            pulse()
            squares = (np.linalg.solve(covariance, (places - mean).T).T * (places - mean)).sum(axis=1)
            terms.append(np.log(size) - (np.linalg.slogdet(covariance)[1] + squares) / 2)
        return logsumexp(terms, axis=0)


def ellipses_of(problem: Estimation, vector: Floats) -> Ellipses:
    """Each is blurred by the steps in which its values are recorded."""
    k, d, params = problem.layout.k, problem.layout.d, problem.read(vector)
    others = [family for family in problem.schema.univariate if not isinstance(family, Levelled)]
    facts = [*problem.gaussian_facts, *(problem.facts[family.column] for family in others)]
    means, steps, covariances = *np.zeros((2, k, len(facts))), np.zeros((k, len(facts), len(facts)))
    means[:, :d], covariances[:, :d, :d] = params.means, params.covariances
    for j, family in enumerate(others, d):
        means[:, j], covariances[:, j, j] = family.moments(params, family.column)
    for j, fact in enumerate(facts):
        steps[:, j] = fact.step_near(means[:, j]) if len(fact.grid) > 1 else 1.0
    spreads = np.array([fact.spread or 1.0 for fact in facts])
    blur = ((steps / spreads) ** 2 / 12 + 1e-14)[:, :, None] * np.eye(len(facts))
    observations, some = problem.observations, spread_rows(problem.observations.n, MOST_ROWS)
    chances, weights = problem.responsibilities(vector)[:, :k], observations.stored_weights
    names = [*problem.schema.gaussian, *(family.column for family in others)]
    rows = (
        np.array([observations.stored(name)[some] for name in names], float).reshape(len(names), len(weights[some])).T
    )
    rows = np.where(np.isnan(rows), chances[some] @ means, rows)
    return Ellipses(
        weights @ chances + 1e-300,
        (means - means[0]) / spreads,
        covariances / np.outer(spreads, spreads) + blur,
        (rows - means[0]) / spreads,
        chances[some] * weights[some, None],
    )


def groups_of(problem: Estimation, vector: Floats) -> tuple[Group, ...]:
    """In order of their first components. Categories, and what follows a state, part groups as a valley does."""
    ellipses, k = ellipses_of(problem, vector), problem.layout.k
    group_of: dict[int, Group] = {component: (component,) for component in range(k)}
    # Lines may cross, and known classes touch, with no dip between them.
    is_given = problem.schema.known or any(family.given.inputs for family in problem.schema.factors)
    if k == 1 or not ellipses.means.size or is_given:
        return tuple(group_of.values())
    sizes, peaks, passes, places = ellipses.sizes, ellipses.log_heights(ellipses.means), {}, {}
    for a in range(k - 1):
        lines = np.array([ellipses.ridgeline(a, b) for b in range(a + 1, k)])
        heights = ellipses.log_heights(np.vstack(list(lines))).reshape(len(lines), -1)
        for b, line, along in zip(range(a + 1, k), lines, heights, strict=True):
            passes[a, b], places[a, b] = along.min(), line[along.argmin()]
    for a, b in sorted(passes, key=lambda pair: -passes[pair]):
        if b in group_of[a]:
            continue
        first, second = list(group_of[a]), list(group_of[b])
        depth = np.exp(min(passes[a, b] - min(peaks[first].max(), peaks[second].max()), 0))
        rows = min(sizes[first].sum(), sizes[second].sum())
        if not (
            (rows >= FEWEST_ROWS and (depth < GAP or (depth < DIP and ellipses.rows_thin_out(a, b, places[a, b]))))
            or _categories_differ(problem, vector, sizes, first, second)
            or _futures_differ(problem, vector, sizes, a, b)
        ):
            group_of |= dict.fromkeys(first + second, tuple(sorted(first + second)))
    return tuple(sorted(set(group_of.values())))


def least_distance(ellipses: Ellipses, groups: tuple[Group, ...]) -> float:
    """Between the largest components of two groups."""
    cores = [max(group, key=lambda component: ellipses.sizes[component]) for group in groups]
    return min(ellipses.distance(a, b) for a, b in combinations(cores, 2))


def _categories_differ(problem: Estimation, vector: Floats, sizes: Floats, first: list[int], second: list[int]) -> bool:
    """By Bhattacharyya's distance, which for Gaussians is Δ²/8, after twice what chance adds is taken off."""
    squared_distance, chance = 0.0, 1 / sizes[first].sum() + 1 / sizes[second].sum()
    for family, site in problem.univariate:
        if isinstance(family, Levelled):
            chances = family.level_probabilities(family.theta_in(site, vector))
            one, other = (np.average(chances[group], 0, sizes[group]) for group in (first, second))
            squared_distance += -8 * np.log(max(np.sqrt(one * other).sum(), 0.1)) - 2 * (len(one) - 1) * chance
    return squared_distance > TOLD_APART**2


def _futures_differ(problem: Estimation, vector: Floats, sizes: Floats, a: int, b: int) -> bool:
    """Whether BIC would rather keep two states' rows of transitions than give them the same one."""
    if problem.model.independent_rows:
        return False
    vectors = np.tile(vector, (2, 1))
    transitions = problem.mixing.of(vectors[1])[1:]
    transitions[[a, b]] = np.average(transitions[[a, b]], 0, sizes[[a, b]])
    own, same = problem.log_likelihoods(problem.expect(problem.derive(vectors)))
    return 2 * (own - same) > (problem.layout.k - 1) * np.log(problem.observations.total_weight)
