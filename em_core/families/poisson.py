"""Counts whose variance equals their mean."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import gammaln

from em_core.families.parameter import Domain, Parameter
from em_core.families.univariate import COUNTS, Estimate, Exponential, Ratio, Theta, finite_log
from em_core.kernels.layout import Floats, Ints

MEAN_COUNT = r"\frac{\sum_n r_{n@} \, y_n}{\sum_n r_{n@}}"
RATES = Parameter("rates", "Rate", r"\lambda", Domain(0, 10 * COUNTS.high), MEAN_COUNT, in_data_units=True, initial=0.5)


@dataclass(frozen=True)
class Poisson(Exponential):
    name, title, discrete, values = "poisson", "Poisson", True, COUNTS
    density = r"f_k(y) = \lambda_k^y \, e^{-\lambda_k} / y!"
    declared = (RATES,)

    def statistics(self, x: Floats) -> dict[str, Floats]:
        return {"r × {}": x, "r": np.ones(len(x))}

    def natural(self, theta: Theta) -> list[Floats]:
        return [finite_log(theta["rates"]), -theta["rates"]]

    def log_base(self, name: str, values: Floats) -> Floats:
        return -gammaln(np.nan_to_num(values) + 1)

    def update(self, theta: Estimate, *sums: Floats) -> None:
        theta["rates"] = Ratio(*sums)

    def draw(self, theta: Theta, labels: Ints, random: np.random.Generator) -> Any:
        return random.poisson(theta["rates"][labels])

    def mean_and_variance(self, theta: Theta) -> tuple[Floats, Floats]:
        return theta["rates"], theta["rates"]
