"""A parameter's declaration, which drives checks, starts, `fixed=`, ‖Δθ‖, SQUAREM, the trace, saving and the tables."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from em_core import checks
from em_core.caching import cached_property
from em_core.errors import InputError
from em_core.kernels.layout import Flags, Floats


class Domain(NamedTuple):
    """From `low`, which `excludes_low` leaves out, to `high`. A `simplex` sums to one along its last axis."""

    low: float = -np.inf
    high: float = np.inf
    excludes_low: bool = False
    simplex: bool = False

    def __str__(self) -> str:
        if self.high < np.inf:
            return (
                f"above {self.low:g}, up to {self.high:g}"
                if self.excludes_low
                else f"from {self.low:g} to {self.high:g}"
            )
        return f"above {self.low:g}" if self.excludes_low else f"from {self.low:g} up"

    def excludes(self, values: Floats) -> Flags:
        """Gaps are not excluded."""
        return (values <= self.low if self.excludes_low else values < self.low) | (values > self.high)


REAL, POSITIVE, UNIT, SIMPLEX = Domain(), Domain(0, excludes_low=True), Domain(0, 1), Domain(0, 1, simplex=True)


class Link(NamedTuple):
    """A monotone map to the scale on which steps are measured and extrapolated, and its inverse."""

    forward: Callable[[Any], Any]
    inverse: Callable[[Any], Any]
    words: str


RECIPROCAL, LOG1P = Link(np.reciprocal, np.reciprocal, "1 / θ"), Link(np.log1p, np.expm1, "ln(1 + θ)")


@dataclass(frozen=True)
class Parameter:
    """`name` is its attribute in `Params`, `label` heads its tables, and `symbol` and `update`, its M-step, are LaTeX.

    Its array has `component_axes` of length K (none if the components share it), then one axis for each tuple of
    labels in `axes`. One that is `in_data_units` is divided by the column's standard deviation in ‖Δθ‖. `initial` is
    what the first M-step begins from. The family fills in `column`, if it has only one.
    """

    name: str
    label: str
    symbol: str
    domain: Domain = REAL
    update: str = ""
    axes: tuple[tuple[Any, ...], ...] = ()
    component_axes: int = 1
    symmetric: bool = False
    diagonal: str = ""  # the label of a symmetric matrix's diagonal
    in_data_units: bool = False
    link: Link | None = None
    initial: float = 1.0
    column: str | None = None

    def shape(self, k: int) -> tuple[int, ...]:
        return (k,) * self.component_axes + tuple(map(len, self.axes))

    def n_free(self, among: Flags) -> int:
        """How many degrees of freedom these entries hold."""
        return int(np.minimum(among.sum(axis=-1), among.shape[-1] - 1).sum() if self.domain.simplex else among.sum())

    def checked(self, given: Any, k: int) -> Floats:
        """Probabilities are scaled to sum to one."""
        name = self.name.replace("_", " ") + ("" if self.column is None else f" of “{self.column}”")
        if self.domain.simplex:
            return checks.probabilities(name, given, self.shape(k))
        if self.domain.excludes(array := checks.finite_array(name, given, self.shape(k))).any():
            raise InputError(f"The {name} must be {self.domain}.")
        return array

    def perturbed(self, values: Floats, random: np.random.Generator) -> Floats:
        """The values of a discrete family changed at random, for a more varied start."""
        if self.domain.low < 0:
            return values + random.normal(0, 0.7, values.shape)
        if self.domain.high > 1:  # as far as one count strays from its rate
            return np.clip(values * random.lognormal(0, 1 / np.sqrt(values + 2)), *self.domain[:2])
        odds = values if self.domain.simplex else np.stack([values, 1 - values], axis=-1)
        odds = odds * random.lognormal(0, 0.7, odds.shape)
        odds /= odds.sum(axis=-1, keepdims=True)
        return odds if self.domain.simplex else odds[..., 0]

    def linked(self, value: Any) -> Any:
        return self.link.forward(value) if self.link else value

    def unlinked(self, stored: Floats) -> Floats:
        return np.clip(self.link.inverse(stored), self.domain.low, self.domain.high) if self.link else stored

    @cached_property
    def bounds(self) -> Floats:
        """The domain's ends on the link's scale."""
        with np.errstate(divide="ignore"):
            return np.sort(self.linked(np.array(self.domain[:2], float)))
