"""Partly known labels: a column that adds 0 to the log-density of a row's own component, and −∞ to the others'."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from em_core.errors import InputError
from em_core.families.categorical import Categorical
from em_core.families.univariate import Feature
from em_core.kernels.layout import Floats, Ints

IMPOSSIBLE = -1e100  # finite, so that a responsibility of 0 times it is 0
LABELS = "known label"
"""The column that `labels=` becomes."""


@dataclass(frozen=True)
class Known(Categorical):
    """For `families`: a row that holds levels[k] belongs to component k, and one with a gap to any.

    The column has no parameters, and new data may do without it.
    """

    levels: tuple[str | bool | int | float, ...] = field()

    name, title = "known", "Known labels"


def known_feature(known: Floats, k: int) -> Feature:
    """For each row's known component, or NaN."""
    if (beyond := known >= k).any():
        raise InputError(f"Some rows are labelled as component {known[beyond].max() + 1:.0f}, but K is only {k}.")
    return np.nan_to_num(known).astype(np.int64), 1.0 - np.isnan(known)


def known_log_densities(k: int) -> Floats:
    """By component and label."""
    return np.where(np.eye(k), 0.0, IMPOSSIBLE)


def checked_labels(labels: Any, n: int, k: int) -> Floats:
    """A caller's `labels`, with gaps for −1."""
    given = np.asarray(labels)
    if given.shape != (n,):
        raise InputError(f"There must be one label for each of the {n:,} rows, with −1 where it is not known.")
    if given.dtype.kind not in "iuf" or not (np.isin(given, np.arange(-1, k)) | np.isnan(given)).all():
        raise InputError(f"With K = {k}, a label is a whole number from 0 to {k - 1}, or −1 where it is not known.")
    return np.where(given < 0, np.nan, given)


def agreeing(labels: Ints, known: Floats, k: int) -> Ints:
    """Labellings (starts, n), each renumbered to agree best with the known labels, and then given those."""
    rows = np.flatnonzero(~np.isnan(known))
    truths, renumbered = known[rows].astype(np.int64), np.empty_like(labels)
    for own, out in zip(labels, renumbered, strict=True):
        table = np.bincount(own[rows] * k + truths, minlength=k * k).reshape(k, k)
        out[:] = linear_sum_assignment(table, maximize=True)[1][own]
    renumbered[:, rows] = truths
    return renumbered
