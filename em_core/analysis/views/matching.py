"""Pairing the components of a fit with other groups of the same rows, so that each keeps its number and colour."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from em_core.engine.optima import canonical_order
from em_core.engine.result import Result
from em_core.models.fitted import Fitted

ROWS_TO_MATCH_ON = 2000


def match_groups(labels: np.ndarray, responsibilities: np.ndarray) -> np.ndarray:
    """For each group in `labels`, (n,), its component, chosen so that the pairs share as many rows as possible.

    `responsibilities` is (n, K). A group that is left over, where there are more groups than components, gets −1.
    """
    shared = np.zeros((labels.max() + 1, responsibilities.shape[1]))
    np.add.at(shared, labels, responsibilities)
    paired, components = linear_sum_assignment(shared, maximize=True)
    matches = np.full(len(shared), -1)
    matches[paired] = components
    return matches


def in_steady_order(result: Result, data: pd.DataFrame, labels: np.ndarray | None = None) -> Result:
    """Renumber a run's components, so that runs which end alike are numbered alike whatever their starts.

    They take the numbers of the groups in `labels`, (n,), if those are known, and otherwise go by their final mean
    in one column. A result whose findings name a component by its number is left as it is.
    """
    if any(finding.component is not None for finding in result.findings):
        return result
    order = steady_order(result, data, labels)
    trace = replace(result.trace, params=result.trace.params.reordered(order))
    sizes = (*(result.sizes[j] for j in order), *result.sizes[result.model.k :])
    return replace(result, params=trace.params[-1], trace=trace, sizes=sizes)


def steady_order(fitted: Fitted, data: pd.DataFrame, labels: np.ndarray | None = None) -> np.ndarray:
    """The order that `in_steady_order` puts components in."""
    order, k = canonical_order(fitted.params), fitted.model.k
    if fitted.schema.known:
        return np.arange(k)
    if labels is not None:
        some = slice(None, None, max(len(data) // ROWS_TO_MATCH_ON, 1))
        matched = [j for j in match_groups(labels[some], fitted.predict_proba(data.iloc[some])[:, :k]) if j >= 0]
        order = np.array([*matched, *(j for j in order if j not in matched)])
    return order
