"""What both estimators share: scikit-learn's conventions for input and seeds."""

from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_array, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from em_core.data.columns import position_name


class TableEstimator(BaseEstimator):
    """X is an array of numbers or a DataFrame of any columns, with NaN for gaps."""

    random_state: Any

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _table(self, X: Any, fitting: bool = False) -> pd.DataFrame:
        """X under the names of the columns that were fitted."""
        if not fitting:
            check_is_fitted(self)
        if not isinstance(X, pd.DataFrame):
            least = 2 if fitting else 1
            X = check_array(X, ensure_all_finite="allow-nan", ensure_min_samples=least, estimator=self)
        validate_data(self, X, reset=fitting, skip_check_array=True)
        names = getattr(self, "feature_names_in_", map(position_name, range(self.n_features_in_)))
        return pd.DataFrame(X, copy=False).set_axis(list(names), axis=1)

    def _seed(self) -> int:
        if isinstance(self.random_state, Integral):
            return int(self.random_state)
        return int(check_random_state(self.random_state).randint(np.iinfo(np.int32).max))
