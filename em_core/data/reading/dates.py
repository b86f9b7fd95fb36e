"""Text to dates and times. Those with a time zone are given in UTC."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from em_core.caching import cached_property
from em_core.data.reading.numbers import matches
from em_core.data.reading.spelling import DATES, MONTHS

DATE_TYPE = "datetime64[us]"

_SYMBOLS = {**MONTHS, "am": 0, "a.m.": 0, "pm": 12, "p.m.": 12, "+": 1, "-": -1, ".": 1}
_FIRST_YEAR_OF_THE_1900S = 69
_THREE_PAIRS = r"^\D*\d\d[-/.]\d\d?[-/.]\d\d(\D|$)"
_FEWEST_DATES_IN_ORDER = 8
_SPREADSHEET_EPOCH = np.datetime64("1899-12-30", "us")


@dataclass(frozen=True)
class DateSpellings:
    """A column's distinct cells, trimmed and without gaps, as they first appear. `given_year_first` overrules them."""

    text: pa.Array
    given_year_first: bool | None = None

    @cached_property
    def _parts(self) -> pd.DataFrame:
        return _with_year_first(self._written) if self.year_first else self._written

    @cached_property
    def year_first(self) -> bool | None:
        """Whether dates such as 24/01/31 begin with the year, if the cells show it."""
        parts = self._written
        numeric = parts["first"].notna().to_numpy()
        if not numeric.any() or not matches(self.text.filter(numeric), _THREE_PAIRS).all():
            return False
        if self.given_year_first is not None:
            return self.given_year_first
        parts = parts[numeric]
        first = [_moments(_with_year_first(parts), True)]
        last = [_moments(parts, day_first) for day_first in (True, False)]
        unread_first, unread_last = (min(np.isnat(dates).sum() for dates in way) for way in (first, last))
        # One impossible date among many is a slip of the pen, and proves nothing.
        if abs(unread_first - unread_last) > 0.1 * len(parts):
            return bool(unread_first < unread_last)
        if (rises := _in_order(first[0])) != any(map(_in_order, last)):
            return rises
        if (days_last := _are_days(parts["year"], parts["first"])) or _are_days(parts["first"], parts["year"]):
            return days_last
        return False if parts["dotted"].notna().any() else None

    @cached_property
    def doubtful_year(self) -> str | None:
        """A cell whose year could stand at either end, where nothing shows which."""
        either_way = (self._written["first"] - self._written["year"]).abs().to_numpy() > 0
        return self.text[either_way.argmax()].as_py() if self.year_first is None and either_way.any() else None

    @cached_property
    def _written(self) -> pd.DataFrame:
        """A column of numbers for each named part of `DATES`: NaN where absent, −1 for a word that is no month."""
        text = pc.utf8_normalize(self.text, "NFKC")
        parts: dict[str, np.ndarray] = {}
        left = np.arange(len(text))
        for pattern in DATES:
            found = pc.extract_regex(text.take(left), pattern)
            matched = np.asarray(found.is_valid())
            for part, values in zip(found.type, found.filter(matched).flatten(), strict=True):
                parts.setdefault(part.name, np.full(len(text), np.nan))[left[matched]] = _numbers(values)
            left = left[~matched]
        return pd.DataFrame(parts, copy=False)

    @cached_property
    def day_first(self) -> bool | None:
        """Whether the day comes before the month, if the cells prove it. Dates with points always put it first."""
        days_first, days_next = ((self._parts[part] > 12).sum() for part in ("first", "next"))
        if days_first or days_next:
            return bool(days_first >= days_next)
        return True if self._parts["dotted"].notna().any() and not self.year_first else None

    @cached_property
    def doubtful(self) -> str | None:
        """A cell that depends on the order of day and month, where none proves it."""
        either_way = (self._parts["first"] - self._parts["next"]).abs().to_numpy() > 0
        return None if self.day_first is not None or not either_way.any() else self.text[either_way.argmax()].as_py()

    def read(self, day_first: bool) -> np.ndarray:
        """Each spelling's moment, or NaT."""
        return _moments(self._parts, day_first)


def _with_year_first(parts: pd.DataFrame) -> pd.DataFrame:
    numeric = parts["first"].notna()
    moved = {"year": "first", "month": "next", "day": "year"}
    return parts.assign(
        **{to: parts[to].mask(numeric, parts[of]) for to, of in moved.items()}, first=np.nan, next=np.nan
    )


def _in_order(dates: np.ndarray) -> bool:
    days = dates[~np.isnat(dates)].astype("datetime64[D]").astype(int)
    moves = np.sign(np.diff(days))
    return bool(abs(moves.sum()) == np.count_nonzero(moves) >= _FEWEST_DATES_IN_ORDER - 1)


def _are_days(these: pd.Series, others: pd.Series) -> bool:
    """Days cover the month, and the years of one table seldom do."""
    return bool(these.nunique() >= 20 and 30 <= these.max() <= 31 and 2 * others.nunique() <= these.nunique())


def _moments(parts: pd.DataFrame, day_first: bool) -> np.ndarray:
    day, month = ("first", "next") if day_first else ("next", "first")
    year = parts["year"] + np.select([parts["year"] < _FIRST_YEAR_OF_THE_1900S, parts["year"] < 100], [2000, 1900])
    months = parts["month"].fillna(parts[month]).fillna(3 * parts["quarter"] - 2)
    dates = _calendar(year.to_numpy(), months.to_numpy(), parts["day"].fillna(parts[day]).fillna(1).to_numpy())
    hour = (parts["hour"] % 12 + parts["half"]).fillna(parts["hour"])
    zone = parts["zone_sign"] * (60 * parts["zone_hours"] + parts["zone_minutes"].fillna(0))
    seconds = 60 * (60 * hour + parts["minute"] - zone.fillna(0)).fillna(0) + parts["second"].fillna(0)
    dates[(parts["hour"] > 24) | (parts["minute"] > 59) | (parts["second"] >= 61)] = np.datetime64("NaT")
    return dates + np.round(seconds.to_numpy() * 1e6).astype("timedelta64[us]")


def dates_from_numbers(numbers: np.ndarray) -> np.ndarray:
    """Numbers such as 20240131, or else a spreadsheet's count of days, as dates. NaT where they are neither."""
    numbers = np.where(np.isfinite(numbers), numbers, np.nan)
    compact = _calendar(numbers // 10_000, numbers // 100 % 100, numbers % 100)
    seconds = np.round(np.where((numbers > 0) & (numbers < 1e6), numbers, np.nan) * 86_400)
    return np.where(numbers >= 1e7, compact, _SPREADSHEET_EPOCH + seconds.astype("timedelta64[s]"))


def _calendar(year: np.ndarray, month: np.ndarray, day: np.ndarray) -> np.ndarray:
    sound = (year >= 1000) & (year <= 9999) & (month >= 1) & (month <= 12)
    months = np.where(sound, (year - 1970) * 12 + month - 1, np.nan).astype("timedelta64[M]") + np.datetime64("1970-01")
    dates = months + (day - 1).astype("timedelta64[D]")
    return np.where(dates.astype("datetime64[M]") == months, dates, np.datetime64("NaT")).astype(DATE_TYPE)


def _numbers(part: pa.Array) -> np.ndarray:
    encoded = pc.dictionary_encode(part)
    distinct, is_digits = encoded.dictionary, matches(encoded.dictionary, r"^\d")
    numbers = np.empty(len(distinct))
    numbers[is_digits] = np.asarray(pc.replace_substring(distinct.filter(is_digits), ",", ".").cast(pa.float64()))
    numbers[~is_digits] = [
        _SYMBOLS.get(word.lower(), -1) if word else np.nan for word in distinct.filter(~is_digits).to_pylist()
    ]
    return numbers[np.asarray(encoded.indices)]
