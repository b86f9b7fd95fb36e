"""A model as a versioned JSON file. Loading one runs no code from it."""

import hashlib
import json
import os
from pathlib import Path
from typing import IO, Any

from em_core import limits
from em_core.errors import InputError
from em_core.models.fitted import Fitted
from em_core.segments.segmentation import Segmentation, segment
from em_core.wording import quoted
from em_core.writing.files import write_file
from em_core.writing.model_document import from_document, to_document

FORMAT, VERSION = "em-explorer-model", 2  # version 1 is a part of it
MOST_BRACKETS = 1_000_000  # a parsed list takes some 30 times the room of its text; the largest model has 25,000
_NOT_A_MODEL = "This is not a model saved by EM Explorer."


def save_model(model: Fitted, path: str | os.PathLike[str] | None = None) -> bytes:
    """The model as JSON, which is also written to `path` if one is given. It holds no rows of the data."""
    saved = segment(model)
    try:
        document = {"format": FORMAT, "version": VERSION, **to_document(saved)}
        entries = (document | {"checksum": _checksum(document)}).items()
        lines = [f' "{key}": {json.dumps(value, ensure_ascii=False, allow_nan=False)}' for key, value in entries]
        content = ("{\n" + ",\n".join(lines) + "\n}\n").encode()
    except ValueError:
        raise InputError("The model cannot be saved, because a category is infinite or a name is not text.") from None
    _check_size(len(content))
    if path is not None:
        write_file(path, content)
    return content


def load_model(source: str | os.PathLike[str] | bytes | IO[bytes]) -> Segmentation:
    """Read a saved model from a path, bytes or an open file."""
    document = _parsed(_bytes_of(source))
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(_NOT_A_MODEL)
    version = document.get("version")
    if type(version) is int and version > VERSION:
        raise InputError("The model was saved by a newer EM Explorer. Update this one to open it.")
    try:
        if type(version) is not int or version < 1:
            raise InputError("It has no version.")
        if "checksum" in document and document.pop("checksum") != _checksum(document):
            raise InputError("Its contents have changed since it was saved.")
        return from_document({key: value for key, value in document.items() if key not in ("format", "version")})
    except (ValueError, RecursionError) as error:
        cause = error if isinstance(error, InputError) else "It cannot be read."
        raise InputError(f"The model file is damaged. {cause}") from None


def _bytes_of(source: str | os.PathLike[str] | bytes | IO[bytes]) -> bytes:
    if isinstance(source, str | os.PathLike):
        try:
            with Path(source).open("rb") as file:
                return _bytes_of(file)
        except OSError as error:
            raise InputError(f"The file {quoted(source, 200)} cannot be opened: {error.strerror}.") from None
    content = source if isinstance(source, bytes) else source.read(limits.MAX_MODEL_BYTES + 1)
    _check_size(len(content))
    return content.encode(errors="replace") if isinstance(content, str) else content


def _check_size(size: int) -> None:
    if size > limits.MAX_MODEL_BYTES:
        raise InputError(f"A saved model may be at most {limits.MAX_MODEL_BYTES / 2**20:.0f} MB, and this is larger.")


def _parsed(content: bytes) -> Any:
    if content.count(b"[") + content.count(b"{") > MOST_BRACKETS:
        raise InputError(_NOT_A_MODEL)
    try:
        return json.loads(content)
    except (ValueError, RecursionError):
        damaged = "The model file is damaged. It is cut short, or is no longer valid JSON."
        raise InputError(damaged if FORMAT.encode() in content[:200] else _NOT_A_MODEL) from None


def _checksum(document: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(document, sort_keys=True, separators=(",", ":")).encode()).hexdigest()
