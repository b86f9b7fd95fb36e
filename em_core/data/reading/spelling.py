"""How gaps, numbers and dates are written. The patterns suit both Python's `re` and Arrow's RE2."""

import re
import unicodedata

GAPS = (
    *("", "na", "n/a", "n.a.", "n.a", "nan", "null", "<na>", "(null)", "\\n", "missing", "(blank)", "?", "."),
    *("-", "--", "---", "–", "—", "..", "...", "…", "#n/a", "#na", "#nv", "#div/0!", "#value!", "#ref!", "#num!"),
    *("#name?", "#null!"),
)
"""In lower case."""
GAPS_AMONG_NUMBERS = (*GAPS, "none", "nil", "nd", "n.d.", "n/d", "k.a.", "unknown", "nat", "-nan", "*", ":")
"""In a column of text, the further ones may be real categories."""

CURRENCY = r"(?:(?:US|AU|CA|NZ|HK|[ACRS])?[$€£¥₹₩₽₺₪₫฿]|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|kr\.?|Rs\.?)"
_UNIT = r"[%‰$€£¥₹₩₽₺₪₫฿]|[A-Za-zμ°][A-Za-zμ°łč/]{0,7}[23.]?"
_FLAG = r" (?:b?c?d?e?f?i?p?r?s?u?z?|[nEPR])| ?(?:[*†‡]{1,3}|\([a-z]\)|\[\w{1,2}\])"
"""Statistical offices' marks for provisional, estimated and the like, and footnote marks."""
NUMBER = (
    rf"^(?P<bound>(?:[<>]=?|[≤≥])?) ?(?P<before>[-+(]?) ?(?P<currency>{CURRENCY}?) ?(?P<sign>[-+(]?)"
    r"(?P<digits>[0-9](?:[0-9.,' ]*[0-9])?\.?|[.,][0-9]+)(?P<exponent>(?:[eE][-+]?[0-9]+)?)"
    rf"(?P<after>[-)]?)(?: ?(?P<unit>{_UNIT}))??(?P<closing>\)?)(?: ?(?P<side>(?i:[CD]R))\.?|(?P<flag>{_FLAG}))?$"
)
FLAGGED_GAP = r"^: \S{1,4}$"
DURATION = (
    r"^(?P<sign>-?)(?:(?P<days>\d{1,6}) days?,? )?(?:(?P<hours>\d{1,6}):)?(?P<minutes>\d{1,6}):"
    r"(?P<seconds>[0-5]\d(?:[.,]\d+)?)$"
)

_TIME = (
    r"(?:(?:T|,? +|,? at )(?P<hour>\d{1,2}):(?P<minute>\d\d)(?::(?P<second>\d\d(?:[.,]\d+)?))? ?(?P<half>[ap]\.?m\.?)?"
    r" ?(?:Z|UTC|GMT)?(?:(?P<zone_sign>[-+])(?P<zone_hours>\d\d):?(?P<zone_minutes>\d\d)?)?)?"
)
_NAME = r"[a-zäéû]{3,10}"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_LINK = r"[-/ ]?(?:de |of )?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_FULL_YEAR = r"(?P<year>[12]\d{3})"
DATES = tuple(
    f"(?i)^{pattern}$"
    for pattern in (
        rf"{_FULL_YEAR}[-/.年] ?(?P<month>\d\d?|{_NAME})[-/.月] ?(?P<day>\d\d?)[日.]?{_TIME}",
        rf"{_WEEKDAY}(?P<first>\d\d?)[-/](?P<next>\d\d?)[-/]{_YEAR}{_TIME}",
        rf"(?P<first>\d\d?)(?P<dotted>\.) ?(?P<next>\d\d?)\. ?{_FULL_YEAR}{_TIME}",
        rf"(?P<first>\d\d)(?P<dotted>\.)(?P<next>\d\d)\.(?P<year>\d\d){_TIME}",
        rf"{_WEEKDAY}(?P<day>\d\d?)(?:st|nd|rd|th|\.)?{_LINK}(?P<month>{_NAME})[.,]?{_LINK}{_YEAR}{_TIME}",
        rf"{_WEEKDAY}(?P<month>{_NAME})\.?[-/ ](?P<day>\d\d?)(?:st|nd|rd|th)?(?:, ?|[-/ ]){_YEAR}{_TIME}",
        rf"{_FULL_YEAR}(?:[-/ ]|M)(?P<month>\d\d|{_NAME})",
        rf"(?P<month>\d\d?)[-/]{_FULL_YEAR}",
        rf"(?P<month>{_NAME})\.?[-/ ]{_FULL_YEAR}",
        rf"(?P<month>{_NAME})-(?P<year>\d\d)",
        rf"{_FULL_YEAR}[- ]?Q(?P<quarter>[1-4])",
        rf"Q(?P<quarter>[1-4])[-/ ]{_FULL_YEAR}",
    )
)
_MONTH_NAMES = (
    "january januar janvier janv enero ene gennaio januari janeiro",
    "february februar février févr febrero febbraio februari fevereiro",
    "march märz mär mrz mars marzo maart",
    "april avril avr abril abr aprile",
    "may mai mayo maggio mei maio",
    "june juni juin junio giugno junho",
    "july juli juillet juil julio luglio julho",
    "august août agosto ago augustus",
    "september sept septembre septiembre settembre setembro",
    "october oktober okt octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember dez décembre déc diciembre dic dicembre dezembro",
)
MONTHS = {name: month for month, names in enumerate(_MONTH_NAMES, 1) for name in (names[:3], *names.split())}

PADDING = " \t\r\n\0\x1a\xa0\u2007\u2009\u202f\u3000\u200b\ufeff"
LOOKALIKES = {"−": "-", "–": "-", "’": "'"}

_NUMBER = re.compile(NUMBER)
_DURATION = re.compile(DURATION, re.ASCII)
_FLAGGED_GAP = re.compile(FLAGGED_GAP)
_DATES = [re.compile(pattern) for pattern in DATES]
_LONGEST_VALUE = 60


def is_gap(cell: str) -> bool:
    return cell.lower() in GAPS_AMONG_NUMBERS or _FLAGGED_GAP.match(cell) is not None


def is_number(cell: str) -> bool:
    plain = unicodedata.normalize("NFKC", cell).translate(str.maketrans(LOOKALIKES))
    return len(cell) <= _LONGEST_VALUE and _NUMBER.match(plain) is not None


def is_date(cell: str) -> bool:
    if cell.removeprefix("-").replace(".", "", 1).isdigit():
        return False
    months = (found.groupdict().get("month") or "1" for pattern in _DATES if (found := pattern.match(cell)))
    return any(month.isdigit() or month.lower() in MONTHS for month in months)


def is_duration(cell: str) -> bool:
    return _DURATION.match(cell) is not None


def is_value(cell: str) -> bool:
    """Whether a trimmed cell looks like a number, a date or a time, as opposed to a word or a gap."""
    return is_number(cell) or is_date(cell) or is_duration(cell)
