"""A table's cells, both as they were written and as they are understood."""

import hashlib
from dataclasses import dataclass

import pandas as pd
import pyarrow as pa

from em_core.caching import cached_property
from em_core.findings import Finding


@dataclass(frozen=True, eq=False)
class Contents:
    """Two frames with the same rows and columns, and what the reader has to say about them.

    `written` holds each cell as its source did (from a text file, as text), for export. `values` holds numbers,
    dates and text, with NaN for a gap or for a stray word among numbers. `decimal` is the mark that goes with
    `written`.
    """

    written: pd.DataFrame
    values: pd.DataFrame
    findings: tuple[Finding, ...] = ()
    file_digest: str = ""
    decimal: str = "."

    @cached_property
    def digest(self) -> str:
        """A hash of every name and every cell. That of the file they came from serves, and is much quicker."""
        if self.file_digest:
            return self.file_digest
        digest = hashlib.sha256()
        for frame in (self.values, self.written):
            for name, column in frame.items():
                digest.update(repr((name, str(column.dtype), len(column))).encode())
                cells = pa.chunked_array(pa.array(column.astype("str") if column.dtype == object else column))
                for chunk in cells.chunks:
                    digest.update(pa.record_batch([chunk], ["cells"]).serialize())
        return digest.hexdigest()
