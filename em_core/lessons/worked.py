"""One iteration laid out as it would be on paper: the E-step row by row, and what the stopping tests measure."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from em_core.engine.result import Result
from em_core.errors import InputError
from em_core.families.prior import Variational
from em_core.kernels.layout import Floats, Ints
from em_core.lessons.quotients import (
    MOST_COLUMNS_ROW_BY_ROW,
    PriorTerms,
    Quotient,
    prior_terms,
    quotients,
    row_terms,
)
from em_core.models.estimation import Estimation
from em_core.models.fitted import Fitted
from em_core.models.preparation import prepare_as_given


@dataclass(frozen=True, eq=False)
class Scores:
    """Some rows under one θ. The first three are (rows, labels), and `log_totals` is each row's term of L.

    A hidden Markov model has no weights, and so no `log_weighted`.
    """

    log_densities: Floats
    log_weighted: Floats | None
    responsibilities: Floats
    log_totals: Floats


@dataclass(frozen=True, eq=False)
class Distances:
    """The way to a multivariate density: det Σ, (K,), Σ⁻¹, (K, d, d), and (x − μ)ᵀ Σ⁻¹ (x − μ), (rows, K).

    `row_weights`, (rows, K), is what the M-step multiplies the responsibilities by, if the tails are heavy.
    """

    determinants: Floats
    inverses: Floats
    squared: Floats
    row_weights: Floats | None


@dataclass(frozen=True, eq=False)
class WorkedStep:
    """The step from θ⁽ⁱ⁻¹⁾ to θ⁽ⁱ⁾, shown on some of the `n_rows` rows that were fitted. Sums are over all of them.

    `rows` are places in the data and `frequencies` their weights. `terms` holds, for each component, what those rows
    add to each of its sums. `l_terms`, (rows, 2), is what they add to L before and after, and `q_terms` the same for
    Q, where that is a sum of r ln(w f). `squares` splits ‖Δθ‖² by the kind of parameter, and `spreads` are the scales
    in it. Past the run's last iteration there is only the E-step, and no `quotients`.
    """

    iteration: int
    n_rows: int
    rows: Ints
    cells: pd.DataFrame
    frequencies: Floats | None
    has_gaps: bool
    before: Scores
    counts: Floats
    distances: Distances | None
    l_terms: Floats | None = None
    quotients: tuple[Quotient, ...] = ()
    terms: tuple[dict[str, tuple[Floats, float]], ...] = ()
    q_terms: Floats | None = None
    prior: PriorTerms | None = None
    squares: dict[str, float] = field(default_factory=dict)
    spreads: dict[str, float] = field(default_factory=dict)


def worked_step(
    result: Result,
    data: pd.DataFrame,
    iteration: int,
    first: int = 0,
    count: int | None = None,
    *,
    fixed: Any = None,
    weights: Any = None,
    sequences: Any = None,
) -> WorkedStep:
    """A step of a run that was not accelerated, on `count` rows from row `first` of the data.

    `iteration` counts from 1, and may be one past the last. The keywords are those that the run was given.
    """
    if result.variant != "plain" or isinstance(result.model.prior, Variational):
        raise InputError("This run has another kind of E-step, and only plain EM's can be worked out.")
    problem = prepare_as_given(result.model, data, weights, sequences)
    problem.fix(fixed or {})
    observations = problem.observations
    fitted_rows = np.arange(observations.n) if observations.rows is None else observations.rows
    rows = fitted_rows if problem.rows_counted is None else problem.rows_counted[fitted_rows]
    shown = np.flatnonzero(rows >= min(first, rows.max()))[:count]
    fitted_rows, rows = fitted_rows[shown], rows[shown]
    frequencies = None if observations.weights is None else observations.weights[shown]

    vector = problem.vector_of(result.trace.params[iteration - 1])
    statistics = problem.expect(vector[None])[0]
    before = _scores(result.at(iteration - 1), data, sequences, rows)
    cells, counts = data.iloc[rows][list(result.schema.needed)], problem.counts(statistics)
    has_gaps, distances = observations.has_gaps, _distances(result.at(iteration - 1), problem, fitted_rows)
    step = WorkedStep(iteration, observations.n, rows, cells, frequencies, has_gaps, before, counts, distances)
    if iteration > result.n_iter:
        return step

    new = problem.vector_of(result.trace.params[iteration])
    after = _scores(result.at(iteration), data, sequences, rows)
    times = 1 if frequencies is None else frequencies[:, None]
    shares = before.responsibilities * times
    q_terms = None
    u, row_weight = distances.row_weights if distances else None, result.schema.row_weight
    if before.log_weighted is not None and after.log_weighted is not None and not (has_gaps or row_weight):
        logs = np.stack([before.log_weighted, after.log_weighted], axis=-1)
        q_terms = (shares[..., None] * np.where(shares[..., None] > 0, logs, 0)).sum(axis=1)
    scaled = [
        *result.gaussian_columns,
        *(each.column for each, _ in problem.slots if each.column and each.in_data_units),
    ]
    return replace(
        step,
        l_terms=times * np.column_stack([before.log_totals, after.log_totals]),
        quotients=tuple(quotients(problem, vector, statistics, new)),
        terms=tuple(
            row_terms(problem, statistics, new, fitted_rows, shares[:, k], u, k) for k in range(result.model.k)
        ),
        q_terms=q_terms,
        prior=prior_terms(problem),
        squares={name.replace("_", " "): part for name, part in problem.squared_steps(vector, new).items()},
        spreads={name: problem.facts[name].spread for name in scaled},
    )


def _scores(fitted: Fitted, data: pd.DataFrame, sequences: Any, rows: Ints) -> Scores:
    model, params = fitted.model, fitted.params
    if model.independent_rows:
        data, rows = data.iloc[rows], np.arange(len(rows))
    log_densities = fitted.component_log_densities(data)[rows]
    log_weighted = None
    if params.weights is not None:
        weights = np.append(params.weights, params.noise if model.noise else [])
        with np.errstate(divide="ignore"):
            log_weighted = log_densities + np.log(fitted.weights_given(data) if fitted.schema.covariates else weights)
    responsibilities, log_totals = fitted.predict_proba(data, sequences), fitted.log_density(data, sequences)
    return Scores(log_densities, log_weighted, responsibilities[rows], log_totals[rows])


def _distances(fitted: Fitted, problem: Estimation, rows: Ints) -> Distances | None:
    """Only for a few complete columns, since a row with gaps has a smaller matrix of its own."""
    family, params = fitted.schema.measurements, fitted.params
    if family is None or len(family.columns) > MOST_COLUMNS_ROW_BY_ROW or problem.observations.has_gaps:
        return None
    values = np.column_stack([problem.observations.columns[name][rows] for name in family.columns])
    offsets, inverses = values[:, None] - params.means, np.linalg.inv(params.covariances)
    with np.errstate(over="ignore"):
        determinants = np.linalg.det(params.covariances)
    squared = np.einsum("nki,kij,nkj->nk", offsets, inverses, offsets)
    return Distances(determinants, inverses, squared, family.row_weights(params, squared))
