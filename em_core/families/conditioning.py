"""Screening the columns that a model is given, and tying them to the regressions and weights that depend on them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from em_core.data.facts import Facts, column_facts
from em_core.errors import InputError
from em_core.families.covariates import Covariates
from em_core.families.design import COLLINEAR, Design, Input
from em_core.families.known import Known
from em_core.families.regression import Regression
from em_core.families.univariate import Univariate
from em_core.findings import Finding
from em_core.kernels.layout import Floats
from em_core.limits import MAX_CELLS
from em_core.wording import counted, quoted


def given_columns(families: Mapping[str, Any], covariates: Sequence[str]) -> list[str]:
    """The regressions' inputs, and the covariates."""
    if sum(isinstance(family, Known) for family in families.values()) > 1:
        raise InputError("A row belongs to one component, so only one column, or `labels`, can hold known labels.")
    inputs = [name for family in families.values() if isinstance(family, Regression) for name in family.on]
    given = list(dict.fromkeys([*inputs, *covariates]))
    for name in given:
        if families.get(name) not in (None, "gaussian", "categorical"):
            raise InputError(
                f"Column {quoted(name)} is an input or a covariate, which is given and not modelled. "
                "It is read as numbers or as categories, and can have no other family."
            )
    return given


def condition(
    families: dict[str, Univariate],
    covariates: Sequence[str],
    inputs: Mapping[str, Input],
    values: dict[str, Floats],
    facts: dict[str, Facts],
    weights: Floats | None,
    findings: list[Finding],
) -> Covariates | None:
    """Give each regression among `families` its inputs, and return the covariates, if any are left."""

    def design_of(names: Sequence[str]) -> tuple[Design, Floats]:
        design = Design(tuple(inputs[name] for name in names if name in inputs))
        return design, design.standardised(values.__getitem__, len(next(iter(values.values()))))

    for name, family in families.items():
        if not isinstance(family, Regression):
            continue
        design, terms = design_of(family.on)
        if not design.inputs:
            raise InputError(f"No input of the regression of {quoted(name)} varies, so there is no line to fit.")
        if (lost := np.isnan(terms).any(axis=0) & ~np.isnan(values[name])).any():
            values[name] = np.where(lost, np.nan, values[name])
            message = f"The regression of {quoted(name)} leaves out {counted(lost.sum(), 'row')} lacking an input."
            findings.append(Finding("input_gaps", message, name))
        fact = column_facts(name, values[name], weights)
        if fact is None or fact.low == fact.high:
            raise InputError(f"Column {quoted(name)} does not vary in the rows that have all of its inputs.")
        seen = ~np.isnan(values[name])
        design.require_independent(terms[:, seen])
        if len(seen) * (len(terms) + 2) ** 2 > 2 * MAX_CELLS:  # each row keeps the products of its terms
            raise InputError(f"{len(terms)} terms are too many for a regression on {counted(len(seen), 'row')}.")
        if np.linalg.eigvalsh(np.corrcoef(terms[:, seen], values[name][seen]))[0] < COLLINEAR:
            raise InputError(f"Column {quoted(name)} follows exactly from its inputs, so one line is all there is.")
        families[name], facts[name] = replace(family, design=design, origin=fact.mean), fact

    design, terms = design_of(covariates)
    design.require_independent(np.nan_to_num(terms))
    for each in design.inputs:
        if gaps := np.isnan(values[each.name]).sum():
            message = f"The covariate {quoted(each.name)} has {counted(gaps, 'gap')}. A gap counts as its average."
            findings.append(Finding("input_gaps", message, each.name))
    return Covariates(design) if design.inputs else None
