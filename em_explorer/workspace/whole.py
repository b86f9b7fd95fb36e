"""The session's workspace as a whole: taking it as a `Project`, and putting one in its place."""

import streamlit as st

from em_explorer.workspace.dataset import Table, named_apart, own_datasets, set_dataset, tables
from em_explorer.workspace.entries import ENTRIES
from em_explorer.workspace.project import Project, StoredTable
from em_explorer.workspace.widget_state import note_controls

# What belongs to the visit, and not to the work.
_STAYING = ("browser-copy", "link-fault", "uploads-shown")


def most_bytes() -> int:
    """The limit on one visitor's files together."""
    return 2 * st.get_option("server.maxUploadSize") * 2**20


def awaited() -> list[StoredTable]:
    """Tables whose files were too large for the browser's copy. The visitor is asked for each."""
    return st.session_state.setdefault("awaited", [])


def drop_table(key: str) -> None:
    """With whatever the entries hold under its key, so that a project does not give it away."""
    tables().pop(key, None)
    for entry in as_project().entries.values():
        for holder in [entry, *entry.values()] if isinstance(entry, dict) else ():
            if isinstance(holder, dict):
                holder.pop(key, None)


def as_project() -> Project:
    note_controls()
    state = st.session_state
    held: list[Table | StoredTable] = [*tables().values()]
    for stored in awaited():
        held.insert(len(held) if stored.name == state.get("awaited-in-use") else 0, stored)
    return Project(held, {key: state[key] for key in list(ENTRIES) if key in state})


def adopt_project(project: Project) -> None:
    """The visitor's other tables stay in the menu."""
    state, before = st.session_state, as_project()
    others = [tables()[key] for key in own_datasets()]
    for key in state.keys() - set(_STAYING):
        del state[key]
    for key, value in project.entries.items():
        state[key] = before.entries.get(key, {}) | value if isinstance(value, dict) else value
    for table in project.tables:
        if isinstance(table, Table):
            set_dataset(table.dataset, table.opened)
        else:
            awaited().append(table)
        state["awaited-in-use"] = None if isinstance(table, Table) else table.name
    opened = dict(tables())
    for table in others:
        set_dataset(named_apart(table.dataset), table.opened)
    state["tables"] = {key: table for key, table in tables().items() if key not in opened} | opened
