"""Families of one column, written in NumPy.

A family's formulas get `theta`, its parameters by name. Every array in them is (..., k, m), where m is 1 for a number
and the k is 1 for a parameter that the components share, so they broadcast against each other and against values (m,).
"""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from em_core.caching import cached_property
from em_core.data.columns import Column, as_numbers
from em_core.data.facts import Facts
from em_core.errors import InputError
from em_core.families.family import Family, Overlap, Site, normal_overlap
from em_core.families.parameter import REAL, Domain, Parameter
from em_core.families.params import Params
from em_core.families.spurious import Ellipsoids
from em_core.kernels.layout import VARIABLE, Flags, Floats, Ints, Rows, faults, log_priors, q_after, q_before, unfitted

Theta = Mapping[str, Floats]
Feature = tuple[Any, Floats]
"""A position among a component's sums, or one for each row, and what each row adds there."""

Cells = Callable[[str], Floats]
"""Some rows' encoded cells in any column."""
WorkedSum = tuple[str, Floats, float]
"""For a worked example: a sum's heading, what each of some rows adds to it times r, and one component's total."""

COUNTS = Domain(0, 1e9)  # beyond it, y ln λ − λ − ln y! is lost in rounding
MOST_HALVINGS = 12


class Ratio(NamedTuple):
    """An estimate that is one sum over another, which a worked example can show."""

    top: Any
    bottom: Any


class Estimate(dict[str, Floats]):
    """θ during an M-step. What is assigned is kept inside its domain; fixed entries and NaNs stay as they were."""

    def __init__(self, theta: Theta, domains: Mapping[str, Domain], fixed: Mapping[str, Flags]) -> None:
        super().__init__(theta)
        self.domains, self.fixed = domains, fixed
        self.ratios: dict[str, Ratio] = {}

    def __setitem__(self, name: str, value: Floats | Ratio) -> None:
        if isinstance(value, Ratio):
            self.ratios[name], value = value, value.top / value.bottom
        value = np.minimum(np.maximum(value, self.domains[name].low), self.domains[name].high)
        super().__setitem__(name, np.where(self.fixed[name] | np.isnan(value), self[name], value))


@dataclass(frozen=True)
class Univariate(Family):
    """Its log-density is `log_base` plus features of the cell times natural parameters, and Q is their sums times the
    same. Subclass `Tabulated` or `Exponential`, which choose the features.
    """

    column: str = field(default="", kw_only=True, repr=False)

    declared: ClassVar[tuple[Parameter, ...]]
    values: ClassVar[Domain] = REAL
    """What a cell may be."""
    starting_rounds: ClassVar[int] = 1
    """Of the first M-step, for a family whose M-step only improves on the estimate that it is given."""
    compiled: ClassVar[bool] = False
    """Whether its one parameter is a table of probabilities, whose steps the kernels take."""

    @abstractmethod
    def draw(self, theta: Theta, labels: Ints, random: np.random.Generator) -> Any:
        """One encoded cell for each label."""

    @abstractmethod
    def mean_and_variance(self, theta: Theta) -> tuple[Floats, Floats]: ...

    @abstractmethod
    def features(self, site: Site, values: Floats) -> list[Feature]: ...

    @abstractmethod
    def natural_parameters(self, theta: Theta, support: Floats) -> Floats: ...

    @abstractmethod
    def propose(self, theta: Estimate, support: Floats, sums: Floats) -> None: ...

    @abstractmethod
    def worked_sums(self, cells: Cells, sums: Floats, support: Floats) -> Iterator[WorkedSum]: ...

    def support(self, values: Floats) -> Floats:
        """One entry for each of a component's sums."""
        return np.unique(values[~np.isnan(values)])

    def collapsed(self, theta: Theta, floor: float) -> Flags:
        """(starts, k, 1): components whose density heads to infinity on one value."""
        return ~(self.mean_and_variance(theta)[1] > floor)

    def reads_numbers(self, column: Column) -> bool:
        """Whether stray words and codes for "missing" are gaps in this column."""
        return True

    def for_column(self, name: str, column: Column) -> Self:
        return replace(self, column=name)

    @property
    def columns(self) -> tuple[str, ...]:
        return (self.column,)

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        return tuple(replace(parameter, column=self.column) for parameter in self.declared)

    @property
    def domain(self) -> Domain:
        """Of the encoded cells."""
        return self.values

    def excludes(self, values: Floats) -> Flags:
        return self.domain.excludes(values) | (self.discrete & (values % 1 > 0))

    @property
    def allowed(self) -> str:
        return f"a whole number from 0 to {self.domain.high:,.0f}" if self.discrete else f"a number {self.domain}"

    def encode(self, name: str, column: Column) -> Floats:
        values = as_numbers(name, column).astype(float, copy=False)
        if (unfit := self.excludes(values)).any():
            raise InputError(
                f"Under the family “{self.title}” each cell is {self.allowed}, "
                f"but column “{name}” has {values[unfit.argmax()]:g} in row {unfit.argmax() + 1:,}."
            )
        return values

    def coordinates(self, name: str, values: Floats, facts: Facts) -> Floats:
        deviations = np.nan_to_num(values - np.nanmean(np.append(values, np.fmin.reduce(values, initial=0))))
        return deviations[None] / (deviations.std() or 1.0)

    def theta(self, params: Params) -> Theta:
        return {parameter.name: _broadcastable(parameter, params.of(parameter)) for parameter in self.parameters}

    def theta_in(self, site: Site, vectors: Floats) -> Theta:
        return {each.name: _broadcastable(each, self.read(site, each, vectors)) for each in self.parameters}

    def estimate(self, site: Site, theta: Theta, sums: Floats) -> Estimate:
        """What one M-step proposes."""
        fixed = {each.name: _broadcastable(each, site.slots[each.name].of(site.fixed)) for each in self.parameters}
        estimate = Estimate(theta, {each.name: each.domain for each in self.parameters}, fixed)
        with np.errstate(all="ignore"):
            self.propose(estimate, site.support, sums)
        return estimate

    def derive(self, site: Site, vectors: Floats) -> None:
        log_priors(vectors)[:] += self._log_prior(site, vectors)

    def _log_prior(self, site: Site, vectors: Floats) -> Any:
        if not np.ndim(site.pseudo_sums):
            return 0.0
        with np.errstate(all="ignore"):
            return (site.pseudo_sums * self.natural_parameters(self.theta_in(site, vectors), site.support)).sum(
                axis=(1, 2)
            )

    def maximise(self, site: Site, rounds: int, statistics: Floats, vectors: Floats, updated: Floats) -> None:
        """A proposal that lowers Q is halved until it does not, so a family may take plain Newton steps."""
        sums, theta = site.table.of(statistics) + site.pseudo_sums, self.theta_in(site, vectors)

        def terms(theta: Theta) -> Floats:
            return sums * self.natural_parameters(theta, site.support)

        with np.errstate(all="ignore"):
            before = terms(theta)
            q_before(updated)[:] += (q := before.sum(axis=(1, 2))) - self._log_prior(site, vectors)
            rounding = 1e-14 * np.abs(before).sum(axis=(1, 2))
            for _ in range(self.starting_rounds if unfitted(vectors).any() else 1):
                old, bar, theta = theta, q - rounding, self.estimate(site, theta, sums)
                if not self.discrete and (collapsed := self.collapsed(theta, site.floors[0])[..., 0]).any():
                    broken = collapsed.any(axis=1)
                    faults(updated)[broken], bar[broken] = 1 + collapsed.argmax(axis=1)[broken], -np.inf
                for halving in range(MOST_HALVINGS + 2):
                    if not (worse := (q := terms(theta).sum(axis=(1, 2))) < bar).any():
                        break
                    kept = np.where(worse, 0.5 if halving < MOST_HALVINGS else 0.0, 1.0)[:, None, None]
                    theta = {name: old[name] + kept * (theta[name] - old[name]) for name in old}
            q_after(updated)[:] += q
            for parameter in self.parameters:
                _broadcastable(parameter, site.slots[parameter.name].of(updated))[...] = parameter.linked(
                    theta[parameter.name]
                )
        self.derive(site, updated)

    def spurious(self, site: Site, vectors: Floats, sizes: Floats, n: float, elsewhere: Overlap) -> Flags:
        """A probability is bounded, so a discrete component gains nothing by shrinking."""
        if self.discrete:
            return np.zeros(sizes.shape, bool)
        means, variances = self.mean_and_variance(self.theta_in(site, vectors))
        squares, free = variances[..., None], np.tile([VARIABLE, 0.0, 0.0], (len(sizes), 1))
        return Ellipsoids(sizes, n, means, squares, 1 / squares, free, site.facts).spurious(
            elsewhere, np.ndim(site.pseudo_sums) > 0
        )

    def overlap(self, site: Site, vectors: Floats, component: Ints) -> Floats:
        return normal_overlap(*self.mean_and_variance(self.theta_in(site, vectors)), component)

    def moments(self, params: Params, name: str) -> tuple[Floats, Floats]:
        means, variances = self.mean_and_variance(self.theta(params))
        return means[..., 0], variances[..., 0]

    def sample(self, params: Params, labels: Ints, random: np.random.Generator) -> Iterator[Floats]:
        yield np.ravel(self.draw(self.theta(params), labels, random))

    def guess(self, theta: Theta, responsibilities: Floats) -> tuple[Any, Floats]:
        """Each row's mean and standard deviation, over the components."""
        means, variances = (moment[:, 0] for moment in self.mean_and_variance(theta))
        mean = responsibilities @ means
        return mean, np.sqrt((responsibilities * (variances + (means - mean[:, None]) ** 2)).sum(axis=1))

    def impute(
        self, site: Site, rows: Rows, vector: Floats, gaps: list[Ints], responsibilities: Floats
    ) -> Iterator[tuple[Floats, Floats]]:
        yield self.guess(self.theta_in(site, vector), responsibilities[gaps[0]])


@dataclass(frozen=True)
class Tabulated(Univariate):
    """Any density. It is worked out once for each distinct value, and gets back the responsibilities for each."""

    @abstractmethod
    def log_density(self, theta: Theta, x: Floats) -> Floats: ...

    @abstractmethod
    def update(self, theta: Estimate, x: Floats, weights: Floats) -> None:
        """Assign each parameter its weighted estimate, given the others as they then stand."""

    def features(self, site: Site, values: Floats) -> list[Feature]:
        gaps, support = np.isnan(values), site.support
        if len(support) <= 2:  # two indicators, in lanes, are quicker than one look-up a row
            return [(at, 1.0 * (values == value)) for at, value in enumerate(support)]
        return [(np.where(gaps, 0, np.searchsorted(support, values)), 1.0 - gaps)]

    def natural_parameters(self, theta: Theta, support: Floats) -> Floats:
        return np.fmax(self.log_density(theta, support), -1e100)  # finite, so that a weight of 0 times it is 0

    def propose(self, theta: Estimate, support: Floats, sums: Floats) -> None:
        self.update(theta, support, sums)

    def worked_sums(self, cells: Cells, sums: Floats, support: Floats) -> Iterator[WorkedSum]:
        yield f"r × {self.column}", np.nan_to_num(cells(self.column)), float(sums @ support)


@dataclass(frozen=True)
class Exponential(Univariate):
    """ln p(x) = Σⱼ tⱼ(x) ηⱼ(θ) + `log_base`, whose few sufficient statistics make it fast on any number of rows."""

    @abstractmethod
    def statistics(self, x: Floats) -> dict[str, Floats]:
        """Each tⱼ(x), by the heading of its sum in a worked example, where {} is the column."""

    @abstractmethod
    def natural(self, theta: Theta) -> list[Floats]:
        """Each ηⱼ(θ), which must be finite."""

    @abstractmethod
    def update(self, theta: Estimate, *sums: Floats) -> None:
        """Assign each parameter its estimate from the sums Σ r tⱼ(x), given the others as they then stand."""

    def support(self, values: Floats) -> Floats:
        return np.zeros(len(self.statistics(values[:0])))

    def features(self, site: Site, values: Floats) -> list[Feature]:
        return [(at, np.where(np.isnan(values), 0.0, t)) for at, t in enumerate(self.statistics(values).values())]

    def natural_parameters(self, theta: Theta, support: Floats) -> Floats:
        return np.concatenate(self.natural(theta), axis=-1)

    def propose(self, theta: Estimate, support: Floats, sums: Floats) -> None:
        self.update(theta, *(sums[..., at : at + 1] for at in range(len(support))))

    def worked_sums(self, cells: Cells, sums: Floats, support: Floats) -> Iterator[WorkedSum]:
        gaps = np.isnan(cells(self.column))
        for (heading, values), total in zip(self.statistics(cells(self.column)).items(), sums, strict=True):
            yield heading.format(self.column), np.where(gaps, 0, values), total


def average(values: Floats, weights: Floats) -> Ratio:
    return Ratio((weights * values).sum(axis=-1, keepdims=True), weights.sum(axis=-1, keepdims=True))


def finite_log(values: Floats) -> Floats:
    """So that a count of 0 times it is 0."""
    return np.log(np.maximum(values, 1e-300))


def _broadcastable(parameter: Parameter, array: np.ndarray) -> np.ndarray:
    array = array if parameter.axes else array[..., None]
    return array if parameter.component_axes else array[..., None, :]
