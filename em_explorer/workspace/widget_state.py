"""Widgets whose values last: those that hold their own, and those that show one kept elsewhere."""

from typing import Any

import streamlit as st

from em_explorer.workspace.entries import keep

_Plain = bool | int | float | str | None
CONTROLS = keep("controls", dict[str, _Plain | list[_Plain]])


def kept(key: str, kind: type) -> dict[str, Any]:
    """The keywords of a widget whose value, a `kind` that JSON can carry, is part of the workspace."""
    restore_control(key, kind)
    return _lasting(key)


def restore_control(key: str, kind: type) -> None:
    """For tabs, which take only the key."""
    state = st.session_state
    value = state.setdefault(CONTROLS, {}).setdefault(key, None)
    if key not in state and type(value) is kind:
        state[key] = value


def reset_controls(*prefixes: str) -> None:
    """Put back to their defaults the widgets, and other entries of the session, whose keys begin so."""
    for held in (st.session_state, st.session_state.get(CONTROLS, {})):
        for key in [key for key in held if str(key).startswith(prefixes)]:
            del held[key]


def note_controls() -> None:
    state = st.session_state
    controls = state.setdefault(CONTROLS, {})
    controls.update({key: state[key] for key in controls if key in state})


def showing(key: str, value: Any) -> dict[str, Any]:
    """The keywords that make a widget show `value`."""
    # Writing an unchanged value would wipe out whatever the visitor has typed since. On another page, though, the
    # browser makes the widget anew, and must be told.
    state = st.session_state
    if state.get(key) != value or state.get(f"{key}-shown-at") != st.context.url:
        state[key], state[f"{key}-shown-at"] = value, st.context.url
    return _lasting(key)


def _lasting(key: str) -> dict[str, Any]:
    # Otherwise Streamlit would send the value once. A browser still fetching the widget's code can miss it, and would
    # then report the widget's default as the visitor's choice.
    return {"key": key, "persist_state": "session"}
