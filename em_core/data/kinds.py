"""Guessing what each column is, which decides only whether it starts ticked."""

import re

import numpy as np
import pandas as pd

from em_core.data.sampling import sample_of, sampled_rows
from em_core.errors import InputError
from em_core.limits import MAX_COLUMNS

MODELLED_KINDS = ("measurement", "count", "category")
"""The other kinds are "id", "date", "text" and "empty"."""

_SAMPLE = 2_000
_MOST_CATEGORIES = 50
_YEAR_NAME = re.compile(r"(?i)(?<![a-z])(year|yr|jahr|année|año)(?![a-z])")
CALENDAR_PARTS = ("year", "quarter", "month", "week", "weekday", "day", "hour", "minute")
TIME_NAME = re.compile(r"(?i)(time(stamp)?|t|step|order|period|date|year|week|day|frame|position)([ _]\(?\w+\)?)?")
_ROWS_TO_SEEK_TIES_IN = 50_000
_TIES_EXPECTED = 10
_FEWEST_CHANCES = 20
_SERIAL_NAME = re.compile(r"(?i)((?<![a-z])(number|num|nbr|ref|reference|account)|#)$")
_ID_NAME = re.compile(
    r"(?i:(?<![a-z])(id|uuid|key|zip|zipcode|postcode|phone|sku|serial|code)|[_ ](no|nr)\.?)$|[a-z](ID|Id)$"
    r"|(?i:^id[_ ]|^(#|index|row|rownames|no\.|nr\.?)$|^unnamed)"
)


def names_an_id(name: str) -> bool:
    return _ID_NAME.search(name) is not None


def names_a_time(name: str) -> bool:
    return name.casefold() in CALENDAR_PARTS or bool(TIME_NAME.fullmatch(name) or _YEAR_NAME.search(name))


def column_kind(column: pd.Series) -> str:
    """Judged from a sample, so that it costs nothing on a large table."""
    sample = sample_of(column, _SAMPLE)
    if sample.empty:
        return "empty"
    if column.dtype.kind == "M":
        return "date"
    distinct = sample.nunique()
    named_as_id = names_an_id(str(column.name))
    if column.dtype.kind not in "iuf":
        if distinct <= 2 or (distinct <= _MOST_CATEGORIES and distinct <= 0.6 * len(sample) and not named_as_id):
            return "category"
        return "text" if sample.astype("str").str.contains(" ").mean() > 0.5 else "id"
    numbers = sample.to_numpy(float)
    if distinct == 2 and column.nunique() == 2:
        return "category"
    if (numbers != np.rint(numbers)).any():
        return "measurement"
    if _YEAR_NAME.search(str(column.name)) and 1800 <= numbers.min() <= numbers.max() <= 2200:
        return "date"
    if (named_as_id and distinct > 2) or _counts_rows(column) or (distinct == len(sample) and _never_ties(column)):
        return "id"
    return "count" if 0 <= numbers.min() <= 10 else "measurement"


def starting_columns(values: pd.DataFrame) -> tuple[str, ...]:
    """The columns to model until the visitor chooses."""
    kinds = {str(name): column_kind(column) for name, column in values.items()}
    implied = implied_categories(values, kinds)
    chosen = [name for name, kind in kinds.items() if kind in MODELLED_KINDS and name not in implied]
    chosen = chosen or [
        name for name, kind in kinds.items() if kind in ("id", "date") and values[name].dtype.kind in "iuf"
    ]
    if not chosen:
        raise InputError(
            "The table has no numeric column, and none of categories: only ids, dates or free text. "
            "If it should have, check how it is read."
        )
    return tuple(chosen)


def implied_categories(values: pd.DataFrame, kinds: dict[str, str]) -> dict[str, str]:
    """Each category that another decides, as a city does its country, and that other. Together they feign groups."""
    names = [name for name, kind in kinds.items() if kind == "category"][:MAX_COLUMNS]
    rows = sampled_rows(len(values), _SAMPLE)
    codes = {name: pd.factorize(values[name].iloc[rows])[0] for name in names}
    implied, deciding = {}, list[str]()
    for name in sorted(names, key=lambda name: -codes[name].max()):
        if other := next((other for other in deciding if _decides(codes[other], codes[name])), None):
            implied[name] = other
        else:
            deciding.append(name)
    return implied


def _decides(finer: np.ndarray, coarser: np.ndarray) -> bool:
    """For codes with −1 as a gap. Enough rows must have had the chance to show otherwise."""
    both = (finer >= 0) & (coarser >= 0)
    finer, coarser = finer[both], coarser[both]
    if not len(finer):
        return False
    decided = np.zeros(finer.max() + 1, int)
    decided[finer] = coarser
    chances = len(finer) - np.bincount(coarser).max() - len(decided)
    return bool(chances >= _FEWEST_CHANCES and (decided[finer] == coarser).all())


def _never_ties(column: pd.Series) -> bool:
    """Whole numbers that all differ, although measurements so close together would often be equal, or named so."""
    numbers = column.iloc[:_ROWS_TO_SEEK_TIES_IN].dropna()
    if len(numbers) < 20 or not numbers.is_unique:
        return False
    low, high = np.quantile(numbers.to_numpy(float), [0.25, 0.75], method="nearest")
    is_crowded = len(numbers) ** 2 / 8 > _TIES_EXPECTED * (high - low)
    return bool(is_crowded or _SERIAL_NAME.search(str(column.name)))


def _counts_rows(column: pd.Series) -> bool:
    """Row numbers and years: each value is one more than the last."""
    numbers = column.to_numpy()
    return (
        len(numbers) >= 10
        and numbers[0] < numbers[-1]
        and all((piece[1:] == piece[:-1] + 1).all() for piece in (numbers[:100], numbers))
    )
