"""The rows that a chart draws: all of them, or of large data a sample that is the same each time."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

import em_core as em
from em_core.data import Dataset, sampled_rows
from em_explorer.pictures.packing import MOST_SAMPLED_FRAMES

MOST_POINTS = 10_000
MOST_CELLS = 100_000


@dataclass(frozen=True, eq=False)
class DrawnRows:
    """`rows` are places in the data set. `observed`, (n, d), holds their Gaussian columns with NaN for gaps and
    missing-value codes, and `filled` has the final expected values there.
    """

    rows: np.ndarray
    data: pd.DataFrame
    observed: np.ndarray
    filled: np.ndarray
    frequencies: np.ndarray | None
    sampled: bool
    most_frames: int = MOST_SAMPLED_FRAMES

    def responsibilities(self, fitted: em.Fitted) -> np.ndarray:
        return fitted.predict_proba(self.data)

    def expected(self, fitted: em.Fitted) -> np.ndarray:
        return measurements(fitted, fitted.impute(self.data)[0])

    def only(self, chosen: np.ndarray) -> "DrawnRows":
        frequencies = None if self.frequencies is None else self.frequencies[chosen]
        arrays = {name: getattr(self, name)[chosen] for name in ("rows", "observed", "filled")}
        return replace(self, data=self.data.iloc[chosen], frequencies=frequencies, **arrays)


def drawn_rows(result: em.Fitted, dataset: Dataset, most: int = MOST_POINTS) -> DrawnRows:
    """Rows that are empty or have no weight took no part in the fit, and are left out."""
    data, weights = dataset.data, dataset.weights
    used = data[list(result.columns)].notna().any(axis=1).to_numpy()
    rows = np.flatnonzero(used if weights is None else used & (weights > 0))
    most = min(most, max(MOST_CELLS // max(len(result.columns), result.model.k), 1000))
    sampled = len(rows) > most
    rows = rows[sampled_rows(len(rows), most)]
    data = data.iloc[rows]
    observed, filled = measurements(result, data), measurements(result, result.impute(data)[0])
    return DrawnRows(rows, data, observed, filled, None if weights is None else weights[rows], sampled)


def measurements(fitted: em.Fitted, data: pd.DataFrame) -> np.ndarray:
    """(n, d): the Gaussian columns, on the scale of the means."""
    # The other columns are blanked, since an imputed count is no whole number.
    columns = fitted.encoded(data[list(fitted.gaussian_columns)].reindex(columns=list(fitted.schema.needed)))
    return np.array([columns[name] for name in fitted.gaussian_columns], float).reshape(-1, len(data)).T
