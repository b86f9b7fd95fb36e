"""The forms in which a table's columns are put to a mixture. Each finds partitions that the others miss."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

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
from em_core.segments.coordinates import OPT, ROWS_AN_AXIS, Coordinates
from em_core.segments.derived import Bands, OffThePile, Recipe, free_name
from em_core.segments.preparation import Prepared
from em_core.segments.treatments import Treatment
from em_core.wording import number

MOST_MEASUREMENTS, ROWS_A_MEASUREMENT = 40, 3


@dataclass(frozen=True, eq=False)
class View:
    """`problem` is on the searched rows of the columns, some of which are `derived` from the table's."""

    title: str
    derived: tuple[Recipe, ...]
    sample: pd.DataFrame
    problem: Estimation
    structures: tuple[str, ...]

    def columns_of(self, values: pd.DataFrame) -> pd.DataFrame:
        return with_derived(values, self.derived, {}, [])[list(self.problem.schema.columns)]


def views_of(prepared: Prepared, space: Coordinates, noise: bool) -> list[View]:
    """The leading principal components, and then the columns themselves unless they are too many for the rows."""

    def view(title: str, derived: list[Recipe], data: pd.DataFrame, families: dict[str, Any], *codes: str) -> View:
        # Codes are gaps already, so whatever looks like one now is real.
        model = Mixture(1, "full", families, noise=noise, restore_codes=tuple(families))
        return View(title, (*prepared.dummies, *derived), data[list(families)], prepare(model, data[list(families)], None, None, False), codes)

    def components(count: int, *codes: str) -> View:
        summary = space.summary.leading(count)
        data = pd.DataFrame(space.points[:, :count], columns=list(summary.names))
        return view(f"{count} principal components", [summary], data, dict.fromkeys(data, "gaussian"), *codes)

    leading, sample = components(space.leading, "EII", "EEE", "VVV"), prepared.sample
    measurements = sum(one.how in ("measurement", "skewed") for one in prepared.modelled)
    width = sum(1 + (one.pile is not None) for one in prepared.modelled)
    if width > MAX_COLUMNS or measurements > np.clip(len(sample) // ROWS_A_MEASUREMENT, ROWS_AN_AXIS, MOST_MEASUREMENTS):
        axes = space.points.shape[1]
        return [leading, components(axes, "EII", "EEE", "VVV")] if axes > space.leading else [leading]
    derived, families = _own_columns(prepared)
    data = with_derived(sample, derived, {}, [])
    scaled = {name: _standardised(name, family, data[name].to_numpy()) for name, family in families.items()}
    views = [leading, view("its own", derived, data, families, "EEE", "VVV", *OPT.get("more", ()))]
    if sum(scaled[name] is not families[name] for name in families) > 1:
        views.append(view("its own, standardised", derived, data, scaled, "EII"))
    cont = {n: f for n, f in families.items() if scaled[n] is not f and n in sample}
    if OPT.get("cont") and 1 < len(cont) < len(families):
        views.append(view("measurements", [], data.fillna(data[list(cont)].mean()), cont, "EEE", "VVV"))
    if OPT.get("pcs") and space.points.shape[1] > space.leading and len(cont) < len(families):
        views.append(components(space.points.shape[1], *OPT["pcs"]))
    if OPT.get("raw") and any(isinstance(f, BoxCox) for f in families.values()):
        views.append(view("raw", derived, data, {n: "gaussian" if isinstance(f, BoxCox) else f for n, f in families.items()}, "EEE", "VVV"))
    return views


def _own_columns(prepared: Prepared) -> tuple[list[Recipe], dict[str, Any]]:
    derived: list[Recipe] = []
    families: dict[str, Any] = {}
    joined = {recipe.names[0]: len(recipe.sources) for recipe in prepared.dummies}
    for treatment in prepared.modelled:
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
    if treatment.how == "count" and OPT.get("count"):
        return OPT["count"]
    if treatment.how in ("category", "rating", "count"):
        kind = Ordinal if treatment.how != "category" and OPT.get("ord") else Categorical
        return kind(levels=kind().for_column(treatment.column, whole).levels)
    if treatment.period:
        return VonMises(period=treatment.period)
    if treatment.power is None:
        return "gaussian"
    return BoxCox(treatment.power, treatment.shift, float(sample.median() + treatment.shift) if treatment.power else 1.0)


def _standardised(name: str, family: Any, values: Floats) -> Any:
    """A spherical component means nothing in columns of different units."""
    if family == "gaussian":
        return BoxCox(1.0, -float(np.nanmean(values) - np.nanstd(values)), float(np.nanstd(values)))
    if isinstance(family, BoxCox):
        return replace(family, spread=float(np.nanstd(family.forward(name, values))))
    return family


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
