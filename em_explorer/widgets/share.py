"""Opening the link that a visitor arrives by, and keeping the address bar a link to what is on show."""

from collections.abc import Callable, Collection

import streamlit as st

from em_core.errors import InputError
from em_explorer.server.component import mount
from em_explorer.text import markdown_text
from em_explorer.workspace.dataset import current_dataset, named_apart, set_dataset
from em_explorer.workspace.links import Link, read_link, write_link


def open_link(adopt: Callable[[Link], None], extras: Collection[str] = ()) -> None:
    """At the top of a page: hand the link of a new visit to `adopt`, or say why it cannot be opened.

    `adopt` raises `InputError` before it changes anything, and calls `adopt_data`.
    """
    state = st.session_state
    if "link-fault" not in state:
        state["link-fault"] = None
        try:
            if link := read_link(st.query_params.to_dict(), extras):
                adopt(link)
        except InputError as error:
            state["link-fault"] = str(error)
    place = st.empty()
    if fault := state["link-fault"]:
        with place.container(horizontal=True, vertical_alignment="center", wrap=False):
            words = f"**This link cannot be opened, so the page shows its defaults.** {markdown_text(fault[:300])}"
            st.warning(words, icon=":material/link_off:")
            st.button("Dismiss", on_click=lambda: state.update({"link-fault": None}))


def pass_over_link() -> None:
    """The address is one that the app wrote for work that has since been restored or replaced."""
    st.session_state["link-fault"] = None


def adopt_data(link: Link) -> None:
    """A link to the page's opening example is no choice of data, so the other pages keep theirs."""
    if link.dataset and link.dataset.digest != current_dataset().digest:
        set_dataset(named_apart(link.dataset))


def share_button(link: Link, is_home: bool = False) -> None:
    """A button that shows the link, which the address bar holds too. `is_home` is for the page at the root."""
    with st.popover("Share", icon=":material/link:", key="share"), st.container(width=430):
        try:
            query = "?" + write_link(link)
        except InputError as error:
            query = ""
            st.markdown(markdown_text(error))
        else:
            st.markdown("This link reopens what is on show. So does the address bar.")
            # Streamlit leaves off the root's slash, without which a proxy's path is not taken for a folder.
            page = (st.context.url or "").rstrip("/") + "/" * is_home
            st.code(page + query, language=None, wrap_lines=len(query) < 140)
            st.caption("It names the preset or sample, the seed, the settings and the start. It never holds your data.")
    # Streamlit's own query parameters would add a step to the browser's history for every change of a control.
    mount("address.js", {"query": query}, key="address", height=1)
