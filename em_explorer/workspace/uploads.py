"""A file or pasted cells, as given and as read."""

import hashlib
from dataclasses import dataclass, field
from uuid import uuid4

from em_core.caching import cached_property
from em_core.data import Contents, Reading, ReadOptions


@dataclass(frozen=True, eq=False)
class Upload:
    """What the visitor gave, with their corrections. Pasted cells have no `file_name`."""

    file_name: str | None
    content: bytes = field(repr=False)
    options: ReadOptions = field(default_factory=ReadOptions)
    sheets: tuple[str, ...] = ()
    identity: str = field(default_factory=lambda: uuid4().hex)

    @property
    def name(self) -> str:
        return self.file_name or "Pasted table"

    @property
    def inputs(self) -> tuple[str, ReadOptions]:
        """What tells one reading from another."""
        return self.identity, self.options

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(self.content).hexdigest()


@dataclass(frozen=True, eq=False)
class Opened:
    """The same object on every rerun, until the file or a correction changes."""

    upload: Upload
    reading: Reading

    @property
    def contents(self) -> Contents:
        return self.reading.contents
