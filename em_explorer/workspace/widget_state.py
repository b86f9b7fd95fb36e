"""Widgets that show a value kept elsewhere."""

from typing import Any

import streamlit as st


def showing(key: str, value: Any) -> dict[str, Any]:
    """The keywords that make a widget show `value`."""
    # Writing an unchanged value would wipe out whatever the visitor has typed since.
    if st.session_state.get(key) != value:
        st.session_state[key] = value
    return kept(key)


def kept(key: str) -> dict[str, Any]:
    """The keywords of a widget whose value is not written on every run.

    Streamlit would send that value once. A browser still fetching the widget's code can miss it, and would then
    report the widget's default as the visitor's choice.
    """
    return {"key": key, "persist_state": "session"}
