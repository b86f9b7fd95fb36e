"""A fit's rows as a cloud of points whose shape can be judged: sampled, without gaps, and with rounding undone."""

from dataclasses import dataclass

import numpy as np

from em_core.data.sampling import gaussian_rows
from em_core.families.levels import Levelled
from em_core.families.observations import Observations
from em_core.kernels.layout import Floats, Ints
from em_core.models.estimation import Estimation
from em_core.models.problem import Problem

ROWS_A_COMPONENT = 3000
RAREST_ROWS = 1000  # all kept, because the valleys beside a small group lie among them


@dataclass(frozen=True, eq=False)
class Cloud:
    """Over the `columns` whose values have an order (the Gaussian ones, then counts), in standard deviations.

    `values` is (n, m), `responsibilities` (n, k) without any noise, `means` (k, m) and `covariances` (k, m, m).
    Each row `stands_for` that many of the data's.
    """

    columns: tuple[str, ...]
    values: Floats
    responsibilities: Floats
    stands_for: Floats
    means: Floats
    covariances: Floats

    @property
    def sizes(self) -> Floats:
        return self.stands_for @ self.responsibilities

    def discriminant(self, first: int, second: int) -> Floats:
        """The direction that best tells two components apart, from the first to the second."""
        pooled = (self.covariances[first] + self.covariances[second]) / 2
        return np.linalg.solve(pooled, self.means[second] - self.means[first])

    def distance(self, first: int, second: int) -> float:
        """Mahalanobis's, under the mean of the two covariances."""
        return float(abs(self.discriminant(first, second) @ (self.means[second] - self.means[first])) ** 0.5)


def cloud_of(problem: Estimation, point: Floats, random: np.random.Generator) -> Cloud:
    """A row with a frequency appears that often. A value is spread over its recording step, and a gap is drawn."""
    observations, k, d, params = problem.observations, problem.layout.k, problem.layout.d, problem.read(point)
    rows, stands_for = _sample(problem, point, random)
    cells = {name: observations.stored(name)[rows] for name in observations.columns}
    if problem.model.independent_rows:
        few = Problem(problem.model, Observations(problem.schema, cells))
        responsibilities = few.observations.in_source_order(problem.model.responsibilities(few, point))[:, :k]
    else:
        responsibilities = problem.model.responsibilities(problem, point)[rows]

    counted = [family for family in problem.schema.univariate if not isinstance(family, Levelled)]
    columns = (*problem.schema.gaussian, *(family.column for family in counted))
    values = np.array([cells[name] for name in columns], float).reshape(len(columns), len(rows)).T
    means, covariances = np.zeros((k, len(columns))), np.zeros((k, len(columns), len(columns)))
    means[:, :d], covariances[:, :d, :d] = params.means, params.covariances
    steps = np.ones(values.shape)
    for j, fact in enumerate(problem.gaussian_facts):
        steps[:, j] = fact.step_near(np.nan_to_num(values[:, j], nan=fact.centre))
    for j, family in enumerate(counted, d):
        means[:, j], covariances[:, j, j] = family.moments(params, family.column)
        steps[:, j] = family.discrete

    centres = np.array([problem.facts[name].centre for name in columns])
    spreads = np.array([problem.facts[name].spread or 1.0 for name in columns])
    values, means, steps = (values - centres) / spreads, (means - centres) / spreads, steps / spreads
    blur = responsibilities.T @ steps**2 / 12 / (responsibilities.sum(axis=0)[:, None] + 1e-300) + 1e-14
    covariances = covariances / np.outer(spreads, spreads) + blur[:, :, None] * np.eye(len(columns))
    values += steps * random.uniform(-0.5, 0.5, values.shape)
    _draw_gaps(values, responsibilities, means, covariances, random)
    return Cloud(columns, values, responsibilities, stands_for, means, covariances)


def _sample(problem: Estimation, point: Floats, random: np.random.Generator) -> tuple[Ints, Floats]:
    """Stored rows, and how many each stands for. Large components are thinned, and small ones kept whole."""
    weights = problem.observations.stored_weights
    chances = np.ones(len(weights))
    if problem.observations.total_weight > ROWS_A_COMPONENT + RAREST_ROWS:
        log_densities, labels, _ = problem.model.summarise(problem, point)
        labels = labels.astype(np.int64)
        chances = np.minimum(ROWS_A_COMPONENT / np.bincount(labels, weights)[labels], 1.0)
        rare = np.argpartition(log_densities, min(RAREST_ROWS, len(weights) - 1))[:RAREST_ROWS]
        rare = rare[np.argsort(log_densities[rare])]
        chances[rare[np.cumsum(weights[rare]) <= RAREST_ROWS]] = 1.0
    elif problem.observations.total_weight < len(weights):
        chances *= len(weights) / problem.observations.total_weight
    copies = (weights * chances + random.random(len(weights))).astype(np.int64)
    rows = np.repeat(np.arange(len(weights)), copies)
    return rows, 1 / chances[rows]


def _draw_gaps(
    values: Floats, responsibilities: Floats, means: Floats, covariances: Floats, random: np.random.Generator
) -> None:
    """Fill each gap with a draw given the rest of its row. Expected values would pile up into false peaks."""
    rows = np.flatnonzero(np.isnan(values).any(axis=1))
    labels = (responsibilities[rows] / random.exponential(size=(len(rows), len(means)))).argmax(axis=1)
    gaps = np.isnan(values[rows])
    drawn, counts = gaussian_rows(means, covariances, labels, random), gaps.sum(axis=1)
    for label, count in set(zip(labels.tolist(), counts.tolist(), strict=True)):
        alike, precision = (labels == label) & (counts == count), np.linalg.inv(covariances[label])
        missing = np.nonzero(gaps[alike])[1].reshape(-1, count)
        pulls = np.take_along_axis(np.nan_to_num(values[rows[alike]] - drawn[alike]) @ precision, missing, axis=1)
        shifts = np.linalg.solve(precision[missing[:, :, None], missing[:, None, :]], pulls[..., None])[..., 0]
        values[rows[alike, None], missing] = np.take_along_axis(drawn[alike], missing, axis=1) - shifts
