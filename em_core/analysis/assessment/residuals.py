"""How well latent classes give back the counts of categories: all columns at once, and two at a time."""

from itertools import combinations
from math import prod
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from em_core.analysis.assessment.classification import counted_rows
from em_core.engine.result import Result
from em_core.errors import InputError
from em_core.models.fitted import Fitted

_MOST_CELLS = 10**300  # what a float can hold


class GoodnessOfFit(NamedTuple):
    g_squared: float
    chi_squared: float
    degrees_of_freedom: float


def goodness_of_fit(result: Result, data: Any, weights: Any = None) -> GoodnessOfFit:
    """G² = 2 Σ O ln(O / E) and Pearson's X², over the patterns of answers of the rows without gaps."""
    if len(result.levels) < len(result.columns):
        raise InputError("G² needs a model in which every column is a category or a rating.")
    cells, counts = counted_rows(result, data, weights)
    counts = counts * result.n_rows / counts.sum()
    whole = cells.notna().all(axis=1).to_numpy() & (counts > 0)
    freedom = float(min(prod(map(len, result.levels.values())), _MOST_CELLS) - 1 - result.n_parameters)
    if not whole.any():
        return GoodnessOfFit(np.nan, np.nan, freedom)
    _, firsts, patterns = np.unique(cells[whole].to_numpy(), axis=0, return_index=True, return_inverse=True)
    observed, n = np.bincount(patterns, counts[whole]), counts[whole].sum()
    log_ratios = np.log(observed / n) - result.log_density(data)[whole][firsts]
    # Σ (O − E)² / E over all patterns, seen or not, is Σ O² / E − n over those seen.
    return GoodnessOfFit(float(2 * observed @ log_ratios), float(observed @ np.exp(log_ratios) - n), freedom)


def bivariate_residuals(fitted: Fitted, data: Any, weights: Any = None) -> pd.DataFrame:
    """Pearson's X² of each pair of categorical columns over its degrees of freedom (Vermunt and Magidson, 2005).

    The pairs come largest first. Well over 1, the classes do not explain why the two columns go together.
    """
    cells, counts = counted_rows(fitted, data, weights)
    memberships, rows = fitted.predict_proba(data) * counts[:, None], []
    answers = {
        name: np.vstack([fitted.moments(name)[0], *[np.full(len(levels), 1 / len(levels))] * fitted.model.noise])
        for name, levels in fitted.levels.items()
        if len(levels) > 1
    }
    for first, second in combinations(answers, 2):
        both = cells[[first, second]].notna().all(axis=1).to_numpy()
        expected = (answers[first].T * memberships[both].sum(axis=0)) @ answers[second]
        observed = np.zeros(expected.shape)
        np.add.at(observed, tuple(cells[name].to_numpy()[both].astype(int) for name in (first, second)), counts[both])
        statistic = ((observed - expected) ** 2 / np.maximum(expected, 1e-300)).sum()
        rows.append((first, second, statistic / prod(size - 1 for size in expected.shape)))
    table = pd.DataFrame(rows, columns=["first", "second", "residual"])
    return table.sort_values("residual", ascending=False, kind="stable", ignore_index=True)
