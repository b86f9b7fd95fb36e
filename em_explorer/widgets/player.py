"""The player on a page: any panels under one set of controls and one clock."""

import hashlib
from typing import Any

import streamlit as st

from em_explorer.pictures.page import player_page
from em_explorer.pictures.panel import Layout, panels_of, staged, timeline
from em_explorer.server.component import mount


def play(
    key: str,
    layout: Layout,
    *,
    run: object,
    height: int | str = 560,
    autoplay: bool = True,
    begin_at: int = 0,
    split: bool = False,
) -> None:
    """Show panels above the controls. It plays from `begin_at` whenever the `repr` of `run` changes.

    `height`, in pixels or as a CSS length, includes the controls. `split` opens with E and M apart. `key` must be the
    only one of its name in the app.
    """
    showing = st.session_state.get("showing", 0)
    identity = hashlib.sha256(repr((run, showing)).encode()).hexdigest()[:16]
    played = timeline(layout, identity, autoplay, begin_at, split) | {"showing": showing}
    st.session_state[f"{key}-timeline"] = (played["run"], played["last"])
    _mount(key, layout, height, clock=key, timeline=played)
    # Hidden, and pressed by the player's own Save dialog.
    st.download_button(
        "Web page",
        lambda: player_page(layout, key, split).html,
        "em-animation.html",
        "text/html",
        key=f"web-page-{key}",
        on_click="ignore",
    )


def replay() -> None:
    """Have each player, when it is next shown, begin as it does for a newcomer."""
    st.session_state["showing"] = st.session_state.get("showing", 0) + 1


def follow(player: str, key: str, layout: Layout, *, height: int) -> None:
    """Show panels without controls, in step with the player whose key is `player`."""
    _mount(key, layout, height, clock=player, timeline=None)


def resting_iteration(player: str) -> int:
    """The iteration at which the player last stood still, or 0. While this is on the page, each pause reruns it."""
    key = f"{player}-resting"
    known = st.session_state.get(key, {}).get("place")
    mount("player/resting.js", {"clock": player, "known": known}, key=key, height=1, on_place_change=lambda: None)
    identity, last = st.session_state.get(f"{player}-timeline", (None, 0))
    return min(max(int(known["iteration"]), 0), last) if known and known["run"] == identity else 0


def _mount(key: str, layout: Layout, height: int | str, **clockwork: Any) -> None:
    panels = panels_of(layout)

    def pass_on() -> None:
        event = st.session_state[key].get("event")
        if event and event["panel"] < len(panels) and (listener := panels[event["panel"]].on_event):
            listener(event["value"])

    # A length, unlike a number, leaves the player free to grow when its panels stack.
    length = f"{height}px" if isinstance(height, int) else height
    mount("player/stage.js", staged(key, layout) | clockwork, key=key, height=length, on_event_change=pass_on)
