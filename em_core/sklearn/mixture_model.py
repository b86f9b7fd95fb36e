"""`fit`, under the names of scikit-learn's GaussianMixture."""

import warnings
from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import DensityMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from em_core import checks
from em_core.data.columns import checked_weights
from em_core.engine.fit import fit
from em_core.engine.result import aic, bic
from em_core.engine.run import run
from em_core.families.prior import Prior
from em_core.kernels.layout import Floats, Ints
from em_core.latent.mixture import Mixture
from em_core.sklearn.estimator import TableEstimator


class MixtureModel(DensityMixin, TableEstimator):
    """A mixture with the arguments, methods and attributes of GaussianMixture, for data that may have gaps.

    It searches many starts and runs the best to convergence, so `n_init`, `init_params` and `reg_covar` are accepted
    and have no effect. Given `weights_init`, `means_init` or `precisions_init`, it makes one run from there, which
    `tol` and `max_iter` stop. `covariance_type` may also be one of mclust's codes.

    Numbers are Gaussian and text is categorical, unless `families` says otherwise. `means_` and `covariances_` are
    over the Gaussian columns, and `result_` is the whole `em.Result`.
    """

    def __init__(
        self,
        n_components: int = 1,
        *,
        covariance_type: str = "full",
        tol: float = 1e-3,
        reg_covar: float = 1e-6,
        max_iter: int = 100,
        n_init: int = 1,
        init_params: str = "kmeans",
        weights_init: Any = None,
        means_init: Any = None,
        precisions_init: Any = None,
        random_state: Any = None,
        families: Mapping[Any, Any] | None = None,
        tails: str = "gaussian",
        prior: Prior | None = None,
    ) -> None:
        self.n_components, self.covariance_type = n_components, covariance_type
        self.tol, self.max_iter = tol, max_iter
        self.reg_covar, self.n_init, self.init_params = reg_covar, n_init, init_params
        self.weights_init, self.means_init, self.precisions_init = weights_init, means_init, precisions_init
        self.random_state = random_state
        self.families, self.tails, self.prior = families, tails, prior

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        table = self._table(X, fitting=True)
        weights, columns = checked_weights(sample_weight, len(table)), list(table.columns)
        chosen = {columns[key] if isinstance(key, int) else key: one for key, one in (self.families or {}).items()}
        families = dict.fromkeys(table.select_dtypes("number"), "gaussian") | chosen
        model = Mixture(
            self.n_components, self.covariance_type, families, self.prior, restore_codes=columns, tails=self.tails
        )
        if start := self._start():
            eps2 = self.tol * (len(table) if weights is None else weights.sum())
            result = run(model, table, start, 0, eps2, self.max_iter, self._seed(), weights=weights)
        else:
            result = fit(model, table, self._seed(), weights)
        if not result.converged:
            words = [f"EM stopped without converging ({result.stop_reason}).", *map(str, result.findings)]
            warnings.warn(" ".join(words), ConvergenceWarning, stacklevel=2)

        self.result_, self.converged_, self.n_iter_ = result, result.converged, result.n_iter
        self.lower_bound_ = result.log_likelihood / result.n_rows
        self._gaussian = [name for name in columns if families.get(name) == "gaussian"]
        self._set_parameters(table if weights is None else table[weights > 0])
        return self

    def fit_predict(self, X: Any, y: Any = None, sample_weight: Any = None) -> Ints:
        return self.fit(X, y, sample_weight).predict(X)

    def predict(self, X: Any) -> Ints:
        table = self._table(X)
        return self.result_.predict(table)

    def predict_proba(self, X: Any) -> Floats:
        table = self._table(X)
        return self.result_.predict_proba(table)

    def score_samples(self, X: Any) -> Floats:
        """The log-density of each row's observed cells."""
        table = self._table(X)
        return self.result_.log_density(table)

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        return float(np.average(self.score_samples(X), weights=sample_weight))

    def bic(self, X: Any) -> float:
        scores = self.score_samples(X)
        return bic(scores.sum(), self.result_.n_parameters, len(scores))

    def aic(self, X: Any) -> float:
        return aic(self.score_samples(X).sum(), self.result_.n_parameters)

    def sample(self, n_samples: int = 1) -> tuple[np.ndarray, Ints]:
        """New rows, and the component of each."""
        check_is_fitted(self)
        drawn, labels = self.result_.sample_with_labels(n_samples, self._seed())
        drawn[self._gaussian] = self._offsets + drawn[list(self.result_.gaussian_columns)].to_numpy() @ self._loadings
        return drawn.reindex(columns=self.result_.schema.passed).to_numpy(), labels

    def _start(self) -> dict[str, Any]:
        start = {"weights": self.weights_init, "means": self.means_init}
        if self.precisions_init is not None:
            given = checks.finite_array("precisions", self.precisions_init, np.shape(self.precisions_init))
            are_variances = self.covariance_type in ("diag", "spherical")
            start["covariances"] = 1 / given if are_variances else np.linalg.inv(given)
        return {name: value for name, value in start.items() if value is not None}

    def _set_parameters(self, table: pd.DataFrame) -> None:
        params, modelled = self.result_.params, list(self.result_.gaussian_columns)
        self._offsets, self._loadings = _affine_map(table[self._gaussian], table[modelled])
        self.weights_ = params.weights
        self.means_ = self._offsets + params.means @ self._loadings
        self.covariances_ = self._compact(self._loadings.T @ params.covariances @ self._loadings)
        places = np.eye(len(self._gaussian))[[self._gaussian.index(name) for name in modelled]]
        factors = places.T @ np.triu(np.linalg.inv(np.linalg.cholesky(params.covariances)).mT) @ places
        self.precisions_cholesky_, self.precisions_ = self._compact(factors), self._compact(factors @ factors.mT)

    def _compact(self, matrices: Floats) -> Floats:
        """(K, d, d), in the shape that GaussianMixture has for this `covariance_type`."""
        diagonals = matrices.diagonal(0, 1, 2)
        shapes = {"tied": matrices[0], "diag": diagonals, "spherical": diagonals.max(axis=1, initial=0)}
        return shapes.get(self.covariance_type, matrices)


def _affine_map(columns: pd.DataFrame, modelled: pd.DataFrame) -> tuple[Floats, Floats]:
    """Offsets and loadings such that columns = offsets + modelled @ loadings.

    A fit leaves out a column that is constant or follows from others, but `means_` must have a place for it.
    """
    offsets, loadings = np.zeros(columns.shape[1]), np.zeros((modelled.shape[1], columns.shape[1]))
    for at, (name, column) in enumerate(columns.items()):
        if name in modelled:
            loadings[:, at] = modelled.columns == name
        elif column.nunique() < 2:
            offsets[at] = column.mean()
        else:
            known = pd.concat([modelled, column], axis=1).dropna().to_numpy(float)
            centres = known.mean(axis=0)
            loadings[:, at] = np.linalg.lstsq(known[:, :-1] - centres[:-1], known[:, -1] - centres[-1])[0]
            offsets[at] = centres[-1] - centres[:-1] @ loadings[:, at]
    return offsets, loadings
