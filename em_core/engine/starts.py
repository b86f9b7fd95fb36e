"""Starts drawn from the data. They are made in standardised coordinates, so no column's units matter."""

from collections.abc import Callable, Sequence

import numpy as np

from em_core.caching import cached_property
from em_core.families.known import agreeing
from em_core.families.structures import Structure
from em_core.kernels.layout import Flags, Floats, Ints, constraints, faults, header_and_theta
from em_core.kernels.nearest import assign_nearest, draw_rows, move_centres
from em_core.latent.mixture import STARTING_NOISE
from em_core.models.estimation import Estimation
from em_core.progress import pulse
from em_core.threads import parallel_for

ROWS_TO_START_FROM = 20_000
SOFTENING = 0.1  # EM never leaves a probability of 0, so starts keep this much of the pooled probabilities
BLURS = (1e-3, 0.1)  # of every row, lent to each component of a start that would otherwise be singular


class Starter:
    """Makes batches of starts for a problem, from a sample of its rows if there are many more than `rows`."""

    def __init__(self, problem: Estimation, random: np.random.Generator, rows: int = ROWS_TO_START_FROM) -> None:
        self.problem, self.random = problem.subsample(rows, random), random
        self.k, self.n = problem.layout.k, self.problem.observations.n
        self.weights = self.problem.observations.stored_weights

    @cached_property
    def standardised(self) -> Floats:
        """(coordinates, n), Gaussian columns first. A gap lies at its column's mean."""
        stored, facts, families = self.problem.observations.stored, self.problem.facts, self.problem.schema.families
        each = [family.coordinates(name, stored(name), facts[name]) for name, family in families.items()]
        each += [np.nan_to_num(site.terms) for _, site in self.problem.univariate]
        return np.ascontiguousarray(np.concatenate(each))

    @cached_property
    def whitened(self) -> Floats:
        """The same rows with no correlation left, in which long parallel groups lie apart."""
        return whitened(self.standardised, self.weights)

    def random_rows(self, count: int) -> Ints:
        """(count, k) rows, which differ within a start while there are different rows left."""
        rows = self._draw(np.ones((1, self.n)), count * self.k).reshape(count, self.k)
        keys = np.sort((np.cos(np.arange(len(self.standardised))) @ self.standardised)[rows], axis=1)
        if (repeats := np.flatnonzero((keys[:, 1:] == keys[:, :-1]).any(axis=1))).size:
            rows[repeats] = self.spread_rows(len(repeats), self.standardised, by_distance=False)
        return rows

    def spread_rows(self, count: int, coordinates: Floats, tries: int = 1, by_distance: bool = True) -> Ints:
        """k-means++ (Arthur and Vassilvitskii, 2007): each next row is drawn by its squared distance from the rest.

        Of several `tries`, the one that leaves the rows nearest to a centre is kept.
        """
        rows, starts = np.empty((count, self.k), np.int64), np.arange(count)
        rows[:, 0] = self._draw(np.ones((1, self.n)), count)[0]
        distances = self.nearest(coordinates, coordinates.T[rows[:, :1]])[1]
        for column in range(1, self.k):
            drawn = self._draw((distances if by_distance else distances > 0) + 1e-300, tries)
            after = self.nearest(coordinates, coordinates.T[drawn.reshape(-1, 1)])[1].reshape(count, tries, self.n)
            np.minimum(after, distances[:, None], out=after)
            best = np.einsum("stn,n->st", after, self.weights).argmin(axis=1)
            rows[:, column], distances = drawn[starts, best], after[starts, best]
        return rows

    def best_spread_rows(self, count: int) -> Ints:
        """The greedy form of k-means++, as its authors suggest."""
        return self.spread_rows(count, self.standardised, tries=2 + int(np.log(self.k)))

    def _draw(self, factors: np.ndarray, draws: int) -> Ints:
        rows = np.empty((len(factors), draws), np.int64)
        draw_rows(self.weights, factors, self.random.random(rows.shape), rows)
        return rows

    def nearest(self, coordinates: Floats, centres: Floats) -> tuple[Ints, Floats]:
        """Each row's nearest centre and squared distance, (starts, n), for centres (starts, k, coordinates)."""
        labels, distances = np.empty((len(centres), self.n), np.int64), np.empty((len(centres), self.n))
        seconds = 3e-10 * centres.shape[1] * (coordinates.size + 3 * self.n)
        parallel_for(
            assign_nearest, len(centres), seconds, coordinates, np.ascontiguousarray(centres), labels, distances
        )
        return labels, distances

    def cluster(self, coordinates: Floats, rows: Ints, rounds: int = 0) -> Ints:
        """Labels by the nearest of these rows, after up to `rounds` of Lloyd's k-means."""
        centres = np.ascontiguousarray(coordinates.T[rows])
        labels = self.nearest(coordinates, centres)[0]
        for _ in range(rounds):
            pulse()
            move_centres(coordinates, self.weights, labels, centres)
            labels, previous = self.nearest(coordinates, centres)[0], labels
            if np.array_equal(labels, previous):
                break
        return labels

    def statistics_of(self, labels: Ints, choices: Floats | None = None, blur: float = 0.0) -> Floats:
        """The statistics of labels 0…k − 1, or of the rows of `choices` that they index."""
        choices = (1 - blur) * (np.eye(self.k) if choices is None else choices) + blur / self.k
        if self.problem.model.noise:
            choices = np.column_stack([choices * (1 - STARTING_NOISE), np.full(len(choices), STARTING_NOISE)])
        return self.problem.statistics_of(labels, choices)

    def from_labels(self, labels: Ints, choices: Floats | None = None, structures: Sequence[Structure] = ()) -> Floats:
        """The M-step of each labelling, kept away from singular covariances and from probabilities of 0.

        With several structures, the vectors are every labelling under the first, then under the second, and so on.
        """
        structures = structures or [self.problem.structure]
        if choices is None and (known := self.problem.observations.known) is not None:
            labels = agreeing(labels, known, self.k)
        letters = np.repeat([structure.constraints for structure in structures], len(labels), axis=0)
        vectors = first_m_step(
            self.problem, np.tile(self.statistics_of(labels, choices), (len(structures), 1)), letters
        )
        for blur in BLURS:
            if (singular := np.flatnonzero(faults(vectors))).size:
                again, places = np.unique(singular % len(labels), return_inverse=True)
                statistics = self.statistics_of(labels[again], choices, blur)[places]
                vectors[singular] = first_m_step(self.problem, statistics, letters[singular])
        return self.softened(vectors, SOFTENING)

    def softened(self, vectors: Floats, softening: float) -> Floats:
        """Move the discrete parameters and any transitions toward those of the data as a whole."""
        if not self._discrete.any():
            return vectors
        theta, pooled = (header_and_theta(self.problem.layout, each) for each in (vectors, self.pooled))
        theta[:, self._discrete] += softening * (pooled - theta)[:, self._discrete]
        return self.problem.derive(vectors)

    @cached_property
    def _discrete(self) -> Flags:
        problem, flags = self.problem, np.zeros(self.problem.layout.end, bool)
        problem.mixing.of(flags)[:] = not problem.model.independent_rows
        for parameter, family, site in problem.emitting:
            site.slots[parameter.name].of(flags)[:] = family.discrete
        return flags

    @cached_property
    def pooled(self) -> Floats:
        """A vector whose discrete parameters are the whole sample's, with a trace of every outcome."""
        statistics = self.statistics_of(np.zeros((1, self.n), np.int64), blur=1.0)
        for family, site in self.problem.univariate:
            site.table.of(statistics)[:] += 1e-3 * self.weights.mean() * family.discrete
        return first_m_step(self.problem, statistics)[0]

    def around_rows(self, rows: Ints) -> Floats:
        """Means at these rows, equal weights, and each column's variance shared out between the components."""
        problem, d = self.problem, self.problem.layout.d
        vectors = problem.blank_vectors(len(rows))
        problem.model.write_mixing({}, problem.mixing.of(vectors[0]))
        vectors[:] = vectors[0]
        if problem.univariate:
            clustered = self.from_labels(self.cluster(self.standardised, rows))
            for slot in (slot for _, site in problem.univariate for slot in site.slots.values()):
                slot.of(vectors)[:] = slot.of(clustered)
        if d:
            problem.means(vectors)[:] = problem.means(problem.neutral) + self.standardised[:d].T[rows] * problem.spreads
            problem.covariances(vectors)[:] = problem.covariances(problem.neutral) / self.k ** (2 / d)
        return problem.project(vectors)


def whitened(deviations: Floats, weights: Floats) -> Floats:
    """(coordinates, n), turned and scaled to unit covariance."""
    variances, axes = np.linalg.eigh(deviations * (weights / weights.sum()) @ deviations.T)
    return (axes / np.sqrt(np.maximum(variances, 1e-12) + 1e-9 * variances[-1])).T @ deviations


def first_m_step(problem: Estimation, statistics: Floats, letters: Floats | None = None) -> Floats:
    """Vectors from statistics alone, each under its own structure's `letters` if those are given."""
    vectors = np.tile(problem.neutral, (len(statistics), 1))
    constraints(vectors)[:] = problem.structure.constraints if letters is None else letters
    return problem.maximise(vectors, statistics)


def _kmeans(starter: Starter, count: int) -> Floats:
    return starter.from_labels(starter.cluster(starter.standardised, starter.best_spread_rows(count), rounds=100))


def _kmeans_plus_plus(starter: Starter, count: int) -> Floats:
    return starter.from_labels(starter.cluster(starter.standardised, starter.best_spread_rows(count)))


def _random_points(starter: Starter, count: int) -> Floats:
    return starter.around_rows(starter.random_rows(count))


def _random_responsibilities(starter: Starter, count: int) -> Floats:
    choices = starter.random.dirichlet(np.ones(starter.k), 4096)
    return starter.from_labels(starter.random.integers(len(choices), size=(count, starter.n)), choices)


START_METHODS: dict[str, Callable[[Starter, int], Floats]] = {
    "kmeans": _kmeans,
    "kmeans++": _kmeans_plus_plus,
    "random_points": _random_points,
    "random_responsibilities": _random_responsibilities,
}
