"""The stored form of a workspace, for the browser's copy and for project files. docs/projects.md describes it."""

import io
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal

import pandas as pd
from pydantic import BaseModel, Field, FiniteFloat, ValidationError

from em_core.data import AXES, Dataset, ReadOptions, from_origin, own_dataset, read_file, with_choices
from em_core.errors import InputError
from em_core.limits import MAX_K
from em_core.progress import Progress, portion
from em_explorer.workspace.dataset import NoRoom, Table, check_room
from em_explorer.workspace.entries import ENTRIES
from em_explorer.workspace.uploads import Opened, Upload

VERSION = 1
DESCRIPTION = "project.json"
Parts = Mapping[str, bytes]
"""The description, and each file under its SHA-256."""


class StoredFile(BaseModel):
    name: str | None
    sha256: str
    options: ReadOptions = ReadOptions()


class StoredTable(BaseModel):
    """The cells come from a `file`, from the `recipe` of a preset or sample, or from `points`."""

    name: str
    file: StoredFile | None = None
    recipe: dict[str, Any] | None = None
    points: Annotated[list[list[FiniteFloat]], Field(min_length=1)] | None = None
    k: Annotated[int, Field(ge=1, le=MAX_K)] = 2
    choices: dict[str, Any] = {}

    @classmethod
    def of(cls, table: Table) -> "StoredTable":
        dataset, source = table.dataset, dict[str, Any]()
        if upload := table.opened and table.opened.upload:
            source["file"] = StoredFile(name=upload.file_name, sha256=upload.sha256, options=upload.options)
        elif dataset.recipe:
            source["recipe"] = dataset.recipe
        else:
            source["points"] = dataset.contents.values.to_numpy().tolist()
        return cls(name=dataset.name, k=dataset.k, choices=dataset.choices, **source)

    def table(self, content: bytes, progress: Progress) -> Table:
        """`content` is that of the file, if there is one."""
        opened = None
        if file := self.file:
            reading = read_file(content, file.options, progress)
            opened = Opened(Upload(file.name, content, file.options, reading.sheets), reading)
            dataset = own_dataset(self.name, reading.contents, file.name, file.options.given())
        elif self.points:
            frame = pd.DataFrame(self.points, columns=AXES[: len(self.points[0])])
            dataset = Dataset.from_frame(self.name, frame, k=self.k)
        else:
            dataset = replace(from_origin(self.recipe), name=self.name)
        return Table(with_choices(dataset, self.choices), opened)


class Heading(BaseModel):
    format: Literal["em-explorer-project"]
    version: Annotated[int, Field(ge=1)]


class Description(Heading):
    tables: list[StoredTable] = []
    entries: dict[str, Any] = {}


@dataclass(frozen=True)
class Project:
    """The last of the `tables` is in use. One whose file is not among the parts is left as it was stored."""

    tables: list[Table | StoredTable]
    entries: dict[str, Any]

    def description(self) -> bytes:
        tables = [StoredTable.of(table) if isinstance(table, Table) else table for table in self.tables]
        entries = {key: ENTRIES[key].dump_python(value, mode="json") for key, value in sorted(self.entries.items())}
        described = Description(format="em-explorer-project", version=VERSION, tables=tables, entries=entries)
        return described.model_dump_json(indent=1).encode()

    def files(self) -> Parts:
        uploads = [table.opened.upload for table in self.tables if isinstance(table, Table) and table.opened]
        return {upload.sha256: upload.content for upload in uploads}


def read_project(parts: Parts, progress: Progress, held: Sequence[Table] = ()) -> Project:
    """Entries that this release does not know are passed over. Anything wrong raises `InputError`.

    Its tables must fit in memory beside those `held` already.
    """
    try:
        version = Heading.model_validate_json(parts.get(DESCRIPTION, b"")).version
    except ValidationError:
        raise InputError("This is not a project that EM Explorer saved.") from None
    if version > VERSION:
        raise InputError("This project comes from a newer EM Explorer. Upgrade to open it.")
    place, tables, entries = "its description", list[Table | StoredTable](), {}
    try:
        described = Description.model_validate_json(parts[DESCRIPTION])
        for key in described.entries.keys() & ENTRIES.keys():
            place = f"the entry “{key}”"
            entries[key] = ENTRIES[key].validate_python(described.entries[key])
        for at, stored in enumerate(described.tables):
            place, count = f"the table “{stored.name}”", len(described.tables)
            content = parts.get(stored.file.sha256) if stored.file else b""
            part = portion(progress, at / count, (at + 1) / count, stored.name)
            tables.append(stored if content is None else stored.table(content, part))
            check_room(table.opened for table in (*held, *tables) if isinstance(table, Table))
    except NoRoom:
        raise
    except (ValueError, LookupError) as error:
        cause = error.errors()[0]["msg"].removeprefix("Value error, ") if isinstance(error, ValidationError) else error
        raise InputError(f"The project is damaged in {place}. {str(cause).rstrip('.')}.") from None
    return Project(tables, entries)


def zipped(parts: Parts) -> bytes:
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in parts.items():
            # A ZipInfo has a fixed date, so that the same parts give the same bytes.
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, 1 if len(content) > 2**24 else 6)
    return buffer.getvalue()


def unzipped(content: bytes, most_bytes: int) -> dict[str, bytes]:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(member.file_size for member in archive.infolist()) <= most_bytes:
                return {name: archive.read(name) for name in archive.namelist()}
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError):
        raise InputError("This is not a project that EM Explorer saved, or it is damaged.") from None
    raise InputError(f"The project holds more than the {most_bytes // 2**20:,} MB that this server takes.")
