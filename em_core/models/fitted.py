"""A model with parameters, which can score, label, complete and draw rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from em_core import checks
from em_core.caching import cached_property
from em_core.data.columns import as_numbers
from em_core.data.sampling import gaussian_rows
from em_core.errors import InputError
from em_core.families.categorical import Categorical
from em_core.families.observations import Observations
from em_core.families.schema import Schema
from em_core.kernels.layout import Floats, Ints
from em_core.limits import MAX_ROWS
from em_core.models.imputation import fill_gaps
from em_core.models.model import Model
from em_core.models.params import Params
from em_core.models.problem import Problem

FARTHEST = 1e140  # in standard deviations; beyond it, a squared distance may overflow


@dataclass(frozen=True, eq=False)
class Fitted:
    """Data is matched by column name, or by position for arrays, and may have gaps. Answers are in its row order."""

    model: Model
    schema: Schema
    params: Params

    @property
    def columns(self) -> tuple[str, ...]:
        """Every modelled column."""
        return self.schema.columns

    @property
    def gaussian_columns(self) -> tuple[str, ...]:
        """The columns of `params.means`."""
        return self.schema.gaussian

    @property
    def levels(self) -> dict[str, tuple[Any, ...]]:
        """What the columns of `params.probabilities` stand for, for each categorical column."""
        return {family.column: family.levels for family in self.schema.discrete if isinstance(family, Categorical)}

    def predict(self, data: Any, sequences: Any = None) -> Ints:
        """Each row's label, (n,), with K for noise. For a hidden Markov model, Viterbi's path."""
        problem, point = self.on(data, sequences)
        return problem.observations.in_source_order(self.model.decode(problem, point))

    def predict_proba(self, data: Any, sequences: Any = None) -> Floats:
        """The responsibilities, (n, K), with one more column for noise."""
        problem, point = self.on(data, sequences)
        return problem.observations.in_source_order(self.model.responsibilities(problem, point))

    def log_density(self, data: Any, sequences: Any = None) -> Floats:
        """Of each row's observed cells, (n,); in a sequence, given the steps before. They sum to L."""
        problem, point = self.on(data, sequences)
        log_densities, bases = self.model.summarise(problem, point)[0], problem.observations.log_bases
        return problem.observations.in_source_order(log_densities + (0.0 if bases is None else bases))

    def impute(self, data: Any, sequences: Any = None) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The modelled columns with each gap's expected value (or likeliest category), and standard deviations.

        An observed cell's standard deviation is 0, and a filled category's is NaN.
        """
        values, deviations = fill_gaps(*self.on(data, sequences), self.params)
        index = data.index if isinstance(data, pd.DataFrame | pd.Series) else None
        return pd.DataFrame(values, index=index, copy=False), pd.DataFrame(deviations, index=index, copy=False)

    def sample(self, n: int, seed: int = 0) -> pd.DataFrame:
        """`n` new rows; for a hidden Markov model, one sequence."""
        return self.sample_with_labels(n, seed)[0]

    def sample_with_labels(self, n: int, seed: int = 0) -> tuple[pd.DataFrame, Ints]:
        random, params, schema = checks.random_numbers(seed), self.params, self.schema
        labels = self.model.draw_labels(params, checks.whole_number("The number of rows", n, 1, MAX_ROWS), random)
        components = np.minimum(labels, self.model.k - 1)
        rows = gaussian_rows(params.means, params.covariances, components, random)
        columns = dict(zip(schema.gaussian, rows.T, strict=True))
        for family in schema.discrete:
            columns[family.column] = family.draw(getattr(params, family.parameter)[family.column], components, random)
        if (noise := labels == self.model.k).any():
            for name, (low, high) in schema.bounds.items():
                columns[name] = np.array(columns[name])
                if name in schema.gaussian:
                    columns[name][noise] = random.uniform(low, high, noise.sum())
                else:
                    drawn = random.integers(int(low), int(high) + 1, noise.sum())
                    columns[name][noise] = np.array(self.levels[name], object)[drawn] if name in self.levels else drawn
        return pd.DataFrame({name: columns[name] for name in self.columns}), labels

    def on(self, data: Any, sequences: Any = None) -> tuple[Problem, Floats]:
        """The model on every row of `data`, and these parameters as a point, which must not be changed."""
        columns = self.schema.encode(self.schema.find(data))
        problem, point = self._problem(columns, sequences), self._point
        if not (within := problem.observations.reaches < self._farthest).all():
            name = self.gaussian_columns[within.argmin()]
            as_numbers(name, columns[name])
            raise InputError(f"Column “{name}” has a value too far from the model to compute with.")
        return problem, point

    def _problem(self, columns: dict[str, np.ndarray], sequences: Any) -> Problem:
        rows, bounds = self.model.arrange(len(next(iter(columns.values()))), None, sequences)
        return Problem(self.model, Observations(self.schema, columns, rows, None, bounds))

    @cached_property
    def _farthest(self) -> Floats:
        return FARTHEST * np.minimum(np.sqrt(self.params.covariances.diagonal(0, 1, 2)).min(axis=0), 1e160)

    @cached_property
    def _point(self) -> Floats:
        """Checked, and laid out alike whatever the rows."""
        return self._problem(dict.fromkeys(self.columns, np.zeros(1)), None).point_of(self.params)
