"""The player on a page: any panels under one set of controls and one clock."""

import hashlib
from typing import Any

import streamlit as st

from em_explorer.pictures.panel import Layout, Panel, arranged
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
    panels: list[Panel] = []
    arrangement = arranged(layout, panels)
    identity = hashlib.sha256(repr(run).encode()).hexdigest()[:16]
    last = max(panel.last for panel in panels)
    st.session_state[f"{key}-timeline"] = (identity, last)
    timeline = {"run": identity, "last": last, "autoplay": autoplay, "beginAt": begin_at, "split": split}
    _mount(key, arrangement, panels, height, clock=key, timeline=timeline)


def follow(player: str, key: str, layout: Layout, *, height: int) -> None:
    """Show panels without controls, in step with the player whose key is `player`."""
    panels: list[Panel] = []
    _mount(key, arranged(layout, panels), panels, height, clock=player, timeline=None)


def resting_iteration(player: str) -> int:
    """The iteration at which the player last stood still, or 0. While this is on the page, each pause reruns it."""
    key = f"{player}-resting"
    known = st.session_state.get(key, {}).get("place")
    mount("player/resting.js", {"clock": player, "known": known}, key=key, height=1, on_place_change=lambda: None)
    identity, last = st.session_state.get(f"{player}-timeline", (None, 0))
    return min(max(int(known["iteration"]), 0), last) if known and known["run"] == identity else 0


def _mount(key: str, arrangement: Any, panels: list[Panel], height: int | str, **clockwork: Any) -> None:
    def pass_on() -> None:
        event = st.session_state[key].get("event")
        if event and event["panel"] < len(panels) and (listener := panels[event["panel"]].on_event):
            listener(event["value"])

    described = [{"kind": panel.kind, "title": panel.title, "packed": panel.packed} for panel in panels]
    data = {"key": key, "layout": arrangement, "panels": described, **clockwork}
    # A length, unlike a number, leaves the player free to grow when its panels stack.
    length = f"{height}px" if isinstance(height, int) else height
    mount("player/stage.js", data, key=key, height=length, on_event_change=pass_on)
