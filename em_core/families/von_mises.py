"""Angles, whose highest values lie next to their lowest: directions, times of day, days of the year."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
from scipy.special import i0e, i1e

from em_core import checks
from em_core.data.columns import Column
from em_core.data.facts import Facts
from em_core.families.parameter import LOG1P, REAL, Domain, Parameter
from em_core.families.univariate import Estimate, Exponential, Theta, finite_log
from em_core.kernels.layout import Flags, Floats, Ints

LARGEST_CONCENTRATION = 1e8  # beyond it, the terms of the log-density cancel to rounding error
DIRECTION = r"\operatorname{atan2}\bigl(\sum_n r_{n@} \sin y_n, \sum_n r_{n@} \cos y_n\bigr)"
LENGTH = r"\text{the root of } I_1(\kappa) / I_0(\kappa) = \tfrac{1}{N_@} \sum_n r_{n@} \cos(y_n - \mu_@)"


@dataclass(frozen=True)
class VonMises(Exponential):
    """For `families`: a whole turn is `period`, such as 360 or 24. Directions are given from `lowest` on."""

    period: float = 2 * np.pi
    lowest: float = 0.0

    name, title = "von_mises", "von Mises (an angle)"
    asks: ClassVar = {"period": "A whole turn of {}: 360 for degrees, 24 for hours"}
    density = r"f_k(y) = e^{\kappa_k \cos(y - \mu_k)} \big/ \bigl(2\pi I_0(\kappa_k)\bigr), \quad \text{in radians}"
    declared = (
        Parameter("directions", "Direction", r"\mu", REAL, DIRECTION, in_data_units=True, initial=0.0),
        Parameter(
            "concentrations", "Concentration", r"\kappa", Domain(0, 10 * LARGEST_CONCENTRATION), LENGTH, link=LOG1P
        ),
    )

    def __post_init__(self) -> None:
        object.__setattr__(self, "period", checks.number_from("The period", self.period, 1e-60))
        checks.number_from("The lowest direction", self.lowest, -self.period)

    def for_column(self, name: str, column: Column) -> Self:
        return replace(self, column=name, lowest=-self.period / 2 if (column < 0).any() else 0.0)

    @property
    def domain(self) -> Domain:
        """Two turns each way, so that degrees are not taken for radians."""
        return Domain(-2 * self.period, 2 * self.period)

    @property
    def radian(self) -> float:
        return self.period / (2 * np.pi)

    def statistics(self, x: Floats) -> dict[str, Floats]:
        return {"r": np.ones(len(x)), "r × cos {}": np.cos(x / self.radian), "r × sin {}": np.sin(x / self.radian)}

    def natural(self, theta: Theta) -> list[Floats]:
        angle, kappa = theta["directions"] / self.radian, theta["concentrations"]
        return [-kappa - np.log(self.period * i0e(kappa)), kappa * np.cos(angle), kappa * np.sin(angle)]

    def update(self, theta: Estimate, *sums: Floats) -> None:
        """κ is Banerjee's (2005) approximation, refined by Newton's method."""
        count, cosines, sines = sums
        theta["directions"] = self._wrapped(np.arctan2(sines / count, cosines / count))
        angle = theta["directions"] / self.radian
        length = np.clip(
            (cosines * np.cos(angle) + sines * np.sin(angle)) / count, 1e-12, 1 - 0.1 / LARGEST_CONCENTRATION
        )
        kappa = length * (2 - length**2) / (1 - length**2)
        for _ in range(3):
            ratio = i1e(kappa) / i0e(kappa)
            # For a large κ the approximation is already closer than this slope can be computed.
            kappa = np.where(kappa < 1e5, kappa - (ratio - length) / (1 - ratio / kappa - ratio**2), kappa)
        theta["concentrations"] = kappa

    def collapsed(self, theta: Theta, floor: float) -> Flags:
        return super().collapsed(theta, floor) | (theta["concentrations"] > LARGEST_CONCENTRATION)

    def coordinates(self, name: str, values: Floats, facts: Facts) -> Floats:
        circle = np.nan_to_num([np.cos(values / self.radian), np.sin(values / self.radian)])
        circle -= circle.mean(axis=1, keepdims=True)
        return circle / (np.sqrt(2) * circle.std() or 1.0)

    def draw(self, theta: Theta, labels: Ints, random: np.random.Generator) -> Any:
        return self._wrapped(
            random.vonmises(theta["directions"][labels] / self.radian, theta["concentrations"][labels])
        )

    def mean_and_variance(self, theta: Theta) -> tuple[Floats, Floats]:
        return theta["directions"], self._variance(i1e(theta["concentrations"]) / i0e(theta["concentrations"]))

    def guess(self, theta: Theta, responsibilities: Floats) -> tuple[Any, Floats]:
        angle, kappa = theta["directions"][:, 0] / self.radian, theta["concentrations"][:, 0]
        resultants = responsibilities @ (np.exp(1j * angle) * i1e(kappa) / i0e(kappa))
        return self._wrapped(np.angle(resultants)), np.sqrt(self._variance(np.abs(resultants)))

    def _variance(self, length: Floats) -> Floats:
        """The circular standard deviation squared, −2 ln R, up to the variance of a uniform angle."""
        return np.clip(-2 * finite_log(length), 0, np.pi**2 / 3) * self.radian**2

    def _wrapped(self, radians: Floats) -> Floats:
        return (radians * self.radian - self.lowest) % self.period + self.lowest
