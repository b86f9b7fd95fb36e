"""Ways to put a column of any kind on one scale with the others. Each gives centred scores (width, n), NaN in gaps."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from scipy.special import boxcox

from em_core.kernels.layout import Floats

BETWEEN_LEVELS = 2.0  # so that an even category of two levels has a standard deviation of 1


@dataclass(frozen=True)
class Line:
    """Numbers, held between `low` and `high`, Box-Cox transformed as (x + shift) / scale, and measured in `unit`s.

    With `levels`, the numbers are positions among them.
    """

    low: float
    high: float
    power: float | None
    shift: float
    scale: float
    unit: float
    levels: tuple[str, ...] = ()
    means: tuple[float] = (0.0,)
    kind: Literal["line"] = "line"

    def __call__(self, values: Floats) -> Floats:
        held = (np.minimum(np.maximum(values, self.low), self.high) + self.shift) / self.scale
        return (held if self.power is None else boxcox(held, self.power))[None] / self.unit - self.means[0]


@dataclass(frozen=True)
class Circle:
    period: float
    means: tuple[float, float] = (0.0, 0.0)
    kind: Literal["circle"] = "circle"

    def __call__(self, values: Floats) -> Floats:
        angles = values * (2 * np.pi / self.period)
        return np.array([np.cos(angles) - self.means[0], np.sin(angles) - self.means[1]])


@dataclass(frozen=True)
class Dummies:
    """Takes positions among the `levels`."""

    levels: tuple[str, ...]
    means: tuple[float, ...]
    kind: Literal["dummies"] = "dummies"

    def __call__(self, values: Floats) -> Floats:
        dummies = BETWEEN_LEVELS / 2**0.5 * (values == np.arange(len(self.means))[:, None])
        return dummies - np.array(self.means)[:, None] + 0 * values


Scale = Line | Circle | Dummies


def spelled(level: Any) -> str:
    return str(int(level) if isinstance(level, float) and level.is_integer() else level)
