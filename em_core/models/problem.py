"""A model on some rows: where its parameters lie in a point, and the conversions between points and `Params`."""

from collections.abc import Mapping
from itertools import accumulate
from typing import Any

import numpy as np

from em_core.caching import cached_property
from em_core.errors import InputError
from em_core.families import gaussian
from em_core.families.discrete import lines_of
from em_core.families.observations import Observations
from em_core.families.structures import Structure, structure_named
from em_core.kernels.gaussian_step import Conjugate, derive_gaussians
from em_core.kernels.layout import BLOCK, FAULT, HEADER, LEAP_LIMIT, LOG_PRIOR, Floats, Ints, Layout
from em_core.kernels.shares import Table, derive_shares
from em_core.models.model import Model
from em_core.models.params import Params
from em_core.models.prior import no_prior


class Problem:
    """Enough for an E-step and for predictions. `Estimation` adds the M-step."""

    def __init__(self, model: Model, observations: Observations) -> None:
        self.model, self.observations, self.schema = model, observations, observations.schema
        k, d = model.k, len(self.schema.gaussian)
        self.structure = structure_named(model.covariance, d)
        self.centres = np.array(self.schema.centres)

        sizes = [HEADER, model.tie_lines * model.labels, *(k * family.width for family in self.schema.discrete), k * d]
        *offsets, means, covariances = accumulate(sizes)
        end = covariances + k * d * d
        axes = 2 * end + k * d * d
        self.layout = Layout(k, model.labels, d, means, covariances, end, 2 * end, axes, axes + 2 * k * d, end + k + 1)
        pseudo_count = model.prior.concentration - 1.0 if model.prior else 0.0
        self.ties = Table(HEADER, model.tie_lines, model.labels, end, pseudo_count)
        self.discrete = [
            (family, Table(offset, k, family.width, end, 0.0))
            for family, offset in zip(self.schema.discrete, offsets[1:], strict=True)
        ]
        self.rows = observations.for_kernels([table for _, table in self.discrete], model.noise)

        # A rough guess, which decides how work is shared and how much searching is affordable.
        products = d if self.structure.diagonal else d * d / 2
        a_row = 1.5 + 0.25 * d + 0.16 * products + 1.5 * len(self.rows.feature_stride) + 2.5 * (model.tie_lines - 1)
        self.seconds_a_pass = 1e-9 * k * (observations.n * a_row * (1 + observations.has_gaps) + 150)

    @cached_property
    def prior(self) -> Conjugate:
        return no_prior(self.layout.d)

    @cached_property
    def score_cells(self) -> Ints:
        """Where each step's first score lies in a flattened (blocks, k, BLOCK)."""
        block, row = np.divmod(self.observations.slots, BLOCK)
        return block * (self.layout.k * BLOCK) + row

    @property
    def n_parameters(self) -> int:
        return self.count_parameters(self.structure)

    def count_parameters(self, structure: Structure) -> int:
        k, d = self.layout.k, self.layout.d
        discrete = sum(family.n_parameters for family in self.schema.discrete)
        return self.ties.lines * (self.ties.width - 1) + k * (discrete + d) + structure.n_parameters(k, d)

    def means(self, points: np.ndarray) -> np.ndarray:
        """A view, (..., k, d), of points or statistics. Means are centred."""
        layout = self.layout
        return points[..., layout.means : layout.covariances].reshape(*points.shape[:-1], layout.k, layout.d)

    def covariances(self, points: np.ndarray) -> np.ndarray:
        """A view, (..., k, d, d), of the covariances in points or the scatters in statistics."""
        return self._squares(points, self.layout.covariances)

    def precisions(self, points: Floats) -> Floats:
        return self._squares(points, self.layout.precisions)

    def counts(self, statistics: Floats) -> Floats:
        """A view of each label's sum of responsibilities, (..., labels)."""
        return statistics[..., self.layout.end : self.layout.end + self.layout.labels]

    def _squares(self, points: Floats, first: int) -> Floats:
        k, d = self.layout.k, self.layout.d
        return points[..., first : first + k * d * d].reshape(*points.shape[:-1], k, d, d)

    def blank_points(self, count: int) -> Floats:
        """Points of the model's structure, with equal shares and no Gaussian parameters yet."""
        points = np.zeros((count, self.layout.point_size))
        points[:, :LEAP_LIMIT], points[:, LEAP_LIMIT] = self.structure.constraints, 1.0
        for table in (self.ties, *(table for _, table in self.discrete)):
            lines_of(table, points)[:] = 1 / table.width
        return points

    def derive(self, points: Floats) -> Floats:
        """Make points whose θ has been written or changed ready for an E-step."""
        points[:, self.layout.end :] = points[:, LOG_PRIOR] = 0.0
        derive_shares(self.ties, points)
        for family, table in self.discrete:
            family.derive(table, points)
        if self.layout.d:
            derive_gaussians(self.layout, self.prior, points)
        return points

    def expect(self, points: Floats) -> Floats:
        return self.model.expect(self, points)

    def read(self, points: Floats) -> Params:
        """The parameters of one point, or of a batch of them. They share memory with points that are read-only."""
        fields: dict[str, Any] = {"probabilities": {}, "rates": {}, **self.model.read_ties(lines_of(self.ties, points))}
        for family, table in self.discrete:
            fields[family.parameter][family.column] = family.read(lines_of(table, points))
        covariances = np.array(self.covariances(points), copy=points.flags.writeable)
        return Params(self.means(points) + self.centres, covariances, **fields)

    def write(self, given: Mapping[str, Any], point: Floats) -> None:
        """Check the parameters that are given, and write them over those in the point."""
        k, d = self.layout.k, self.layout.d
        if unknown := [name for name in given if name not in self.parameter_names]:
            raise InputError(f"This model has no “{unknown[0]}”. Its parameters are {', '.join(self.parameter_names)}.")
        self.model.write_ties(given, lines_of(self.ties, point))
        if "means" in given:
            self.means(point)[:] = gaussian.checked_means(given["means"], k, d) - self.centres
        if "covariances" in given:
            tied = self.structure.code == "EEE"
            self.covariances(point)[:] = gaussian.checked_covariances(given["covariances"], k, d, one_matrix=tied)
        for name in {family.parameter for family, _ in self.discrete} & set(given):
            places = {family.column: (family, table) for family, table in self.discrete if family.parameter == name}
            by_column = given[name]
            if not isinstance(by_column, Mapping):
                by_column = dict.fromkeys(places, by_column)
            for column, value in by_column.items():
                if column not in places:
                    raise InputError(f"The model has no {name} for a column “{column}”.")
                family, table = places[column]
                lines_of(table, point)[:] = family.lines(value, k)

    def point_of(self, params: Params) -> Floats:
        points = self.blank_points(1)
        self.write(params.as_dict(), points[0])
        if fault := self.derive(points)[0, FAULT]:
            raise InputError(f"The covariance of {self.model.noun} {fault:.0f} is not positive definite.")
        return points[0]

    @property
    def parameter_names(self) -> list[str]:
        ties = [name for name in self.model.tie_names if name != "noise" or self.model.noise]
        discrete = dict.fromkeys(family.parameter for family, _ in self.discrete)
        return [*ties, *(("means", "covariances") if self.layout.d else ()), *discrete]
