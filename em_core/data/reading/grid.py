"""Cells in rows and columns, before anything is known about headers or types."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa

from em_core import limits
from em_core.errors import InputError

TEXT = pa.large_string()
CELL_BYTES = 16
"""What a cell takes beyond its characters: their place, and its value."""
ROWS_AROUND_THE_DATA = 1_000
"""Titles, headers and footnotes that do not count toward the limit on rows."""


@dataclass(frozen=True)
class Cells:
    """One column as text, null where empty. A workbook also gives `stored`: its cells with their own types."""

    text: pa.ChunkedArray
    stored: np.ndarray | None = None

    def take(self, rows: np.ndarray) -> "Cells":
        """The cells in `rows`, which ascend."""
        if len(rows) and rows[-1] - rows[0] == len(rows) - 1:
            text = self.text.slice(rows[0], len(rows))
        else:
            # Chunk by chunk, because Arrow would first copy them all into one.
            begins = np.cumsum([0, *map(len, self.text.chunks)])
            parts = zip(self.text.chunks, np.split(rows, np.searchsorted(rows, begins[1:-1])), begins, strict=False)
            text = pa.chunked_array([chunk.take(part - begin) for chunk, part, begin in parts if len(part)], TEXT)
        return Cells(text, None if self.stored is None else self.stored[rows])

    def written(self) -> pd.Series:
        if self.stored is None:
            return pd.Series(self.text, dtype="str")
        return pd.Series(self.stored).infer_objects()


@dataclass(frozen=True)
class Grid:
    """`lengths` counts each row's cells, where the lines of a text file differ in that.

    `blank_lines` picks from some empty rows those that are lines with no separator. A workbook has none.
    """

    columns: list[Cells] = field(default_factory=list)
    lengths: np.ndarray | None = None
    blank_lines: Callable[[np.ndarray], np.ndarray] = lambda rows: rows[:0]

    def __len__(self) -> int:
        return len(self.columns[0].text) if self.columns else 0

    def rows(self, which: np.ndarray) -> list[list[str]]:
        """A few rows as trimmed text."""
        columns = [cells.take(which).text.to_pylist() for cells in self.columns]
        return [[(cell or "").strip() for cell in row] for row in zip(*columns, strict=True)]


def megabytes(size: int) -> str:
    """Rounded up, so that a size past a limit never looks equal to it."""
    return f"{math.ceil(10 * size / 2**20) / 10:,.1f} MB".replace(".0 ", " ")


def check_size(size: int, what: str = "The file is") -> None:
    if size > limits.MAX_FILE_BYTES:
        raise InputError(f"{what} {megabytes(size)}, and at most {megabytes(limits.MAX_FILE_BYTES)} can be read.")


def room_to_expand(file_size: int) -> int:
    """The bytes that a file's cells may take. Ordinary files need under 50 times their own size."""
    return min(max(50 * file_size, limits.MAX_FILE_BYTES // 2), 8 * limits.MAX_FILE_BYTES)


def check_expansion(size: int, file_size: int) -> None:
    if size > (room := room_to_expand(file_size)):
        raise InputError(
            f"Once expanded, the table takes {megabytes(size)}, and a file of this size may take {megabytes(room)}. "
            "Save it with fewer rows or columns, or without long text that repeats."
        )


def check_shape(rows: int, columns: int, spare_rows: int = 0) -> None:
    if rows - spare_rows > limits.MAX_ROWS:
        raise InputError(f"The table has {rows:,} rows, and at most {limits.MAX_ROWS:,} can be read.")
    if columns > limits.MAX_TABLE_COLUMNS:
        raise InputError(f"The table has {columns:,} columns, and at most {limits.MAX_TABLE_COLUMNS:,} can be read.")
    if (rows - spare_rows) * columns > limits.MAX_CELLS:
        raise InputError(
            f"The table has {rows:,} rows of {columns:,} cells, and at most {limits.MAX_CELLS:,} cells can be read."
        )
