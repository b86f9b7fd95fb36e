"""A table to edit that keeps its place and its unfinished edits while they are being applied."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

import pandas as pd
import streamlit as st

from em_core.data import Dataset
from em_explorer.messages import input_errors
from em_explorer.workspace.dataset import current_dataset, set_dataset


@dataclass
class _Held:
    version: object
    base: pd.DataFrame
    applied: pd.DataFrame
    key: str = field(default_factory=lambda: f"editor-{uuid4().hex}")


def edit_table(
    name: str, table: pd.DataFrame, apply: Callable[[pd.DataFrame], None], version: Callable[[], object], **options: Any
) -> None:
    """Show `table` and `apply` each edit. `version()` changes whenever what the table describes does.

    Streamlit keeps edits as changes to the table it was first given, so that one stays until the version changes in
    some other way.
    """
    held: _Held | None = st.session_state.get(name)
    if held is None or held.version != version() or held.key not in st.session_state:
        held = st.session_state[name] = _Held(version(), table, table)
    edited = st.data_editor(held.base, key=held.key, **options)
    if not edited.equals(held.applied):
        with input_errors():
            apply(edited)
            held.version, held.applied = version(), edited


def edit_dataset(name: str, table: pd.DataFrame, apply: Callable[[pd.DataFrame], Dataset], **options: Any) -> None:
    """Show `table`, which describes the data set, and make `apply(edited table)` the data set after each edit."""
    options |= {"hide_index": True}
    edit_table(name, table, lambda edited: set_dataset(apply(edited)), lambda: current_dataset().digest, **options)
