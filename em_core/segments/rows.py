"""The rows of a table in an order that depends only on what they hold, and the sample that is searched."""

import zlib
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from em_core.kernels.layout import Floats, Ints
from em_core.progress import pulse

SEARCHED_ROWS, ROWS_A_LABEL = 2000, 20
MANY = 0.2  # of the different rows


@dataclass(frozen=True, eq=False)
class Rows:
    """`order` lists the positions of the rows that count, and `searched` those of a sample.

    `weights` has one entry for each row of the table, or is None. `copies` rows were given a weight of 0.
    """

    order: Ints
    searched: Ints
    weights: Floats | None
    copies: int

    def keeping(self, flags: np.ndarray) -> "Rows":
        return replace(self, searched=self.searched[flags])

    def showing(self, labels: pd.Series) -> "Rows":
        """With some rows of every label among the searched ones, however rare it is."""
        labelled = pd.Series(self.order).groupby(labels.to_numpy()[self.order]).head(ROWS_A_LABEL)
        return replace(self, searched=np.append(self.searched, labelled[~labelled.isin(self.searched)]))


def arrange_rows(columns: dict[str, pd.Series], weights: Floats | None, random: np.random.Generator) -> Rows:
    """Neither the order of rows and columns nor their units change which rows are drawn, or in what order."""
    n = len(next(iter(columns.values())))
    keys, counted = np.zeros(n, np.uint64), np.zeros(n, bool)
    for name, column in columns.items():
        pulse()
        ranks = pd.factorize(column if column.dtype.kind in "iuf" else column.astype("str"), sort=True)[0]
        keys += pd.util.hash_array(ranks + (zlib.crc32(name.encode()) << 30))
        counted |= ranks >= 0
    order = np.flatnonzero(counted if weights is None else counted & (weights > 0))
    order = order[np.lexsort((keys[order],) if weights is None else (weights[order], keys[order]))]

    _, places, repeats = np.unique(keys[order], return_index=True, return_counts=True)
    firsts = order[places]
    copies = len(order) - len(firsts)
    if weights is None and _are_copies(columns, firsts, repeats):
        order, weights = firsts, np.bincount(firsts, minlength=n).astype(float)
    else:
        copies = 0
    # Frequencies are rows. Sampling weights change the segments' sizes and means, but are no evidence for more of them.
    times = np.ones(len(order)) if weights is None or (weights % 1).any() else weights[order]
    ends = np.cumsum(times)
    size = int(min(ends[-1], SEARCHED_ROWS))
    sample = np.searchsorted(ends, (np.arange(size) + random.uniform(0.01, 0.99)) * ends[-1] / size)
    return Rows(order, order[sample], weights, copies)


def _are_copies(columns: dict[str, pd.Series], distinct: Ints, times: Ints) -> bool:
    """Whether many different rows repeat, although their columns are so varied that chance would repeat none.

    How often two rows that differ still share a column's value says how often they would share all the values.
    """
    if len(columns) < 2 or (times > 1).mean() < MANY:
        return False
    shares = [column.iloc[distinct].value_counts(normalize=True, dropna=False) for column in columns.values()]
    alike = np.sort([(share**2).sum() - 1 / len(distinct) for share in shares])
    # Columns go together, so only the three most varied are counted on.
    return bool(len(distinct) * alike[:3].prod() < MANY / 4)
