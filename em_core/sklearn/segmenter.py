"""`find_segments`, as one of scikit-learn's clusterers."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from sklearn.base import ClusterMixin

from em_core.data.columns import checked_weights
from em_core.kernels.layout import Floats, Ints
from em_core.segments.finding import find_segments
from em_core.segments.scores import Scores
from em_core.sklearn.estimator import TableEstimator


class Segmenter(ClusterMixin, TableEstimator):
    """The segments of a table as it was read. Without `n_clusters`, their number is found too.

    After `fit` it has `labels_`, `n_clusters_` and `found_`, the answer of `find_segments`. A row that cannot be
    placed has the label −1, and NaN for its probabilities.
    """

    def __init__(
        self, n_clusters: int | None = None, *, treat: Mapping[str, str] | None = None, random_state: Any = None
    ) -> None:
        self.n_clusters, self.treat, self.random_state = n_clusters, treat, random_state

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        table = self._table(X, fitting=True)
        # In scikit-learn a weight of 2 is a repeated row, and no copy made by a join, and a weight of 0 is no row.
        given = checked_weights(sample_weight, len(table))
        counted, weights = (table, np.ones(len(table))) if given is None else (table[given > 0], given[given > 0])
        self.found_ = find_segments(counted, self.n_clusters, self.treat, seed=self._seed(), weights=weights)
        self.labels_, self.n_clusters_ = self.found_.score(table).labels, len(self.found_.names)
        return self

    def predict(self, X: Any) -> Ints:
        return self._scores(X).labels

    def predict_proba(self, X: Any) -> Floats:
        return self._scores(X).probabilities

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """The mean log-density of the rows that can be placed."""
        return float(np.ma.average(np.ma.masked_invalid(self._scores(X).log_densities), weights=sample_weight))

    def _scores(self, X: Any) -> Scores:
        table = self._table(X)
        return self.found_.score(table)
