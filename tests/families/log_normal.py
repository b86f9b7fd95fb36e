"""A family that the product does not have, written as docs/architecture.md says."""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from em_core.families.parameter import POSITIVE, Parameter
from em_core.families.univariate import Tabulated, average


@dataclass(frozen=True)
class LogNormal(Tabulated):
    name, title, values = "log_normal", "Log-normal", POSITIVE
    declared = (Parameter("log_means", "Log-mean", r"\mu"), Parameter("log_variances", "Log-variance", "v", POSITIVE))

    def log_density(self, theta, x):
        return stats.norm.logpdf(np.log(x), theta["log_means"], np.sqrt(theta["log_variances"])) - np.log(x)

    def update(self, theta, x, weights):
        theta["log_means"] = average(np.log(x), weights)
        theta["log_variances"] = average((np.log(x) - theta["log_means"]) ** 2, weights)

    def draw(self, theta, labels, random):
        return random.lognormal(theta["log_means"][labels], np.sqrt(theta["log_variances"][labels]))

    def mean_and_variance(self, theta):
        mean = np.exp(theta["log_means"] + theta["log_variances"] / 2)
        return mean, mean**2 * np.expm1(theta["log_variances"])
