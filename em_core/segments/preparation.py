"""From a table as it was read to the columns that a model describes."""

import os
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import boxcox

from em_core.analysis.choosing.valleys import has_valley
from em_core.data.codes import without_codes
from em_core.data.dependence import dependent_columns
from em_core.data.facts import column_facts
from em_core.data.kinds import implied_categories
from em_core.errors import InputError
from em_core.findings import Finding
from em_core.kernels.layout import Floats
from em_core.limits import MAX_COLUMNS
from em_core.progress import pulse
from em_core.segments.coordinates import ROWS_AN_AXIS, principal_axes, scale_of
from em_core.segments.derived import Bands, Between, OneOf, Radians, Recipe, Summary
from em_core.segments.relatedness import related_columns
from em_core.segments.rows import Rows, arrange_rows
from em_core.segments.treatments import ORDERED, Treatment, about_codes, closer_look, first_look
from em_core.wording import counted, first_few, number, quoted

MOST_UNSUMMARISED = 40
UNRELATED = "It has no relation to the other columns, and no gap of its own."


@dataclass(frozen=True, eq=False)
class Prepared:
    """`values` holds the table's columns that are not left out, with codes as gaps, and `data` the model's.

    `related` names the columns that have to do with another, and `gapped` those with a valley between their values.
    """

    treatments: dict[str, Treatment]
    values: pd.DataFrame
    rows: Rows
    related: set[str]
    gapped: set[str]
    data: pd.DataFrame
    families: dict[str, Any]
    derived: tuple[Recipe, ...]
    findings: tuple[Finding, ...]

    @property
    def sample(self) -> pd.DataFrame:
        return self.values.iloc[self.rows.order[self.rows.sample]]

    @property
    def modelled(self) -> list[Treatment]:
        return [treatment for treatment in self.treatments.values() if treatment.modelled]


def prepare_table(
    table: pd.DataFrame,
    wanted: Mapping[str, str],
    restored: Collection[str],
    weights: Floats | None,
    random: np.random.Generator,
) -> Prepared:
    treatments: dict[str, Treatment] = {}
    columns: dict[str, pd.Series] = {}
    for name in table.columns:
        pulse()
        treatments[name] = first_look(table[name], wanted.get(name), weights, name in restored)
        columns[name] = _without(table[name], treatments[name].codes)
    rows = arrange_rows({name: columns[name] for name in _modelled(treatments)}, weights, random)
    searched = rows.order[rows.sample]
    for name in _modelled(treatments):
        pulse()
        treatments[name] = closer_look(treatments[name], columns[name].iloc[searched], name in restored)
        columns[name] = _without(columns[name], treatments[name].codes)
    values = pd.DataFrame({name: columns[name] for name in columns if treatments[name].how != "left out"})
    sample = values.iloc[searched][sorted(_modelled(treatments))].reset_index(drop=True)

    # From here on, a category's dummies stand or fall together, under the first one's name.
    dummies = {recipe.sources[0]: recipe for recipe in _dummies(sample, treatments)}
    for first, recipe in dummies.items():
        which = recipe({name: sample[name].to_numpy(float) for name in recipe.sources})[0]
        sample = sample.drop(columns=list(recipe.sources[1:])).assign(**{first: which})
        treatments[first] = replace(treatments[first], why=f"It is one of the dummies of {quoted(recipe.names[0])}.")
    for name, sources in _redundant(sample, treatments).items():
        treatments[name] = treatments[name].set_aside(f"It follows from {first_few(list(map(quoted, sources)), 4)}.")
    sample = sample[[name for name in sample if treatments[name].modelled]]
    related, gapped = _informative(sample, treatments)
    unrelated = [name for name in sample if name not in related | gapped and not treatments[name].chosen]
    for name in unrelated if related | gapped else ():
        treatments[name] = treatments[name].set_aside(UNRELATED)
    for first, recipe in dummies.items():
        treatments |= {name: replace(treatments[first], column=name) for name in recipe.sources}

    used = [recipe for first, recipe in dummies.items() if treatments[first].modelled]
    data, families, derived = _model_columns(values, searched, treatments, used)
    findings = _findings(treatments, rows, derived)
    return Prepared(treatments, values, rows, related, gapped, data, families, derived, tuple(findings))


def _modelled(treatments: dict[str, Treatment]) -> list[str]:
    if names := [name for name, treatment in treatments.items() if treatment.modelled]:
        return names
    raise InputError(
        "The table has no column to find segments in: only ids, dates, free text, constants or columns set aside. "
        "If it should have, check how it is read."
    )


def _without(column: pd.Series, codes: tuple[float, ...]) -> pd.Series:
    """With codes and infinities as gaps."""
    if column.dtype.kind not in "iuf":
        return column
    values = column.to_numpy(float, na_value=np.nan)
    return pd.Series(without_codes(np.where(np.isinf(values), np.nan, values), codes), name=column.name, copy=False)


def _dummies(sample: pd.DataFrame, treatments: dict[str, Treatment]) -> Iterator[OneOf]:
    """Columns of 0 and 1 that are never 1 together, and either begin with the same word or leave no row out."""
    flags = [
        name
        for name, column in sample.items()
        if treatments[str(name)].how == "category" and not treatments[str(name)].chosen and _is_a_flag(column)
    ]
    left = [str(name) for name in flags][: 5 * MAX_COLUMNS]
    ones = sample[left].fillna(0).astype(float)
    together = ones.T @ ones > 0
    while left:
        members = [left[0]]
        for name in together.index[~together[left[0]]]:
            members += [name] if name in left and not together.loc[name, members].any() else []
        stem = _stem(members[:2])
        members = [name for name in members if name.startswith(stem)]
        if len(members) > 1 and (stem or (ones[members].sum(axis=1) == 1).all()):
            yield OneOf((_free(stem.strip(" _.:=-") or " / ".join(members), treatments),), tuple(members))
        else:
            members = members[:1]
        left = [name for name in left if name not in members]


def _is_a_flag(column: pd.Series) -> bool:
    return column.dtype.kind in "fb" and set(column.dropna().unique()) == {0, 1}


def _stem(names: list[str]) -> str:
    """Their common beginning, up to its last separator."""
    common = os.path.commonprefix(names)  # noqa: RUF071 (these are not paths)
    return common[: max(common.rfind(separator) for separator in " _.:=-") + 1]


def _free(name: str, taken: Collection[str]) -> str:
    return _free(f"{name}′", taken) if name in taken else name


def _redundant(sample: pd.DataFrame, treatments: dict[str, Treatment]) -> dict[str, list[str]]:
    """Totals, and categories that another decides. With their sources they would feign groups."""
    free = [treatments[str(name)] for name in sample if not treatments[str(name)].chosen]
    kinds = {treatment.column: "category" for treatment in free if treatment.how == "category"}
    redundant = {name: [other] for name, other in implied_categories(sample, kinds).items()}
    numbers = [treatment.column for treatment in free if treatment.how in ORDERED]
    if 1 < len(numbers) <= MOST_UNSUMMARISED:
        # The last of a dependent set is dropped, and a total is the one that has most in common with the others.
        numbers = list(sample[numbers].corr().abs().sum().round(6).sort_values(kind="stable").index)
        columns = {name: sample[name].to_numpy() for name in numbers}
        facts = {name: fact for name in numbers if (fact := column_facts(name, columns[name], None))}
        redundant |= dependent_columns(columns, facts)
    return redundant


def _informative(sample: pd.DataFrame, treatments: dict[str, Treatment]) -> tuple[set[str], set[str]]:
    related = related_columns(sample, {str(name) for name in sample if treatments[str(name)].how == "category"})
    gapped = set()
    for treatment in (treatments[str(name)] for name in sample):
        if treatment.how not in ("category", "rating"):
            pulse()
            values = sample[treatment.column].to_numpy(float)
            values = values[values != treatment.pile]
            if treatment.period:  # cut the circle where it is emptiest
                turned = np.sort(values[~np.isnan(values)] % treatment.period)
                values = (
                    turned - turned[np.diff(turned, prepend=turned[-1] - treatment.period).argmax()]
                ) % treatment.period
            if has_valley(values) or (treatment.how == "skewed" and has_valley(values, partial(_box_cox, treatment))):
                gapped.add(treatment.column)
    return related, gapped


def _box_cox(treatment: Treatment, values: Floats) -> Floats:
    moved = values + treatment.shift
    return boxcox(np.maximum(moved, moved[moved > 0].min() / 2), treatment.power or 0.0)


def _model_columns(
    values: pd.DataFrame, searched: np.ndarray, treatments: dict[str, Treatment], dummies: list[OneOf]
) -> tuple[pd.DataFrame, dict[str, Any], tuple[Recipe, ...]]:
    derived: list[Recipe] = [*dummies]
    families: dict[str, Any] = {recipe.names[0]: "categorical" for recipe in dummies}
    joined = {name for recipe in dummies for name in recipe.sources}
    own = [treatment for name, treatment in treatments.items() if treatment.modelled and name not in joined]
    numeric = [t for t in own if t.how != "angle" and values[t.column].dtype.kind == "f"]
    many = [treatment for treatment in numeric if treatment.how in ORDERED or len(own) > MAX_COLUMNS]
    if len(many) > min(MOST_UNSUMMARISED, max(len(searched) // 3, ROWS_AN_AXIS)) or (many and len(own) > MAX_COLUMNS):
        derived.append(_summary(values.iloc[searched], many, treatments))
        families |= dict.fromkeys(derived[-1].names, "gaussian")
        own = [treatment for treatment in own if treatment.column not in set(derived[-1].sources)]
    for treatment in own:
        name, family = treatment.column, _family(treatment)
        if treatment.period:
            derived.append(Radians((_free(f"{name} in radians", treatments),), (name,), treatment.period))
            families[derived[-1].names[0]] = family
        elif treatment.pile is not None:
            for recipe in _hurdle(treatment, values[name].to_numpy()[searched], treatments):
                derived.append(recipe)
                families[recipe.names[0]] = family if isinstance(recipe, Between) else "categorical"
        else:
            families[name] = family
    data = {name: values[name] for name in families if name in values}
    for recipe in derived:
        pulse()
        made = recipe({name: values[name].to_numpy(float) for name in recipe.sources})
        data |= {name: pd.Series(column) for name, column in zip(recipe.names, made, strict=True)}
    return pd.DataFrame({name: data[name] for name in families}), families, tuple(derived)


def _family(treatment: Treatment) -> Any:
    return {"category": "categorical", "rating": "categorical", "count": "categorical"}.get(treatment.how, "gaussian")


def _hurdle(treatment: Treatment, sample: Floats, taken: Collection[str]) -> list[Recipe]:
    """Whether a row is on the pile, and its value if not. Where few are off it, only whether that is low or high."""
    name, pile = treatment.column, treatment.pile or 0.0
    rest = sample[(sample != pile) & ~np.isnan(sample)]
    at_the_bottom = bool(pile < rest.min())
    cut = pile if at_the_bottom else float(np.nextafter(pile, -np.inf))
    if len(rest) < (sample == pile).sum():
        middle = float(np.quantile(rest, 0.5, method="lower"))
        return [Bands((_free(f"{name} in bands", taken),), (name,), tuple(sorted((cut, middle))))]
    side, limits = ("above", (pile, None)) if at_the_bottom else ("below", (None, pile))
    flag = f"{name} is {'above ' * at_the_bottom}{number(pile)}"
    return [
        Bands((_free(flag, taken),), (name,), (cut,)),
        Between((_free(f"{name} if {side} {number(pile)}", taken),), (name,), *limits),
    ]


def _summary(sample: pd.DataFrame, many: list[Treatment], taken: Collection[str]) -> Summary:
    columns = [sample[treatment.column].to_numpy() for treatment in many]
    scales = [scale_of(column, treatment) for column, treatment in zip(columns, many, strict=True)]
    scores = np.nan_to_num(np.array([scale(column) for scale, column in zip(scales, columns, strict=True)]).T)
    axes = principal_axes(scores)[1]
    names = tuple(_free(f"Summary {at + 1}", taken) for at in range(axes.shape[1]))
    return Summary(names, tuple(t.column for t in many), tuple(scales), tuple(map(tuple, axes.tolist())))


def _findings(treatments: dict[str, Treatment], rows: Rows, derived: tuple[Recipe, ...]) -> Iterator[Finding]:
    for name, treatment in treatments.items():
        if treatment.codes and treatment.modelled:
            yield Finding("missing_code", about_codes(treatment), name)
    if unrelated := [quoted(name) for name, treatment in treatments.items() if treatment.why == UNRELATED]:
        message = f"Unrelated to the other columns, and so used only to describe: {first_few(unrelated, 8)}."
        yield Finding("unrelated_columns", message)
    if rows.copies:
        message = (
            f"{counted(rows.copies, 'row')} repeat another in every column, as a join makes them do. Copies are no "
            "evidence, so each counts once in the fit. All get a segment."
        )
        yield Finding("repeated_rows", message)
    for recipe in derived:
        if isinstance(recipe, Summary):
            message = f"{len(recipe.sources):,} columns were summarised by {len(recipe.names)} principal components."
            yield Finding("summarised", message)
