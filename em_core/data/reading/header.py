"""Finding the column names among titles, export details, group names and units."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from itertools import accumulate

from em_core.data.reading.spelling import is_date, is_duration, is_gap, is_value

Row = list[str]

_UNIT = re.compile(
    r"(?i)[(\[].*[)\]]|units?|(in )?([kcmµμn]?(m|g|l|s|w|j|v|pa|hz|mol)[23²³]?|°.?|deg ?[cf]?|[%$€£]|h|min|sec|"
    r"days?|years?|yrs?|in|ft|lbs?|oz|mph|pp[mb]|usd|eur|gbp|count|pcs|langleys?|grams?|mmhg|bpm|[cfk])(/\w+)*"
)
_MOST_DETAIL_ROWS = 8
_MOST_HEADER_ROWS = 4


@dataclass(frozen=True)
class Header:
    """Places among the rows examined: of the names (None if there are none) and of the first row of data."""

    row: int | None
    first_data_row: int


class Head:
    """The first rows that are not blank. `after_blank` marks those that follow a blank row."""

    def __init__(self, rows: list[Row], after_blank: list[bool]) -> None:
        self.rows, self.after_blank = rows, after_blank
        # Titles and footnotes have one cell, and are no guide to the columns if other rows have more.
        wide = [row for row in rows if sum(map(bool, row)) > 1]
        guides = wide if len(wide) > 2 else rows
        body = guides[len(guides) // 2 :][-40:]
        columns = [[cell for cell in column if not is_gap(cell)] for column in zip(*body, strict=True)]
        self.used = [index for index, cells in enumerate(columns) if 2 * len(cells) >= len(body)]
        if len(self.used) < 2:
            # Sparse columns count too, but not a note that begins beside or below the only full one.
            has_values = [any(is_value(row[index]) for index in self.used) for row in rows]
            top = list(map(any, zip(*rows[: [*has_values, True].index(True) + 1], strict=True)))
            self.used = [index for index, cells in enumerate(columns) if cells and top[index]]
        self.numeric = [index for index, cells in enumerate(columns) if 2 * sum(map(is_value, cells)) > len(cells)]
        self._dated = {index for index in self.numeric if 2 * sum(map(_is_time, columns[index])) > len(columns[index])}

    def find_header(self) -> Header:
        row = next((index for index in range(len(self.rows)) if self._is_wide(index)), 0)
        row = self._past_export_details(row)
        while row + 2 < len(self.rows) and self._stands_above_names(row):
            row += 1
        if self._names_columns(row):
            return self.header_at(row)
        # Sparse rows above are data too, unless they hold words alone.
        while row and any(is_value(self.rows[row - 1][index]) for index in self.numeric) and not self.after_blank[row]:
            row -= 1
        if row and not self.after_blank[row] and sum(map(bool, self.rows[row - 1])) > 1:
            return self.header_at(row - 1) if self._names_columns(row - 1) else Header(None, row - 1)
        return Header(None, row)

    def header_at(self, row: int) -> Header:
        end = row + 1
        while end + 1 < len(self.rows) and end - row < _MOST_HEADER_ROWS and self._continues_header(row, end):
            end += 1
        return Header(row, end)

    def names(self, header: Header) -> Row:
        """The names, completed by the header's rows above and below them where they are missing or repeated."""
        assert header.row is not None
        names = self._under_groups(header.row)
        for row in range(header.row + 1, header.first_data_row):
            repeats, replaces = Counter(names), self._names_the_index(row)
            names = [
                (cell or name) if replaces else f"{name} {cell}".strip() if not name or repeats[name] > 1 else name
                for name, cell in zip(names, self.rows[row], strict=True)
            ]
        return names

    def _under_groups(self, row: int) -> Row:
        names = self.rows[row]
        if not row or self.after_blank[row] or sum(map(bool, self.rows[row - 1])) < 2:
            return names
        # A title may be wider than the table, and names no column that is empty.
        is_filled = map(any, zip(*self.rows[row:], strict=True))
        above = [cell * filled for cell, filled in zip(self.rows[row - 1], is_filled, strict=True)]
        repeats = Counter(names)
        groups = accumulate(above, lambda group, cell: cell or group, initial="")
        return [
            f"{group} {name}" if name and repeats[name] > 1 else name or own
            for name, own, group in zip(names, above, list(groups)[1:], strict=True)
        ]

    def _filled(self, row: int) -> int:
        return sum(bool(self.rows[row][index]) for index in self.used)

    def _is_wide(self, row: int) -> bool:
        # A table written with its index has no name for the first column.
        unnamed_index = len(self.used) == 2 and not self.rows[row][self.used[0]]
        return 2 * (self._filled(row) + (unnamed_index and self._filled(row) > 0)) > len(self.used)

    def _tally(self, row: int) -> tuple[int, int]:
        """How many values and how many words the row has in the columns of numbers and dates."""
        cells = {index: cell for index in self.numeric if not is_gap(cell := self.rows[row][index])}
        cells = {index: cell for index, cell in cells.items() if cell[0] not in "<>≤≥"}  # A value, or a band's name.
        # A date above numbers is a name.
        values = sum(is_value(cell) and (index in self._dated or not _is_time(cell)) for index, cell in cells.items())
        return values, len(cells) - values

    def _is_wordy(self, row: int) -> bool:
        values, words = self._tally(row)
        return words > values

    def _could_name(self, row: int) -> bool:
        """As a row of “<0.1” or of “broken” could not."""
        cells = [cell for cell in self.rows[row] if cell]
        return len(set(cells)) > 1 and all(re.search(r"[^\W\d]", cell) for cell in cells)

    def _past_export_details(self, row: int) -> int:
        """Pairs such as “Exported, 2024-01-31” are as wide as a narrow table, but a blank row ends them."""
        found = row
        for below in range(row + 1, min(row + _MOST_DETAIL_ROWS, len(self.rows) - 1)):
            above = self.rows[below - 1]
            if sum(map(bool, above)) > 2 or is_value(next(filter(None, above))) or self._names_the_index(below + 1):
                break
            is_clear = self.after_blank[below] or self._tally(below)[1] > 1
            is_new = self.rows[below] != self.rows[found] and not self._gives_units(below) and self._could_name(below)
            if is_clear and is_new and self._is_wide(below) and self._is_wordy(below):
                found = below
        return found

    def _stands_above_names(self, row: int) -> bool:
        if self._names_the_index(row + 2):
            return False
        if any(map(is_value, self.rows[row])) and self._names_every_column(row + 1) and not self._gives_units(row + 1):
            return True
        if self._tally(row)[0] > 1 or self._gives_units(row + 1) or self.rows[row] == self.rows[row + 1]:
            return False
        if self.numeric and not self._is_wordy(row + 1):
            return False
        cells, below = ([cell for cell in self.rows[index] if cell] for index in (row, row + 1))
        if cells[0].startswith("#") or cells[0].endswith(":") or cells[0].lower() == "sep=":
            return bool(self.numeric) or len(cells) < len(below)
        if not self.numeric:
            return self.after_blank[row + 1] and len(cells) < len(below)
        if len(cells) == len(below) == 1:
            return True
        return len(set(cells)) < len(set(below)) or (
            len(cells) < len(below) and self._tally(row + 1)[1] > 1 and self._could_name(row + 1)
        )

    def _names_every_column(self, row: int) -> bool:
        cells = [self.rows[row][index] for index in self.used]
        is_wordy = self._tally(row)[1] > 1 and self._could_name(row) and not any(map(is_value, cells))
        return is_wordy and all(cells) and len(set(cells)) == len(cells)

    def _continues_header(self, names: int, row: int) -> bool:
        """Units, questions, tickers or codes: words over all the numbers, unlike a row of data that says “absent”."""
        if self._gives_units(row) or (row > names + 1 and self._names_the_index(row)):
            return True
        words = [self.rows[row][index] for index in self.numeric]
        if (
            len(words) < 2
            or not all(re.search(r"[^\W\d]", word) for word in words)
            or self._tally(row) != (0, len(words))
        ):
            return False
        recur = any(other[index] == self.rows[row][index] for other in self.rows[row + 1 :] for index in self.numeric)
        is_alike = len(set(words)) == 1 and len(set(self.rows[names])) == len(self.rows[names])
        return not recur and (not is_alike or self._names_the_index(row + 1))

    def _names_the_index(self, row: int) -> bool:
        """As pandas does under columns with several levels of names: one word, in the first column."""
        first, *others = self.rows[row]
        is_word = bool(first) and not is_value(first) and not any(others)
        return is_word and len(self.used) > 1 and (0 in self.numeric or not self.rows[row - 1][0])

    def _gives_units(self, row: int) -> bool:
        if set(self.rows[row]) - {""} == {"-"} and len(self.used) > 1:
            # Dashes for "no unit", unless this file writes its gaps so.
            return not any("-" in other for other in self.rows[row + 1 :])
        cells = [cell for cell in self.rows[row] if not is_gap(cell)]
        units = sum(bool(_UNIT.fullmatch(cell)) for cell in cells)
        if self._tally(row)[0] or not self._tally(row)[1] or not row:
            return False
        return 2 * units > len(cells) and self._filled(row - 1) >= self._filled(row) and self._is_wordy(row - 1)

    def _names_columns(self, row: int) -> bool:
        cells, below = self.rows[row], [other for other in self.rows[row + 1 :] if other != self.rows[row]]
        values, words = self._tally(row)
        if words > values:
            return True
        labels = [index for index in self.used if index not in self.numeric and not is_gap(cells[index])]
        recurring = sum(any(other[index] == cells[index] for other in below) for index in labels)
        if labels and 2 * recurring > len(labels):
            return False
        if values:
            return bool(words) or self._counts_columns(cells, below)
        return bool(labels) or not any(is_value(cell) or is_gap(cell) for cell in cells if cell)

    def _counts_columns(self, cells: Row, below: list[Row]) -> bool:
        """Names that are numbers: years above other numbers, or 0, 1, 2 above fractions."""
        named = [index for index in self.numeric if cells[index]]
        names = [cells[index] for index in named]
        under = [other[index] for other in below for index in named if other[index]]
        if len(names) < 2 or not under:
            return False
        if names == [str(count) for count in range(len(names))]:
            return len(below) > 10 and not any(cell.isdigit() for cell in under[:20])
        is_year = re.compile(r"(19|20)\d\d").fullmatch
        return (
            all(map(is_year, names))
            and names == sorted(set(names))
            and 2 * sum(map(bool, map(is_year, under))) < len(under)
        )


def _is_time(cell: str) -> bool:
    return is_date(cell) or is_duration(cell)


def distinct_names(names: Row) -> Row:
    """Tidy the names, number the blank ones by their place, and tell repeated ones apart."""
    tidy = [" ".join(unicodedata.normalize("NFC", re.sub('^"(.*)"$', r"\1", name)).split()) for name in names]
    taken, seen, result = set(tidy), Counter[str](), []
    for place, name in enumerate(tidy, 1):
        base = distinct = name or f"column {place}"
        seen[base] += 1
        if seen[base] > 1 or not name:
            distinct = base if seen[base] == 1 else f"{base} ({seen[base]})"
            while distinct in taken:
                seen[base] += 1
                distinct = f"{base} ({seen[base]})"
        taken.add(distinct)
        result.append(distinct)
    return result
