"""Columns that a model is given, and does not describe: a regression's inputs, and covariates on the weights."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from em_core.errors import InputError
from em_core.kernels.layout import Floats
from em_core.wording import listed, quoted

MOST_TERMS = 30  # a row's statistics grow with their square
COLLINEAR = 1e-10  # the least variance of any unit combination of standardised terms


@dataclass(frozen=True)
class Input:
    """A number is one *term*, and a category is one indicator for each of its `levels` after the first.

    `centres` and `spreads` are the terms' means and standard deviations. `codes` mean "missing".
    """

    name: str
    levels: tuple[str | bool | int | float, ...]
    centres: tuple[float, ...]
    spreads: tuple[float, ...]
    codes: tuple[float, ...] = ()

    def __post_init__(self) -> None:
        if not (len(self.terms) == len(self.centres) == len(self.spreads) and min(self.spreads, default=0) > 0):
            raise InputError(f"The input {quoted(self.name)} needs a centre and a spread for each of its terms.")

    @classmethod
    def of(cls, name: str, values: Floats, levels: Sequence[Any], codes: Sequence[float], weights: Any) -> "Input":
        """From its encoded cells."""
        if len(levels) > MOST_TERMS:
            raise InputError(f"Column {quoted(name)} has {len(levels):,} categories, too many for an input.")
        seen = ~np.isnan(values)
        terms, weights = _terms(values[seen], len(levels)), None if weights is None else weights[seen]
        centres = np.average(terms, 1, weights)
        spreads = np.sqrt(np.average((terms - centres[:, None]) ** 2, 1, weights))
        return cls(name, tuple(levels), tuple(centres.tolist()), tuple(spreads.tolist()), tuple(codes))

    @property
    def terms(self) -> list[str]:
        return [f"{self.name} = {level}" for level in self.levels[1:]] if self.levels else [self.name]


@dataclass(frozen=True)
class Design:
    """The terms of some inputs, end to end."""

    inputs: tuple[Input, ...] = ()

    @property
    def terms(self) -> tuple[str, ...]:
        return tuple(term for each in self.inputs for term in each.terms)

    @property
    def centres(self) -> Floats:
        return np.array([centre for each in self.inputs for centre in each.centres])

    @property
    def spreads(self) -> Floats:
        return np.array([spread for each in self.inputs for spread in each.spreads])

    def standardised(self, encoded: Callable[[str], Floats], n: int) -> Floats:
        """(terms, n), with NaN for gaps, from each input's cells."""
        terms = np.vstack([np.zeros((0, n)), *(_terms(encoded(each.name), len(each.levels)) for each in self.inputs)])
        return (terms - self.centres[:, None]) / self.spreads[:, None]

    def require_independent(self, terms: Floats) -> None:
        """Refuse standardised terms without gaps whose coefficients cannot be told apart."""
        if len(terms) > MOST_TERMS:
            raise InputError(f"The inputs come to {len(terms)} terms, counting each category, and {MOST_TERMS} may.")
        if not len(terms):
            return
        variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(terms, ddof=0)))
        if not variances[0] > COLLINEAR:
            named = listed(quoted(term) for term, part in zip(self.terms, axes[:, 0], strict=True) if abs(part) > 0.01)
            raise InputError(f"The effects of {named} cannot be told apart in these rows. Leave an input out.")


def column_names(what: str, names: Any) -> tuple[str, ...]:
    """One name, or several, as a tuple without repeats."""
    if not isinstance(names, Iterable):
        raise InputError(f"`{what}` must be a list of column names.")
    return (names,) if isinstance(names, str) else tuple(dict.fromkeys(map(str, names)))


def _terms(values: Floats, levels: int) -> Floats:
    return np.where(np.isnan(values), np.nan, values == np.arange(1, levels)[:, None]) if levels else values[None]
