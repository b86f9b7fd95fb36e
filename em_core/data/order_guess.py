"""A first guess at the columns that put a table's rows in order, and at the one that tells its sequences apart."""

import re
from contextlib import suppress

import numpy as np
import pandas as pd

from em_core.data.kinds import MODELLED_KINDS, TIME_NAME, column_kind, names_an_id
from em_core.data.times import Times, calendar_part, is_clock
from em_core.errors import InputError

ROWS_TO_GUESS_FROM = 20_000
NEARLY_ALL = 0.9
_MOST_COLUMNS = 30
_SEQUENCE_NAME = re.compile(
    r"(?i)(seq(uence)?|series|subject|patient|participant|session|user|customer|animal)[ _-]?(id|no|number|name|code)?"
)
_PARTS_OF_A_DATE = (("year", "month", "day"), ("year", "month"), ("year", "quarter"), ("year", "week"), ("year", "day"))
# In standard errors, as the evidence is: what a column must show to split a series, and what its name is worth.
_ONE_SERIES, _NAMED = 3.0, 5.0


def guess_order(values: pd.DataFrame) -> tuple[tuple[str, ...], str | None]:
    """The likely columns of times and of sequence ids. Between them they must tell nearly all rows apart."""
    head = values.iloc[:ROWS_TO_GUESS_FROM].reset_index(drop=True)
    clocks = _clocks(head)
    kinds = {str(name): column_kind(column) for name, column in head.items() if not calendar_part(str(name))}
    ids = [name for name, kind in kinds.items() if kind != "date" and _could_be_id(head[name])]
    ids = sorted(ids, key=lambda name: not _is_named(name))[:_MOST_COLUMNS]
    for by, places in clocks.items():
        fitting = [name for name in ids if name not in by and _tells_rows_apart(places, _codes(head, name))]
        within = _likeliest_id(head.drop(columns=list(by)), places, fitting)
        if _tells_rows_apart(places, _codes(head, within)):
            return by, within
    by = next((by for by in clocks if head[by[0]].dtype.kind == "M"), ())
    named = [name for name in ids if _is_named(name) and name not in by]
    return by, _likeliest_id(head, clocks.get(by, np.arange(len(head), dtype=float)), named)


def _clocks(head: pd.DataFrame) -> dict[tuple[str, ...], np.ndarray]:
    """The columns that may say when, alone or together, likeliest first, and each row's time by them."""
    names = [str(name) for name in head]
    parts = {part: name for name in reversed(names) if (part := calendar_part(name))}
    hours = tuple(parts[part] for part in ("hour", "minute") if part in parts and "hour" in parts)
    hours = next(((name,) for name in names if is_clock(head[name])), hours)
    timed = [(name,) for name in names if TIME_NAME.fullmatch(name) and _gives_order(head[name])]
    dates = [(name,) for name in names if head[name].dtype.kind == "M"]
    spelled = [tuple(map(parts.__getitem__, wanted)) for wanted in _PARTS_OF_A_DATE if parts.keys() >= set(wanted)][:1]
    days = [(parts["day"],)] if "day" in parts and "month" not in parts and hours else []
    within_a_day = hours or next((by for by in timed if by[0].casefold() == "time" and by not in dates), ())
    longer = [(*by, *within_a_day) for by in (*dates, *spelled, *days) if within_a_day and _needs_a_time(head, by)]
    clocks = {}
    for by in [*longer, *dates, *spelled, *timed][:_MOST_COLUMNS]:
        with suppress(InputError):
            clocks[by] = Times.of(head[list(by)]).places
    return clocks


def _needs_a_time(head: pd.DataFrame, by: tuple[str, ...]) -> bool:
    first = head[by[0]].dropna()
    has_its_own = first.dtype.kind == "M" and (first != first.dt.normalize()).any()
    return not has_its_own and bool(head.duplicated(list(by)).any())


def _gives_order(column: pd.Series) -> bool:
    """Times mostly run one way, or else are evenly spaced. A measurement such as a reaction time does neither."""
    try:
        places = Times.of(column.to_frame()).places
    except InputError:
        return False
    moves = np.sign(np.diff(places[~np.isnan(places)]))
    return column.nunique() > 2 and (abs(moves.sum()) > 0.5 * np.count_nonzero(moves) or _is_even(places))


def _is_even(places: np.ndarray) -> bool:
    spaces = np.diff(np.unique(places[~np.isnan(places)]))
    return len(spaces) > 1 and bool(np.isclose(spaces, spaces.min()).mean() >= NEARLY_ALL)


def _is_named(name: str) -> bool:
    return bool(_SEQUENCE_NAME.fullmatch(name)) or names_an_id(name) or name.casefold().endswith("name")


def _could_be_id(column: pd.Series) -> bool:
    is_fractional = column.dtype.kind == "f" and (column % 1 > 0).any()
    return not is_fractional and 1 < column.nunique() <= len(column) / 2


def _codes(head: pd.DataFrame, name: str | None) -> np.ndarray:
    return np.zeros(len(head), int) if name is None else pd.factorize(head[name])[0]


def _tells_rows_apart(places: np.ndarray, codes: np.ndarray) -> bool:
    known = _known(places, codes)
    return len(known.drop_duplicates()) >= NEARLY_ALL * len(known)


def _known(places: np.ndarray, codes: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame({"time": places, "id": codes})[~np.isnan(places) & (codes >= 0)]


def _likeliest_id(head: pd.DataFrame, places: np.ndarray, ids: list[str]) -> str | None:
    """The one within which times repeat least, and each row is most like the one before. None is one sequence."""
    is_one_series = _tells_rows_apart(places, _codes(head, None))
    if is_one_series and _is_even(places):
        ids = list(filter(_is_named, ids))
    if not ids:
        return None
    scores = _standard_ranks(head)
    as_one = _serial_dependence(scores, places, _codes(head, None))

    def evidence(name: str | None) -> float:
        if name is None:
            return is_one_series * as_one + _ONE_SERIES
        codes = _codes(head, name)
        in_time = codes[np.argsort(places, kind="stable")]
        # Sequences that follow one another are no less smooth for being cut apart.
        follow_on = np.count_nonzero(np.diff(in_time[in_time >= 0])) == codes.max()
        smoothness = as_one if follow_on else _serial_dependence(scores, places, codes)
        # What lies within a named id, as patients do within a site, is as likely as it to be one.
        is_named = any(head[other].groupby(codes).nunique().max() == 1 for other in ids if _is_named(other))
        return smoothness + _fewer_ties(places, codes) + _NAMED * is_named

    return max(ids if any(map(_SEQUENCE_NAME.fullmatch, ids)) else [None, *ids], key=evidence)


def _standard_ranks(head: pd.DataFrame) -> pd.DataFrame:
    """The columns that could be modelled, as ranks. Categories are ranked in any order.

    They are scaled so that the product of two independent rows has variance 1.
    """
    names = [name for name in head if column_kind(head[name]) in MODELLED_KINDS and not calendar_part(str(name))]
    ranks = head[names[:_MOST_COLUMNS]].rank().astype(float)
    return ranks / ranks.std() / (ranks.corr() ** 2).sum().sum() ** 0.25


def _serial_dependence(scores: pd.DataFrame, places: np.ndarray, codes: np.ndarray) -> float:
    """How much closer a sequence's neighbours are than any two of its rows, in standard errors (von Neumann, 1941)."""
    rows = np.lexsort((places, codes))
    rows = rows[codes[rows] >= 0]
    sequences = scores.iloc[rows].groupby(codes[rows])
    gains = (sequences.transform("var") - sequences.diff() ** 2 / 2).sum(axis=1, min_count=1).dropna()
    return float(gains.sum() / np.sqrt(max(len(gains), 1)))


def _fewer_ties(places: np.ndarray, codes: np.ndarray) -> float:
    """How many fewer pairs of rows share both a time and an id than would by chance, in standard errors."""
    known = _known(places, codes)
    times, ids, both = (
        float((counts * (counts - 1)).sum() / 2) for counts in map(known.value_counts, ("time", "id", ["time", "id"]))
    )
    expected = times * ids / max(len(known) * (len(known) - 1) / 2, 1)
    return float((expected - both) / np.sqrt(expected + 1))
