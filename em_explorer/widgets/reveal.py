"""Landing a link or a button on something that may be out of view, or has been watched before."""

from uuid import uuid4

import streamlit as st

from em_explorer.server.component import run_script
from em_explorer.widgets.player import replay


def reveal(key: str | None) -> None:
    """Before a rerun: have the element with this key, or else the top of the page, scroll into view."""
    st.session_state["revealed"] = {"key": key, "link": uuid4().hex}


def go_to(page: str, lands_on: str | None = None) -> None:
    """Open this file of `pages/` with its player at the start. Call it from the body of a page."""
    replay()
    reveal(lands_on)
    st.switch_page(f"pages/{page}.py")


def scroll_to_revealed() -> None:
    with st.container(key="reveal-place"):
        run_script("menu.js", {}, key="close-the-menu")
        if wanted := st.session_state.get("revealed"):
            run_script("reveal.js", wanted, key="reveal")
