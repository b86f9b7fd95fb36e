"""Ratings: levels in order, with one number a component. This is the adjacent-category logit model (Agresti, 2010).

All components share a baseline distribution over the levels, and each tilts it: its odds of any level against the one
below are the baseline's times exp(βₖ). One component so fits any shape, and none is spent on the shape of the scale.
"""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
import pandas as pd

from em_core.caching import cached_property
from em_core.data.columns import Column, numbers_and_words
from em_core.errors import InputError
from em_core.families.family import Site
from em_core.families.levels import Levelled
from em_core.families.parameter import SIMPLEX, Domain, Parameter
from em_core.families.univariate import Estimate, Theta, finite_log
from em_core.kernels.layout import Flags, Floats

NEWTON = r"\beta_@ + (\text{observed mean level} - \text{expected}) / \text{expected variance}"
SCALING = r"b \times \text{observed count} / \text{expected count}, \text{ level by level}"


@dataclass(frozen=True)
class Ordinal(Levelled):
    """For `families`: numbers are in their own order, and words need theirs given as `levels`, lowest first."""

    name, title = "ordinal", "Ordinal (a rating)"
    density = r"f_k(y) \propto b_y \, e^{\beta_k y}, \quad \text{for the level in place } y"
    starting_rounds = 6
    asks: ClassVar = {"levels": "The levels of {}, lowest first"}

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        return (
            Parameter("tilts", "Tilt", r"\beta", Domain(-20, 20), NEWTON, initial=0.0, column=self.column),
            Parameter("baselines", "Baseline", "b", SIMPLEX, SCALING, (self.levels,), 0, column=self.column),
        )

    def reads_numbers(self, column: Column) -> bool:
        has_words = isinstance(column.dtype, pd.CategoricalDtype) or str in map(type, self.levels)
        return not (has_words or np.isnan(numbers_and_words(column)[0]).all())

    def for_column(self, name: str, column: Column) -> Self:
        family = super().for_column(name, column)
        if not (self.levels or getattr(column.dtype, "ordered", False)) and str in map(type, family.levels):
            raise InputError(
                f"The order of column “{name}” is not known. Give its levels, lowest first, "
                "where you chose its family. In Python, use em.Ordinal(levels=[…])."
            )
        return family

    def n_free(self, site: Site, parameter: Parameter, among: Flags) -> int:
        """A tilt of all the components is one of the baseline, so one of them is not free."""
        return parameter.n_free(among) - int(parameter.name == "tilts" and among.all())

    def log_density(self, theta: Theta, x: Floats) -> Floats:
        logits = finite_log(theta["baselines"]) + theta["tilts"] * x
        logits -= logits.max(axis=-1, keepdims=True)
        return logits - np.log(np.exp(logits).sum(axis=-1, keepdims=True))

    def update(self, theta: Estimate, x: Floats, weights: Floats) -> None:
        """Iterative scaling for the baseline, and a Newton step for the tilts, which are kept centred on 0."""
        counts = weights.sum(axis=-1, keepdims=True)
        expected = (counts * self.level_probabilities(theta)).sum(axis=-2, keepdims=True)
        baselines = theta["baselines"] * weights.sum(axis=-2, keepdims=True) / (expected + 1e-300)
        theta["baselines"] = baselines / baselines.sum(axis=-1, keepdims=True)

        chances = self.level_probabilities(theta)
        means = chances @ x[:, None]
        variances = (chances * (x - means) ** 2).sum(axis=-1, keepdims=True)
        theta["tilts"] = theta["tilts"] + np.clip((weights @ x[:, None] / counts - means) / variances, -1, 1)

        if not (theta.fixed["tilts"].any() or theta.fixed["baselines"].any()):
            middle = (theta["tilts"].max(axis=-2, keepdims=True) + theta["tilts"].min(axis=-2, keepdims=True)) / 2
            theta["baselines"] = self.level_probabilities({**theta, "tilts": middle})
            theta["tilts"] = theta["tilts"] - middle
