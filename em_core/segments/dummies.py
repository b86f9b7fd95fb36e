"""Recognising the columns of 0 and 1 that one category was spread over."""

import os
from collections.abc import Iterator

import pandas as pd

from em_core.limits import MAX_COLUMNS
from em_core.segments.derived import OneOf, free_name
from em_core.segments.treatments import Treatment

TELLING = 3.0  # rows that would have two flags by chance; none has, then, one time in twenty


def dummies_among(sample: pd.DataFrame, treatments: dict[str, Treatment]) -> Iterator[OneOf]:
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
        counts = ones[members].sum()
        by_chance = (counts.sum() ** 2 - counts @ counts) / (2 * len(ones))
        if len(members) > 1 and ((stem and by_chance >= TELLING) or (ones[members].sum(axis=1) == 1).all()):
            yield OneOf((free_name(stem.strip(" _.:=-") or " / ".join(members), treatments),), tuple(members))
        else:
            members = members[:1]
        left = [name for name in left if name not in members]


def _is_a_flag(column: pd.Series) -> bool:
    return column.dtype.kind in "fb" and set(column.dropna().unique()) == {0, 1}


def _stem(names: list[str]) -> str:
    """Their common beginning, up to its last separator."""
    common = os.path.commonprefix(names)  # noqa: RUF071 (these are not paths)
    return common[: max(common.rfind(separator) for separator in " _.:=-") + 1]
