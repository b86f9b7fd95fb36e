"""From a table as it was read to the rows and columns in which segments are sought."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import boxcox

from em_core.data.codes import without_codes
from em_core.data.dependence import dependent_columns
from em_core.data.facts import column_facts
from em_core.data.kinds import implied_categories
from em_core.errors import InputError
from em_core.findings import Finding
from em_core.kernels.layout import Floats
from em_core.limits import MAX_K
from em_core.progress import pulse
from em_core.segments.derived import OneOf
from em_core.segments.dummies import dummies_among
from em_core.segments.relatedness import related_columns
from em_core.segments.rows import Rows, arrange_rows
from em_core.segments.treatments import LEFT_OUT, ORDERED, Treatment, about_codes, closer_look, first_look
from em_core.segments.valleys import valley_in
from em_core.wording import counted, first_few, quoted

MOST_COLUMNS_IN_A_TOTAL = 40
UNRELATED = "It has no relation to the other columns, and no gap of its own."


@dataclass(frozen=True, eq=False)
class Prepared:
    """`values` holds the table's columns that are not left out, with codes as gaps.

    `modelled` lists the columns that a model is to describe, by name, with one for each set of `dummies`, and `sample`
    holds their rows that are searched. `related` says whether any has to do with another, and `gapped` whether any has
    a valley between its values.
    """

    treatments: dict[str, Treatment]
    values: pd.DataFrame
    rows: Rows
    dummies: tuple[OneOf, ...]
    modelled: list[Treatment]
    sample: pd.DataFrame
    related: bool
    gapped: bool
    findings: tuple[Finding, ...]


def prepare_table(
    table: pd.DataFrame,
    wanted: Mapping[str, str],
    restored: Collection[str],
    weights: Floats | None,
    random: np.random.Generator,
    labels: str | None = None,
) -> Prepared:
    treatments: dict[str, Treatment] = {}
    columns: dict[str, pd.Series] = {}
    for name in table.columns:
        pulse()
        treatments[name] = first_look(table[name], wanted.get(name), weights, name in restored)
        columns[name] = _without(table[name], treatments[name].codes)
    rows = arrange_rows({name: columns[name] for name in _modelled(treatments)}, weights, random)
    if labels and columns[labels].nunique() <= MAX_K:
        rows = rows.showing(columns[labels])
    for name in (name for name, treatment in treatments.items() if treatment.how != LEFT_OUT):
        pulse()
        treatments[name] = closer_look(treatments[name], columns[name], rows.searched, name in restored)
        columns[name] = _without(columns[name], treatments[name].codes)
    values = pd.DataFrame({name: columns[name] for name in columns if treatments[name].how != LEFT_OUT})
    sample = values[sorted(_modelled(treatments))].iloc[rows.searched]

    dummies = list(dummies_among(sample, treatments))
    for recipe in dummies:
        which = recipe({name: sample[name].to_numpy(float) for name in recipe.sources})[0]
        sample = sample.drop(columns=list(recipe.sources)).assign(**{recipe.names[0]: which})
        why = f"It is one of the dummies of {quoted(recipe.names[0])}."
        treatments[recipe.names[0]] = Treatment(recipe.names[0], "category", why, nominal=True)
    for name, sources in _redundant(sample, treatments).items():
        treatments[name] = treatments[name].set_aside(f"It follows from {first_few(list(map(quoted, sources)), 4)}.")
    sample = sample[[name for name in sample.columns if treatments[name].modelled]]
    related, gapped = _informative(sample, treatments)
    unrelated = [name for name in sample.columns if name not in related | gapped and not treatments[name].chosen]
    for name in unrelated if related | gapped else ():
        treatments[name] = treatments[name].set_aside(UNRELATED)
    modelled = [treatments[name] for name in sample.columns if treatments[name].modelled]
    used = tuple(recipe for recipe in dummies if treatments[recipe.names[0]].modelled)
    for recipe in dummies:
        joined = treatments.pop(recipe.names[0])
        treatments |= {name: replace(joined, column=name) for name in recipe.sources}

    sample = sample[[treatment.column for treatment in modelled]]
    rows = rows.keeping(sample.notna().any(axis=1).to_numpy())
    findings = tuple(_findings(treatments, rows))
    sample = sample.dropna(how="all")
    return Prepared(treatments, values, rows, used, modelled, sample, bool(related), bool(gapped), findings)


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


def _redundant(sample: pd.DataFrame, treatments: dict[str, Treatment]) -> dict[str, list[str]]:
    """Totals, and categories that another decides. With their sources they would feign groups."""
    free = [treatments[str(name)] for name in sample if not treatments[str(name)].chosen]
    kinds = {treatment.column: "category" for treatment in free if treatment.how == "category"}
    redundant = {name: [other] for name, other in implied_categories(sample, kinds).items()}
    numbers = [treatment.column for treatment in free if treatment.how in ORDERED and not treatment.nominal]
    if 1 < len(numbers) <= MOST_COLUMNS_IN_A_TOTAL:
        # The last of a dependent set is dropped, and a total is the one that has most in common with the others.
        numbers = list(sample[numbers].corr().abs().sum().round(6).sort_values(kind="stable").index)
        columns = {name: sample[name].to_numpy() for name in numbers}
        facts = {name: fact for name in numbers if (fact := column_facts(name, columns[name], None))}
        redundant |= dependent_columns(columns, facts)
    return redundant


def _informative(sample: pd.DataFrame, treatments: dict[str, Treatment]) -> tuple[set[str], set[str]]:
    related = related_columns(sample, {str(name) for name in sample if treatments[str(name)].nominal})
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
            scales: list[Any] = [np.asarray, partial(_box_cox, treatment)]
            if any(valley_in(values, scale) is not None for scale in scales[: 1 + (treatment.how == "skewed")]):
                gapped.add(treatment.column)
    return related, gapped


def _box_cox(treatment: Treatment, values: Floats) -> Floats:
    moved = values + treatment.shift
    return boxcox(np.maximum(moved, moved[moved > 0].min() / 2), treatment.power or 0.0)


def _findings(treatments: dict[str, Treatment], rows: Rows) -> Iterator[Finding]:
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
