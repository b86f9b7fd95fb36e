"""Counts that vary more than a Poisson's: the variance is λ + αλ², for a dispersion α."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import betaln, digamma

from em_core.families.parameter import LOG1P, Domain, Parameter
from em_core.families.poisson import RATES
from em_core.families.univariate import COUNTS, Estimate, Tabulated, Theta, average, finite_log
from em_core.kernels.layout import Floats, Ints

SCORING = r"\alpha_@ + \sum_n r_{n@} s_n \big/ \sum_n r_{n@} s_n^2, \quad s_n = \partial \ln f_@(y_n) / \partial \alpha"


@dataclass(frozen=True)
class NegativeBinomial(Tabulated):
    name, title, discrete, values = "negative_binomial", "Negative binomial", True, COUNTS
    density = (
        r"f_k(y) = \frac{\Gamma(y + 1/\alpha_k)}{y! \, \Gamma(1/\alpha_k)} "
        r"\frac{(\alpha_k \lambda_k)^y}{(1 + \alpha_k \lambda_k)^{y + 1/\alpha_k}}"
    )
    declared = (RATES, Parameter("dispersions", "Dispersion", r"\alpha", Domain(1e-6, 1e4), SCORING, link=LOG1P))
    starting_rounds = 6

    def log_density(self, theta: Theta, x: Floats) -> Floats:
        size, odds = 1 / theta["dispersions"], theta["dispersions"] * theta["rates"]
        return x * finite_log(odds) - (x + size) * np.log1p(odds) - betaln(x + 1, size) - np.log(x + size)

    def update(self, theta: Estimate, x: Floats, weights: Floats) -> None:
        """α has no closed form, and takes a scoring step with the information estimated from the scores."""
        theta["rates"] = average(x, weights)
        rate, dispersion, size = theta["rates"], theta["dispersions"], 1 / theta["dispersions"]
        scores = size**2 * (np.log1p(rate / size) + (x - rate) / (size + rate) - digamma(x + size) + digamma(size))
        step = average(scores, weights).top / average(scores**2, weights).top
        theta["dispersions"] = np.clip(dispersion + step, dispersion / 10, dispersion * 10)

    def draw(self, theta: Theta, labels: Ints, random: np.random.Generator) -> Any:
        rates, dispersions = theta["rates"][labels], theta["dispersions"][labels]
        return random.poisson(random.gamma(1 / dispersions, dispersions * rates))

    def mean_and_variance(self, theta: Theta) -> tuple[Floats, Floats]:
        return theta["rates"], theta["rates"] * (1 + theta["dispersions"] * theta["rates"])
