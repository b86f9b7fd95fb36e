"""How well hidden cells are recovered by EM, by filling in the column's mean, and by dropping their rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from em_core.engine.fit import fit
from em_core.errors import InputError
from em_core.latent.mixture import Mixture
from em_core.progress import Progress, paced, portion


@dataclass(frozen=True, eq=False)
class Treatment:
    """One way to deal with gaps, judged against the cells that were hidden.

    `guesses` has the hidden cells' filled values, in the order of `Recovery.truth`, and `error` is their
    root-mean-square error; both are None if nothing is filled in. `shortfall` is how far the log-likelihood of the
    complete data under the fitted mixture lies below that under a mixture fitted with nothing hidden.
    """

    name: str
    rows: int
    guesses: np.ndarray | None
    error: float | None
    shortfall: float | None


@dataclass(frozen=True, eq=False)
class Recovery:
    """`covered` is the share of hidden cells that lie within two of EM's standard deviations of its guess."""

    truth: np.ndarray
    em: Treatment
    mean_filling: Treatment
    dropping: Treatment
    covered: float


def compare_treatments(
    data: pd.DataFrame, complete: pd.DataFrame, k: int, progress: Progress | None = None
) -> Recovery:
    """Fit `k` Gaussians to `data`, which is `complete` with gaps, in each of the three ways."""
    report, hidden = paced(progress), data.isna().to_numpy()
    if not hidden.any():
        raise InputError("No cell of the chosen columns is hidden.")
    truth = complete.to_numpy()[hidden]
    reference = fit(Mixture(k), complete, progress=portion(report, 0, 0.2, "with nothing hidden")).log_likelihood

    def judged(name: str, rows: int, log_likelihood: float | None, filled: pd.DataFrame | None) -> Treatment:
        guesses = None if filled is None else filled.to_numpy()[hidden]
        error = None if guesses is None else float(np.sqrt(np.mean((guesses - truth) ** 2)))
        return Treatment(name, rows, guesses, error, None if log_likelihood is None else reference - log_likelihood)

    def score(rows: pd.DataFrame, stage: Progress) -> float | None:
        try:
            result = fit(Mixture(k), rows, progress=stage)
        except InputError:
            return None  # Too few rows are left.
        return result.log_density(complete).sum() if len(result.columns) == complete.shape[1] else None

    with_gaps = fit(Mixture(k), data, progress=portion(report, 0.2, 0.6, "EM with gaps"))
    guesses, deviations = with_gaps.impute(data)
    if guesses.shape != data.shape:
        raise InputError("There are too few points to compare the ways of filling gaps.")
    filled, whole = data.fillna(data.mean()), data.dropna()
    return Recovery(
        truth,
        judged("EM", len(data), with_gaps.log_density(complete).sum(), guesses),
        judged("Mean-filling", len(filled), score(filled, portion(report, 0.6, 0.8, "mean-filling")), filled),
        judged("Dropping rows", len(whole), score(whole, portion(report, 0.8, 1, "dropping rows")), None),
        float(np.mean(np.abs(guesses.to_numpy()[hidden] - truth) <= 2 * deviations.to_numpy()[hidden])),
    )
