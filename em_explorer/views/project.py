"""What stands before every page: the workspace coming back from the browser, and the Project menu."""

import hashlib
import pkgutil
from collections.abc import Sequence
from importlib import import_module
from uuid import uuid4

import streamlit as st

from em_core.progress import Progress
from em_core.wording import counted
from em_explorer import views
from em_explorer.messages import show_error
from em_explorer.text import markdown_text
from em_explorer.widgets.downloads import download_button, file_stem
from em_explorer.widgets.share import pass_over_link
from em_explorer.widgets.upload import remove_table
from em_explorer.workspace.browser_copy import browser_copy
from em_explorer.workspace.dataset import Table, current_dataset, own_datasets, set_dataset, source_key, tables
from em_explorer.workspace.project import DESCRIPTION, Parts, Project, StoredTable, read_project, unzipped, zipped
from em_explorer.workspace.whole import adopt_project, as_project, awaited, most_bytes
from em_explorer.workspace.work import compute, forget


def open_workspace() -> bool:
    """False while the page must wait: for the browser's copy, or for a file that was too large for it."""
    copy, limit = browser_copy(), most_bytes()
    copy.begin_page()
    with st.container(key="workspace-opening"):
        if copy.found is None:
            return False
        if copy.found:
            project = compute(
                "project", None, lambda p: read_declared(copy.found_parts(limit), p), "Bringing back your work"
            )
            if project is None:
                st.button("Start afresh, without my earlier work", on_click=copy.open)
                return False
            adopt_project(project)
            if copy.is_return:
                pass_over_link()
        if not copy.is_open:
            copy.open()
        copy.update()
        for stored in list(awaited()):
            _ask_for(stored)
    return not awaited()


def read_declared(parts: Parts, progress: Progress, held: Sequence[Table] = ()) -> Project:
    """As `read_project`, once every view has declared the entries that it keeps."""
    for module in pkgutil.walk_packages(views.__path__, f"{views.__name__}."):
        import_module(module.name)
    return read_project(parts, progress, held)


def _ask_for(stored: StoredTable) -> None:
    assert stored.file
    name, key, state = markdown_text(stored.name), f"awaited-{stored.name}", st.session_state
    with st.container(width=620):
        st.subheader(f"Give “{name}” again", anchor=False)
        st.markdown("It was too large to keep in your browser. Your columns, settings and names are waiting for it.")
        file = st.file_uploader("The same file", key=key)
        if file and hashlib.sha256(content := file.getvalue()).hexdigest() != stored.file.sha256:
            show_error(f"“{file.name}” is another file, or has changed since. To use it, carry on and upload it anew.")
        elif file and (table := compute(key, None, lambda progress: stored.table(content, progress), "Reading")):
            awaited().remove(stored)
            if stored.name == state["awaited-in-use"]:
                set_dataset(table.dataset, table.opened)
            else:
                state["tables"] = {source_key(table.dataset): table} | tables()
            forget(key)
            st.rerun()
        st.button("Carry on without it", key=f"{key}-drop", on_click=awaited().remove, args=(stored,))


def project_menu() -> None:
    menu = st.container(key="project").popover(
        "Project", icon=":material/folder_open:", type="tertiary", key="project-menu", on_change="rerun"
    )
    if not menu.open:
        return
    with menu, st.container(width=380, key="project-contents"):
        st.caption("Your work stays in this tab through a reload, and goes when you close it. A project keeps it.")
        _own_tables()
        project = as_project()
        parts = {DESCRIPTION: project.description(), **project.files()}
        download_button(
            "Save the project",
            lambda _: zipped(parts),
            f"{file_stem(current_dataset().name)}.emproject",
            parts[DESCRIPTION],
            "project-save",
            type="primary",
        )
        st.caption("The file holds your tables, with all their rows, and your settings, starts and names.")
        _project_box()


def _own_tables() -> None:
    for key, dataset in own_datasets().items():
        with st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="center", wrap=False):
            rows = counted(len(dataset.table), "row")
            st.markdown(f"**{markdown_text(dataset.name)}** · {rows}", width="content")
            st.button("Remove", key=f"remove-{key}", type="tertiary", on_click=remove_table, args=(key,))


def _project_box() -> None:
    # A new key empties the box once its project is open.
    key, limit = st.session_state.setdefault("project-box", uuid4().hex), most_bytes()
    if file := st.file_uploader("Open a project", key=key):
        held = list(tables().values())
        project = compute(
            "project", file.file_id, lambda p: read_declared(unzipped(file.getvalue(), limit), p, held), "Opening"
        )
        if project:
            adopt_project(project)
            pass_over_link()
            st.session_state["project-menu"] = False
            st.rerun()
