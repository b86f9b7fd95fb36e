"""The controls that change the visitor's data set."""

from collections.abc import Callable, Collection
from typing import Any
from uuid import uuid4

import streamlit as st

from em_core.data import PRESETS, SAMPLES, Dataset, own_dataset
from em_core.errors import InputError
from em_core.wording import counted
from em_explorer.messages import input_errors, show_error
from em_explorer.text import markdown_text
from em_explorer.widgets.families import family_menus
from em_explorer.widgets.upload import OWN, file_input, held_upload, hold_upload, open_table, paste_input
from em_explorer.workspace.browser_copy import browser_copy
from em_explorer.workspace.dataset import (
    as_bundled,
    check_room,
    current_dataset,
    current_table,
    named_apart,
    own_datasets,
    set_dataset,
    source_key,
    switch_source,
    table_from,
    tables,
)
from em_explorer.workspace.uploads import Opened
from em_explorer.workspace.whole import most_bytes
from em_explorer.workspace.widget_state import showing


def source_pills(label: str, names: dict[str, str]) -> str | None:
    """Some of the sources, by key, as buttons. Returns the key of the one in use, if it is among them."""

    def switch() -> None:
        if chosen := st.session_state[f"data-{label}"]:
            switch_source(chosen)
        else:  # pressing the one in use again starts it afresh
            set_dataset(as_bundled(key))

    recipe = current_dataset().recipe or {}
    key = recipe.get("preset") or recipe.get("sample") or ""
    st.session_state[f"data-{label}"] = key if key in names else None
    words = {key: markdown_text(name) for key, name in names.items()}
    details: dict[str, Any] = {"key": f"data-{label}", "on_change": switch, "label_visibility": "collapsed"}
    return st.pills(label, list(names), format_func=words.__getitem__, wrap=True, **details)


def source_picker(
    source_menu: Callable[[], None] | None = None, column_menu: Callable[[], None] | None = None
) -> Dataset:
    """A menu of sources, and a button that opens upload, paste and the choice of columns.

    Returns the data set. A new file is read in here, so call this before anything that depends on the data. A page
    with sources of its own passes the functions that draw its two menus.
    """
    row = st.container(horizontal=True, vertical_alignment="bottom", gap="small", wrap=False)
    menu = row.container()
    with row.popover("Upload, columns", key="data_popover"), st.container(width=430):
        upload, paste = st.tabs(["Upload", "Paste"])
        with upload:
            file_input(OWN)
        with paste:
            paste_input(OWN)
        columns = st.container()
        is_settled = open_own_table()
        with columns:
            if column_menu:
                column_menu()
            elif is_settled:
                choose_columns()
                family_menus("data-family")
    with menu:
        (source_menu or _source_menu)()
    if not is_settled and (waiting := held_upload(OWN)):
        st.caption(f":orange[{markdown_text(waiting.name)} is not in use yet. See “Upload, columns”.]")
    say_if_too_large()
    return current_dataset()


def open_own_table() -> bool:
    """Read a new upload, paste or correction, and make it the data set. False while a question or an error is open."""
    upload, in_use = held_upload(OWN), current_table().opened
    earlier = upload and table_from(upload.identity)
    if upload is None or (earlier and earlier.opened and earlier.opened.upload.inputs == upload.inputs):
        # Nothing is new, so what is shown and corrected is the file of the table in use.
        if not (upload and in_use and upload.inputs == in_use.upload.inputs):
            hold_upload(OWN, in_use.upload if in_use else None)
        open_table(OWN)
        return True
    if opened := open_table(OWN):
        with input_errors():
            _add_table(opened, earlier.dataset if earlier else None)
            return True
    label = "Go back to the last reading" if earlier else "Discard it"
    st.button(label, key="own-discard", on_click=hold_upload, args=(OWN, None))
    return False


def _add_table(opened: Opened, earlier: Dataset | None) -> None:
    """`earlier` is the same upload under other corrections."""
    upload = opened.upload
    others = [table.opened for table in tables().values() if table.opened and table.dataset is not earlier]
    check_room([opened, *others])
    if sum(len(each.upload.content) for each in (opened, *others)) > most_bytes():
        raise InputError(f"Your files may hold {most_bytes() // 2**20:,} MB together. Remove one under “Project”.")
    name = earlier.name if earlier else upload.name
    dataset = own_dataset(name, opened.contents, upload.file_name, upload.options.given(), earlier)
    if earlier is None:
        dataset = named_apart(dataset)
        # The same file again keeps what was chosen for it.
        dataset = own_datasets().get(source_key(dataset), dataset)
    set_dataset(dataset, opened)


def say_if_too_large() -> None:
    opened = current_table().opened
    if opened and not browser_copy().holds(opened.upload.sha256):
        st.caption("This table is too large to keep in your browser. After a reload you will be asked for it again.")


def _source_menu() -> None:
    dataset = current_dataset()
    names = {key: own.name for key, own in own_datasets().items()}
    names |= {key: source.name for key, source in (PRESETS | SAMPLES).items()}
    st.selectbox(
        "Data",
        list(names),
        format_func=lambda key: names[key],
        on_change=lambda: switch_source(st.session_state["data_source"]),
        **showing("data_source", source_key(dataset)),
    )


def choose_columns(
    key: str = "data_columns",
    present: Callable[[], Dataset] = current_dataset,
    use: Callable[[Dataset], None] = set_dataset,
    without: Collection[str | None] = (),
) -> None:
    """The menu of the `present` data set's columns, `without` some. It hands a changed data set to `use`."""
    state, dataset = st.session_state, present()
    # The menu may be emptied on the way to another choice, so it is reset only when the data changes elsewhere.
    # It then takes a new key: inside a closed popover, the browser would go on sending the old choice.
    if state.get(f"{key}_of") != dataset.digest or state.get(f"{key}_menu") not in state:
        state[f"{key}_menu"] = f"{key}-{uuid4().hex}"
    offered = [
        str(name)
        for name, dtype in dataset.values.dtypes.items()
        if dtype.kind != "M" and name not in (dataset.weight_column, *without)
    ]
    used = [name for name in dataset.columns if name in offered]
    chosen = st.multiselect(
        "Columns", offered, used, key=state[f"{key}_menu"], placeholder="Choose the columns to model"
    )
    try:
        if chosen and tuple(chosen) != dataset.columns:
            use(dataset.choose(chosen))
    except InputError as error:
        show_error(error)
    if not chosen:
        st.caption(f"Until you choose, the last {counted(len(dataset.columns), 'column')} chosen stay in use.")
    state[f"{key}_of"] = present().digest
