"""Labels with no order, each with a probability of its own in every component."""

from dataclasses import dataclass

import numpy as np

from em_core.caching import cached_property
from em_core.data.columns import Column
from em_core.data.facts import Facts
from em_core.families.family import Site
from em_core.families.levels import Levelled
from em_core.families.parameter import SIMPLEX, Parameter
from em_core.families.univariate import Estimate, Ratio, Theta, finite_log
from em_core.kernels.layout import Floats
from em_core.kernels.probabilities import derive_probabilities, maximise_probabilities

MOST_COORDINATES = 12


@dataclass(frozen=True)
class Categorical(Levelled):
    """Its steps are the compiled ones of the mixing weights, since surveys have such columns by the dozen."""

    name, title, compiled = "categorical", "Categorical", True
    density = r"f_k(y) = \text{the entry of } p_k \text{ for level } y"

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        update = r"\frac{\sum_n r_{n@} \, [y_n = \text{each level}]}{\sum_n r_{n@}}"
        return (Parameter("probabilities", "Probability", "p", SIMPLEX, update, (self.levels,), column=self.column),)

    def reads_numbers(self, column: Column) -> bool:
        return False

    def level_probabilities(self, theta: Theta) -> Floats:
        return theta["probabilities"]

    def log_density(self, theta: Theta, x: Floats) -> Floats:
        return finite_log(theta["probabilities"])

    def update(self, theta: Estimate, x: Floats, weights: Floats) -> None:
        """The quotient that the kernel takes, for a worked example."""
        theta["probabilities"] = Ratio(weights, weights.sum(axis=-1, keepdims=True))

    def derive(self, site: Site, vectors: Floats) -> None:
        derive_probabilities(site.table, vectors)

    def maximise(self, site: Site, rounds: int, statistics: Floats, vectors: Floats, updated: Floats) -> None:
        maximise_probabilities(site.table, site.fixed, statistics, vectors, updated)

    def coordinates(self, name: str, values: Floats, facts: Facts) -> Floats:
        width = len(self.levels)
        corners = np.eye(width) * np.sqrt(2)
        if width > MOST_COORDINATES:  # random directions are nearly as far from each other
            corners = np.random.default_rng(0).normal(0, np.sqrt(2 / MOST_COORDINATES), (MOST_COORDINATES, width))
        placed = np.column_stack([corners, corners.mean(axis=1)])[:, np.nan_to_num(values, nan=-1).astype(int)]
        return placed - placed.mean(axis=1, keepdims=True)
