"""The reader's corrections, and the question it asks where a file can be read in two ways."""

from dataclasses import asdict, dataclass, field
from typing import Any

from em_core.errors import InputError

COLUMN_TYPES = ("number", "date", "text")


@dataclass(frozen=True)
class ReadOptions:
    """What is None is worked out from the file.

    `header` is the row of the column names, counted from 1, or 0 if there is none. `totals` says whether rows of
    totals and footnotes are "drop"ped or "keep"t. `types` gives columns one of `COLUMN_TYPES`, by name.
    """

    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    header: int | None = None
    decimal: str | None = None
    day_first: bool | None = None
    year_first: bool | None = None
    totals: str | None = None
    types: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.separator is not None and not _can_separate(self.separator):
            raise InputError("The separator must be one ASCII character, and not a quote or a line break.")
        if self.header is not None and (type(self.header) is not int or self.header < 0):
            raise InputError("The header must be a row's number, counted from 1, or 0 if there is none.")
        if self.decimal not in (None, ".", ","):
            raise InputError("The decimal mark must be a point or a comma.")
        if self.totals not in (None, "keep", "drop"):
            raise InputError("For totals, give “keep” or “drop”.")
        if not set(self.types.values()) <= set(COLUMN_TYPES):
            raise InputError(f"A column's type must be one of {', '.join(COLUMN_TYPES)}.")

    def given(self) -> dict[str, Any]:
        """The options that are set, as keywords for `read_table`."""
        return {name: value for name, value in asdict(self).items() if value not in (None, {})}


class AmbiguousInput(InputError):
    """A file that can be read in two ways. `answers` maps each way, in words, to its value of `option`."""

    def __init__(self, question: str, option: str, answers: dict[str, Any]) -> None:
        ways = " or ".join(f"{option}={value!r} ({words})" for words, value in answers.items())
        super().__init__(f"{question} Give {ways}.")
        self.question, self.option, self.answers = question, option, answers

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.question, self.option, self.answers)


def _can_separate(separator: str) -> bool:
    return len(separator) == 1 and separator.isascii() and separator not in '"\r\n\0'
