"""All the columns to values, under one decimal mark and one order of day and month where a column cannot tell."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa

from em_core.data.reading.column import TextColumn
from em_core.data.reading.grid import Cells
from em_core.data.reading.number_column import NumberColumn
from em_core.data.reading.options import AmbiguousInput, ReadOptions
from em_core.data.reading.typed_columns import column_reader
from em_core.findings import Finding
from em_core.progress import Progress
from em_core.threads import MOST_THREADS
from em_core.wording import quoted

T = TypeVar("T")


@dataclass(frozen=True)
class Values:
    """`words` are each column's different cells, apart from bare numbers.

    `options` has gained the decimal mark and the date order that the columns share. `question` is still open.
    """

    columns: dict[str, pd.Series]
    words: dict[str, pa.Array]
    findings: list[Finding]
    options: ReadOptions
    question: AmbiguousInput | None


def read_values(columns: dict[str, Cells], rows: np.ndarray, options: ReadOptions, progress: Progress) -> Values:
    def prepare(name: str) -> TextColumn:
        return column_reader(name, columns[name], rows, options)

    def read(reader: TextColumn) -> pd.Series:
        own_order = day_first if reader.day_first is None or options.day_first is not None else reader.day_first
        return reader.read(options.decimal or reader.decimal or decimal or ".", bool(own_order))

    pool = ThreadPoolExecutor(MOST_THREADS if len(rows) > 10_000 else 1)
    try:
        readers, values = [], {}
        for reader in pool.map(prepare, columns):
            readers.append(reader)
            progress(0.8 * len(readers) / len(columns), "reading numbers and dates")
        decimal = options.decimal or _agreed(reader.decimal for reader in readers)
        decimal = decimal or _agreed(reader.decimal or reader.likely_decimal for reader in readers)
        day_first = _agreed(reader.day_first for reader in readers) if options.day_first is None else options.day_first
        for name, series in zip(columns, pool.map(read, readers), strict=True):
            values[name] = series
            progress(0.8 + 0.2 * len(values) / len(columns), "reading numbers and dates")
    finally:
        pool.shutdown(cancel_futures=True)
    findings = [finding for reader in readers for finding in reader.findings]
    question = None if decimal else _about_the_decimal_mark(readers, options.separator, findings)
    question = question or (_about_the_year(readers) if options.day_first is None else None)
    question = question or (_about_the_date_order(readers) if day_first is None else None)
    words = {reader.name: reader.words for reader in readers}
    return Values(values, words, findings, replace(options, decimal=decimal, day_first=day_first), question)


def _agreed(proofs: Iterable[T | None]) -> T | None:
    distinct = {proof for proof in proofs if proof is not None}
    return distinct.pop() if len(distinct) == 1 else None


def _about_the_decimal_mark(
    readers: list[TextColumn], separator: str | None, findings: list[Finding]
) -> AmbiguousInput | None:
    decimal_commas = any(reader.decimal == "," for reader in readers)
    for reader in readers:
        if reader.doubtful_list is not None:
            question = f"Column {quoted(reader.name)} has cells such as {quoted(reader.doubtful_list)}. What are they?"
            return AmbiguousInput(question, "decimal", {"Lists of choices": ".", "Numbers with a decimal comma": ","})
        if (cell := reader.doubtful_number) is None or not isinstance(reader, NumberColumn):
            continue
        where = f"Column {quoted(reader.name)} has numbers such as {quoted(cell)}"
        if "," in cell or decimal_commas or separator == ";" or (separator != "," and reader.has_bare_hundreds):
            mark, word, other = (",", "comma", ".") if "," in cell else (".", "point", ",")
            question = f"{where}. Does the {word} mark decimals or thousands?"
            return AmbiguousInput(question, "decimal", {"Decimals": mark, "Thousands": other})
        if separator != ",":
            findings.append(Finding("decimal_point", f"{where}. The point is read as a decimal point.", reader.name))
    return None


def _about_the_year(readers: list[TextColumn]) -> AmbiguousInput | None:
    for reader in readers:
        if reader.doubtful_year is not None:
            where = f"Column {quoted(reader.name)} has dates such as {quoted(reader.doubtful_year)}"
            question = f"{where}. Does the year come last or first?"
            return AmbiguousInput(question, "year_first", {"Year last": False, "Year first": True})
    return None


def _about_the_date_order(readers: list[TextColumn]) -> AmbiguousInput | None:
    for reader in readers:
        if reader.doubtful_date is not None:
            where = f"Column {quoted(reader.name)} has dates such as {quoted(reader.doubtful_date)}"
            question = f"{where}. Does the day or the month come first?"
            return AmbiguousInput(question, "day_first", {"Day first": True, "Month first": False})
    return None
