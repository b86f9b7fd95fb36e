"""From a caller's model and data to a checked problem."""

from dataclasses import replace
from typing import Any

import numpy as np

from em_core.data.columns import checked_weights, has_names, named_columns
from em_core.errors import InputError
from em_core.families.known import LABELS, Known, checked_labels
from em_core.families.observations import Observations
from em_core.families.prior import Variational
from em_core.families.screening import screen
from em_core.families.structures import structure_named
from em_core.findings import Finding
from em_core.latent.model import Model
from em_core.models.estimation import Estimation
from em_core.models.fitted import Fitted
from em_core.models.variational import VariationalEstimation


def prepare(
    model: Model, data: Any, weights: Any, sequences: Any, drop_dependent: bool = True, labels: Any = None
) -> Estimation:
    """Check and screen the data for a model."""
    if not isinstance(model, Model):
        raise InputError("The model must be one such as em.Mixture(k=3) or em.HiddenMarkov(k=2).")
    columns = named_columns(data)
    n = len(next(iter(columns.values())))
    rows, bounds = model.arrange(n, weights, sequences)
    weights, families, passed = checked_weights(weights, n), dict(model.families or {}), tuple(columns)
    if labels is not None and not np.isnan(known := checked_labels(labels, n, model.k)).all():
        if LABELS in columns:
            raise InputError(f"The data has a column called “{LABELS}”. Leave it out when you give `labels`.")
        columns[LABELS], families[LABELS] = known, Known(tuple(range(model.k)))
    counted = None if weights is None or weights.all() else np.flatnonzero(weights)
    if weights is not None and counted is not None:
        columns, weights = {name: column.take(counted) for name, column in columns.items()}, weights[counted]
    screened = screen(
        columns, has_names(data), weights, families, model.tails, model.restore_codes, drop_dependent, model.covariates
    )

    findings = screened.findings
    if weights is not None and (weights % 1).any():
        message = (
            "The weights are not whole numbers, so they are taken as sampling weights. They set each row's share, and "
            f"the {len(weights):,} rows count as {weights.sum():,.0f}, their effective sample size."
        )
        findings += (Finding("sampling_weights", message),)
    if model.independent_rows and all(fact.has_gaps for fact in screened.facts.values()):
        telling = screened.values.keys() - screened.schema.inputs.keys()
        empty = np.logical_and.reduce([np.isnan(screened.values[name]) for name in telling])
        if count := empty.sum():
            rows = np.flatnonzero(~empty)
            weights = None if weights is None else weights[rows]
            message = (
                f"{count:,} {'row has' if count == 1 else 'rows have'} no value in any modelled column, "
                f"so {'it says' if count == 1 else 'they say'} nothing about the fit."
            )
            findings += (Finding("empty_rows", message),)
    observations = Observations(replace(screened.schema, passed=passed), screened.values, rows, weights, bounds)
    kind = VariationalEstimation if isinstance(model.prior, Variational) else Estimation
    problem = kind(model, observations, screened.facts, findings)
    problem.rows_passed, problem.rows_counted = n, counted
    return problem


def prepare_as_given(model: Model, data: Any, weights: Any, sequences: Any, labels: Any = None) -> Estimation:
    """A dependent column is left out only where it would make every covariance singular."""
    singular = isinstance(model, Model) and not (structure_named(model.covariance).diagonal or model.prior)
    return prepare(model, data, weights, sequences, singular, labels)


def problem_of(fitted: Fitted, data: Any, weights: Any, sequences: Any, labels: Any = None) -> Estimation:
    """The data as the fit saw it. Only some fits leave out a dependent column."""
    if isinstance(fitted.model.prior, Variational):
        raise InputError("This starts from a summit of L, and variational Bayes climbs a lower bound instead.")
    if labels is None and fitted.schema.known and fitted.schema.known.column not in fitted.schema.passed:
        raise InputError("This needs the fit's `labels` too. Where it takes none, fit them as a column with em.Known.")
    for drop_dependent in True, False:
        problem = prepare(fitted.model, data, weights, sequences, drop_dependent, labels)
        if (problem.schema.gaussian, problem.schema.univariate) == (fitted.schema.gaussian, fitted.schema.univariate):
            return problem
    raise InputError("This is not the data that the model was fitted to.")
