"""A data set whose rows are steps in time, and a first guess at the columns that say so."""

import hashlib
import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from em_core.caching import cached_property
from em_core.data.contents import Contents
from em_core.data.dataset import Dataset
from em_core.data.frequencies import frequency_column
from em_core.data.kinds import CALENDAR_PARTS, TIME_NAME, column_kind, starting_columns
from em_core.data.ordering import Ordering, order_rows
from em_core.data.times import Times
from em_core.errors import InputError

ROWS_TO_GUESS_FROM = 20_000
NEARLY_ALL = 0.9
_SEQUENCE_NAME = re.compile(
    r"(?i)(seq(uence)?|series|subject|patient|participant|session|user|customer|animal)[ _-]?(id|no)?|(\w+[ _])?id"
)


@dataclass(frozen=True, eq=False)
class Series:
    """`source` has the rows as they were given. `by` and `within` name its columns of times and of sequence ids.

    Where the true chain is known, `transitions` is its matrix, and `state_names` may name its states.
    """

    source: Dataset
    by: str | None = None
    within: str | None = None
    transitions: np.ndarray | None = None
    state_names: tuple[str, ...] = ()

    @cached_property
    def ordering(self) -> Ordering:
        return order_rows(self.source.values, self.by, self.within)

    @cached_property
    def dataset(self) -> Dataset:
        """The modelled columns in the order of their steps."""
        source, rows = self.source, self.ordering.rows
        if self.by is None and self.within is None:
            return source
        steps = source.data.take(rows).reset_index(drop=True)
        digest = hashlib.sha256(repr((source.contents.digest, self.by, self.within)).encode()).hexdigest()
        truth = source.groups and replace(source.groups, labels=source.groups.labels[rows])
        return replace(source, contents=Contents(steps, steps, file_digest=digest), logged=(), groups=truth)

    @property
    def sequences(self) -> np.ndarray | None:
        """Each step's sequence, or None if there is only one."""
        return self.ordering.sequences if self.ordering.sequences[-1] else None

    def ordered(self, by: str | None, within: str | None) -> "Series":
        """A checked copy with these columns of times and of ids, which are then not modelled."""
        modelled = [name for name in self.source.columns if name not in (by, within)]
        if not modelled:
            raise InputError(f"Column “{self.source.columns[0]}” is the only one modelled. Choose another first.")
        series = replace(self, source=self.source.choose(modelled, weight_column=None), by=by, within=within)
        _ = series.ordering
        return series

    def written(self, name: str, steps: slice) -> list[str]:
        """The cells of a column of the table at these steps, as text."""
        cells = self.source.table[name].take(self.ordering.rows[steps])
        return cells.astype("str").fillna("").tolist()


def guessed_series(dataset: Dataset, earlier: Series | None = None) -> Series:
    """`earlier` is a series whose columns of times and of ids are kept, if it comes from the same table.

    Columns such as "month" only say when, so they are modelled only if the visitor chose them.
    """
    values = dataset.contents.values
    if dataset.weight_column and dataset.weight_column == frequency_column(values):
        dataset = dataset.choose(starting_columns(values), weight_column=None)
    guess = (earlier.by, earlier.within) if earlier and earlier.source.contents is dataset.contents else None
    try:
        series = Series(dataset).ordered(*(guess or guess_order(values)))
    except InputError:
        series = Series(dataset).ordered(None, None)
    measured = [name for name in series.source.columns if name.casefold() not in CALENDAR_PARTS]
    if measured and len(measured) < len(series.source.columns) and dataset.columns == starting_columns(values):
        return replace(series, source=series.source.choose(measured))
    return series


def guess_order(values: pd.DataFrame) -> tuple[str | None, str | None]:
    """The likely columns of times and of sequence ids. Between them they must tell nearly all rows apart."""
    head = values.iloc[:ROWS_TO_GUESS_FROM]
    kinds = {str(name): column_kind(column) for name, column in values.items()}
    dates = [name for name in kinds if values[name].dtype.kind == "M"]
    timed = [name for name in kinds if TIME_NAME.fullmatch(name) and _gives_order(head[name])]
    repeating = [name for name, kind in kinds.items() if kind in ("id", "category") or _SEQUENCE_NAME.fullmatch(name)]
    repeating = [name for name in repeating if 1 < head[name].nunique() <= len(head) / 2]
    repeating = [name for name in repeating if name.casefold() not in CALENDAR_PARTS]
    named = [name for name in repeating if _SEQUENCE_NAME.fullmatch(name)]
    for by in [*dates, *timed]:
        for within in [*named, None, *(repeating if by in dates else ())][:20]:
            if within != by and _distinct_share(head, [by, within] if within else [by]) >= NEARLY_ALL:
                return by, within
    return next(iter(dates), None), next(iter(named), None)


def _gives_order(column: pd.Series) -> bool:
    """Times mostly run one way, or else are evenly spaced. A measurement such as a reaction time does neither."""
    try:
        places = Times.of(column).places
    except InputError:
        return False
    places = places[~np.isnan(places)]
    if len(spaces := np.diff(np.unique(places))) < 2:
        return False
    moves = np.sign(np.diff(places))
    return abs(moves.sum()) > 0.5 * np.count_nonzero(moves) or np.isclose(spaces, spaces.min()).mean() >= NEARLY_ALL


def _distinct_share(head: pd.DataFrame, names: list[str]) -> float:
    known = head[names].dropna()
    return len(known.drop_duplicates()) / max(len(known), 1)
