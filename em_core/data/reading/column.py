"""One column's cells to values: text here, and what the readers of numbers and dates share."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from em_core.data.reading.grid import TEXT, Cells
from em_core.data.reading.labels import gaps_among_labels, unify
from em_core.data.reading.spelling import GAPS_AMONG_NUMBERS, PADDING
from em_core.findings import Finding
from em_core.wording import quoted


@dataclass(frozen=True)
class Distinct:
    """Different spellings, trimmed, so that each is read once. `codes` gives each cell's spelling, or −1."""

    text: pa.Array
    codes: np.ndarray
    counts: np.ndarray

    @classmethod
    def of(cls, cells: pa.ChunkedArray, gaps: tuple[str, ...] = GAPS_AMONG_NUMBERS) -> "Distinct":
        encoded = pc.dictionary_encode(cells).combine_chunks()
        text = encoded.dictionary
        if pc.any(pc.starts_with(text, ' "')).as_py():
            text = pc.replace_substring_regex(text, r'^ "(.*)"$', r"\1")
        text = pc.utf8_trim(text, PADDING)
        kept = ~np.asarray(pc.is_in(pc.ascii_lower(text), pa.array(gaps, TEXT)))
        codes = np.asarray(encoded.indices.fill_null(-1))
        counts = np.bincount(codes + 1, minlength=len(text) + 1)[1:]
        if kept.all():
            return cls(text, codes, counts)
        return cls(text.filter(kept), np.append(np.where(kept, kept.cumsum() - 1, -1), -1)[codes], counts[kept])

    def spread(self, values: np.ndarray, gap: object) -> np.ndarray:
        """From one value for each spelling to one for each cell."""
        return np.append(values, np.array(gap, values.dtype)).take(self.codes)

    def places(self, chosen: np.ndarray) -> np.ndarray:
        """The cells that have one of the flagged spellings."""
        return np.flatnonzero(self.spread(chosen, False)) if chosen.any() else np.empty(0, int)


class TextColumn:
    """Reads in two steps, because a column that cannot tell its decimal mark or date order takes the others'.

    `decimal` and `day_first` are what this column proves; the `doubtful_` ones are cells that can be read
    in two ways where it proves nothing. `likely_decimal` counts only where no column proves a mark.
    `rows` are the cells' places in the file, and `wanted` a given type.
    """

    def __init__(self, name: str, cells: Cells, rows: np.ndarray, wanted: str | None) -> None:
        self.name, self._cells, self._rows, self._wanted = name, cells, rows, wanted
        self.findings: list[Finding] = []
        self.words = pa.array([], TEXT)
        """The different cells that are not bare numbers."""
        self.likely_decimal: str | None = None
        self.doubtful_list: str | None = None
        self._forget_evidence()

    def read(self, decimal: str, day_first: bool) -> pd.Series:
        self._forget_evidence()
        distinct = Distinct.of(self._cells.text, gaps=("",))
        text = self.words = distinct.text
        if self._wanted != "text":
            text, changes = unify(pc.if_else(gaps_among_labels(text), None, text), distinct.counts)
            if changes:
                more = f", and likewise {len(changes) - 1:,} more" if len(changes) > 1 else ""
                self._note("spellings", f"has {quoted(changes[0][0])}, which is read as {quoted(changes[0][1])}{more}.")
        return pd.Series(text.take(pa.array(distinct.codes, mask=distinct.codes < 0)), dtype="str")

    def _forget_evidence(self) -> None:
        self.decimal: str | None = None
        self.day_first: bool | None = None
        self.doubtful_number: str | None = None
        self.doubtful_date: str | None = None
        self.doubtful_year: str | None = None

    def _excuse_strays(self, strays: np.ndarray, words: int, values: np.ndarray, plural: str) -> bool:
        """Whether the cells at `strays`, in `words` spellings, are exceptions among `values`. Either way, name one."""
        if not len(strays):
            return True
        values = values[~np.isnan(values)]
        word = quoted(self._cells.text[strays[0]])
        few_cells = len(values) >= 9 * len(strays) or (len(strays) == 1 and len(values) >= 2)
        if self._wanted or few_cells or (4 * len(values) >= len(strays) and len(pd.unique(values)) >= 4 * words):
            rest = "It counts as a gap" if len(strays) == 1 else f"That and {len(strays) - 1:,} more count as gaps"
            self._note("stray_word", f"holds {plural}, but has {word} in row {self._rows[strays[0]] + 1:,}. {rest}.")
            return True
        if len(values) > len(strays):
            self._note("mixed_column", f"is read as text, as it has {word} among {plural}.")
        return False

    def _note(self, kind: str, predicate: str) -> None:
        self.findings.append(Finding(kind, f"Column {quoted(self.name)} {predicate}", self.name))
