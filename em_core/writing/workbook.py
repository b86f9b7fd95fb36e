"""An export as an Excel workbook, in which numbers are numbers and text is never a formula or a link."""

import datetime
from collections.abc import Mapping, Sequence
from decimal import Decimal
from tempfile import TemporaryDirectory
from typing import IO, Any

import numpy as np
import pandas as pd
import xlsxwriter

from em_core import limits
from em_core.errors import InputError
from em_core.progress import Progress
from em_core.wording import quoted
from em_core.writing.columns import ExportColumn

ROWS_A_SHEET = 1_048_575  # Excel's limit, less the row of names
LONGEST_TEXT = 32_767
LARGEST_EXACT = 10**15  # Excel keeps 15 digits, so a longer id goes in as text
CELLS_A_BLOCK = 20_000
FILLED_LOOK = {"bg_color": "#FFF2CC", "italic": True}
_TIME_FORMATS = {datetime.time: "hh:mm:ss", datetime.timedelta: "[h]:mm:ss", datetime.date: "yyyy-mm-dd"}


def check_fits_a_workbook(columns: Mapping[str, pd.Series]) -> None:
    rows, advice = len(next(iter(columns.values()))), "Export it as CSV, which has no limit."
    if rows * len(columns) > limits.MAX_SHEET_CELLS:
        most = f"a workbook may have {limits.MAX_SHEET_CELLS:,} cells"
        raise InputError(f"The export has {rows:,} rows of {len(columns):,} cells, and {most}. {advice}")
    for name, cells in columns.items():
        is_text = cells.dtype.kind == "O" and not isinstance(cells.dtype, pd.CategoricalDtype)
        if len(name) > LONGEST_TEXT or (is_text and cells.astype("str").str.len().max() > LONGEST_TEXT):
            most = f"the {LONGEST_TEXT:,} characters that Excel holds"
            raise InputError(f"Column {quoted(name)} has a cell longer than {most}. {advice}")


def write_workbook(
    columns: Sequence[ExportColumn], tables: Mapping[str, pd.DataFrame], file: IO[bytes], progress: Progress
) -> None:
    """Rows past Excel's limit carry on in further sheets. After them, each of the small `tables` gets one."""
    n, step = len(columns[0].written), max(CELLS_A_BLOCK // len(columns), 1)
    check_fits_a_workbook({column.name: column.written for column in columns})
    with TemporaryDirectory() as folder:
        book = xlsxwriter.Workbook(file, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        try:
            for number, top in enumerate(range(0, n, ROWS_A_SHEET), 1):
                sheet, bottom = _Sheet(book, f"Rows {number}".removesuffix(" 1"), columns), min(top + ROWS_A_SHEET, n)
                for first in range(top, bottom, step):
                    progress(0.85 * first / n, "writing rows")
                    sheet.add(slice(first, min(first + step, bottom)), 1 + first - top)
            for name, table in tables.items():
                own = [ExportColumn(str(heading), cells) for heading, cells in table.items()]
                _Sheet(book, name, own, to_read=True).add(slice(None), 1)
            progress(0.85, "compressing")
            book.close()
        finally:
            for worksheet in book.worksheets():
                worksheet.row_data_fh.close()


class _Sheet:
    def __init__(self, book: Any, name: str, columns: Sequence[ExportColumn], to_read: bool = False) -> None:
        """A sheet that is `to_read` has columns as wide as their text, which wraps."""
        self._book, self._sheet, self._columns = book, book.add_worksheet(name), columns
        self._looks: dict[tuple[str, bool], Any] = {("General", False): None}
        self._sheet.freeze_panes(1, 0)
        bold, wrapped = book.add_format({"bold": True}), book.add_format({"text_wrap": True, "valign": "top"})
        for position, column in enumerate(columns):
            texts = [cell for cell in column.written if isinstance(cell, str)] if to_read else []
            width = min(max(max(map(len, [column.name, *texts])) + 2, 12), 110 if to_read else 40)
            self._sheet.set_column(position, position, width, wrapped if to_read else None)
            self._sheet.write_string(0, position, column.name, bold)

    def add(self, rows: slice, first_line: int) -> None:
        cells, looks = zip(*(self._cells(column, rows) for column in self._columns), strict=True)
        write_number = self._sheet.write_number
        for line, (row, row_looks) in enumerate(zip(zip(*cells, strict=True), zip(*looks, strict=True), strict=True)):
            for position, cell in enumerate(row):
                if type(cell) is float:
                    write_number(first_line + line, position, cell, row_looks[position])
                elif cell is not None:
                    self._write(first_line + line, position, cell, row_looks[position])

    def _cells(self, column: ExportColumn, rows: slice) -> tuple[list[Any], list[Any]]:
        """Each cell as a finite float, another Python value or None, and its format."""
        cells, number_format = _values(column.written.iloc[rows]), _number_format(column)
        looks = np.full(len(cells), None)
        if column.numbers is not None:
            numbers = column.numbers.iloc[rows].to_numpy(float)
            exact = (np.abs(numbers) < LARGEST_EXACT) & [type(cell) is str for cell in cells]
            cells[exact], looks[exact] = numbers[exact], self._look(number_format)
        if column.filled is not None and column.guesses is not None:
            filled = column.filled[rows]
            cells[filled], looks[filled] = _values(column.guesses.iloc[rows][filled]), self._look(number_format, True)
        return cells.tolist(), looks.tolist()

    def _write(self, line: int, position: int, cell: Any, look: Any) -> None:
        if type(cell) is str:
            self._sheet.write_string(line, position, cell, look)
        elif isinstance(cell, bool | np.bool_):
            self._sheet.write_boolean(line, position, bool(cell), look)
        elif isinstance(cell, int | Decimal | np.number) and abs(float(cell)) < LARGEST_EXACT:
            self._sheet.write_number(line, position, float(cell), look)
        elif time_format := _time_format(cell):
            self._sheet.write_datetime(line, position, cell, self._look(time_format))
        else:
            self._sheet.write_string(line, position, str(cell), look)

    def _look(self, number_format: str, filled: bool = False) -> Any:
        if (key := (number_format, filled)) not in self._looks:
            self._looks[key] = self._book.add_format({"num_format": number_format, **(FILLED_LOOK if filled else {})})
        return self._looks[key]


def _values(cells: pd.Series) -> np.ndarray:
    values = np.where(cells.isna(), np.array(None), cells.to_numpy(object))
    if cells.dtype.kind in "fO":
        values[(values == np.inf)], values[(values == -np.inf)] = "inf", "-inf"
    return values


def _number_format(column: ExportColumn) -> str:
    """Shows the unit that the source wrote around its numbers."""
    if column.per == 100:
        return "0.0###%"
    before, after = ("".join(f"\\{letter}" for letter in text) for text in column.unit)
    return f"{before}General{after}" if column.per == 1 else "General"


def _time_format(cell: Any) -> str | None:
    """None for whatever Excel cannot hold as a time: zones, and dates before March 1900."""
    if getattr(cell, "tzinfo", None) or (isinstance(cell, datetime.date) and (cell.year, cell.month) < (1900, 3)):
        return None
    if isinstance(cell, datetime.datetime) and cell.time() != datetime.time():
        return "yyyy-mm-dd hh:mm:ss"
    return next((spelling for kind, spelling in _TIME_FORMATS.items() if isinstance(cell, kind)), None)
