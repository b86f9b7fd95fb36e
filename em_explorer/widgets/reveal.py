"""Landing a link or a button on something that may be out of view."""

from uuid import uuid4

import streamlit as st

from em_explorer.server.component import mount


def reveal(key: str) -> None:
    """Before a rerun or a switch of page: have the element with this key scroll into view."""
    st.session_state["revealed"] = {"key": key, "link": uuid4().hex}


def scroll_if_revealed(key: str) -> None:
    """Call it once the element with this key has been filled."""
    wanted = st.session_state.get("revealed")
    if wanted and wanted["key"] == key:
        mount("reveal.js", wanted, key="reveal", height=1)
