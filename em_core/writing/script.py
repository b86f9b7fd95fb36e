"""A short program that finds, exports and saves the same segments again."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

from em_core.data.dataset import Dataset

DATA_FILE = "data.csv"
"""What the script calls data that came from no file."""
LINE = 100


def script(dataset: Dataset, names: Sequence[str], arguments: Mapping[str, Any], stem: str) -> str:
    """`arguments` are the keywords of `find_segments` but its weights. Users' text enters only as Python literals."""
    source, options = [repr(dataset.file_name or DATA_FILE)], dataset.read_options if dataset.file_name else {}
    weighted = bool(dataset.weight_column)
    lines = [
        "import em_core as em",
        "",
        _call("table = em.read_table", source, options),
        *[f"weights = table.pop({dataset.weight_column!r})"] * weighted,
        _call("found = em.find_segments", ["table", *["weights=weights"] * weighted], arguments),
        _call("segments = em.segment", ["found"], {"names": list(names)}),
        "print(found.verdict)",
        "print(em.profile(segments).to_frame().to_string())",
        "",
        _call("em.export", ["segments", *source, repr(f"{stem}-segments.csv")], options),
        _call("em.save_model", ["segments", repr(f"{stem}-model.json")], {}),
    ]
    return "\n".join(lines) + "\n"


def _call(function: str, positional: list[str], keywords: Mapping[str, Any]) -> str:
    return _wrapped(f"{function}(", [*positional, *(f"{name}={_literal(v)}" for name, v in keywords.items())], ")")


def _literal(value: Any) -> str:
    if isinstance(value, dict):
        return _wrapped("{", [f"{key!r}: {_literal(entry)}" for key, entry in value.items()], "}")
    return repr(value)


def _wrapped(opening: str, parts: list[str], closing: str) -> str:
    if len(line := opening + ", ".join(parts) + closing) <= LINE:
        return line
    return "\n".join([opening, *(textwrap.indent(f"{part},", "    ") for part in parts), closing])
