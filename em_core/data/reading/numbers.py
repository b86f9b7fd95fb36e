"""Text to numbers, whatever the decimal mark, grouping, sign, currency, unit, limit or flag."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from em_core.caching import cached_property
from em_core.data.reading.spelling import CURRENCY, DURATION, LOOKALIKES, NUMBER

_WITH_MARK = {
    mark: rf"^(?:\d*|[1-9]\d{{0,2}}(?:[{group}' ]\d{{3}})+|[1-9]\d?(?:{group}\d\d)+{group}\d{{3}})(?:{point}\d*)?$"
    for mark, point, group in ((".", r"\.", ","), (",", ",", r"\."))
}
EITHER_WAY = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"
"""A number such as 1,234, whose mark may be a decimal mark or a thousands separator."""
_THOUSANDS_OF_MONEY = r"^[-(]?[$£¥₹₩] ?[-(]?[1-9]\d{0,2},\d{3}\)?$"
"""Those who put these signs first write decimal points."""


def matches(text: pa.Array, pattern: str) -> np.ndarray:
    return np.asarray(pc.match_substring_regex(text, pattern).fill_null(False))


def _parts_of(text: pa.Array, pattern: str) -> dict[str, pa.Array]:
    found = pc.extract_regex(text, pattern)
    return {part.name: values for part, values in zip(found.type, found.flatten(), strict=True)}


def seconds_of(text: pa.Array) -> np.ndarray:
    """Durations such as 41:23 and 1:15:02 in seconds, and NaN for other cells."""
    parts = _parts_of(text, DURATION)
    seconds = np.zeros(len(text))
    for name, size in {"days": 86_400, "hours": 3_600, "minutes": 60, "seconds": 1}.items():
        digits = pc.utf8_lpad(pc.replace_substring(parts[name], ",", "."), 1, "0")
        seconds += size * np.asarray(digits.cast(pa.float64()))
    return np.where(matches(parts["sign"], "-"), -seconds, seconds)


@dataclass(frozen=True)
class Spellings:
    """A column's distinct cells, without gaps, and how often each occurs. `bare` counts its other numbers."""

    text: pa.Array
    counts: np.ndarray
    bare: int

    @cached_property
    def _plain(self) -> pa.Array:
        text = self.text
        if not pc.all(pc.string_is_ascii(text)).as_py():
            text = pc.utf8_normalize(text, "NFKC")
            for lookalike, character in LOOKALIKES.items():
                text = pc.replace_substring(text, lookalike, character)
        return pc.replace_substring(text, "  ", " ")

    @cached_property
    def _parts(self) -> dict[str, pa.Array]:
        return _parts_of(self._plain, NUMBER)

    def having(self, part: str, pattern: str = ".") -> np.ndarray:
        """The spellings in which this part of `NUMBER` is present, or matches."""
        return matches(self._parts[part], pattern)

    @cached_property
    def _fits(self) -> dict[str, np.ndarray]:
        fits = {mark: matches(self._parts["digits"], pattern) for mark, pattern in _WITH_MARK.items()}
        # Nobody groups thousands before an exponent.
        has_exponent = matches(self._parts["exponent"], ".")
        for mark, other in (".,", ",."):
            fits[mark] = fits[mark] & ~(has_exponent & matches(self._parts["digits"], f"[{other}]"))
        return fits

    @cached_property
    def decimal(self) -> str | None:
        """The decimal mark that most cells prove, if any does."""
        point, comma = (self.counts[self._fits[mark] & ~self._fits[other]].sum() for mark, other in (".,", ",."))
        if point == comma == 0:
            return "." if matches(self._plain, _THOUSANDS_OF_MONEY).any() else None
        return "." if point >= comma else ","

    @cached_property
    def doubtful(self) -> str | None:
        """A cell that depends on the decimal mark, where none proves it."""
        either_way = matches(self._parts["digits"], EITHER_WAY)
        return None if self.decimal or not either_way.any() else self.text[either_way.argmax()].as_py()

    @cached_property
    def _units(self) -> pa.Array:
        return pc.binary_join_element_wise(self._parts["currency"], self._parts["unit"], pa.scalar("", self.text.type))

    @cached_property
    def unit(self) -> str:
        """The column's currency sign, or the unit that most of its numbers carry."""
        units = pc.dictionary_encode(self._units.fill_null(""))
        totals = np.bincount(np.asarray(units.indices), self.counts * np.asarray(self._units.is_valid()))
        named = np.where(matches(units.dictionary, "."), totals, 0)
        if not named.any():
            return ""
        is_sign = matches(units.dictionary, f"^{CURRENCY}$")[named.argmax()]
        return units.dictionary[named.argmax()].as_py() if is_sign or 2 * named.max() > totals.sum() + self.bare else ""

    @property
    def bare_spellings(self) -> np.ndarray:
        return matches(self._units, "^$")

    def read(self, decimal: str) -> np.ndarray:
        """Each spelling's number, or NaN. A cell in another unit than the column's is not a number."""
        parts = self._parts
        join = pc.binary_join_element_wise
        nothing = pa.scalar("", self.text.type)
        signs = join(parts["before"], parts["sign"], parts["after"], parts["closing"], nothing)
        sound = self._fits[decimal] & matches(signs, r"^(?:[-+]?|\(\))$")
        sound &= np.asarray(pc.is_in(self._units, pa.array(["", self.unit], self.text.type)))
        # Beside “3 h”, the d of “2 d” is another unit and no flag.
        sound &= ~(self.having("flag", "^ [a-z]") & self.bare_spellings & self.unit.isalpha())
        digits = pc.replace_substring_regex(parts["digits"], f"[^0-9{decimal}]", "")
        text = join(pc.replace_substring(digits, ",", "."), parts["exponent"], nothing)
        numbers = np.full(len(sound), np.nan)
        numbers[sound] = np.asarray(text.filter(sound).cast(pa.float64()))
        numbers[matches(self._plain, r"(?i)^[-+]?(?:inf|infinity|∞)$")] = np.inf
        numbers[matches(signs, r"[-(]") | matches(self._plain, r"(?i)^-[i∞]") | self.having("side", "(?i)D")] *= -1
        numbers[matches(parts["unit"], "%")] /= 100
        # Spreadsheets' accounting format writes zero as a dash beside the currency sign.
        numbers[matches(self._plain, rf"^(?:{CURRENCY} *-|- *{CURRENCY})$")] = 0
        numbers[self._are_bands(numbers)] = np.nan
        return numbers

    def _are_bands(self, numbers: np.ndarray) -> np.ndarray:
        """“<0.5” is read at its limit, but “<50” and “>50” with no number between them are the names of bands."""
        below, above = self.having("bound", "[<≤]"), self.having("bound", "[>≥]")
        has_plain_numbers = self.bare or (np.isfinite(numbers) & ~below & ~above).any()
        meet = np.fmax.reduce(numbers[below], initial=-np.inf) >= np.fmin.reduce(numbers[above], initial=np.inf)
        return (below | above) & (meet or not has_plain_numbers)
