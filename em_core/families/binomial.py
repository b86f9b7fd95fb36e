"""Successes in a fixed number of trials."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import gammaln

from em_core import checks
from em_core.families.parameter import UNIT, Domain, Parameter
from em_core.families.univariate import COUNTS, Estimate, Exponential, Ratio, Theta, finite_log
from em_core.kernels.layout import Floats, Ints


@dataclass(frozen=True)
class Binomial(Exponential):
    """For `families`: the column counts successes in `trials` trials."""

    trials: int

    name, title, discrete = "binomial", "Binomial", True
    density = r"f(y) = \tbinom{m}{y} \, b^y (1 - b)^{m - y}, \quad \text{for a chance of success } b"
    declared = (
        Parameter(
            "probabilities", "Probability", "p", UNIT, r"\frac{\sum_n r_{n@} \, y_n}{m \sum_n r_{n@}}", initial=0.5
        ),
    )

    def __post_init__(self) -> None:
        trials = checks.whole_number("The number of trials", self.trials, 1, int(COUNTS.high))
        object.__setattr__(self, "trials", trials)

    @property
    def domain(self) -> Domain:
        return Domain(0, self.trials)

    def statistics(self, x: Floats) -> dict[str, Floats]:
        return {"r × {}": x, "r × (m − {})": self.trials - x}

    def natural(self, theta: Theta) -> list[Floats]:
        return [finite_log(theta["probabilities"]), finite_log(1 - theta["probabilities"])]

    def log_base(self, name: str, values: Floats) -> Floats:
        return np.nan_to_num(gammaln(self.trials + 1) - gammaln(values + 1) - gammaln(self.trials - values + 1))

    def update(self, theta: Estimate, *sums: Floats) -> None:
        successes, failures = sums
        theta["probabilities"] = Ratio(successes, successes + failures)

    def draw(self, theta: Theta, labels: Ints, random: np.random.Generator) -> Any:
        return random.binomial(self.trials, theta["probabilities"][labels])

    def mean_and_variance(self, theta: Theta) -> tuple[Floats, Floats]:
        chances = theta["probabilities"]
        return self.trials * chances, self.trials * chances * (1 - chances)
