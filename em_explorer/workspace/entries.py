"""The entries of the session that are the visitor's work, and so outlast it in their browser and in projects.

    NAMES = keep("segments-names", dict[str, tuple[str, ...]])      # once, at the top of a module
    st.session_state.setdefault(NAMES, {})[table] = names           # then as any other entry

Projects hold these keys and their types' fields, so neither may be renamed. A new key, or a new field with a default,
needs no new version of the format.
"""

from typing import Any

from pydantic import TypeAdapter

ENTRIES: dict[str, TypeAdapter[Any]] = {}


def keep(key: str, kind: Any) -> str:
    """`kind` is any type that pydantic can write as JSON and check, such as a dataclass."""
    ENTRIES[key] = TypeAdapter(kind)
    return key
