"""The program that `unpacking` runs: each format's library call. To start quickly, it imports nothing of ours."""

import io
import pickle
import re
import sys
from typing import Any

_FEWEST_NUMBERS_IN_A_TABLE = 10
_LIKE_A_NUMBER = re.compile(r"\W{0,2}\d[\d.,' ]*\W{0,3}")


def workbook(content: bytes, wanted: str | None) -> tuple[tuple[str, ...], str | None, list[list[Any]], list[Any]]:
    """The sheets' names, and one sheet's name, rows and merged ranges. Cover sheets and notes are passed over."""
    from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    listed = sorted(book.sheets_metadata, key=lambda sheet: sheet.visible != SheetVisibleEnum.Visible)
    names = tuple(sheet.name for sheet in listed if sheet.typ == SheetTypeEnum.WorkSheet)
    has_merges = b"application/vnd.oasis" not in content[:100] and b"META-INF/manifest.xml" not in content
    chosen = None
    for name in (name for name in names if wanted in (None, name)):
        sheet = book.get_sheet_by_name(name, load_merged_cells=has_merges)
        top = (str(cell) for row in sheet.to_python(nrows=200) for cell in row[:200])
        if sum(bool(_LIKE_A_NUMBER.fullmatch(cell)) for cell in top) >= _FEWEST_NUMBERS_IN_A_TABLE:
            chosen = sheet
            break
        if chosen is None or sheet.height * sheet.width > chosen.height * chosen.width:
            chosen = sheet
    if chosen is None:
        return names, None, [], []
    rows = chosen.to_python(skip_empty_area=False, preserve_errors=True, empty_as_none=True)
    for row in (row for row in rows if not {CellError, str}.isdisjoint(map(type, row))):
        # Text that repeats is sent once.
        row[:] = [sys.intern(c) if type(c) is str else c.value if isinstance(c, CellError) else c for c in row]
    return names, chosen.name, rows, chosen.merged_cell_ranges if has_merges else []


def parquet(content: bytes) -> tuple[Any, list[str]]:
    """An Arrow table whose repeated text is still a dictionary, and the names of the nested columns, left unread."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    file = pq.ParquetFile(pa.BufferReader(content))
    nested = [field.name for field in file.schema_arrow if getattr(field.type, "storage_type", field.type).num_fields]
    groups = [file.metadata.row_group(index) for index in range(file.num_row_groups)]
    chunks = [group.column(index) for group in groups for index in range(group.num_columns)]
    flat = [name for name in file.schema_arrow.names if name not in nested]
    repeated = set(flat) - {chunk.path_in_schema for chunk in chunks if not chunk.has_dictionary_page}
    table = pq.ParquetFile(pa.BufferReader(content), read_dictionary=repeated).read(flat if nested else None)
    table.validate(full=True)
    return table, nested


def statistical(content: bytes, extension: str) -> tuple[dict[str, Any], dict[str, dict[Any, str]]]:
    """The columns of a Stata, SPSS or SAS file, with None for their missing codes, and their value labels."""
    import pyreadstat

    columns, details = getattr(pyreadstat, f"read_{extension}")(io.BytesIO(content), output_format="dict")
    return columns, details.variable_value_labels


if __name__ == "__main__":
    function, *arguments = pickle.load(sys.stdin.buffer)
    pickle.dump(globals()[function](*arguments), sys.stdout.buffer, pickle.HIGHEST_PROTOCOL)
