"""Excel and ODS workbooks: a sheet to a grid."""

import datetime
import io
import re
import zipfile
import zlib
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from em_core import limits
from em_core.data.reading.grid import ROWS_AROUND_THE_DATA, TEXT, Cells, Grid, check_expansion, check_shape, check_size
from em_core.data.reading.layout import name_rows
from em_core.data.reading.options import ReadOptions
from em_core.data.reading.sheet_markup import Markup, Place, extent, markup
from em_core.data.reading.unpacking import unpack
from em_core.errors import InputError
from em_core.findings import Finding
from em_core.wording import counted, quoted

_ZIP, _COMPOUND_FILE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_DAMAGED = "The workbook cannot be opened. It may be damaged, too large, under a password, or not a workbook."


def is_workbook(content: bytes | memoryview) -> bool:
    return content[:4] in (_ZIP, _COMPOUND_FILE)


def read_workbook(content: bytes, options: ReadOptions) -> tuple[Grid, ReadOptions, tuple[str, ...], list[Finding]]:
    """A sheet's cells, `options` with that sheet's name, all the sheets' names, and what the cells do not show."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(content)) if content.startswith(_ZIP) else None
        if archive:
            _check_archive(archive)
        names, sheet, rows, merged = unpack("workbook", content, options.sheet, damaged=_DAMAGED)
        marked = markup(archive, sheet, len(rows)) if archive and sheet else Markup()
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError, ValueError, KeyError, SyntaxError):
        raise InputError(_DAMAGED) from None
    if not names:
        raise InputError("The workbook has no sheet of cells.")
    if sheet is None:
        raise InputError(f"There is no sheet {quoted(options.sheet)}. There are {', '.join(map(quoted, names))}.")
    _check_sheet(len(rows), len(rows[0]) if rows else 0)
    findings = _fill_merged(rows, merged + marked.merged) + _apply_markup(rows, marked)
    if len(names) > 1 and options.sheet is None:
        message = f"The workbook has {len(names)} sheets, of which {quoted(sheet)} is read."
        findings.insert(0, Finding("other_sheets", message))
    check_expansion(sum(len(cell) for row in rows for cell in row if type(cell) is str), len(content))
    return Grid([_cells(column) for column in zip(*rows, strict=True)]), replace(options, sheet=sheet), names, findings


def _check_archive(archive: zipfile.ZipFile) -> None:
    check_size(sum(member.file_size for member in archive.infolist()), "Once expanded, the workbook is")
    # A sheet is loaded as a full rectangle, so one far-flung cell could take all the memory there is.
    for member in filter(re.compile(r"xl/worksheets/[^/]+\.xml").fullmatch, archive.namelist()):
        rows, columns = extent(archive, member, limits.MAX_SHEET_CELLS)
        if rows * columns > limits.MAX_SHEET_CELLS:
            _check_sheet(rows, columns)


def _check_sheet(rows: int, columns: int) -> None:
    check_shape(rows, columns, ROWS_AROUND_THE_DATA)
    if rows * columns > limits.MAX_SHEET_CELLS:
        raise InputError(
            f"The sheet spans {rows:,} rows and {columns:,} columns, and at most {limits.MAX_SHEET_CELLS:,} cells "
            "of a workbook can be read. Save it as CSV."
        )


def _fill_merged(rows: list[list[Any]], merged: list[tuple[Place, Place]]) -> list[Finding]:
    """Downward only: across columns, a merged cell is a title or a group's name."""
    tall = [
        (top, last, left) for (top, left), (last, _) in merged if top < min(last, len(rows)) and left < len(rows[0])
    ]
    tall = [(top, last, left) for top, last, left in tall if rows[top][left] is not None]
    for top, last, left in tall:
        for row in rows[top + 1 : last + 1]:
            row[left] = rows[top][left]
    if not tall:
        return []
    return [Finding("merged_cells", f"A merged cell holds for all its rows. The sheet has {len(tall):,}.")]


def _apply_markup(rows: list[list[Any]], marked: Markup) -> list[Finding]:
    findings = []
    if hidden := [row for row in marked.hidden_rows if row < len(rows) and any(cell is not None for cell in rows[row])]:
        message = f"Rows that the sheet hides or filters out are read too: {name_rows(np.array(hidden))}."
        findings.append(Finding("hidden_rows", message))
    for row, column in marked.uncalculated:
        if row < len(rows) and column < len(rows[row]):
            rows[row][column] = "#N/A"
    if marked.uncalculated:
        where = name_rows(np.unique([row for row, _ in marked.uncalculated]))
        message = (
            f"The sheet has {counted(len(marked.uncalculated), 'formula')} with no result, in {where}. They count as "
            "gaps. To have them calculated, open the file in a spreadsheet and save it."
        )
        findings.append(Finding("uncalculated", message))
    return findings


def _cells(column: tuple[object, ...]) -> Cells:
    stored = np.array([_stored(cell) for cell in column], object)
    return Cells(pa.chunked_array([pa.array([None if cell is None else str(cell) for cell in stored], TEXT)]), stored)


def _stored(cell: object) -> object:
    if type(cell) is float:
        return int(cell) if cell.is_integer() and abs(cell) < 2**63 else cell
    if type(cell) is datetime.date:
        return datetime.datetime.combine(cell, datetime.time())
    return None if cell == "" else cell
