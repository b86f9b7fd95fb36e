"""Text files: bytes to a grid."""

import codecs
import contextlib
import csv
import encodings
import io
import pkgutil
import re
from dataclasses import replace
from functools import cache, partial

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from em_core.data.reading.grid import CELL_BYTES, ROWS_AROUND_THE_DATA, TEXT, Cells, Grid, check_expansion, check_shape
from em_core.data.reading.options import ReadOptions
from em_core.data.reading.points import points_as_rows
from em_core.data.reading.separators import find_separator, split, usual_width
from em_core.errors import InputError

ENCODINGS = {
    "utf-8": "Unicode (UTF-8)",
    "utf-16": "Unicode (UTF-16)",
    "cp1252": "Western European (Windows)",
    "mac-roman": "Western European (Mac)",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "gb18030": "Chinese, simplified",
    "cp932": "Japanese",
    "cp949": "Korean",
}
_DETECTED = (*ENCODINGS, "ascii", "utf-8-sig", "utf-16-le", "utf-16-be", "utf-32")
_WESTERN_LEAD = 0.002
"""A lone £ or ° among digits moves chardet's confidence by less than this, and the commonest encoding then wins."""
_HEAD_BYTES = 2**19
_ASCII_EVIDENCE = 2**12
_BLOCK_BYTES = 2**22
_MARKUP = re.compile(r'(?i)\s*(?:(?:\[\s*)?\{\s*"[^"\n]*"\s*:|\[\s*\[|<(?:\?xml|!doctype|html|table)\b)')
_SPARE_SPACES = re.compile(rb'("[^"\r\n]*")|(?<![^\r\n]) +| +(?![^ \r\n])')


@cache
def all_encodings() -> dict[str, str]:
    """The common encodings by their descriptions, and then Python's other text codecs by their names."""
    names = set()
    for module in pkgutil.iter_modules(encodings.__path__):
        with contextlib.suppress(LookupError, UnicodeError):
            "a".encode(module.name)
            names.add(codecs.lookup(module.name).name)
    return ENCODINGS | {name: name for name in sorted(names - ENCODINGS.keys())}


def read_delimited(content: memoryview, options: ReadOptions) -> tuple[Grid, ReadOptions]:
    """The file's cells, and `options` with the encoding and separator that were used."""
    content, encoding = _as_utf8(content, options.encoding)
    head = _head(content)
    if len(content) == len(head) and not head.strip(",;\t\r\n "):
        raise InputError("The file is empty.")
    if points := points_as_rows(content, head):
        content, options = memoryview(points[0]), replace(options, separator=points[1])
        head = _head(content)
    if _MARKUP.match(head):
        raise InputError("This is JSON, HTML or XML, not a table of cells. Save it as CSV, Excel, ODS or Parquet.")
    separator = options.separator or find_separator(head)
    if separator == " ":
        content = memoryview(_SPARE_SPACES.sub(rb"\1", bytes(content).replace(b"\t", b" ")))
        head = _head(content)
    width, share = usual_width(split(head, separator))
    width = width if share > 0.1 else 1
    lines = _count(content, "\n" if "\n" in head else "\r") + (content[-1:] not in (b"\n", b"\r"))
    has_quotes = _count(content, '"') > 0
    check_shape(lines, width, ROWS_AROUND_THE_DATA)
    check_expansion(CELL_BYTES * lines * width, len(content))
    grid = _parse(content, separator, width, has_quotes)
    if has_quotes and len(grid) < lines:
        _check_quotes(content, separator)
    grid = replace(grid, blank_lines=partial(_blank_lines, content, separator))
    return grid, replace(options, encoding=encoding, separator=separator)


def _count(content: memoryview, character: str) -> int:
    pieces = np.array_split(np.frombuffer(content, np.uint8), len(content) // _HEAD_BYTES + 1)
    return sum(int(np.count_nonzero(piece == ord(character))) for piece in pieces)


def _blank_lines(content: memoryview, separator: str, rows: np.ndarray) -> np.ndarray:
    """Arrow reads a blank line just as it does a line of separators, so the lines are split once more."""
    mark = re.escape(separator).encode()
    if not re.search(rb'[\r\n][ "]*%b[ "%b]*[\r\n]' % (mark, mark), content):
        return rows
    lines = csv.reader(_as_lines(content), delimiter=separator)
    try:
        return np.intersect1d(rows, [row for row, cells in enumerate(lines) if len(cells) < 2]).astype(int)
    except csv.Error:
        return rows


def _as_lines(content: memoryview) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(content), "utf-8", newline="")


def _as_utf8(content: memoryview, encoding: str | None) -> tuple[memoryview, str]:
    is_ascii = np.frombuffer(content, np.uint8).max(initial=0) < 128
    evidence = bytes(content[:_ASCII_EVIDENCE] if is_ascii else content)
    encoding = (
        encoding
        or max(
            chardet.detect_all(evidence, ignore_threshold=True, max_bytes=len(evidence), include_encodings=_DETECTED),
            key=lambda guess: guess["confidence"] + _WESTERN_LEAD * (guess["encoding"] == "Windows-1252"),
        )["encoding"]
    )
    if encoding is None:
        raise InputError("This is not a table that can be read. Save it as CSV, Excel, ODS or Parquet.")
    try:
        name = codecs.lookup(encoding).name
        if not (is_ascii and name in ("ascii", "utf-8")):
            content = memoryview(str(content, name).removeprefix("\ufeff").encode())
    except (LookupError, UnicodeError):
        raise InputError(f"The file is not text in the encoding “{encoding}”. Choose another encoding.") from None
    return content, "utf-8" if name in ("ascii", "utf-8-sig") else name


def _head(content: memoryview) -> str:
    """The first lines, whole."""
    head = str(content[:_HEAD_BYTES], "utf-8", "ignore")
    end = max(head.rfind("\n"), head.rfind("\r"))
    return head[: end + 1] if len(content) > _HEAD_BYTES and end > 0 else head


def _parse(content: memoryview, separator: str, width: int, has_quotes: bool) -> Grid:
    names = [str(index) for index in range(width)]
    ragged: dict[int, str] = {}

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        ragged[row.number - 1] = row.text
        return "skip"

    def attempt(threaded: bool) -> pa.Table:
        # Arrow numbers the rows only on one thread, and no line may be longer than a block.
        block = max(_BLOCK_BYTES, width * 2**14) if threaded else len(content) + 1
        return arrow_csv.read_csv(
            pa.py_buffer(content),
            arrow_csv.ReadOptions(use_threads=threaded, column_names=names, block_size=block),
            arrow_csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=has_quotes,
                ignore_empty_lines=False,
                invalid_row_handler=None if threaded else set_aside,
            ),
            arrow_csv.ConvertOptions(
                check_utf8=False, column_types=dict.fromkeys(names, TEXT), null_values=[""], strings_can_be_null=True
            ),
        )

    try:
        return Grid([Cells(column) for column in attempt(threaded=True).columns])
    except pa.ArrowInvalid:
        try:
            return _with_ragged_rows(attempt(threaded=False), ragged, separator, len(content))
        except (pa.ArrowInvalid, csv.Error):
            _check_quotes(content, separator)
            raise InputError("The file's lines cannot be split into cells. Check the separator.") from None


def _with_ragged_rows(table: pa.Table, ragged: dict[int, str], separator: str, size: int) -> Grid:
    """Put the lines that had too few or too many cells back in their places."""
    dialect = {"delimiter": separator, "skipinitialspace": separator != "\t"}
    records = [next(csv.reader(io.StringIO(text, newline=""), **dialect), []) for text in ragged.values()]  # type: ignore[arg-type]
    lengths = np.full(len(table) + len(records), table.num_columns)
    lengths[list(ragged)] = [len(record) for record in records]
    check_shape(len(lengths), int(lengths.max(initial=0)), ROWS_AROUND_THE_DATA)
    check_expansion(CELL_BYTES * len(lengths) * int(lengths.max(initial=0)), size)
    is_ragged = np.zeros(len(lengths), bool)
    is_ragged[list(ragged)] = True
    order = np.where(is_ragged, len(table) + is_ragged.cumsum(), (~is_ragged).cumsum()) - 1
    columns = []
    for index in range(lengths.max(initial=0)):
        regular = table.column(index).chunks if index < table.num_columns else [pa.nulls(len(table), TEXT)]
        further = pa.array([record[index] or None if index < len(record) else None for record in records], TEXT)
        columns.append(Cells(pc.take(pa.chunked_array([*regular, further]), order)))
    return Grid(columns, lengths)


def _check_quotes(content: memoryview, separator: str) -> None:
    """A quote that is never closed would swallow the rows after it."""
    reader = csv.reader(_as_lines(content), delimiter=separator, strict=True)
    while True:
        line = reader.line_num + 1
        try:
            next(reader)
        except StopIteration:
            return
        except csv.Error:
            if reader.line_num > line:
                raise InputError(
                    f'A quote (") opens a cell in line {line:,} and is not closed, so the lines after it would be '
                    "lost. Remove or close it."
                ) from None
