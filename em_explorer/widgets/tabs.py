"""Tabs of which only the open one is drawn."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from em_explorer.workspace.widget_state import restore_control


def show_open_tab(key: str, tabs: Mapping[str, Callable[..., None]], *arguments: Any) -> None:
    """Draw the tabs' labels, and call the open one's function with `arguments` inside it."""
    restore_control(key, str)
    for tab, show in zip(st.tabs(list(tabs), key=key, on_change="rerun"), tabs.values(), strict=True):
        if tab.open:
            with tab:
                show(*arguments)
