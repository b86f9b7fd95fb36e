"""Names, counts and lists as messages write them."""

from collections.abc import Iterable, Sequence


def quoted(cell: object, longest: int = 40) -> str:
    """A cell or a name as messages show it."""
    text = " ".join(str(cell)[: 4 * longest].split())
    return f"“{text if len(text) <= longest else text[: longest - 1] + '…'}”"


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """Write '1 row' or '2,000 rows'."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def percent(share: float) -> str:
    """Whole percents, with a decimal where they would round a small remainder away."""
    return f"{share:.1%}" if 0.0005 <= min(share, 1 - share) < 0.01 else f"{share:z.0%}"


def listed(phrases: Iterable[str]) -> str:
    """Write 'a, b and c'."""
    *most, last = phrases
    return f"{', '.join(most)} and {last}" if most else last


def first_few(phrases: Sequence[str], most: int) -> str:
    """Write 'a, b, c', or 'a, b and 5 more' if there are over `most`."""
    return ", ".join(phrases[:most]) + (f" and {len(phrases) - most:,} more" if len(phrases) > most else "")


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, this leaves the rest as it is."""
    return text[:1].upper() + text[1:]


def number(value: float) -> str:
    """A value as it was recorded, with a true minus sign."""
    return f"{value:z.7g}".replace("-", "−")
