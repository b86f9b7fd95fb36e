"""The columns of an export: the table's own, perhaps filled in, and then those that the model adds."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

import numpy as np
import pandas as pd

from em_core.caching import cached_property
from em_core.data.contents import Contents
from em_core.data.reading.spelling import is_number
from em_core.segments.scores import Scores

_AROUND_THE_DIGITS = re.compile(
    r"[-+−–(\s]*([^\d\s.,+−–-]*\s?)[-+−–]?[.,]?\d(?:[\d.,'’\s]*\d)?[.,]?(?:[eE][-+]?\d+)?(.*)"
)


@dataclass(frozen=True, eq=False)
class ExportColumn:
    """`written` is what the source held, and `numbers` what was read there, if it is text that stands for numbers.

    In the rows flagged by `filled`, `guesses` take its place.
    """

    name: str
    written: pd.Series
    numbers: pd.Series | None = None
    filled: np.ndarray | None = None
    guesses: pd.Series | None = None

    @cached_property
    def unit(self) -> tuple[str, str]:
        """What stands before and after the digits of the column's numbers, as in $5, 5% and 5 kg."""
        if self.numbers is None:
            return "", ""
        cells = self.written.iloc[np.flatnonzero(self.numbers.notna())[:200]]
        matches = [_AROUND_THE_DIGITS.fullmatch(cell.strip()) for cell in cells if isinstance(cell, str)]
        units = [(match[1], match[2].rstrip(")-")) for match in matches if match and is_number(match[0])]
        return max(units, key=units.count, default=("", ""))

    @property
    def per(self) -> int:
        """How many of the written unit make one."""
        return {"%": 100, "‰": 1000}.get("".join(self.unit).strip(), 1)


def export_columns(
    contents: Contents, scores: Scores, fill: bool = False, extra: Mapping[str, Any] | None = None
) -> list[ExportColumn]:
    """`extra` holds further columns, with one cell a row, to go after the model's."""
    own = {}
    for name, written in contents.written.items():
        values = contents.values[name]
        stands_for_numbers = values.dtype.kind in "iuf" and written.dtype.kind == "O"
        own[str(name)] = ExportColumn(str(name), written, values if stands_for_numbers else None)
    added = {str(name): column for name, column in scores.to_frame().items()}
    added |= {name: pd.Series(cells) for name, cells in (extra or {}).items()}
    if fill:
        added |= _fill(own, scores)
    suffix = _free_suffix(added, own)
    return [*own.values(), *(ExportColumn(name + suffix, column) for name, column in added.items())]


def _fill(own: dict[str, ExportColumn], scores: Scores) -> dict[str, pd.Series]:
    """Put guesses in the gaps of `own`, and return the columns that mark them and give their standard deviations."""
    sources, segmentation = scores.cells.sources, scores.segmentation
    if not scores.fillable:
        return {}
    (values, deviations), marks = scores.impute(), {}
    for name, filled in scores.fillable.items():
        if own[source := sources[name]].filled is not None:
            continue
        guesses = values[name].where(filled) if name not in segmentation.levels else values[name]
        guesses = pd.Series(np.exp(guesses)) if name in segmentation.logged else guesses
        own[source] = replace(own[source], filled=filled, guesses=guesses)
        marks[f"{source}_was_filled"] = pd.Series(
            pd.Categorical.from_codes(filled.astype(int), pd.Index(["no", "yes"]))
        )
        if name not in segmentation.levels:
            marks[f"{name if name in segmentation.logged else source}_sd"] = deviations[name].where(filled)
    return marks


def _free_suffix(added: Iterable[str], own: Iterable[str]) -> str:
    """One ending for all the added names, so that none of them is a name of the table's in any letter case."""
    taken = {name.casefold() for name in own}
    suffixes = (f"_{number}" if number > 1 else "" for number in count(1))
    return next(suffix for suffix in suffixes if taken.isdisjoint((name + suffix).casefold() for name in added))
