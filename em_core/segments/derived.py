"""Columns that a model describes in place of the table's own. Each recipe makes them again from any table."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from em_core.errors import InputError
from em_core.kernels.layout import Floats
from em_core.progress import pulse
from em_core.segments.scales import Circle, Scale

CELLS_AT_ONCE = 2_000_000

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
class OffThePile:
    """The values other than `pile`. With `Bands` for whether a row is on it, this is a hurdle model (Cragg, 1971)."""

    names: tuple[str]
    sources: tuple[str]
    pile: float
    kind: Literal["off the pile"] = "off the pile"

    def __call__(self, numbers: Numbers) -> list[Floats]:
        values = numbers[self.sources[0]]
        return [np.where(values == self.pile, np.nan, values)]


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
class Summary:
    """Principal components of the columns' scores, of which `loadings` has one row each. A gap scores 0."""

    names: tuple[str, ...]
    sources: tuple[str, ...]
    scales: tuple[Scale, ...]
    loadings: tuple[tuple[float, ...], ...]
    kind: Literal["summary"] = "summary"

    def __post_init__(self) -> None:
        shape = sum(len(scale.means) for scale in self.scales), len(self.names)
        if len(self.scales) != len(self.sources) or np.shape(self.loadings) != shape:
            raise InputError("A summary needs a scale for each column, and a loading for each score and component.")

    def __call__(self, numbers: Numbers) -> list[Floats]:
        columns, loadings, parts = [numbers[source] for source in self.sources], np.array(self.loadings), []
        rows = max(CELLS_AT_ONCE // len(loadings), 1)
        for first in range(0, max(len(columns[0]), 1), rows):
            pulse()
            scores = np.vstack([scale(x[first : first + rows]) for x, scale in zip(columns, self.scales, strict=True)])
            parts.append(np.where(np.isnan(scores).all(axis=0), np.nan, loadings.T @ np.nan_to_num(scores)))
        return list(np.hstack(parts))

    def leading(self, count: int) -> "Summary":
        return replace(self, names=self.names[:count], loadings=tuple(row[:count] for row in self.loadings))


Recipe = Bands | OffThePile | OneOf | Summary


def levels_in(recipe: Recipe) -> dict[str, tuple[str, ...]]:
    """The sources that hold labels, which the recipe takes as positions among these levels."""
    scaled = zip(recipe.sources, recipe.scales, strict=True) if isinstance(recipe, Summary) else ()
    return {source: scale.levels for source, scale in scaled if not isinstance(scale, Circle) and scale.levels}


def free_name(name: str, taken: Collection[str]) -> str:
    return free_name(f"{name}′", taken) if name in taken else name
