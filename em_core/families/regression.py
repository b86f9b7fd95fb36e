"""A Gaussian whose mean is a linear function of other columns: mixtures of regressions (Quandt, 1972)."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from em_core.caching import cached_property
from em_core.errors import InputError
from em_core.families.design import Design, column_names
from em_core.families.family import Overlap, Site
from em_core.families.parameter import POSITIVE, Parameter
from em_core.families.params import Params
from em_core.families.spurious import FEWEST_ROWS, THINNEST
from em_core.families.univariate import Cells, Estimate, Feature, Theta, Univariate, WorkedSum
from em_core.kernels.layout import Flags, Floats, Ints, Rows

LEAST_SQUARES = r"\bigl(\sum_n r_{n@} \, x_n x_n^\top\bigr)^{-1} \sum_n r_{n@} \, x_n y_n"
RESIDUALS = r"\sqrt{\tfrac{1}{N_@} \sum_n r_{n@} \, (y_n - \beta_@^\top x_n)^2}"
FINEST = 1e-10  # a residual variance, as a share of the line's own squares; below it the sums cancel to rounding error


@dataclass(frozen=True)
class Regression(Univariate):
    """For `families`: in each component, the column is a line in the columns `on`, plus Gaussian noise.

    The inputs are given, not modelled, and a row with a gap in one says nothing about this column. A vector holds the
    coefficients of the standardised terms, about the column's mean, `origin`, so a shift costs no precision.
    """

    on: tuple[str, ...]
    design: Design = field(default=Design(), kw_only=True, repr=False)
    origin: float = field(default=0.0, kw_only=True, repr=False)

    name, title = "regression", "Regression"
    density = r"f_k(y \mid x) = \exp\bigl(-(y - \beta_k^\top x)^2 / 2\sigma_k^2\bigr) \big/ \sqrt{2\pi\sigma_k^2}"

    def __post_init__(self) -> None:
        object.__setattr__(self, "on", column_names("on", self.on))
        if not self.on:
            raise InputError("A regression needs at least one input, as in em.Regression(on=['x']).")

    @property
    def given(self) -> Design:
        return self.design

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        own: dict[str, Any] = {"in_data_units": True, "column": self.column}
        terms = (("intercept", *self.design.terms),)
        return (
            Parameter("coefficients", "Coefficient", r"\beta", update=LEAST_SQUARES, axes=terms, initial=0.0, **own),
            Parameter("deviations", "Residual sd", r"\sigma", POSITIVE, RESIDUALS, **own),
        )

    # Parameters

    def n_free(self, site: Site, parameter: Parameter, among: Flags) -> int:
        if parameter.axes and (among.any(axis=1) != among.all(axis=1)).any():
            raise InputError("A line's coefficients are estimated together, so fix all of a component's or none.")
        return parameter.n_free(among)

    def read(self, site: Site, parameter: Parameter, vectors: Floats) -> Floats:
        stored = super().read(site, parameter, vectors)
        if not parameter.axes:
            return stored
        slopes = stored[..., 1:] / self.design.spreads
        return np.concatenate([stored[..., :1] + self.origin - slopes @ self.design.centres[:, None], slopes], axis=-1)

    def write(self, site: Site, parameter: Parameter, given: Any, vector: Floats) -> None:
        super().write(site, parameter, given, vector)
        if parameter.axes:
            stored = site.slots[parameter.name].of(vector)
            stored[:] = self._standardised(stored)

    def theta(self, params: Params) -> Theta:
        theta = super().theta(params)
        return {**theta, "coefficients": self._standardised(theta["coefficients"])}

    def theta_in(self, site: Site, vectors: Floats) -> Theta:
        coefficients, deviations = (slot.of(vectors) for slot in site.slots.values())
        return {"coefficients": coefficients, "deviations": deviations[..., None]}

    def _standardised(self, coefficients: Floats) -> Floats:
        slopes = coefficients[..., 1:]
        levels = coefficients[..., :1] - self.origin + slopes @ self.design.centres[:, None]
        return np.concatenate([levels, slopes * self.design.spreads], axis=-1)

    # EM. With u = (1, terms, y), the sums are those of the products uᵢ uⱼ, for i ≤ j.

    @cached_property
    def _pairs(self) -> tuple[Ints, ...]:
        return np.triu_indices(len(self.design.terms) + 2)

    def support(self, values: Floats) -> Floats:
        return np.zeros(len(self._pairs[0]))

    def features(self, site: Site, values: Floats) -> list[Feature]:
        u = self._stacked(site.terms, values)
        return [(at, u[i] * u[j]) for at, (i, j) in enumerate(zip(*self._pairs, strict=True))]

    def worked_sums(self, cells: Cells, sums: Floats, support: Floats) -> Iterator[WorkedSum]:
        """Each product, in the data's units."""
        values = cells(self.column)
        terms = self.design.standardised(cells, len(values))
        names, to_units = ["", *self.design.terms, self.column], np.diag([1.0, *self.design.spreads, 1.0])
        to_units[1:, 0] = *self.design.centres, self.origin
        u, totals = to_units @ self._stacked(terms, values), to_units @ self._unpacked(sums) @ to_units.T
        for i, j in list(zip(*self._pairs, strict=True))[1:]:
            yield " × ".join(filter(None, ["r", names[i], names[j]])), u[i] * u[j], totals[i, j]

    def _stacked(self, terms: Floats, values: Floats) -> Floats:
        u = np.vstack([np.ones(len(values)), terms, values - self.origin])
        return np.where(np.isnan(u).any(axis=0), 0.0, u)

    def _unpacked(self, sums: Floats) -> Floats:
        (i, j), size = self._pairs, len(self.design.terms) + 2
        products = np.empty((*sums.shape[:-1], size, size))
        products[..., i, j] = products[..., j, i] = sums
        return products

    def natural_parameters(self, theta: Theta, support: Floats) -> Floats:
        (i, j), deviations = self._pairs, theta["deviations"]
        residual = _residual(theta) / deviations
        natural = -residual[..., i] * residual[..., j] * np.where(i == j, 0.5, 1.0)
        natural[..., :1] -= np.log(np.sqrt(2 * np.pi) * deviations)
        return natural

    def propose(self, theta: Estimate, support: Floats, sums: Floats) -> None:
        """Weighted least squares. Where a component's rows leave a coefficient open, it stays as it was."""
        products = self._unpacked(sums / sums[..., :1])
        slope = products[..., :-1, :] @ _residual(theta)[..., None]
        step = np.linalg.solve(products[..., :-1, :-1] + 1e-13 * np.eye(slope.shape[-2]), slope)
        theta["coefficients"] = theta["coefficients"] + step[..., 0]
        residual = _residual(theta)[..., None]
        theta["deviations"] = np.sqrt(np.maximum(residual.mT @ products @ residual, 1e-300))[..., 0]

    def collapsed(self, theta: Theta, floor: float) -> Flags:
        squares = (theta["coefficients"] ** 2).sum(axis=-1, keepdims=True)
        return ~(theta["deviations"] ** 2 > np.maximum(floor, FINEST * squares))

    def spurious(self, site: Site, vectors: Floats, sizes: Floats, n: float, elsewhere: Overlap) -> Flags:
        """Some few rows always lie close to a line. A prior keeps a component from shrinking onto them."""
        variances = self.theta_in(site, vectors)["deviations"][..., 0] ** 2
        pooled = (sizes * variances).sum(axis=1, keepdims=True) / n
        needed = max(FEWEST_ROWS, 2 * (len(self.design.terms) + 2))
        few = sizes < np.where(pooled > THINNEST * variances, 2 * needed, needed)
        return few & (np.ndim(site.pseudo_sums) == 0)

    # A fitted model

    def mean_and_variance(self, theta: Theta) -> tuple[Floats, Floats]:
        """At the inputs' means."""
        return self.origin + theta["coefficients"][..., :1], theta["deviations"] ** 2

    def draw(self, theta: Theta, labels: Ints, random: np.random.Generator) -> Any:
        raise InputError(f"The regression of “{self.column}” does not model its inputs, so it cannot draw new rows.")

    def impute(
        self, site: Site, rows: Rows, vector: Floats, gaps: list[Ints], responsibilities: Floats
    ) -> Iterator[tuple[Floats, Floats]]:
        """An input that is missing too is taken at its mean, and adds its share of doubt."""
        theta, terms, r = self.theta_in(site, vector), site.terms[:, gaps[0]], responsibilities[gaps[0]].T
        (levels, variances), slopes = self.mean_and_variance(theta), theta["coefficients"][:, 1:]
        means = levels + slopes @ np.nan_to_num(terms)
        mean = (r * means).sum(axis=0)
        yield mean, np.sqrt((r * (variances + slopes**2 @ np.isnan(terms) + (means - mean) ** 2)).sum(axis=0))


def _residual(theta: Theta) -> Floats:
    """The factors of u in a row's residual."""
    return np.concatenate([-theta["coefficients"], np.ones(theta["deviations"].shape)], axis=-1)
