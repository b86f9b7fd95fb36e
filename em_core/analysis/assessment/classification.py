"""How surely a mixture classifies its rows."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import entr

from em_core.data.columns import checked_weights
from em_core.kernels.layout import Floats
from em_core.models.fitted import Fitted


def counted_rows(fitted: Fitted, data: Any, weights: Any) -> tuple[pd.DataFrame, Floats]:
    """The cells as the model reads them, and what each row counts for, which is 0 if it is empty."""
    cells = pd.DataFrame(fitted.schema.encode(fitted.schema.find(data)))[list(fitted.columns)]
    given = checked_weights(weights, len(cells))
    return cells, cells.notna().any(axis=1).to_numpy() * (1.0 if given is None else given)


def relative_entropy(fitted: Fitted, data: Any, weights: Any = None) -> float:
    """1 − (a row's mean entropy) / ln K, of Ramaswamy and others (1993): 1 if every row's class is certain."""
    if fitted.model.labels == 1:
        return np.nan
    entropies, counts = entr(fitted.predict_proba(data)).sum(axis=1), counted_rows(fitted, data, weights)[1]
    return float(1 - np.average(entropies, weights=counts) / np.log(fitted.model.labels))


def average_posteriors(fitted: Fitted, data: Any, weights: Any = None) -> Floats:
    """(K, K): among the rows whose likeliest class is i, the mean probability of class j. NaN if there are none."""
    posteriors, counts = fitted.predict_proba(data), counted_rows(fitted, data, weights)[1]
    sums = np.zeros((fitted.model.labels, fitted.model.labels))
    np.add.at(sums, posteriors.argmax(axis=1), posteriors * counts[:, None])
    totals = sums.sum(axis=1, keepdims=True)
    return sums / np.where(totals > 0, totals, np.nan)
