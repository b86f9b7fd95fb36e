"""A column of numbers. It falls back to text if too many of its cells are not, or if they are codes or lists."""

import re

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from em_core.data.reading.bare_numbers import cast_bare, has_codes, mark_evidence
from em_core.data.reading.column import Distinct, TextColumn
from em_core.data.reading.dates import DATE_TYPE, dates_from_numbers
from em_core.data.reading.grid import Cells
from em_core.data.reading.numbers import Spellings, matches
from em_core.data.reading.spelling import FLAGGED_GAP
from em_core.wording import counted, quoted

_DATE_NAME = re.compile(r"(?i:(?<![a-z])(date|datum|fecha|datetime|timestamp)(?![a-z]))|[a-z]Date$")
_PLAUSIBLE_DATES = np.array(["1927", "2100"], DATE_TYPE)
_SCALES = ("%", "‰", "k", "K", "M", "bn")
_MEANINGS = {
    "bound": ("limits", "has values past a limit, which are read as the limit"),
    "side": ("debits", "is read with debits negative and credits positive"),
    "flag": ("flags", "is read without the letters or marks after its numbers"),
}
"""For parts of a number's spelling, the kind and the words of the finding."""


class NumberColumn(TextColumn):
    """Bare numbers are read at once, with `mark` as their decimal mark, and the other cells by their spellings."""

    def __init__(self, name: str, cells: Cells, rows: np.ndarray, wanted: str | None, mark: str) -> None:
        super().__init__(name, cells, rows, wanted)
        cast = cast_bare(cells.text, mark)
        self._mark, self._numbers = mark, np.require(cast.to_numpy(), requirements="W")
        self._is_bare, is_spelled = (
            np.asarray(cast.is_valid()),
            np.asarray(pc.and_not(cells.text.is_valid(), cast.is_valid())),
        )
        if cells.stored is not None:
            # What a workbook stores as a number needs no reading, and says nothing about the decimal mark.
            stored = np.array([type(cell) in (int, float) for cell in cells.stored])
            self._numbers[stored] = cells.stored[stored]
            self._is_bare, is_spelled = self._is_bare & ~stored, is_spelled & ~stored
        self._rest = np.flatnonzero(is_spelled)
        self._distinct = Distinct.of(cells.take(self._rest).text)
        self.words = self._distinct.text
        bare = len(cast) - cells.text.null_count - len(self._rest)
        self._spellings = Spellings(self._distinct.text, self._distinct.counts, bare) if self._distinct.text else None
        unspelled = cells.text if cells.stored is None and not len(self._rest) else cells.text.filter(self._is_bare)
        is_proved, doubtful = mark_evidence(unspelled, mark)
        self.decimal = mark if is_proved else self._spellings.decimal if self._spellings else None
        if not self.decimal:
            self.doubtful_number = doubtful or (self._spellings.doubtful if self._spellings else None)

    @property
    def has_bare_hundreds(self) -> bool:
        """Whether numbers such as 950 stand beside ones such as 1.234, as they do when thousands are grouped."""
        return bool((np.abs(self._numbers[self._is_bare & ~self._has_mark()]) >= 10).any())

    def _has_mark(self) -> np.ndarray:
        return np.asarray(pc.match_substring(self._cells.text, self._mark).fill_null(False))

    def read(self, decimal: str, day_first: bool) -> pd.Series:
        numbers = self._read_numbers(decimal)
        is_whole = numbers is not None and _is_whole(numbers[:99]) and _is_whole(numbers)
        if numbers is None or (is_whole and not self._wanted and has_codes(self._cells.text, numbers)):
            self.findings = [finding for finding in self.findings if numbers is None]
            return super().read(decimal, day_first)
        if self._stands_for_dates(numbers):
            return pd.Series(self._as_dates(numbers), copy=False)
        # With a gap, which integers cannot hold, the comparison is false.
        if is_whole and max(numbers.max(), -numbers.min()) <= 2**53:
            np.copyto(numbers.view(np.int64), numbers, "unsafe")
            numbers = numbers.view(np.int64)
        return pd.Series(numbers, copy=False)

    def _read_numbers(self, decimal: str) -> np.ndarray | None:
        numbers = self._numbers
        if self._mark != decimal:
            grouped = self._is_bare & self._has_mark()
            numbers[grouped] = np.rint(1000 * numbers[grouped])
        if self._spellings is None:
            return numbers
        spelled = self._spellings.read(decimal)
        numbers[self._rest] = self._distinct.spread(spelled, np.nan)
        unread = np.isnan(spelled) & ~matches(self._distinct.text, FLAGGED_GAP)
        strays = self._rest[self._distinct.places(unread)]
        if self._spellings.unit in _SCALES:
            # Beside 50%, a bare 12 may be 12% or 1200%. Only zero, and what a workbook stores, are beyond doubt.
            is_bare = self._is_bare.copy()
            is_bare[self._rest] = self._distinct.spread(self._spellings.bare_spellings, False)
            strays = np.union1d(strays, np.flatnonzero(is_bare & (numbers != 0)))
            numbers[strays] = np.nan
        if not self._excuse_strays(strays, unread.sum(), numbers, "numbers"):
            return None
        if unit := self._spellings.unit:
            how = "as fractions: 50% is 0.5" if unit == "%" else f"without their {quoted(unit)}"
            self._note("unit", f"is read as numbers, {how}.")
        for part, (kind, meaning) in _MEANINGS.items():
            if (marked := self._spellings.having(part) & ~np.isnan(spelled)).any():
                example = f"{quoted(self.words[marked.argmax()])} is {spelled[marked.argmax()]:.10g}"
                cells = counted(self._distinct.counts[marked].sum(), "such cell")
                self._note(kind, f"{meaning}: {example} ({cells}).")
        credits = self._spellings.having("side", "(?i)C")
        if credits.any() and not (numbers < 0).any():  # A statement that marks only its credits.
            numbers[np.delete(np.arange(len(numbers)), self._rest[self._distinct.places(credits)])] *= -1
        return numbers

    def _stands_for_dates(self, numbers: np.ndarray) -> bool:
        if self._wanted or not _DATE_NAME.search(self.name):
            return self._wanted == "date"
        dates = dates_from_numbers(numbers[~np.isnan(numbers)])
        return len(dates) > 0 and bool(((dates >= _PLAUSIBLE_DATES[0]) & (dates < _PLAUSIBLE_DATES[1])).all())

    def _as_dates(self, numbers: np.ndarray) -> np.ndarray:
        dates = dates_from_numbers(numbers)
        self._excuse_strays(np.flatnonzero(np.isnat(dates) & ~np.isnan(numbers)), 0, dates, "dates")
        if (sound := ~np.isnat(dates)).any():
            first = sound.argmax()
            self._note("numbers_as_dates", f"is read as dates: {numbers[first]:.10g} is {str(dates[first])[:10]}.")
        return dates


def _is_whole(numbers: np.ndarray) -> bool:
    return bool(((numbers == np.rint(numbers)) | np.isnan(numbers)).all())
