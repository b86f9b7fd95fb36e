"""Parquet, Stata, SPSS and SAS files, whose columns have names and types already."""

import contextlib
import re
import uuid
from typing import NamedTuple

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from em_core.data.reading.grid import CELL_BYTES, TEXT, Cells, check_expansion, check_shape
from em_core.data.reading.unpacking import unpack
from em_core.errors import InputError
from em_core.findings import Finding
from em_core.wording import first_few, quoted

_SIGNATURES = {
    "parquet": rb"PAR1[\x15\0]",
    "dta": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01",
    "sav": rb"\$FL[23]@",
    "sas7bdat": rb"\0{12}\xc2\xea\x81\x60",
    "xport": rb"HEADER RECORD\*{7}LIB",
}
_PROGRAMS = {"parquet": "Parquet", "dta": "Stata", "sav": "SPSS", "sas7bdat": "SAS", "xport": "SAS"}


class Column(NamedTuple):
    """`cells` is text to be read, or finished values. pandas' index labels the rows and measures nothing."""

    name: str
    stored: pd.Series
    cells: Cells | pd.Series
    is_index: bool


def typed_format(content: bytes | memoryview) -> str | None:
    return next((name for name, signature in _SIGNATURES.items() if re.match(signature, content)), None)


def read_typed_table(content: bytes, form: str) -> tuple[list[Column], list[Finding]]:
    damaged = f"The {_PROGRAMS[form]} file cannot be opened. It may be damaged or cut short."
    try:
        table, findings = _parquet(content, damaged) if form == "parquet" else _statistical(content, form, damaged)
        check_shape(*table.shape)
        check_expansion(sum(map(_expanded_bytes, table.columns)), len(content))
        by_pandas = table.schema.pandas_metadata or {}
        types = {entry["field_name"]: entry["numpy_type"] for entry in by_pandas.get("columns", ())}
        columns = []
        for name, column in zip(table.column_names, table.columns, strict=True):
            column = _plain(column, types.get(name, ""))
            stored = column.to_pandas(integer_object_nulls=True, date_as_object=False)
            is_index = name in by_pandas.get("index_columns", ())
            columns.append(
                Column(re.sub(r"^__index_level_\d+__$", "index", name), stored, _understood(column), is_index)
            )
        return columns, findings
    except InputError:
        raise
    except (pa.ArrowException, ValueError, OverflowError, KeyError, TypeError):
        raise InputError(damaged) from None


def _parquet(content: bytes, damaged: str) -> tuple[pa.Table, list[Finding]]:
    table, nested = unpack("parquet", content, damaged=damaged)
    message = f"Columns that hold lists or records are left out: {first_few(list(map(quoted, nested)), 5)}."
    if nested and not table.num_columns:
        raise InputError(f"{message} The table has no others.")
    return table, [Finding("nested_columns", message)] if nested else []


def _statistical(content: bytes, form: str, damaged: str) -> tuple[pa.Table, list[Finding]]:
    """A column's value labels replace its numbers only if every number has one: a scale may label just its ends."""
    given, labels = unpack("statistical", content, form, damaged=damaged)
    columns, labelled = {}, []
    for name, cells in given.items():
        columns[name] = column = pa.array(cells, from_pandas=True)
        codes = pc.unique(column).drop_null().to_pylist() if name in labels else []
        if codes and all(code in labels[name] for code in codes):
            words = pa.array([labels[name][code] for code in codes], TEXT)
            columns[name] = pa.DictionaryArray.from_arrays(pc.index_in(column, pa.array(codes, column.type)), words)
            labelled.append(quoted(name))
        elif pa.types.is_floating(column.type):
            with contextlib.suppress(pa.ArrowInvalid):  # SPSS and SAS store whole numbers as floats.
                columns[name] = column.cast(pa.int64())
    message = f"Value labels are read in place of the codes of {first_few(labelled, 5)}."
    return pa.table(columns), [Finding("value_labels", message)] if labelled else []


def _expanded_bytes(column: pa.ChunkedArray) -> int:
    if pa.types.is_dictionary(column.type) and not pa.types.is_primitive(column.type.value_type):
        lengths = (pc.binary_length(chunk.dictionary).take(chunk.indices) for chunk in column.chunks)
        return CELL_BYTES * len(column) + sum(pc.sum(part, min_count=0).as_py() for part in lengths)
    return CELL_BYTES * len(column) + column.nbytes


def _plain(column: pa.ChunkedArray, pandas_type: str) -> pa.ChunkedArray:
    """The column as numbers, dates or text."""
    if isinstance(column.type, pa.BaseExtensionType):
        column = pa.chunked_array([chunk.storage for chunk in column.chunks], column.type.storage_type)
    kind = column.type.value_type if pa.types.is_dictionary(column.type) else column.type
    if pandas_type.startswith("period["):
        ordinals = column.fill_null(pd.NaT.value).to_numpy()
        return pa.chunked_array([pd.PeriodIndex.from_ordinals(ordinals, freq=pandas_type[7:-1]).to_timestamp()])
    if pa.types.is_duration(kind):
        return pa.chunked_array([column.to_pandas().dt.total_seconds()])
    if "binary" in str(kind):
        parts = [pc.dictionary_encode(chunk) for chunk in column.chunks]
        texts = [pa.array(map(_as_text, part.dictionary.to_pylist()), TEXT).take(part.indices) for part in parts]
        return pa.chunked_array(texts, TEXT)
    if pa.types.is_dictionary(column.type):
        kind = TEXT if pa.types.is_string(kind) else kind
        return pa.chunked_array([part.dictionary.cast(kind).take(part.indices) for part in column.chunks], kind)
    return column


def _as_text(cell: bytes) -> str:
    with contextlib.suppress(UnicodeError):
        if (text := cell.decode()).isprintable():
            return text
    return str(uuid.UUID(bytes=cell)) if len(cell) == 16 else f"0x{cell.hex()}"


def _understood(column: pa.ChunkedArray) -> Cells | pd.Series:
    if pa.types.is_floating(column.type) or pa.types.is_decimal(column.type):
        return column.cast(pa.float64()).to_pandas()
    if pa.types.is_timestamp(column.type):
        return column.cast(pa.timestamp("us"), safe=False).to_pandas()
    return Cells(pc.cast(column, TEXT))
