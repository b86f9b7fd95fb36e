"""Finding a model's columns in any table, and setting aside the cells that it cannot use."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from em_core.data.codes import without_codes
from em_core.data.columns import Column, has_names, named_columns, numbers_and_words
from em_core.errors import InputError
from em_core.families.box_cox import BoxCox
from em_core.families.gaussian import Gaussian
from em_core.families.levels import Levelled
from em_core.families.schema import Schema
from em_core.families.univariate import Univariate
from em_core.progress import pulse
from em_core.segments.derived import Recipe, levels_in
from em_core.segments.scales import spelled
from em_core.wording import first_few, quoted

if TYPE_CHECKING:
    from em_core.segments.segmentation import Segmentation


@dataclass(frozen=True, eq=False)
class SetAside:
    """Cells of one column that were read as gaps. `decisive` ones said too much for their rows to do without them."""

    kind: str
    column: str
    reason: str
    rows: np.ndarray
    example: str
    decisive: bool


@dataclass(frozen=True, eq=False)
class ModelledCells:
    """`data` is ready for the model, and `sources` names the table's own column behind each of its columns."""

    data: pd.DataFrame
    sources: dict[str, str]
    set_aside: list[SetAside]


def as_table(data: Any, schema: Schema) -> pd.DataFrame:
    """A frame whose columns have text for names. An array's take the model's."""
    if not has_names(data):
        return pd.DataFrame(schema.find(data), copy=False)
    table = pd.DataFrame(data).rename(columns=str)
    if not table.columns.is_unique:
        raise InputError(f"Two columns are called {quoted(table.columns[table.columns.duplicated()][0])}.")
    return table


def with_derived(
    table: pd.DataFrame, recipes: Sequence[Recipe], codes: Mapping[str, tuple[float, ...]], set_aside: list[SetAside]
) -> pd.DataFrame:
    """The table with the recipes' columns added, unless it holds those in place of their sources."""
    names, columns = {name for recipe in recipes for name in recipe.names}, set(table.columns)
    sources = {source for recipe in recipes for source in recipe.sources}
    if not recipes or (names - sources <= columns and not sources - names <= columns):
        return table
    made: dict[str, np.ndarray] = {}
    for recipe in recipes:
        found, levels = _found({name: name for name in recipe.sources if name not in made}, table), levels_in(recipe)
        numbers = {}
        for name in recipe.sources:
            pulse()
            column = made[name] if name in made else named_columns(table[found[name]].to_frame(name))[name]
            if name in codes or name not in levels:
                column = _numbers(name, column, False, codes.get(name, ()), None, set_aside)
            if name in levels:
                positions = _categories(name, column, levels[name], set_aside).codes
                column = np.where(positions < 0, np.nan, positions)
            numbers[name] = np.asarray(column, float)
        made |= dict(zip(recipe.names, recipe(numbers), strict=True))
    return pd.concat([table.drop(columns=list(made), errors="ignore"), pd.DataFrame(made, table.index)], axis=1)


def _found(wanted: Mapping[str, str], table: pd.DataFrame) -> dict[str, str]:
    """For each key, the table's column that is spelled like the one wanted."""
    find = _Finder(table.columns.difference(list(wanted.values())))
    found = {name: source if source in table.columns else find(source) for name, source in wanted.items()}
    if absent := list(dict.fromkeys(quoted(wanted[name], 80) for name in found if found[name] is None)):
        listed = first_few(absent, 10)
        raise InputError(f"The table has no column {listed}, which the model needs. Columns are matched by name.")
    return {name: str(source) for name, source in found.items()}


def modelled_cells(segmentation: "Segmentation", table: pd.DataFrame) -> ModelledCells:
    """Names and categories match whatever their letter case and spacing, unless that is what tells two apart."""
    schema, logged, set_aside = segmentation.schema, segmentation.logged, list[SetAside]()
    table = with_derived(table, segmentation.derived, segmentation.source_codes, set_aside)
    wanted = {name: logged.get(name, name) for name in schema.needed}
    if not schema.named and not set(wanted) <= set(table.columns):
        schema.find(table)
        positions = schema.passed if table.shape[1] == len(schema.passed) else schema.needed
        wanted = {name: table.columns[positions.index(name)] for name in schema.needed}
    if schema.known and schema.known.column in table.columns:
        wanted[schema.known.column] = schema.known.column
    sources, columns = _found(wanted, table), {}
    for name, source in sources.items():
        pulse()
        column, family = named_columns(table[[source]])[source], schema.readers[name]
        if name in schema.codes or name in logged or not isinstance(family, Levelled):
            transform = family.transform(name) if isinstance(family, Gaussian) else None
            takes = family if isinstance(family, Univariate) and not isinstance(family, Levelled) else transform
            column = _numbers(source, column, name in logged, schema.codes.get(name, ()), takes, set_aside)
        columns[name] = (
            _categories(source, column, family.levels, set_aside) if isinstance(family, Levelled) else column
        )
    return ModelledCells(pd.DataFrame(columns, copy=False), sources, set_aside)


def _numbers(
    name: str,
    column: Column,
    log: bool,
    codes: tuple[float, ...],
    takes: Univariate | BoxCox | None,
    set_aside: list[SetAside],
) -> np.ndarray:
    numbers, words = numbers_and_words(column)
    if len(words) and np.isnan(numbers).all():
        raise InputError(
            f"Column {quoted(name)} holds text, such as {quoted(words.index[0])}, where numbers are needed."
        )

    def refuse(unfit: np.ndarray, reason: str) -> np.ndarray:
        if not len(rows := np.flatnonzero(unfit)):
            return numbers
        set_aside.append(SetAside("impossible_value", name, reason, rows, f"{numbers[rows[0]]:g}", decisive=True))
        return np.where(unfit, np.nan, numbers)

    numbers = refuse(np.isinf(numbers), "is infinite")
    if codes:
        numbers = without_codes(numbers, codes)
    if log:
        numbers = np.log(refuse(numbers <= 0, "is zero or less, and the model uses its logarithm"))
    if takes:
        numbers = refuse(takes.excludes(numbers), f"is not {takes.allowed}")
    return numbers


def _categories(name: str, column: Column, known: Sequence[Any], set_aside: list[SetAside]) -> pd.Categorical:
    codes, distinct = pd.factorize(column)
    positions, find = {level: at for at, level in enumerate(known)}, _Finder(known)
    matched = [positions.get(cell, positions.get(find(cell), -1)) for cell in distinct.tolist()]
    levels = np.array([*matched, -1])[codes]
    if len(rows := np.flatnonzero((levels < 0) & (codes >= 0))):
        reason, example = "is a category that the model has not seen", str(distinct[codes[rows[0]]])
        set_aside.append(SetAside("unseen_category", name, reason, rows, example, decisive=False))
    return pd.Categorical.from_codes(levels, pd.Index(known, dtype=object))


class _Finder:
    """Gives the one known label that is spelled like another, or None."""

    def __init__(self, labels: Iterable[Any]) -> None:
        self._labels: dict[str, Any] = {}
        for label in labels:
            for spelling in dict.fromkeys(_spellings(label)):
                self._labels[spelling] = None if spelling in self._labels else label

    def __call__(self, label: Any) -> Any:
        return next((self._labels[spelling] for spelling in _spellings(label) if spelling in self._labels), None)


def _spellings(label: Any) -> tuple[str, str]:
    text = spelled(label)
    return f"={text}", "~" + " ".join(unicodedata.normalize("NFKC", text).casefold().replace("_", " ").split())
