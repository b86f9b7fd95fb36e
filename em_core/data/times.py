"""The columns that say when each row happened: their values as numbers, and the size of a step."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from em_core.data.reading.dates import dates_from_numbers
from em_core.data.reading.spelling import MONTHS
from em_core.errors import InputError

UNEVEN_BEYOND = 0.05  # of the usual step, which forgives rounded times and the change to summer time
_UNITS = {"week": 604_800, "day": 86_400, "hour": 3_600, "minute": 60, "second": 1}
_CLOCK = r"(\d{1,6}):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?(?: ?([apAP])\.?[mM]\.?)?"
_CALENDAR_NAMES = {
    name: names.split()[0]
    for names in (
        *("year yr yyyy jahr année año", "quarter qtr", "month mnth monat mois mes", "week wk", "weekday"),
        *("day dy jour día", "hour stunde heure hora", "minute"),
    )
    for name in names.split()
}


@dataclass(frozen=True, eq=False)
class Times:
    """`places`, (n,), put the rows in order, with NaN where a time is missing. `unit` is "second", "month" or ""."""

    places: np.ndarray
    unit: str = ""

    @classmethod
    def of(cls, columns: pd.DataFrame) -> "Times":
        """A date and a time of day, or a year, month and day, make one time. Other columns break ties, in turn."""
        each = [cls._of_column(column) for _, column in columns.items()]
        if len(each) == 1:
            return each[0]
        if (moments := _moments(columns, each)) is not None:
            return _of_dates(moments)
        keys = pd.DataFrame({place: times.places for place, times in enumerate(each)})
        return cls(keys.groupby(list(keys)).ngroup().to_numpy(float))

    @classmethod
    def _of_column(cls, column: pd.Series) -> "Times":
        if column.dtype.kind == "M":
            return _of_dates(pd.DatetimeIndex(column))
        numbers = pd.to_numeric(column, errors="coerce").to_numpy(float, na_value=np.nan)
        if column.dtype.kind not in "iuf" and (words := column.notna().to_numpy() & np.isnan(numbers)).any():
            months = column.astype("str").str.lower().str.rstrip(".").map(MONTHS)
            if months.count() == column.count():
                return cls(months.to_numpy(float), "month")
            return _of_clock_times(column, column[words].iloc[0])
        known = np.isfinite(numbers)
        if known.any() and numbers[known].min() > 18_000_000 and numbers[known].max() < 22_000_000:
            dates = pd.DatetimeIndex(dates_from_numbers(numbers))
            if np.array_equal(dates.notna(), known):
                return _of_dates(dates)
        return cls(np.where(known, numbers, np.nan))

    def in_words(self, length: float) -> str:
        """A length of time, such as "2 days"."""
        size, unit = 1, self.unit
        if unit == "second":
            unit, size = next((entry for entry in _UNITS.items() if length % entry[1] == 0), ("second", 1))
        elif unit == "month" and length % 12 == 0:
            unit, size = "year", 12
        return f"{length / size:,.6g} {unit}{'s' if unit and length != size else ''}".strip()


def calendar_part(name: str) -> str | None:
    """ "year", "month" or the like, for a column named so."""
    return _CALENDAR_NAMES.get(name.casefold())


def is_clock(column: pd.Series) -> bool:
    cells = column.iloc[:1000].dropna()
    return column.dtype.kind == "O" and len(cells) > 0 and bool(cells.astype("str").str.fullmatch(_CLOCK).all())


def usual_step(intervals: np.ndarray) -> float | None:
    """The median of the intervals between different times, which is always one of them."""
    positive = intervals[intervals > 0]
    return float(np.quantile(positive, 0.5, method="lower")) if positive.size else None


def _moments(columns: pd.DataFrame, each: list[Times]) -> pd.DatetimeIndex | None:
    """The moments that the columns spell out together, if they do."""
    parts: dict[str | None, Any] = {}
    for (name, column), times in zip(columns.items(), each, strict=True):
        part = "date" if column.dtype.kind == "M" else "second" if is_clock(column) else calendar_part(str(name))
        parts[part] = column.to_numpy() if part == "date" else times.places
    if len(parts) < len(each):
        return None
    seconds = sum(_UNITS[part] * parts.pop(part) for part in ("hour", "minute", "second") if part in parts)
    if parts.keys() == {"date"}:
        days = parts["date"]
    elif parts.keys() in ({"year", "month"}, {"year", "month", "day"}) and np.fmin.reduce(parts["year"]) >= 1000:
        days = dates_from_numbers(10_000 * parts["year"] + 100 * parts["month"] + parts.get("day", 1))
    else:
        return None
    return pd.DatetimeIndex(days) + pd.to_timedelta(np.zeros(len(days)) + seconds, "s")


def _of_dates(dates: pd.DatetimeIndex) -> Times:
    """Months differ in length, so dates that all fall on one day of the month, or on its last, count in months."""
    known = dates.dropna()
    at_one_hour = (known - known.normalize()).nunique() == 1
    if at_one_hour and (known.day.nunique() == 1 or known.is_month_end.all()):
        return Times((12 * dates.year + dates.month).to_numpy(float), "month")
    return Times((dates - dates.min()).total_seconds().to_numpy(float), "second")


def _of_clock_times(column: pd.Series, word: Any) -> Times:
    text = column.astype("str")
    if not text.dropna().str.fullmatch(_CLOCK).all():
        raise InputError(
            f"Column “{column.name}” cannot give the order, because “{str(word)[:30]}” is not a number or a date. "
            "Choose another column, or correct how this one is read."
        )
    parts = text.str.extract(_CLOCK)
    hours, minutes, seconds = parts[[0, 1, 2]].astype(float).fillna({2: 0}).to_numpy().T
    hours = np.where(parts[3].isna(), hours, hours % 12 + 12 * parts[3].isin(["p", "P"]))
    return Times(3_600 * hours + 60 * minutes + seconds, "second")
