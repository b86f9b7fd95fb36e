"""What the families of a column with a list of levels have in common. A cell is encoded as its level's position."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from em_core.data.columns import Column
from em_core.errors import InputError
from em_core.families.family import Site
from em_core.families.parameter import Domain
from em_core.families.params import Params
from em_core.families.univariate import Cells, Tabulated, Theta, WorkedSum
from em_core.kernels.layout import Floats, Ints
from em_core.limits import MAX_CATEGORIES
from em_core.wording import first_few, quoted


@dataclass(frozen=True)
class Levelled(Tabulated):
    """Unless `levels` are given, they are the column's own, in order."""

    levels: tuple[str | bool | int | float, ...] = ()

    discrete, takes_words = True, True

    def __post_init__(self) -> None:
        object.__setattr__(self, "levels", tuple(map(_plain, self.levels)))
        if not len(set(self.levels)) == len(self.levels) <= MAX_CATEGORIES:
            raise InputError(f"The levels must all differ, and there may be at most {MAX_CATEGORIES:,}.")

    def for_column(self, name: str, column: Column) -> Self:
        distinct = pd.Series(pd.unique(column)).dropna()
        if len(distinct) > MAX_CATEGORIES:
            raise InputError(
                f"Column “{name}” has {len(distinct):,} different values, and a category may have {MAX_CATEGORIES:,}. "
                "If it is an id or free text, leave it out."
            )
        if isinstance(distinct.dtype, pd.CategoricalDtype):
            found = list(distinct.sort_values())
        else:
            found = sorted(set(map(_plain, distinct)), key=lambda level: (isinstance(level, str), level))
        return replace(self, levels=self.levels or tuple(found), column=name)

    @property
    def domain(self) -> Domain:
        return Domain(0, len(self.levels) - 1)

    def support(self, values: Floats) -> Floats:
        return np.arange(len(self.levels), dtype=float)

    def level_probabilities(self, theta: Theta) -> Floats:
        return np.exp(self.log_density(theta, self.support(np.zeros(0))))

    def encode(self, name: str, column: Column) -> Floats:
        codes, distinct = pd.factorize(column)
        # A file may give as text what another gave as a number.
        positions: dict[Any, int] = {str(level): at for at, level in enumerate(self.levels)}
        positions |= {level: at for at, level in enumerate(self.levels)}
        found = [positions.get(level, positions.get(str(level))) for level in map(_plain, distinct)]
        if None in found:
            unseen = found.index(None)
            known = first_few([quoted(level) for level in self.levels], 8)
            raise InputError(
                f"Column “{name}” has “{_plain(distinct[unseen])}” in row {(codes == unseen).argmax() + 1:,}, "
                f"a category that the model has not seen. It knows {known}."
            )
        return np.array([*found, np.nan], dtype=float)[codes]

    def decode(self, name: str, values: Floats) -> Any:
        return pd.Series(self.levels).to_numpy()[values.astype(np.int64)]

    def worked_sums(self, cells: Cells, sums: Floats, support: Floats) -> Iterator[WorkedSum]:
        for at, level in enumerate(self.levels):
            yield f"r if {self.column} = {level}", 1.0 * (cells(self.column) == at), sums[at]

    def overlap(self, site: Site, vectors: Floats, component: Ints) -> Floats:
        chances = self.level_probabilities(self.theta_in(site, vectors))
        return np.sqrt(chances * chances[np.arange(len(chances)), component, None]).sum(axis=-1)

    def mean_and_variance(self, theta: Theta) -> tuple[Floats, Floats]:
        """Of each level's indicator."""
        chances = self.level_probabilities(theta)
        return chances, chances * (1 - chances)

    def moments(self, params: Params, name: str) -> tuple[Floats, Floats]:
        return self.mean_and_variance(self.theta(params))

    def draw(self, theta: Theta, labels: Ints, random: np.random.Generator) -> Any:
        drawn = np.empty(len(labels), int)
        for label, chances in enumerate(self.level_probabilities(theta)):
            drawn[labels == label] = random.choice(len(chances), (labels == label).sum(), p=chances)
        return drawn

    def guess(self, theta: Theta, responsibilities: Floats) -> tuple[Any, Floats]:
        """The likeliest level."""
        likeliest = (responsibilities @ self.level_probabilities(theta)).argmax(axis=1)
        return self.decode(self.column, likeliest), np.full(len(likeliest), np.nan)


def _plain(level: Any) -> Any:
    """A level as a bool, int, float or str, so that 1.0 is 1 and a model can be saved."""
    level = level.item() if isinstance(level, np.generic) else level
    if isinstance(level, float) and level.is_integer():
        return int(level)
    return level if isinstance(level, int | float | str) else str(level)
