"""A data set whose rows are steps in time."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from em_core.caching import cached_property
from em_core.data.contents import Contents
from em_core.data.dataset import Dataset
from em_core.data.frequencies import frequency_column
from em_core.data.kinds import starting_columns
from em_core.data.order_guess import guess_order
from em_core.data.ordering import Ordering, order_rows
from em_core.data.times import calendar_part
from em_core.errors import InputError


@dataclass(frozen=True, eq=False)
class Series:
    """`source` has the rows as they were given. `by` and `within` name its columns of times and of sequence ids.

    `set_aside` are the columns that were modelled until those were chosen.
    Where the true chain is known, `transitions` is its matrix, and `state_names` may name its states.
    """

    source: Dataset
    by: tuple[str, ...] = ()
    within: str | None = None
    set_aside: tuple[str, ...] = ()
    transitions: np.ndarray | None = None
    state_names: tuple[str, ...] = ()

    @cached_property
    def ordering(self) -> Ordering:
        return order_rows(self.source.values, self.by, self.within)

    @cached_property
    def dataset(self) -> Dataset:
        """The modelled columns in the order of their steps."""
        source, rows = self.source, self.ordering.rows
        if not self.by and self.within is None:
            return source
        steps = source.data.take(rows).reset_index(drop=True)
        digest = hashlib.sha256(repr((source.contents.digest, self.by, self.within)).encode()).hexdigest()
        truth = source.groups and replace(source.groups, labels=source.groups.labels[rows])
        return replace(source, contents=Contents(steps, steps, file_digest=digest), logged=(), groups=truth)

    @property
    def sequences(self) -> np.ndarray | None:
        """Each step's sequence, or None if there is only one."""
        return self.ordering.sequences if self.ordering.sequences[-1] else None

    def ordered(self, by: str | Sequence[str] | None, within: str | None) -> "Series":
        """A checked copy with these columns of times and of ids, which are then not modelled.

        Nor are the columns that never change within a sequence: the states would only repeat them.
        """
        by, source = (by,) if isinstance(by, str) else tuple(by or ()), self.source
        ordering = order_rows(source.values, by, within)
        returning = [name for name in source.values if name in self.set_aside and name not in source.columns]
        wanted = [*source.columns, *returning]
        if not (modelled := [name for name in wanted if name not in (*by, within)]):
            raise InputError(f"Column “{wanted[0]}” is the only one modelled. Choose another first.")
        if within is not None:
            unsure = modelled if within != self.within else returning
            most_values = source.values[unsure].groupby(ordering.row_sequences).nunique().max()
            modelled = [name for name in modelled if most_values.get(name, 2) > 1] or modelled
        if returning:
            modelled.sort(key=list(source.values).index)
        set_aside = tuple(name for name in wanted if name not in modelled)
        return replace(
            self, source=source.choose(modelled, weight_column=None), by=by, within=within, set_aside=set_aside
        )

    @property
    def unchanging(self) -> list[str]:
        """The columns that are left out because they never change within a sequence."""
        return [name for name in self.set_aside if name not in (*self.by, self.within, *self.source.columns)]

    def written(self, names: Sequence[str], steps: slice) -> list[str]:
        """The cells of these columns of the table at these steps, as one text for each step."""
        cells = self.source.table[list(names)].take(self.ordering.rows[steps])
        return [" ".join(row) for row in cells.astype("str").fillna("").to_numpy()]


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
    measured = [name for name in series.source.columns if not calendar_part(name)]
    if measured and len(measured) < len(series.source.columns) and dataset.columns == starting_columns(values):
        return replace(series, source=series.source.choose(measured))
    return series
