"""Which rows and columns of a grid are the table."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from em_core.data.reading.grid import TEXT, Cells, Grid
from em_core.data.reading.header import Head, Header, distinct_names
from em_core.data.reading.options import ReadOptions
from em_core.data.reading.spelling import is_gap, is_number, is_value
from em_core.errors import InputError
from em_core.findings import Finding
from em_core.wording import counted, listed, quoted

_ROWS_EXAMINED = 200
_MOST_FOOTNOTES = 30
_RULE = re.compile(r"[-=:+ ]*[-=]{3}[-=:+ ]*|:-+:?|-+:")
_NOTE = re.compile(
    r"(?i)(notes?|sources?|quelle) ?:|(generated|exported|printed) (on|by|at|from)\b|copyright |"
    r"[*#©†]+ ?[^\W\d]+\W? |```|\(\d+ rows"
)


@dataclass(frozen=True)
class Layout:
    """`rows` holds the place in the file, from 0, of each row of `columns`. `header` is as in `ReadOptions`.

    `sources` gives each column's place in the grid, and `empty` the places of the rows with nothing in them.
    """

    columns: dict[str, Cells]
    rows: np.ndarray
    header: int
    findings: list[Finding]
    sources: list[int]
    empty: np.ndarray

    def without(self, places: list[int], finding: Finding) -> "Layout":
        kept = np.delete(np.arange(len(self.rows)), places)
        columns = {name: cells.take(kept) for name, cells in self.columns.items()}
        return replace(self, columns=columns, rows=self.rows[kept], findings=[*self.findings, finding])

    def with_rows(self, grid: Grid, places: np.ndarray, finding: Finding) -> "Layout":
        rows = np.union1d(self.rows, places)
        columns = {name: grid.columns[at].take(rows) for name, at in zip(self.columns, self.sources, strict=True)}
        return replace(self, columns=columns, rows=rows, findings=[*self.findings, finding])


def find_layout(grid: Grid, options: ReadOptions) -> Layout:
    empty = _empty_rows(grid) if len(grid) else np.empty(0, int)
    filled = np.delete(np.arange(len(grid)), empty) if len(empty) else np.arange(len(grid))
    if not len(filled):
        raise InputError("The file is empty." if options.sheet is None else f"Sheet {quoted(options.sheet)} is empty.")
    filled = _without_rules(grid, filled)
    top = filled[max(np.searchsorted(filled, options.header or 0) - 2, 0) :][:_ROWS_EXAMINED]
    head = Head(grid.rows(top), list(np.diff(top, prepend=top[0]) > 1))
    header = _header(head, top, options.header)
    if header.first_data_row >= len(top):
        raise InputError("The table has a header but no rows of data.")
    findings = _about_the_top(head, header, top)
    rows = filled[np.searchsorted(filled, top[header.first_data_row]) :]
    names = [""] * len(grid.columns)
    if header.row is not None:
        names = head.names(header)
        if len(repeats := _repeats(grid, top[header.row], rows)):
            rows = np.setdiff1d(rows, repeats, assume_unique=True)
            findings.append(Finding("repeated_header", f"The header is repeated in {name_rows(repeats)}: left out."))
    if options.totals != "keep" and (count := _count_footnotes(grid, rows, head)):
        note = quoted(next(filter(None, grid.rows(rows[-count:])[0])))
        findings.append(
            Finding("footnotes", f"Notes below the table are left out: {name_rows(rows[-count:])}, {note}.")
        )
        rows = rows[:-count]
    if not len(rows):
        raise InputError("The table has a header but no rows of data.")
    header_row = None if header.row is None else int(top[header.row])
    if grid.lengths is not None:
        names = _align(grid, rows, names, header_row, findings)
    kept = [index for index, name in enumerate(names) if name or _has_text(grid.columns[index].take(rows))]
    columns = [grid.columns[index].take(rows) for index in kept]
    names = distinct_names([names[index] for index in kept])
    if (
        header_row is None
        and len(rows) == 1
        and len(kept) > 2
        and all(is_number(cell) for cell in head.rows[-1] if cell)
    ):
        return _as_one_column(columns, rows[0])
    named = dict(zip(names, columns, strict=True))
    return Layout(named, rows, 0 if header_row is None else header_row + 1, findings, kept, empty)


def name_rows(rows: np.ndarray) -> str:
    """“row 3” or “rows 3, 8, 9 and 2 more”, for places counted from 0."""
    shown = [f"{row + 1:,}" for row in rows[:3]] + ([f"{len(rows) - 3:,} more"] if len(rows) > 3 else [])
    return f"row {shown[0]}" if len(rows) == 1 else f"rows {listed(shown)}"


def _empty_rows(grid: Grid) -> np.ndarray:
    """Each column narrows the search for blank rows, so that only the first is read in full."""
    blank = np.flatnonzero(pc.less(grid.columns[0].text, pa.scalar("!", TEXT)).fill_null(True))
    for cells in grid.columns:
        if len(blank):
            blank = blank[np.asarray(pc.equal(pc.utf8_trim_whitespace(cells.take(blank).text), "").fill_null(True))]
    return blank


def _repeats(grid: Grid, header: int, rows: np.ndarray) -> np.ndarray:
    """Those of `rows` that equal the header."""
    for cells in grid.columns:
        if len(rows) and (name := cells.text[header]).is_valid:
            rows = rows[np.asarray(pc.equal(cells.take(rows).text, name).fill_null(False))]
    return rows


def _has_text(cells: Cells) -> bool:
    return any(pc.any(pc.not_equal(pc.utf8_trim_whitespace(chunk), "")).as_py() for chunk in cells.text.chunks)


def _without_rules(grid: Grid, filled: np.ndarray) -> np.ndarray:
    """Drop the line of dashes under the names of a Markdown or database table."""
    rules = [
        place
        for place, row in enumerate(grid.rows(filled[:3]))
        if len(filled) > 3 and all(_RULE.fullmatch(cell) for cell in row if cell)
    ]
    return np.delete(filled, rules) if rules else filled


def _header(head: Head, top: np.ndarray, given: int | None) -> Header:
    if given is None:
        return head.find_header()
    if given == 0:
        found = head.find_header()
        return Header(None, found.first_data_row if found.row is None else found.row)
    if given - 1 not in top:
        raise InputError(f"Row {given:,} is empty, so it cannot hold the column names.")
    return head.header_at(int(np.searchsorted(top, given - 1)))


def _about_the_top(head: Head, header: Header, top: np.ndarray) -> list[Finding]:
    findings = []
    if start := (header.first_data_row if header.row is None else header.row):
        title = quoted(" ".join(filter(None, head.rows[0])))
        findings.append(Finding("title", f"What stands above row {top[start] + 1:,} is left out as a title: {title}."))
    if header.row is None:
        findings.append(Finding("no_header", "No row holds column names, so the columns are numbered."))
    elif header.first_data_row > header.row + 1:
        rows, first = top[header.row + 1 : header.first_data_row], " ".join(filter(None, head.rows[header.row + 1]))
        findings.append(
            Finding("header_rows", f"The header goes on in {name_rows(rows)}, above the data: {quoted(first)}.")
        )
    return findings


def _count_footnotes(grid: Grid, rows: np.ndarray, head: Head) -> int:
    """Lone cells of words at the foot, from the first that stands apart or reads like a note."""
    count, tail = 0, rows[1:][-_MOST_FOOTNOTES:]
    for back, row in enumerate(reversed(grid.rows(tail)), 1):
        cells = [cell for cell in row if cell]
        is_note = bool(_NOTE.match(cells[0]))
        is_lone = len(cells) == 1 or (is_note and not any(map(is_value, cells[1:])))
        if not is_lone or is_value(cells[0]) or is_gap(cells[0]):
            break
        stands_apart = rows[-back] - rows[-back - 1] > 1
        is_prose = " " in cells[0] and row.index(cells[0]) in head.numeric
        if is_note or (len(head.used) > 1 and (stands_apart or is_prose)):
            count = back
    return count


def _align(grid: Grid, rows: np.ndarray, names: list[str], header: int | None, findings: list[Finding]) -> list[str]:
    """Account for lines with more or fewer cells than the header."""
    assert grid.lengths is not None
    lengths = grid.lengths[rows]
    width = int(np.bincount(lengths).argmax() if header is None else grid.lengths[header])
    beyond = np.zeros(len(rows), bool)
    for cells in grid.columns[width:]:
        beyond |= pc.not_equal(pc.utf8_trim_whitespace(cells.take(rows).text), "").fill_null(False).to_numpy()
    if beyond.any() and header is not None and _has_row_names(grid, rows, width):
        findings.append(Finding("row_names", "The header is one name short, so the first column holds row names."))
        return ["row", *names[:-1]]
    if beyond.any():
        row = rows[beyond.argmax()]
        raise InputError(
            f"Row {row + 1:,} has {grid.lengths[row]} cells, but the table has {counted(width, 'column')}. "
            "If a cell holds the separator, put quotes around it."
        )
    named = max((place for place, name in enumerate(names, 1) if name), default=width)
    if len(short := rows[lengths < named]):
        findings.append(Finding("short_rows", f"Too few cells in {name_rows(short)}: the last columns get gaps."))
    return names


def _has_row_names(grid: Grid, rows: np.ndarray, width: int) -> bool:
    """As R writes them: one more cell in every row, the first being a quoted or counting label that never repeats."""
    assert grid.lengths is not None
    first = grid.columns[0].take(rows).text
    if (grid.lengths[rows] != width + 1).any() or len(pc.unique(first)) < len(rows):
        return False
    labels = [cell or "" for cell in first[:_ROWS_EXAMINED].to_pylist()]
    counts = [int(label) for label in labels if label.isascii() and label.isdigit() and len(label) < 10]
    return not any(map(is_value, labels)) or (len(counts) == len(labels) and counts == sorted(counts))


def _as_one_column(columns: list[Cells], row: int) -> Layout:
    text = pa.chunked_array([chunk for cells in columns for chunk in cells.text.chunks])
    stored = [cells.stored for cells in columns if cells.stored is not None]
    finding = Finding("one_line", "The single line of numbers is read as one column.")
    cells = Cells(text, np.concatenate(stored) if stored else None)
    return Layout({"column 1": cells}, np.full(len(text), row), 0, [finding], [], np.empty(0, int))
