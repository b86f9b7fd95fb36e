"""A file or pasted text to a table."""

import hashlib
import os
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from mmap import ACCESS_COPY, mmap
from pathlib import Path
from typing import IO, Any, TypeVar

import numpy as np
import pandas as pd

from em_core import limits
from em_core.data.contents import Contents
from em_core.data.reading.delimited import read_delimited
from em_core.data.reading.empty_rows import empty_steps
from em_core.data.reading.grid import Cells, Grid, check_shape, check_size
from em_core.data.reading.header import distinct_names
from em_core.data.reading.layout import find_layout, name_rows
from em_core.data.reading.options import ReadOptions
from em_core.data.reading.totals import find_totals
from em_core.data.reading.typed_tables import Column, read_typed_table, typed_format
from em_core.data.reading.values import read_values
from em_core.data.reading.workbooks import is_workbook, read_workbook
from em_core.errors import InputError
from em_core.findings import Finding
from em_core.progress import SECONDS_BETWEEN_REPORTS, Progress, paced, portion
from em_core.wording import quoted

T = TypeVar("T")

_FINDING_CELLS = 0.5
WEIGHTY_FINDINGS = (
    *("stray_word", "mixed_column", "totals", "short_rows", "spellings", "decimal_point", "other_sheets", "limits"),
    *("lists", "hidden_rows", "uncalculated", "nested_columns"),
)
"""The kinds of finding that may call for a correction. The others only say what was understood."""


@dataclass(frozen=True)
class Reading:
    """A file's contents, the options they were in the end read with, and a workbook's sheets."""

    contents: Contents
    understood: ReadOptions
    sheets: tuple[str, ...] = ()


def read_table(source: str | os.PathLike[str] | bytes | IO[Any], **options: Any) -> pd.DataFrame:
    """Read CSV, TSV, text, Excel, ODS, Parquet, Stata, SPSS or SAS from a path, bytes or an open file.

    The keywords are those of `ReadOptions`. What the reader left out or changed is in the frame's
    `attrs["findings"]`, and is also a warning where it may call for a correction.
    """
    contents = read_contents(source, **options)
    for finding in contents.findings:
        if finding.kind in WEIGHTY_FINDINGS:
            warnings.warn(finding.message, stacklevel=2)
    contents.values.attrs["findings"] = [finding.message for finding in contents.findings]
    return contents.values


def read_contents(source: str | os.PathLike[str] | bytes | IO[Any], **options: Any) -> Contents:
    content = _bytes_of(source)
    if isinstance(content, str):
        content, options = content.encode(errors="replace"), options | {"encoding": "utf-8"}
    return _read(memoryview(content).cast("B"), ReadOptions(**options), paced(None)).contents


def read_file(content: bytes, options: ReadOptions | None = None, progress: Progress | None = None) -> Reading:
    """As `read_table`, but keeping the cells as they were written too."""
    reading = _read(memoryview(content), options or ReadOptions(), paced(progress))
    digest = hashlib.sha256(content)
    digest.update(repr(options).encode())
    return replace(reading, contents=replace(reading.contents, file_digest=digest.hexdigest()))


def _bytes_of(source: str | os.PathLike[str] | bytes | IO[Any]) -> bytes | str | mmap:
    if isinstance(source, bytes):
        return source
    return mapped_file(source) if isinstance(source, str | os.PathLike) else source.read(limits.MAX_FILE_BYTES + 1)


def mapped_file(path: str | os.PathLike[str]) -> bytes | mmap:
    try:
        with Path(path).open("rb") as file:
            check_size(size := Path(path).stat().st_size)
            # A private mapping, which network drives allow too.
            return mmap(file.fileno(), 0, access=ACCESS_COPY) if size else b""
    except OSError as error:
        raise InputError(f"The file {quoted(path, 200)} cannot be opened: {error.strerror}.") from None


def _read(content: memoryview, options: ReadOptions, progress: Progress) -> Reading:
    check_size(len(content))
    if not content:
        raise InputError("The file is empty.")
    later = portion(progress, _FINDING_CELLS, 1, "reading numbers and dates")
    if form := typed_format(content):
        return _from_columns(*_reporting(progress, read_typed_table, bytes(content), form), options, later)
    if not is_workbook(content):
        return _from_grid(*_reporting(progress, read_delimited, content, options), later)
    grid, understood, sheets, findings = _reporting(progress, read_workbook, bytes(content), options)
    reading = _from_grid(grid, understood, later)
    contents = replace(reading.contents, findings=(*findings, *reading.contents.findings))
    return Reading(contents, reading.understood, sheets)


def _reporting(progress: Progress, step: Callable[..., T], *arguments: Any) -> T:
    """Keep reporting, and so listening for a cancellation, during a library's long and silent step."""
    pool = ThreadPoolExecutor(1)
    future = pool.submit(step, *arguments)
    pool.shutdown(wait=False)
    ticks = 0
    while not wait([future], SECONDS_BETWEEN_REPORTS).done:
        ticks += 1
        progress(_FINDING_CELLS * ticks / (ticks + 20), "finding the cells")
    return future.result()


def _from_grid(grid: Grid, options: ReadOptions, progress: Progress) -> Reading:
    layout = find_layout(grid, options)
    values = read_values(layout.columns, layout.rows, options, progress)
    if options.totals != "keep" and (totals := find_totals(layout, values, options.totals == "drop")):
        message = f"The totals in {name_rows(layout.rows[totals])} are left out."
        layout = layout.without(totals, Finding("totals", message))
        values = read_values(layout.columns, layout.rows, options, progress)
    if values.question:
        raise values.question
    if len(steps := empty_steps(grid, layout, values.columns)):
        message = f"Empty rows are kept as gaps, in case the table is a series: {name_rows(steps)}."
        layout = layout.with_rows(grid, steps, Finding("empty_steps", message))
        values = read_values(layout.columns, layout.rows, options, progress)
    check_shape(len(layout.rows), len(layout.columns))
    written = {name: cells.written() for name, cells in layout.columns.items()}
    contents = _contents(written, values.columns, layout.findings + values.findings, options)
    decimal = values.options.decimal or ("," if options.separator == ";" else ".")
    return Reading(replace(contents, decimal=decimal), replace(values.options, header=layout.header))


def _from_columns(columns: list[Column], findings: list[Finding], options: ReadOptions, progress: Progress) -> Reading:
    if not columns or not len(columns[0].stored):
        raise InputError("The table has no rows of data.")
    named = dict(zip(distinct_names([column.name for column in columns]), columns, strict=True))
    text = {name: column.cells for name, column in named.items() if isinstance(column.cells, Cells)}
    values = read_values(text, np.arange(len(columns[0].stored)), options, progress)
    if values.question:
        raise values.question
    finished = {}
    for name, column in named.items():
        finished[name] = values.columns[name] if isinstance(column.cells, Cells) else column.cells
        if column.is_index and finished[name].dtype.kind in "if" and name not in options.types:
            finished[name] = column.stored.astype("str")
            findings.append(Finding("index", f"Column {quoted(name)} is pandas' index, so it is read as labels.", name))
    stored = {name: column.stored for name, column in named.items()}
    return Reading(_contents(stored, finished, findings + values.findings, options), values.options)


def _contents(
    written: dict[str, pd.Series], values: dict[str, pd.Series], findings: list[Finding], options: ReadOptions
) -> Contents:
    for name in options.types.keys() - values.keys():
        raise InputError(f"A type is given for column {quoted(name)}, but the table has no such column.")
    return Contents(pd.DataFrame(written, copy=False), pd.DataFrame(values, copy=False), tuple(findings))
