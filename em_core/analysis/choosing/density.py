"""A mixture as a model of a density, where K counts pieces and not groups."""

from typing import Any

import numpy as np

from em_core.analysis.choosing.choice import Choice, select
from em_core.families.prior import Prior
from em_core.models.fitted import Fitted
from em_core.progress import Progress

MOST_PIECES = 20
PRIOR = Prior(scale=0.3)  # the default's pieces are too round to follow a thin curve


def density_fits(data: Any, progress: Progress | None = None) -> Choice:
    """MAP fits with 1 to MOST_PIECES free Gaussians. By maximum likelihood, a piece on a few rows would collapse."""
    return select(data, k=range(1, MOST_PIECES + 1), covariance="full", prior=PRIOR, progress=progress)


def log_density_grid(fitted: Fitted, xs: np.ndarray, ys: np.ndarray) -> np.ndarray:
    """(len(ys), len(xs)), for a fit to two columns."""
    return fitted.log_density(np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)).reshape(len(ys), len(xs))


def level_holding(log_densities: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """The contours, on an even grid that covers a density, inside which lie these shares of it."""
    descending = np.sort(log_densities, axis=None)[::-1]
    masses = np.cumsum(np.exp(descending - descending[0]))
    return descending[np.searchsorted(masses, np.asarray(shares) * masses[-1])]
