"""Which components make up one group.

Neighbouring components are joined unless something in the data parts them: a dip in density, a shape that no single
hump has, their categories or, for the states of a chain, what follows each.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from itertools import combinations

import numpy as np

from em_core.analysis.choosing.cloud import Cloud, cloud_of
from em_core.analysis.choosing.dips import dip_evidence
from em_core.analysis.choosing.humps import gaussians_evidence
from em_core.families.levels import Levelled
from em_core.families.spurious import APART_IN_OTHER_COLUMNS
from em_core.kernels.layout import Floats
from em_core.models.estimation import Estimation
from em_core.progress import pulse

Group = tuple[int, ...]

CLEAR = 10.0  # the likelihood-ratio statistic that parts two components
MORE_A_COLUMN, MORE_A_COMPONENT = 0.25, 3.0  # each gives the fit more ways to follow chance
MORE_A_ROW = 0.01  # no real hump is exactly one of Johnson's, as enough rows would show
APART, FAR = 2.8, 5.0  # Mahalanobis distances
NEAR_MISS = 0.5
FEWEST_ROWS = 5  # that have a shape to judge
LOW_BRIDGE = 0.5  # of the lower of two groups' peaks
NEGLIGIBLE = 0.01  # a responsibility


@dataclass(frozen=True, eq=False)
class Grouping:
    """`groups` are in order of their first components. `near_misses` are those joined across half a clear dip."""

    groups: tuple[Group, ...]
    near_misses: tuple[Group, ...]
    cloud: Cloud

    @property
    def memberships(self) -> Floats:
        """(n, groups): the responsibilities of the cloud's rows."""
        return np.column_stack([self.cloud.responsibilities[:, group].sum(axis=1) for group in self.groups])


def grouping_of(problem: Estimation, point: Floats, random: np.random.Generator) -> Grouping:
    """First find the humps, which dips part. Then part each hump where only separate Gaussians explain its shape."""
    cloud, components = cloud_of(problem, point, random), tuple(range(problem.layout.k))
    if not cloud.columns or problem.schema.known or any(family.given.inputs for family in problem.schema.factors):
        # Lines may cross, and known classes touch, with no dip between them.
        return Grouping(tuple((component,) for component in components), (), cloud)
    tests = _Tests(problem, point, cloud)
    humps = tests.join(components, tests.parted)
    groups = sorted(group for hump in humps for group in tests.join(hump, partial(tests.parted_within, hump)))
    return Grouping(tuple(groups), tuple(group for group in groups if tests.nearly_parted(group)), cloud)


class _Tests:
    """The ways of parting components. Evidence is given as a multiple of what is needed."""

    def __init__(self, problem: Estimation, point: Floats, cloud: Cloud) -> None:
        self.problem, self.point, self.cloud = problem, point, cloud
        self.sizes, self.pairs = cloud.sizes + 1e-300, _by_overlap(cloud)
        self.log_peaks = np.log(self.sizes) - np.linalg.slogdet(cloud.covariances)[1] / 2
        self.needed = CLEAR + MORE_A_COLUMN * (len(cloud.columns) - 1)
        self.joined_by: list[tuple[int, int]] = []
        self.dip, self.shape, self.parted = cache(self._dip), cache(self._shape), cache(self._parted)

    def join(self, components: Group, parted: Callable[[int, int], bool]) -> list[Group]:
        """Join the pair that overlaps most and is not parted, again and again."""
        group_of: dict[int, Group] = {component: (component,) for component in components}
        while True:
            open_pairs = ((a, b) for a, b in self.pairs if a in group_of and b in group_of and b not in group_of[a])
            pair = next((pair for pair in open_pairs if not (parted(*pair) or self._bridged(group_of, *pair))), None)
            if pair is None:
                return list(dict.fromkeys(group_of.values()))
            joined = tuple(sorted(group_of[pair[0]] + group_of[pair[1]]))
            group_of |= dict.fromkeys(joined, joined)
            self.joined_by.append(pair)

    def _parted(self, a: int, b: int) -> bool:
        return self.dip((a,), (b,)) >= 1 or _futures_differ(self.problem, self.point, self.sizes, a, b)

    def parted_within(self, hump: Group, a: int, b: int) -> bool:
        """Neighbours in a chain of patches look like two Gaussians by themselves, so the whole hump must agree."""
        if self.parted(a, b):
            return True
        distance = self.cloud.distance(a, b)
        if distance < APART or self.sizes[[a, b]].min() < FEWEST_ROWS:
            return False
        return self.shape((a, b), a, b) >= 1 and (distance > FAR or self.shape(hump, a, b) >= 1)

    def nearly_parted(self, group: Group) -> bool:
        links = [(a, b) for a, b in self.joined_by if a in group and b in group]
        return any(self.dip((a,), (b,)) >= NEAR_MISS and self.shape(group, a, b) > 0 for a, b in links)

    def _bridged(self, group_of: dict[int, Group], a: int, b: int) -> bool:
        """A thin, wide component touches every group, and two small ones show no dip however far apart they lie."""
        lower_peak = min(self.log_peaks[list(group_of[component])].max() for component in (a, b))
        is_low = min(self.log_peaks[[a, b]]) < lower_peak + np.log(LOW_BRIDGE)
        return (is_low or self.cloud.distance(a, b) > FAR) and self.dip(group_of[a], group_of[b]) >= 1

    def _dip(self, first: Group, second: Group) -> float:
        pulse()
        if _categories_differ(self.problem, self.point, self.sizes, first, second):
            return np.inf
        cloud = self.cloud
        left, right = (cloud.responsibilities[:, group].sum(axis=1) for group in (first, second))
        if len(rows := np.flatnonzero(left + right > NEGLIGIBLE)) < FEWEST_ROWS:
            return 0.0
        peaks = (group[self.log_peaks[list(group)].argmax()] for group in (first, second))
        places = cloud.values[rows] @ cloud.discriminant(*peaks)
        return dip_evidence(places, left[rows], right[rows], cloud.stands_for[rows]) / self.needed

    def _shape(self, members: Group, a: int, b: int) -> float:
        """For the members' own Gaussians against one hump, along the line that best tells a from b."""
        cloud, direction, chosen = self.cloud, self.cloud.discriminant(a, b), list(members)
        shares = cloud.responsibilities[:, chosen].sum(axis=1)
        if len(rows := np.flatnonzero(shares > NEGLIGIBLE)) < FEWEST_ROWS or not direction.any():
            return 0.0
        counts, weights = (shares * cloud.stands_for)[rows], self.sizes[chosen] / self.sizes[chosen].sum()
        means, variances = cloud.means[chosen] @ direction, cloud.covariances[chosen] @ direction @ direction
        evidence = gaussians_evidence(cloud.values[rows] @ direction, counts, weights, means, variances)
        return evidence / (self.needed + MORE_A_COMPONENT * (len(members) - 2) + MORE_A_ROW * counts.sum())


def _by_overlap(cloud: Cloud) -> list[tuple[int, int]]:
    """Pairs of components, by the share of the smaller that the other also claims, and then by distance."""
    shared = (cloud.responsibilities.T * cloud.stands_for) @ cloud.responsibilities
    shares = np.round(shared / (np.minimum.outer(cloud.sizes, cloud.sizes) + 1e-300), 4)
    return sorted(combinations(range(len(shared)), 2), key=lambda pair: (-shares[pair], cloud.distance(*pair)))


def _categories_differ(problem: Estimation, point: Floats, sizes: Floats, first: Group, second: Group) -> bool:
    """Whether their categories alone set them well apart, after twice what chance adds is taken off."""
    squared_distance, chance = 0.0, sum(1 / sizes[list(group)].sum() for group in (first, second))
    for family, site in problem.univariate:
        if isinstance(family, Levelled):
            chances = family.level_probabilities(family.theta_in(site, point))
            one, other = (np.average(chances[list(g)], 0, sizes[list(g)]) for g in (first, second))
            squared_distance += -8 * np.log(max(np.sqrt(one * other).sum(), 0.1)) - 2 * (len(one) - 1) * chance
    return squared_distance > APART_IN_OTHER_COLUMNS**2


def _futures_differ(problem: Estimation, point: Floats, sizes: Floats, a: int, b: int) -> bool:
    """Whether BIC would rather keep two states' lines of transitions than give them the same one."""
    if problem.model.independent_rows:
        return False
    points = np.tile(point, (2, 1))
    transitions = problem.mixing.of(points[1])[1:]
    transitions[[a, b]] = np.average(transitions[[a, b]], 0, sizes[[a, b]])
    own, same = problem.log_likelihoods(problem.expect(problem.derive(points)))
    return 2 * (own - same) > (problem.layout.k - 1) * np.log(problem.observations.total_weight)
