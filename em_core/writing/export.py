"""Writing a table out again with each row's segment."""

import io
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from em_core.data.contents import Contents
from em_core.data.reading.reader import read_contents
from em_core.errors import InputError
from em_core.models.fitted import Fitted
from em_core.progress import Progress, reporting, silent
from em_core.segments.finding import FoundSegments
from em_core.segments.scores import Scores
from em_core.segments.segmentation import segment
from em_core.writing.columns import ExportColumn, export_columns
from em_core.writing.delimited import write_csv
from em_core.writing.files import write_file
from em_core.writing.sheets import summary_sheets
from em_core.writing.workbook import write_workbook

KINDS = ("csv", "xlsx")


def export(
    model: Fitted,
    table: Any,
    path: str | os.PathLike[str],
    fill: bool = False,
    sequences: Any = None,
    order: Any = None,
    progress: Progress | None = None,
    **read_options: Any,
) -> Scores:
    """Score `table`, write its rows and columns with the model's after them to a .csv or .xlsx file, and return
    the scores.

    `table` is a DataFrame, or the path of a file to read with `read_options`, whose cells then stay as it wrote them.
    With `fill`, gaps in the modelled columns are filled in and marked.
    """
    if (kind := Path(path).suffix.lower().removeprefix(".")) not in KINDS:
        raise InputError("The export's name must end in .csv or .xlsx.")
    segmentation = segment(model)
    if isinstance(table, str | os.PathLike):
        contents = read_contents(table, **read_options)
    else:
        contents = Contents(frame := segmentation.as_table(table), frame)
    scores = segmentation.score(contents.values, sequences, order)
    write_file(path, exported(contents, scores, kind, fill, progress=progress))
    return scores


def exported(
    contents: Contents,
    scores: Scores,
    kind: str,
    fill: bool = False,
    extra: Mapping[str, Any] | None = None,
    progress: Progress | None = None,
) -> bytes:
    """The export's bytes. `kind` is one of `KINDS`, and `extra` holds further columns."""
    file = io.BytesIO()
    with reporting(progress) as report:
        columns, found = export_columns(contents, scores, fill, extra), scores.segmentation
        if kind == "csv":
            write_csv(columns, contents.decimal, file, report)
        else:
            write_workbook(columns, summary_sheets(found) if isinstance(found, FoundSegments) else {}, file, report)
    return file.getvalue()


def plain_csv(table: pd.DataFrame) -> bytes:
    """Any table as CSV, with every digit, and with its text kept from being read as formulas."""
    file = io.BytesIO()
    write_csv([ExportColumn(str(name), cells) for name, cells in table.items()], ".", file, silent)
    return file.getvalue()
