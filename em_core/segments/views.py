"""The forms in which a table's columns are put to a mixture. Each finds partitions that the others miss."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from em_core.caching import cached_property
from em_core.families.box_cox import BoxCox
from em_core.families.categorical import Categorical
from em_core.families.ordinal import Ordinal
from em_core.families.von_mises import VonMises
from em_core.kernels.layout import Floats
from em_core.latent.mixture import Mixture
from em_core.limits import MAX_COLUMNS
from em_core.models.estimation import Estimation
from em_core.models.preparation import prepare
from em_core.segments.cells import with_derived
from em_core.segments.coordinates import ROWS_AN_AXIS, Coordinates
from em_core.segments.derived import Bands, OffThePile, Recipe, Summary, free_name
from em_core.segments.preparation import Prepared
from em_core.segments.treatments import ORDERED, Treatment
from em_core.wording import counted, number

OWN, STANDARDISED, MEASUREMENTS = "own", "standardised", "measurements"
SPHERICAL, CORRELATED = ("EII",), ("EEE", "VVV")
MOST_ORDERED, ROWS_A_MEASUREMENT = 40, 3
MANY_PATTERNS, MANY_UNCOMPILED = 100, 6
FEW_EMPTY = 0.01  # of the rows

Families = dict[str, Any]


@dataclass(frozen=True, eq=False)
class View:
    """`problem` is on the `sample` of searched rows, some of whose columns are `derived` from the table's.

    The fits of a view that is not `wanted` only vote.
    """

    title: str
    derived: tuple[Recipe, ...]
    sample: pd.DataFrame
    problem: Estimation
    structures: tuple[str, ...]
    ratings: tuple[str, ...]
    wanted: bool = True

    @property
    def is_summary(self) -> bool:
        return any(isinstance(recipe, Summary) for recipe in self.derived)

    @property
    def is_partial(self) -> bool:
        return self.title not in (OWN, STANDARDISED)

    @cached_property
    def is_costly(self) -> bool:
        """Each pattern of gaps needs its own conditional covariances, and each count or angle its own M-step."""
        gaps = self.sample[list(self.problem.schema.gaussian)].isna()
        is_gappy = self.structures != SPHERICAL and len(gaps.drop_duplicates()) > MANY_PATTERNS
        return is_gappy or sum(not family.compiled for family in self.problem.schema.univariate) > MANY_UNCOMPILED

    @property
    def sources(self) -> set[str]:
        return {*self.sample, *(source for recipe in self.derived for source in recipe.sources)}

    @property
    def refinements(self) -> Iterator[dict[str, Any]]:
        """Changes to the model that are too slow to search with: an order for the ratings, and heavy tails."""
        families = self.problem.model.families or {}
        if self.ratings:
            yield {"families": {**families, **{name: Ordinal(levels=families[name].levels) for name in self.ratings}}}
        if self.problem.layout.d and not self.is_summary:
            yield {"tails": "student"}

    def structures_for(self, k: int) -> tuple[str, ...]:
        """The last and freest needs two rows for each dimension of each component."""
        has_the_rows = len(self.sample) >= 2 * k * (self.problem.layout.d + 1)
        return self.structures if has_the_rows else self.structures[:-1] or self.structures

    def columns_of(self, values: pd.DataFrame) -> pd.DataFrame:
        return with_derived(values, self.derived, {}, [])[list(self.sample)]


def views_of(prepared: Prepared, space: Coordinates, covariance: str | None, noise: bool) -> list[View]:
    """The leading principal components, and then the fullest view, which alone is wanted if a `covariance` is."""

    def view(title: str, derived: list[Recipe], data: pd.DataFrame, families: Families, codes: tuple[str, ...]) -> View:
        # Missing-value codes are gaps already, so whatever looks like one now is real.
        model, sample = Mixture(1, "full", families, noise=noise, restore_codes=tuple(families)), data[list(families)]
        ratings = tuple(one.column for one in prepared.modelled if one.how == "rating" and one.column in families)
        problem = prepare(model, sample, None, None, drop_dependent=False)
        return View(title, tuple(derived), sample, problem, codes, ratings)

    def components(count: int) -> View:
        summary = space.summary.leading(count)
        data = pd.DataFrame(space.points[:, :count], columns=list(summary.names))
        families = dict.fromkeys(summary.names, "gaussian")
        derived: list[Recipe] = [*prepared.dummies, summary]
        return view(counted(count, "principal component"), derived, data, families, SPHERICAL + CORRELATED)

    views = [components(space.leading)]
    if _is_wide(prepared):
        views += [components(space.points.shape[1])] if space.points.shape[1] > space.leading else []
    else:
        hurdles, families = _own_columns(prepared)
        data, derived = with_derived(prepared.sample, hurdles, {}, []), [*prepared.dummies, *hurdles]
        views.append(view(OWN, derived, data, families, CORRELATED))
        # Components that leave nothing out only repeat the columns, and their clipped scores hide noise.
        views[0] = replace(views[0], wanted=space.leading < len(space.summary.loadings) and not noise)
        measured = views[-1].problem.schema.gaussian
        if len(measured) > 1:
            scaled = {name: _standardised(name, families[name], data[name].to_numpy()) for name in measured}
            views.append(view(STANDARDISED, derived, data, families | scaled, SPHERICAL))
        plain = {name: families[name] for name in measured if name in prepared.values}
        if 1 < len(plain) < len(families) and _can_do_with(prepared, list(plain)):
            empty = data[list(plain)].isna().all(axis=1)
            data.loc[empty, list(plain)] = data[list(plain)].median().to_numpy()
            views.append(view(MEASUREMENTS, [], data, plain, CORRELATED))
    if covariance is None:
        return views
    fullest = views[:2][-1]
    return [
        replace(each, structures=(covariance,)) if each is fullest else replace(each, wanted=False) for each in views
    ]


def _is_wide(prepared: Prepared) -> bool:
    """Whether the columns are too many for the rows to tell their correlations, or for the engine."""
    measurements = sum(one.how in ("measurement", "skewed") for one in prepared.modelled)
    most = max(len(prepared.sample) // ROWS_A_MEASUREMENT, ROWS_AN_AXIS)
    ordered = sum(one.how in ORDERED for one in prepared.modelled)
    width = sum(1 + (one.pile is not None) for one in prepared.modelled)
    return measurements > most or ordered > MOST_ORDERED or width > MAX_COLUMNS


def _can_do_with(prepared: Prepared, names: list[str]) -> bool:
    """Whether these columns alone place nearly every row, and include all that the caller asked for."""
    asked = {one.column for one in prepared.modelled if one.chosen}
    return asked <= set(names) and prepared.sample[names].isna().all(axis=1).mean() < FEW_EMPTY


def _own_columns(prepared: Prepared) -> tuple[list[Recipe], Families]:
    derived: list[Recipe] = []
    families: Families = {}
    joined = {recipe.names[0]: len(recipe.sources) for recipe in prepared.dummies}
    places = {name: at for at, name in enumerate([*prepared.treatments, *joined])}
    for treatment in sorted(prepared.modelled, key=lambda treatment: places[treatment.column]):
        name, sample = treatment.column, prepared.sample[treatment.column]
        if name in joined:
            families[name] = Categorical(levels=tuple(range(joined[name] + 1)))
        elif treatment.pile is None:
            families[name] = _family(treatment, prepared.values[name], sample)
        else:
            for recipe in _hurdle(treatment, sample.to_numpy(), prepared.treatments):
                derived.append(recipe)
                families[recipe.names[0]] = (
                    Categorical(levels=tuple(range(len(recipe.cuts) + 1)))
                    if isinstance(recipe, Bands)
                    else _family(treatment, prepared.values[name], sample[sample != treatment.pile])
                )
    return derived, families


def _family(treatment: Treatment, whole: pd.Series, sample: pd.Series) -> Any:
    """Levels come from the `whole` column, as the searched rows may lack a rare one."""
    if treatment.how == "count":
        counts = sample.value_counts()
        has_extra_zeros = counts.get(1, 0) < min(counts.get(0, 0), counts[counts.index > 1].max())
        return "zero_inflated_poisson" if has_extra_zeros else "negative_binomial"
    if treatment.how in ("category", "rating"):
        return Categorical(levels=treatment.levels or Categorical().for_column(treatment.column, whole).levels)
    if treatment.period:
        return VonMises(period=treatment.period)
    if treatment.power is None:
        return "gaussian"
    return BoxCox(
        treatment.power, treatment.shift, float(sample.median() + treatment.shift) if treatment.power else 1.0
    )


def _standardised(name: str, family: Any, values: Floats) -> BoxCox:
    """A spherical component means nothing in columns of different units."""
    if family == "gaussian":
        return BoxCox(1.0, -float(np.nanmean(values) - np.nanstd(values)), float(np.nanstd(values)))
    return replace(family, spread=float(np.nanstd(family.forward(name, values))))


def _hurdle(treatment: Treatment, sample: Floats, taken: Collection[str]) -> list[Recipe]:
    """Whether a row is on the pile, and its value if not. Where few are off it, only whether that is low or high."""
    name, pile = treatment.column, treatment.pile or 0.0
    rest = sample[(sample != pile) & ~np.isnan(sample)]
    at_the_bottom = bool(pile < rest.min())
    cut = pile if at_the_bottom else float(np.nextafter(pile, -np.inf))
    if len(rest) < (sample == pile).sum():
        middle = float(np.quantile(rest, 0.5, method="lower"))
        return [Bands((free_name(f"{name} in bands", taken),), (name,), tuple(sorted((cut, middle))))]
    flag, side = f"{name} is {'above ' * at_the_bottom}{number(pile)}", "above" if at_the_bottom else "below"
    return [
        Bands((free_name(flag, taken),), (name,), (cut,)),
        OffThePile((free_name(f"{name} if {side} {number(pile)}", taken),), (name,), pile),
    ]
