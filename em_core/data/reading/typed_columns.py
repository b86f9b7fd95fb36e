"""Choosing a column's reader, and the readers of lists, dates and durations."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from em_core.data.reading.bare_numbers import cast_bare
from em_core.data.reading.column import Distinct, TextColumn
from em_core.data.reading.dates import DateSpellings
from em_core.data.reading.grid import Cells
from em_core.data.reading.number_column import NumberColumn
from em_core.data.reading.numbers import matches, seconds_of
from em_core.data.reading.options import ReadOptions
from em_core.data.reading.spelling import PADDING, is_date, is_duration, is_gap, is_number
from em_core.wording import quoted

_SAMPLE = 40
_DURATION_NAME = re.compile(r"(?i)(?<![a-z])(duration|dauer|elapsed|length|pace|lap|split|spent|taken)")
_CHOICES = r"^[1-9]?[0-9](?:, ?[1-9]?[0-9])*$"
_MANY_LISTS = 5
_CLOCK = r"^(?:[01]?\d|2[0-4]):[0-5]\d"


def column_reader(name: str, cells: Cells, rows: np.ndarray, options: ReadOptions) -> TextColumn:
    """The reader that a sample of the cells suggests."""
    wanted = options.types.get(name)
    text = cells.text.drop_null() if 2 * cells.text.null_count > len(rows) else cells.text
    places = np.linspace(0, len(text) - 1, min(len(text), _SAMPLE)).astype(int)
    sample = [cell for place in places if not is_gap(cell := (text[place].as_py() or "").strip(PADDING + '"'))]
    has_numbers = any(map(is_number, sample))
    dates = sum(map(is_date, sample))
    if (wanted is None and 2 * dates > len(sample)) or (wanted == "date" and (dates or not has_numbers)):
        return DateColumn(name, cells, rows, wanted, options.year_first)
    if wanted in (None, "number") and 10 * sum(map(is_duration, sample)) > len(sample):
        return DurationColumn(name, cells, rows, wanted)
    if wanted is None and _may_list_choices(sample, cells):
        return ChoicesColumn(name, cells, rows, options.separator)
    if wanted != "text" and (wanted or has_numbers or not sample):
        likelier_mark = max(".,", key=lambda mark: sum(mark in cell for cell in sample))
        return NumberColumn(name, cells, rows, wanted, options.decimal or likelier_mark)
    return TextColumn(name, cells, rows, wanted)


def _may_list_choices(sample: list[str], cells: Cells) -> bool:
    if (
        not all(re.fullmatch(_CHOICES, cell) for cell in sample)
        or not pc.any(pc.match_substring(cells.text, ",")).as_py()
    ):
        return False
    text = Distinct.of(cells.text).text
    return bool(matches(text, _CHOICES).all()) and all(len(set(parts)) == len(parts) for parts in _lists(text))


def _lists(text: pa.Array) -> list[list[int]]:
    return [list(map(int, cell.split(","))) for cell in text.to_pylist() if "," in cell]


class ChoicesColumn(NumberColumn):
    """Cells such as “1,2” are answers ticked together, unless the file's decimals are commas."""

    def __init__(self, name: str, cells: Cells, rows: np.ndarray, separator: str | None) -> None:
        super().__init__(name, cells, rows, None, ",")
        text = Distinct.of(cells.text).text
        lists = _lists(text)
        self._example = text[matches(text, ",").argmax()].as_py()
        self._is_certain = bool(matches(text, ", |,.*,").any())
        # Forms list the choices in order, which many different decimals would not be by chance.
        is_likely = all(parts == sorted(parts) for parts in lists) and (separator == "," or len(lists) >= _MANY_LISTS)
        self.decimal, self.likely_decimal = None, None if self._is_certain or is_likely else ","
        self.doubtful_list = self._example if is_likely and not self._is_certain else None

    def read(self, decimal: str, day_first: bool) -> pd.Series:
        if decimal == "," and not self._is_certain:
            return super().read(decimal, day_first)
        self._note("lists", f"has lists of choices such as {quoted(self._example)}, so it is read as text.")
        return TextColumn.read(self, decimal, day_first)


class DateColumn(TextColumn):
    def __init__(self, name: str, cells: Cells, rows: np.ndarray, wanted: str | None, year_first: bool | None) -> None:
        super().__init__(name, cells, rows, wanted)
        self._distinct = Distinct.of(cells.text)
        self.words = self._distinct.text
        self._spellings = DateSpellings(self._distinct.text, year_first)
        self.doubtful_year = self._spellings.doubtful_year
        self.day_first, self.doubtful_date = self._spellings.day_first, self._spellings.doubtful

    def read(self, decimal: str, day_first: bool) -> pd.Series:
        spelled = self._spellings.read(day_first)
        dates, unread = self._distinct.spread(spelled, np.datetime64("NaT")), np.isnat(spelled)
        if self._excuse_strays(self._distinct.places(unread), unread.sum(), dates, "dates"):
            if self._spellings.year_first and not unread.all():
                cell, date = self._distinct.text[unread.argmin()], str(spelled[unread.argmin()])[:10]
                self._note("year_first", f"is read with the year first: {quoted(cell)} is {date}.")
            return pd.Series(dates, copy=False)
        return super().read(decimal, day_first)


class DurationColumn(TextColumn):
    """Durations become seconds. Clock times stay text, which can order a series and is not modelled."""

    def read(self, decimal: str, day_first: bool) -> pd.Series:
        distinct = Distinct.of(self._cells.text)
        text = self.words = distinct.text
        spelled = seconds_of(text)
        if not self._are_clock_times(text, spelled):
            first = np.isfinite(spelled).argmax()
            spelled = np.where(np.isnan(spelled), cast_bare(pa.chunked_array([text]), decimal), spelled)
            seconds, unread = distinct.spread(spelled, np.nan), np.isnan(spelled)
            if self._excuse_strays(distinct.places(unread), unread.sum(), seconds, "durations"):
                self._note("durations", f"is read as seconds: {quoted(text[first])} is {spelled[first]:,.10g}.")
                return pd.Series(seconds, copy=False)
        return super().read(decimal, day_first)

    def _are_clock_times(self, text: pa.Array, seconds: np.ndarray) -> bool:
        """All are written alike and fit in a day, and they are evenly spaced or mostly later than 8:00."""
        if self._wanted or _DURATION_NAME.search(self.name):
            return False
        text, seconds = text.filter(np.isfinite(seconds)), seconds[np.isfinite(seconds)]
        if matches(text, _CLOCK + "$").all():
            seconds = 60 * seconds
        elif not matches(text, _CLOCK + ":").all():
            return False
        steps = np.diff(seconds).round(6)
        is_regular = len(steps) > 1 and (steps == np.median(steps)).mean() > 0.75
        return bool(is_regular or np.median(seconds) >= 8 * 3_600)
