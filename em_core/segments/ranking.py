"""Which of the table's columns tell the segments apart."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from em_core.kernels.layout import Ints
from em_core.progress import pulse
from em_core.segments.treatments import Treatment


def ranked_columns(sample: pd.DataFrame, treatments: Iterable[Treatment], labels: Ints) -> pd.Series:
    """The share of each column's variation that lies between the segments, from 0 to 1, highest first.

    It is Kelley's (1935) ε², in which chance counts for nothing, of the ranks or of a category's dummies.
    """
    shares, members = {}, np.eye(labels.max() + 1)[labels]
    for treatment in treatments:
        pulse()
        seen = sample[treatment.column].notna().to_numpy()
        scores, sizes = _scores(sample[treatment.column][seen], treatment), members[seen].sum(axis=0)
        scores = scores - scores.sum(axis=0) / max(len(scores), 1)
        total, between = (scores**2).sum(), (((members[seen].T @ scores) ** 2).sum(axis=1) / (sizes + 1e-300)).sum()
        spare = len(scores) - np.count_nonzero(sizes)
        shares[treatment.column] = 1 - (1 - between / total) * (len(scores) - 1) / spare if total and spare else 0.0
    return pd.Series(shares, dtype=float).clip(0, 1).sort_values(ascending=False, kind="stable")


def _scores(column: pd.Series, treatment: Treatment) -> np.ndarray:
    if treatment.period:
        angles = column.to_numpy(float) * 2 * np.pi / treatment.period
        return np.column_stack([np.cos(angles), np.sin(angles)])
    if treatment.nominal:
        codes = pd.factorize(column)[0]
        return 1.0 * (codes[:, None] == np.arange(codes.max(initial=0) + 1))
    return column.rank().to_numpy()[:, None]
