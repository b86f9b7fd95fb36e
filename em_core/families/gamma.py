"""Positive amounts with a tail to the right, such as waiting times and spending."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import digamma, gammaln, zeta

from em_core.families.parameter import POSITIVE, RECIPROCAL, Domain, Parameter
from em_core.families.poisson import MEAN_COUNT
from em_core.families.univariate import Estimate, Exponential, Ratio, Theta
from em_core.kernels.layout import Flags, Floats, Ints

LARGEST_SHAPE = 1e8  # beyond it, the terms of the log-density cancel to rounding error
SHAPE_STEP = (
    r"\text{the root of } \ln \alpha - \psi(\alpha) = \tfrac{1}{N_@} \sum_n r_{n@} "
    r"\bigl(\tfrac{y_n}{\mu_@} - \ln \tfrac{y_n}{\mu_@}\bigr) - 1"
)


@dataclass(frozen=True)
class Gamma(Exponential):
    """The variance is the mean squared, over the shape."""

    name, title, values = "gamma", "Gamma", POSITIVE
    density = (
        r"f_k(y) = (\alpha_k / \mu_k)^{\alpha_k} \, y^{\alpha_k - 1} e^{-\alpha_k y / \mu_k} \big/ \Gamma(\alpha_k)"
    )
    declared = (
        Parameter("averages", "Mean", r"\mu", Domain(1e-200), MEAN_COUNT, in_data_units=True),
        Parameter("shapes", "Shape", r"\alpha", Domain(1e-10, 10 * LARGEST_SHAPE), SHAPE_STEP, link=RECIPROCAL),
    )

    def statistics(self, x: Floats) -> dict[str, Floats]:
        return {"r": np.ones(len(x)), "r × {}": x, "r × ln {}": np.log(x)}

    def natural(self, theta: Theta) -> list[Floats]:
        shape, rate = theta["shapes"], theta["shapes"] / theta["averages"]
        return [shape * np.log(rate) - gammaln(shape), -rate, shape - 1]

    def update(self, theta: Estimate, *sums: Floats) -> None:
        count, total, logs = sums
        theta["averages"] = Ratio(total, count)
        theta["shapes"] = solve_shape((total / theta["averages"] - logs) / count + np.log(theta["averages"]) - 1)

    def collapsed(self, theta: Theta, floor: float) -> Flags:
        return super().collapsed(theta, floor) | (theta["shapes"] > LARGEST_SHAPE)

    def draw(self, theta: Theta, labels: Ints, random: np.random.Generator) -> Any:
        drawn = random.gamma(theta["shapes"][labels], (theta["averages"] / theta["shapes"])[labels])
        return np.maximum(drawn, 1e-300)

    def mean_and_variance(self, theta: Theta) -> tuple[Floats, Floats]:
        return theta["averages"], theta["averages"] ** 2 / theta["shapes"]


def solve_shape(gap: Floats) -> Floats:
    """The α with ln α − ψ(α) = gap, by Minka's (2002) approximation and his Newton steps in 1 / α."""
    gap = np.maximum(gap, 0.1 / LARGEST_SHAPE)
    shape = (3 - gap + np.sqrt((gap - 3) ** 2 + 24 * gap)) / (12 * gap)
    for _ in range(2):
        shape = 1 / (1 / shape + (np.log(shape) - digamma(shape) - gap) / (shape - shape**2 * zeta(2, shape)))
    return shape
