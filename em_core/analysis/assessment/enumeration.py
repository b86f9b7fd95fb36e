"""Class enumeration: one model fitted with each K, and the table that compares the fits."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from math import log
from typing import Any

import pandas as pd

from em_core.analysis.assessment.classification import relative_entropy
from em_core.analysis.assessment.residuals import goodness_of_fit
from em_core.analysis.resampling.ratio_test import likelihood_ratio_test
from em_core.engine.fit import fit
from em_core.engine.result import Result, bic
from em_core.engine.selection import checked_ks
from em_core.errors import InputError
from em_core.latent.mixture import Mixture
from em_core.latent.model import Model
from em_core.progress import Progress, portion, reporting


@dataclass(frozen=True, eq=False)
class Enumeration:
    """`table` has a row for each K, and `fits` the result behind it. A K without a sound fit has only a `note`."""

    fits: dict[int, Result]
    table: pd.DataFrame

    def with_ratio_tests(
        self, data: Any, draws: int = 99, seed: int = 0, weights: Any = None, progress: Progress | None = None
    ) -> "Enumeration":
        """Add `blrt_p`, the p-value of the bootstrap likelihood-ratio test of each K against K − 1."""
        tested, p_values = [k for k in self.fits if k - 1 in self.fits], {}
        with reporting(progress) as report:
            for at, k in enumerate(tested):
                stage = portion(report, at / len(tested), (at + 1) / len(tested), f"K = {k} against {k - 1}")
                p_values[k] = likelihood_ratio_test(self.fits[k - 1], data, draws, seed, weights, stage).p_value
        return replace(self, table=self.table.assign(blrt_p=pd.Series(p_values, dtype=float)))


def enumerate_classes(
    model: Model,
    data: Any,
    k: int | Iterable[int] = range(1, 7),
    seed: int = 0,
    weights: Any = None,
    progress: Progress | None = None,
) -> Enumeration:
    """Fit `model` from many starts with each `k` in place of its own."""
    if not isinstance(model, Mixture):
        raise InputError("Class enumeration needs a mixture, such as em.Mixture(1) or that of `found.own_view()`.")
    ks, fits, rows = checked_ks(k), dict[int, Result](), dict[int, dict[str, Any]]()
    with reporting(progress) as report:
        for at, each in enumerate(ks):
            stage = portion(report, sum(ks[:at]) / sum(ks), sum(ks[: at + 1]) / sum(ks), f"K = {each}")
            try:
                result = fit(replace(model, k=each), data, seed, weights=weights, progress=stage)
            except InputError as error:
                if not fits:
                    raise
                rows[each] = {"note": str(error)}
                continue
            if result.model.prior != model.prior:
                rows[each] = {"note": "A class collapsed from every start."}
            else:
                fits[each], rows[each] = result, _row(result, data, weights)
    return Enumeration(fits, pd.DataFrame.from_dict(rows, orient="index").sort_index().rename_axis("k"))


def _row(result: Result, data: Any, weights: Any) -> dict[str, Any]:
    """Sclove's (1987) BIC counts (n + 2) / 24 rows, and Bozdogan's (1987) CAIC charges ln n + 1 a parameter."""
    p, n = result.n_parameters, result.n_rows
    row = {
        "log_likelihood": result.log_likelihood,
        "n_parameters": p,
        "aic": result.aic,
        "bic": result.bic,
        "sabic": bic(result.log_likelihood, p, (n + 2) / 24),
        "caic": -2 * result.log_likelihood + p * (log(n) + 1),
        "icl": result.icl,
        "entropy": relative_entropy(result, data, weights),
        "smallest_class": min(result.sizes[: result.model.k]) / sum(result.sizes),
    }
    if len(result.levels) == len(result.columns):
        row |= goodness_of_fit(result, data, weights)._asdict()
    return row | {"note": ""}
