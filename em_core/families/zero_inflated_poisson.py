"""Counts with extra zeros: with probability π a cell is 0 whatever the rate, and otherwise it is a Poisson's."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import lambertw

from em_core.families.parameter import UNIT, Parameter
from em_core.families.poisson import RATES, Poisson
from em_core.families.univariate import Estimate, Theta, finite_log
from em_core.kernels.layout import Floats, Ints

TRUNCATED = r"\text{the root of } \lambda / (1 - e^{-\lambda}) = \text{the weighted mean of the counts above 0}"
EXCESS = r"(\text{the weighted share of zeros} - e^{-\lambda_@}) / (1 - e^{-\lambda_@})"


@dataclass(frozen=True)
class ZeroInflatedPoisson(Poisson):
    name, title = "zero_inflated_poisson", "Zero-inflated Poisson"
    density = r"f_k(y) = \pi_k \, [y = 0] + (1 - \pi_k) \, \lambda_k^y \, e^{-\lambda_k} / y!"
    declared = (
        replace(RATES, update=TRUNCATED),
        Parameter("inflations", "Extra zeros", r"\pi", UNIT, EXCESS, initial=0.0),
    )  # type: ignore[assignment]

    def statistics(self, x: Floats) -> dict[str, Floats]:
        return {"r × {}": x, "r if {} = 0": 1.0 * (x == 0), "r if {} > 0": 1.0 * (x > 0)}

    def natural(self, theta: Theta) -> list[Floats]:
        rate, extra = theta["rates"], theta["inflations"]
        return [
            finite_log(rate),
            np.logaddexp(finite_log(extra), finite_log(1 - extra) - rate),
            finite_log(1 - extra) - rate,
        ]

    def update(self, theta: Estimate, *sums: Floats) -> None:
        """Where zeros are too few for any to be extra, λ is the plain mean. Under a fixed π, it takes an EM step."""
        total, zeros, positives = sums
        count, above = zeros + positives, total / positives
        truncated = np.fmax(above + lambertw(-above * np.exp(-above)).real, total / count)
        extra = zeros * np.exp(finite_log(theta["inflations"]) - self.natural(theta)[1])
        theta["rates"] = np.where(theta.fixed["inflations"], total / (count - extra), truncated)
        theta["inflations"] = 1 + positives / count / np.expm1(-theta["rates"])

    def draw(self, theta: Theta, labels: Ints, random: np.random.Generator) -> Any:
        return super().draw(theta, labels, random) * random.binomial(1, 1 - theta["inflations"][labels])

    def mean_and_variance(self, theta: Theta) -> tuple[Floats, Floats]:
        mean = theta["rates"] * (1 - theta["inflations"])
        return mean, mean * (1 + theta["rates"] * theta["inflations"])
