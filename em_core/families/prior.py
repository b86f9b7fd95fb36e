"""The conjugate prior of a MAP fit."""

from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np

from em_core import checks
from em_core.errors import InputError
from em_core.families.structures import require_positive_definite
from em_core.kernels.compiler import routine
from em_core.kernels.layout import (
    EQUAL,
    IDENTITY,
    ORIENTATION,
    SHAPE,
    VARIABLE,
    VOLUME,
    Floats,
    Layout,
    log_constants_of,
    means_of,
    precisions_of,
)
from em_core.kernels.matrices import squared_distance, trace_of_product


class Conjugate(NamedTuple):
    """A normal-inverse-Wishart prior: Σ ~ IW(dof, scale) and μ ~ N(mean, Σ / shrinkage). Shrinkage 0 means none."""

    shrinkage: float
    dof: float
    mean: Floats
    scale: Floats
    reference: float  # the log-constant of a Gaussian with covariance `scale`, which makes the log-prior unit-free


@dataclass(frozen=True)
class Prior:
    """weights ~ Dirichlet(concentration), Σ ~ inverse-Wishart(dof, scale), and μ | Σ ~ N(mean, Σ / shrinkage).

    The defaults are Fraley and Raftery's (2007): `dof` is d + 2, `mean` is the data's, and the scale is the data's
    covariance over K^(2/d). `scale` is a factor on that, or a (d, d) matrix in its place.
    """

    concentration: float = 1.0
    shrinkage: float = 0.01
    dof: float | None = None
    scale: Any = 1.0
    mean: Any = None

    least_concentration: ClassVar[float] = 1

    def __post_init__(self) -> None:
        checks.number_from("The prior's concentration", self.concentration, self.least_concentration)
        checks.number_from("The prior's shrinkage", self.shrinkage, 1e-12)
        checks.number_from("The prior's degrees of freedom", self.dof or 0, 0)

    @property
    def pseudo_count(self) -> float:
        """What the M-step adds to each component's count, for its weight."""
        return self.concentration - 1.0

    def conjugate(self, k: int, centres: Floats, mean: Floats, covariance: Floats) -> Conjugate:
        """The prior for data with this centred mean and this covariance."""
        d = len(centres)
        scale = checks.finite_array("prior's scale", self.scale, (d, d), ())
        if not scale.ndim:
            spreads = np.sqrt(covariance.diagonal())
            if np.linalg.eigvalsh(covariance / spreads / spreads[:, None])[0] < 1e-10:
                covariance = np.diag(covariance.diagonal())
            scale = scale * covariance / k ** (2 / d)
        require_positive_definite("The prior's scale", scale)
        if self.dof is not None and self.dof <= d - 1:
            raise InputError(f"The prior's degrees of freedom must be above {d - 1}.")
        if self.mean is not None:
            mean = checks.finite_array("prior's mean", self.mean, (d,)) - centres
        reference = -0.5 * (d * np.log(2 * np.pi) + np.linalg.slogdet(scale)[1])
        return Conjugate(float(self.shrinkage), float(self.dof or d + 2), mean, np.ascontiguousarray(scale), reference)


@dataclass(frozen=True)
class Variational(Prior):
    """A prior under which the fit is variational Bayes, and a low `concentration` empties surplus components.

    Unless they are given, `dof` is d, and the mean and the scale are the data's mean and covariance.
    """

    concentration: float = 0.01
    shrinkage: float = 1.0

    least_concentration = 1e-9

    @property
    def pseudo_count(self) -> float:
        return float(self.concentration)

    def conjugate(self, k: int, centres: Floats, mean: Floats, covariance: Floats) -> Conjugate:
        """Shifted, so that the posterior's mode under it is the posterior's mean under this prior."""
        d = len(centres)
        return super().conjugate(1, centres, mean, covariance)._replace(dof=float(self.dof or d) - d - 2)


def no_prior(d: int) -> Conjugate:
    return Conjugate(0.0, 0.0, np.zeros(d), np.zeros((d, d)), 0.0)


@routine
def prior_share(vector: Floats, k: int) -> float:
    """Components with one covariance between them share one prior on it."""
    return 1 / k if vector[VOLUME] == EQUAL and vector[SHAPE] != VARIABLE and vector[ORIENTATION] != VARIABLE else 1.0


@routine
def log_prior(layout: Layout, prior: Conjugate, vector: Floats) -> float:
    """Of the means and covariances, up to a constant."""
    share, diagonal, total = prior_share(vector, layout.k), vector[ORIENTATION] == IDENTITY, 0.0
    for c in range(layout.k):
        precision, mean = precisions_of(layout, vector)[c], means_of(layout, vector)[c]
        total += (share * (prior.dof + layout.d + 1) + 1) * (log_constants_of(layout, vector)[c] - prior.reference)
        total -= 0.5 * share * trace_of_product(precision, prior.scale, diagonal)
        total -= 0.5 * prior.shrinkage * squared_distance(precision, mean, prior.mean, diagonal)
    return total
