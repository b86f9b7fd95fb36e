"""What the columns that a model is given do: a regression's coefficients, and the covariates' odds ratios."""

import numpy as np
import pandas as pd
from scipy.special import ndtr

from em_core.analysis.standard_errors import Function, StandardErrors
from em_core.errors import InputError
from em_core.families.covariates import Covariates
from em_core.families.params import Params
from em_core.kernels.layout import Floats
from em_core.models.fitted import Fitted


def coefficients(errors: StandardErrors) -> pd.DataFrame:
    """A row for each `term` of each regressed `column` and `component`, from 0, with its 95% interval and p-value."""
    names = [
        (each.column, k, term)
        for each, array in errors.estimates.items()
        if each.name == "coefficients"
        for k in range(len(array))
        for term in each.axes[0]
    ]
    if not names:
        raise InputError("The model has no regression, so it has no coefficients.")
    estimates = _wald(errors, lambda params: np.concatenate([each.ravel() for each in params.coefficients.values()]))
    return pd.DataFrame(names, columns=["column", "component", "term"]).assign(**estimates)


def odds_ratios(fitted: Fitted, errors: StandardErrors, reference: int = 0) -> pd.DataFrame:
    """What one unit more of each `term` multiplies the odds of each `component` against the `reference` by."""
    terms = _covariates(fitted).design.terms
    others = [k for k in range(fitted.model.k) if k != reference]
    if len(others) == fitted.model.k:
        raise InputError(f"The reference must be a component from 0 to {fitted.model.k - 1}.")
    logs = _wald(errors, lambda params: (params.log_odds[others] - params.log_odds[reference]).T.ravel())
    names = pd.DataFrame([(term, k) for term in terms for k in others], columns=["term", "component"])
    with np.errstate(over="ignore"):
        return names.assign(**{name: np.exp(logs[name]) for name in ("estimate", "low", "high")}, p=logs["p"])


def weights_along(fitted: Fitted, covariate: str, places: Floats, params: Params | None = None) -> Floats:
    """The weights, (..., places, K), at encoded values of one covariate, while the others are at their means."""
    covariates, gaps = _covariates(fitted), np.full(len(places), np.nan)
    terms = covariates.design.standardised(lambda name: places if name == covariate else gaps, len(places))
    return np.exp(covariates.log_weights(fitted.params if params is None else params, terms))


def _covariates(fitted: Fitted) -> Covariates:
    if fitted.schema.covariates is None:
        raise InputError("The model has no covariates. Give them as in em.Mixture(k, covariates=['age']).")
    return fitted.schema.covariates


def _wald(errors: StandardErrors, function: Function) -> dict[str, Floats]:
    estimate, (low, high) = function(errors.estimates), errors.interval(function)
    with np.errstate(divide="ignore", invalid="ignore"):
        return {"estimate": estimate, "low": low, "high": high, "p": 2 * ndtr(-np.abs(estimate / errors.of(function)))}
