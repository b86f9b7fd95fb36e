"""Relating found segments to columns that had no say in them."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from em_core.analysis.misclassification import Comparison, corrected_means
from em_core.engine.result import Result
from em_core.engine.run import run
from em_core.errors import InputError
from em_core.families.design import MOST_TERMS
from em_core.progress import Progress
from em_core.segments.finding import FoundSegments
from em_core.segments.preparation import UNRELATED
from em_core.segments.treatments import DESCRIBE_ONLY
from em_core.wording import quoted


def outside_columns(found: FoundSegments) -> list[str]:
    """The columns that only describe, apart from those set aside because they repeat what is modelled."""
    described = (one for one in found.treatments.values() if one.how == DESCRIBE_ONLY and not one.period)
    return [one.column for one in described if one.chosen or one.why == UNRELATED]


def compared(found: FoundSegments, column: str) -> Comparison:
    """The segments' means in an outside column, or their shares of each of its levels, less misclassification."""
    cells, placed = _cells(found, [column])[column], found.data.notna().any(axis=1).to_numpy()
    values = pd.get_dummies(cells, dtype=float).where(cells.notna()) if found.treatments[column].nominal else cells
    chances = found.choice.best.predict_proba(found.data[placed])
    return corrected_means(
        values.to_numpy(float)[placed], chances, None if found.weights is None else found.weights[placed]
    )


def with_covariates(
    found: FoundSegments, columns: Sequence[str], progress: Progress | None = None
) -> tuple[Result, pd.DataFrame]:
    """The segments fitted again, from where they are, with weights that depend on outside columns; and that data."""
    data, model = pd.concat([found.data, _cells(found, columns)], axis=1), found.model
    families = {**(model.families or {}), **{name: "categorical" for name in columns if found.treatments[name].nominal}}
    model = replace(model, families=families, covariates=columns, restore_codes=(*model.restore_codes, *columns))
    result = run(model, data, found.params, 0, 1e-6, weights=found.weights, accelerate=True, progress=progress)
    if not result.converged:
        raise InputError("With these covariates the segments do not settle. Try fewer of them.")
    return result, data


def _cells(found: FoundSegments, columns: Sequence[str]) -> pd.DataFrame:
    for name in columns:
        if name not in outside_columns(found):
            raise InputError(f"Column {quoted(name)} must be one that only describes the segments.")
        if found.treatments[name].nominal and found.values[name].nunique() > MOST_TERMS:
            raise InputError(f"Column {quoted(name)} has over {MOST_TERMS} categories, too many to compare.")
    return found.values[list(columns)]
