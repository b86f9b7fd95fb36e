"""A model with parameters, which can score, label, complete and draw rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from em_core import checks
from em_core.caching import cached_property
from em_core.data.columns import as_numbers
from em_core.display import notebook_html
from em_core.errors import InputError
from em_core.families.levels import Levelled
from em_core.families.observations import Observations
from em_core.families.params import Params
from em_core.families.schema import Schema
from em_core.kernels.layout import Floats, Ints
from em_core.latent.model import Model
from em_core.limits import MAX_ROWS
from em_core.models.problem import Problem
from em_core.wording import first_few

FARTHEST = 1e140  # in standard deviations; beyond it, a squared distance may overflow


@dataclass(frozen=True, eq=False, repr=False)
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
        """The levels of each categorical or ordinal column, in the order of its probabilities."""
        return {family.column: family.levels for family in self.schema.univariate if isinstance(family, Levelled)}

    def moments(self, column: str, params: Params | None = None) -> tuple[Floats, Floats]:
        """Each component's mean and variance in a column's own units, (K,); with levels, of each one's indicator.

        Given other `params`, such as a trace's, the answers have their leading axis.
        """
        if column not in self.columns:
            raise InputError(f"The model has no column “{column}”.")
        return self.schema.families[column].moments(self.params if params is None else params, column)

    def encoded(self, data: Any) -> dict[str, Floats]:
        """Each modelled column on the scale of its parameters: NaN for gaps and codes, and a level as its position."""
        return self.schema.encode(self.schema.find(data))

    def radii(self, shares: Any, params: Params | None = None) -> Floats:
        """(K, shares): the Mahalanobis radii of the ellipses that hold these shares of each component."""
        if self.schema.measurements is None:
            raise InputError("The model has no Gaussian column, and so no ellipses.")
        return self.schema.measurements.radii(self.params if params is None else params, shares)

    def predict(self, data: Any, sequences: Any = None) -> Ints:
        """Each row's label, (n,), with K for noise. For a hidden Markov model, Viterbi's path."""
        problem, vector = self.on(data, sequences)
        return problem.observations.in_source_order(problem.decode(vector))

    def predict_proba(self, data: Any, sequences: Any = None) -> Floats:
        """The responsibilities, (n, K), with one more column for noise."""
        problem, vector = self.on(data, sequences)
        return problem.observations.in_source_order(problem.responsibilities(vector))

    def log_density(self, data: Any, sequences: Any = None) -> Floats:
        """Of each row's observed cells, (n,); in a sequence, given the steps before. They sum to L."""
        problem, vector = self.on(data, sequences)
        log_densities, bases = problem.summarise(vector)[0], problem.observations.log_bases
        return problem.observations.in_source_order(log_densities + (0.0 if bases is None else bases))

    def component_log_densities(self, data: Any) -> Floats:
        """ln p(each row's observed cells | component), (n, K), with one more column for noise."""
        problem, vector = self.on(data)
        log_densities, bases = problem.scores(vector), problem.observations.log_bases
        for covariates, site in problem.covariates:
            log_densities -= covariates.exponents(site, vector).T
        return problem.observations.in_source_order(log_densities if bases is None else log_densities + bases[:, None])

    def weights_given(self, data: Any) -> Floats:
        """Each component's weight before a row's modelled cells are seen, (n, K). `data` needs only the covariates."""
        if not (covariates := self.schema.covariates):
            raise InputError("The model has no covariates, so its weights are the same in every row.")
        return np.exp(covariates.log_weights(self.params, self.schema.terms(covariates.given, data)))

    def impute(self, data: Any, sequences: Any = None) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The modelled columns with each gap's expected value (or likeliest category), and standard deviations.

        An observed cell's standard deviation is 0, and a filled category's is NaN.
        """
        problem, vector = self.on(data, sequences)
        observations, responsibilities = problem.observations, problem.responsibilities(vector)[:, : self.model.k]
        if self.model.noise:  # it has no opinion about a cell
            responsibilities[~responsibilities.any(axis=1)] = self.params.weights + 1e-300
            responsibilities /= responsibilities.sum(axis=1, keepdims=True)
        values, deviations = dict.fromkeys(self.columns), {name: np.zeros(observations.n) for name in self.columns}
        for family, site in problem.sites:
            gaps = [np.flatnonzero(np.isnan(observations.stored(name))) for name in family.columns]
            filled = family.impute(site, problem.rows, vector, gaps, responsibilities)
            for name, stored, guesses in zip(family.columns, gaps, filled, strict=True):
                cells = family.decode(name, np.nan_to_num(observations.columns[name]))
                values[name] = cells = np.array(cells, cells.dtype if name in self.levels else float)
                rows = stored if observations.source is None else observations.source[stored]
                cells[rows], deviations[name][rows] = guesses
        index = data.index if isinstance(data, pd.DataFrame | pd.Series) else None
        return pd.DataFrame(values, index=index, copy=False), pd.DataFrame(deviations, index=index, copy=False)

    def sample(self, n: int, seed: int = 0) -> pd.DataFrame:
        """`n` new rows; for a hidden Markov model, one sequence."""
        return self.sample_with_labels(n, seed)[0]

    def sample_with_labels(self, n: int, seed: int = 0) -> tuple[pd.DataFrame, Ints]:
        random, params, schema = checks.random_numbers(seed), self.params, self.schema
        labels = self.model.draw_labels(params, checks.whole_number("The number of rows", n, 1, MAX_ROWS), random)
        components = np.minimum(labels, self.model.k - 1)
        columns = {
            name: cells
            for family in schema.factors
            for name, cells in zip(family.columns, family.sample(params, components, random), strict=True)
        }
        noise = np.flatnonzero(labels == self.model.k)
        for name, (low, high) in schema.bounds.items():
            family = schema.families[name]
            columns[name][noise] = (
                random.integers(int(low), int(high) + 1, len(noise))
                if family.discrete
                else random.uniform(low, high, len(noise))
            )
        return pd.DataFrame({name: schema.families[name].decode(name, columns[name]) for name in self.columns}), labels

    def to_frame(self) -> pd.DataFrame:
        """The parameters: a row for each, and a column for each component, counted from 1."""
        k, rows = self.model.k, dict[str, Floats]()
        for entry in self.params.entries():
            name = entry.parameter.label + (f" ({', '.join(entry.where)})" if entry.where else "")
            rows.setdefault(name, np.empty(k))[... if entry.component is None else entry.component] = entry.values
        return pd.DataFrame(rows, [f"{self.model.noun.capitalize()} {j + 1}" for j in range(k)]).T

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self._model_in_brief}, columns=[{first_few([*map(repr, self.columns)], 6)}])"

    def _repr_html_(self) -> str:
        return notebook_html(self, self.to_frame())

    @property
    def _model_in_brief(self) -> str:
        return f"{type(self.model).__name__}(k={self.model.k}, covariance={self.model.covariance!r})"

    def on(self, data: Any, sequences: Any = None) -> tuple[Problem, Floats]:
        """The model on every row of `data`, and these parameters as a vector, which must not be changed."""
        columns = self.encoded(data)
        problem, vector = self._problem(columns, sequences), self._vector
        if not (within := problem.observations.reaches < self._farthest).all():
            name = self.gaussian_columns[within.argmin()]
            as_numbers(name, columns[name])
            raise InputError(f"Column “{name}” has a value too far from the model to compute with.")
        return problem, vector

    def _problem(self, columns: dict[str, np.ndarray], sequences: Any) -> Problem:
        rows, bounds = self.model.arrange(len(next(iter(columns.values()))), None, sequences)
        return Problem(self.model, Observations(self.schema, columns, rows, None, bounds))

    @cached_property
    def _farthest(self) -> Floats:
        return FARTHEST * np.minimum(np.sqrt(self.params.covariances.diagonal(0, 1, 2)).min(axis=0), 1e160)

    @cached_property
    def _vector(self) -> Floats:
        """Checked, and laid out alike whatever the rows."""
        return self._problem(dict.fromkeys(self.schema.needed, np.full(1, np.nan)), None).vector_of(self.params)
