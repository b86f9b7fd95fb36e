"""Columns that a model describes in place of the table's own. Each recipe makes them again from any table."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import boxcox

from em_core.kernels.layout import Floats

Numbers = Mapping[str, Floats]
"""The recipe's `sources`, with NaN for gaps and missing-value codes."""


@dataclass(frozen=True)
class Bands:
    """The band that a value lies in, from 0. A value on a cut belongs to the band below."""

    names: tuple[str]
    sources: tuple[str]
    cuts: tuple[float, ...]
    kind: Literal["bands"] = "bands"

    def __call__(self, numbers: Numbers) -> list[Floats]:
        values = numbers[self.sources[0]]
        return [np.where(np.isnan(values), np.nan, np.searchsorted(self.cuts, values))]


@dataclass(frozen=True)
class Between:
    """The values strictly between two limits. With `Bands` for the rows on a limit, this is a hurdle model."""

    names: tuple[str]
    sources: tuple[str]
    low: float | None
    high: float | None
    kind: Literal["between"] = "between"

    def __call__(self, numbers: Numbers) -> list[Floats]:
        values = numbers[self.sources[0]]
        low, high = -np.inf if self.low is None else self.low, np.inf if self.high is None else self.high
        return [np.where((low < values) & (values < high), values, np.nan)]


@dataclass(frozen=True)
class OneOf:
    """Which of a category's dummies is 1, counted from 1, or 0 if none is."""

    names: tuple[str]
    sources: tuple[str, ...]
    kind: Literal["one of"] = "one of"

    def __call__(self, numbers: Numbers) -> list[Floats]:
        dummies = np.array([numbers[source] for source in self.sources])
        ones = (dummies == 1).sum(axis=0)
        none = np.where((dummies == 0).all(axis=0), 0, np.nan)
        return [np.where(ones == 1, (dummies == 1).argmax(axis=0) + 1, none)]


@dataclass(frozen=True)
class Radians:
    """An angle or a time of day, of which `period` is a whole turn."""

    names: tuple[str]
    sources: tuple[str]
    period: float
    kind: Literal["radians"] = "radians"

    def __call__(self, numbers: Numbers) -> list[Floats]:
        return [numbers[self.sources[0]] % self.period * (2 * np.pi / self.period)]


@dataclass(frozen=True)
class Scale:
    """Centred scores of a column that is first held between `low` and `high`, and Box-Cox transformed."""

    low: float
    high: float
    power: float | None
    shift: float
    mean: float
    unit: float

    def __call__(self, values: Floats) -> Floats:
        held = np.clip(values, self.low, self.high)
        return ((held if self.power is None else boxcox(held + self.shift, self.power)) - self.mean) / self.unit


@dataclass(frozen=True)
class Summary:
    """Principal components of many columns. `loadings` is (sources, names), and a gap counts as the column's mean."""

    names: tuple[str, ...]
    sources: tuple[str, ...]
    scales: tuple[Scale, ...]
    loadings: tuple[tuple[float, ...], ...]
    kind: Literal["summary"] = "summary"

    def __call__(self, numbers: Numbers) -> list[Floats]:
        scores = np.array([scale(numbers[source]) for source, scale in zip(self.sources, self.scales, strict=True)])
        empty = np.isnan(scores).all(axis=0)
        return list(np.where(empty, np.nan, np.array(self.loadings).T @ np.nan_to_num(scores, copy=False)))


Recipe = Bands | Between | OneOf | Radians | Summary
