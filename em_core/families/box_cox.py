"""A power transform under which a skewed measurement is modelled as Gaussian (Box and Cox, 1964)."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.polynomial.hermite_e import hermegauss
from scipy.special import boxcox, inv_boxcox

from em_core import checks
from em_core.errors import InputError
from em_core.family_names import FAMILIES
from em_core.kernels.layout import Flags, Floats

_NODES, _WEIGHTS = hermegauss(24)


@dataclass(frozen=True)
class BoxCox:
    """For `families`: the column is modelled as z = (y^power − 1) / (power × spread), where y = (x + shift) / scale.

    A power of 0 gives z = ln(y) / spread. One of 1 is linear and takes any x; the others need x above −shift.
    """

    power: float = 0.0
    shift: float = 0.0
    scale: float = 1.0
    spread: float = 1.0

    name, title, is_measurement, takes_words = "box_cox", "Box-Cox", True, False
    asks: ClassVar[Mapping[str, str]] = {"power": "The power of {}, or 0 for its logarithm"}

    def __post_init__(self) -> None:
        for name, low in ("power", 0.0), ("shift", -1e300), ("scale", 1e-300), ("spread", 1e-300):
            object.__setattr__(self, name, checks.number_from(f"The transform's {name}", getattr(self, name), low))

    def excludes(self, x: Floats) -> Flags:
        return (x + self.shift <= 0) & (self.power != 1)

    @property
    def allowed(self) -> str:
        return f"a number above {-self.shift:zg}"

    def forward(self, name: str, x: Floats) -> Floats:
        if (unfit := self.excludes(x)).any():
            raise InputError(
                f"Column “{name}” has {x[unfit.argmax()]:g} in row {unfit.argmax() + 1:,}, "
                f"and its transform needs {self.allowed}."
            )
        y = (x + self.shift) / self.scale
        return (y - 1 if self.power == 1 else boxcox(y, self.power)) / self.spread

    def inverse(self, z: Floats) -> Floats:
        """A Gaussian reaches below every transformed value, and that tail goes to the lowest x."""
        z = z * self.spread
        lowest = (1e-9 - 1) / self.power if self.power else -np.inf
        return (z + 1 if self.power == 1 else inv_boxcox(np.maximum(z, lowest), self.power)) * self.scale - self.shift

    def log_slope(self, z: Floats) -> Floats:
        """ln dz/dx, which keeps L in the data's units."""
        z = z * self.spread
        log_y = (
            0 * z
            if self.power == 1
            else np.log1p(np.maximum(self.power * z, 1e-16 - 1)) / self.power
            if self.power
            else z
        )
        return (self.power - 1) * log_y - np.log(self.scale) - np.log(self.spread)

    def moments(self, means: Floats, variances: Floats) -> tuple[Floats, Floats]:
        """The mean and variance of x where z is Gaussian with these, by Gauss-Hermite quadrature."""
        x, weights = self.inverse(means[..., None] + np.sqrt(variances)[..., None] * _NODES), _WEIGHTS / _WEIGHTS.sum()
        mean = x @ weights
        return mean, (x - mean[..., None]) ** 2 @ weights


FAMILIES[BoxCox.name] = BoxCox
