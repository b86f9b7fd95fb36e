"""The Starts page: how much the start decides where EM ends."""

import streamlit as st

from em_explorer.views.starts.basins import show_map
from em_explorer.views.starts.cures import show_cures
from em_explorer.views.starts.many import many_settings, show_many
from em_explorer.views.starts.plan import LINK_ENTRIES
from em_explorer.views.starts.race import show_race
from em_explorer.views.starts.state import Desk, adopt_link
from em_explorer.views.starts.ways_to_fail import show_failure
from em_explorer.widgets.layout import side_and_main
from em_explorer.widgets.share import open_link, share_button
from em_explorer.widgets.source_picker import source_picker
from em_explorer.workspace.dataset import current_dataset, open_on

# Each fills the side, the status line and the main area, and returns the link to what it shows.
VIEWS = {
    "race": ("Race", show_race),
    "many": ("Many starts", show_many),
    "map": ("Basin map", show_map),
    "cures": ("Cures", show_cures),
    "fail": ("Ways to fail", show_failure),
}

open_on("four_blobs")
open_link(adopt_link, LINK_ENTRIES)
left, right = side_and_main()
desk = Desk(current_dataset())

with left.container(key="starts-views-first"):
    st.segmented_control(
        "View",
        list(VIEWS),
        format_func=lambda key: VIEWS[key][0],
        required=True,
        label_visibility="collapsed",
        width="stretch",
        **desk.planned("view", desk.plan.view),
    )
view = desk.plan.view

side, more = left.container(key="starts-side"), left.container(horizontal=True, wrap=False, gap="xsmall")
if view != "fail":
    with side:
        desk = Desk(source_picker())
        desk.k()
    with more.popover("More settings", width="stretch"), st.container(width=330):
        if view == "many":
            many_settings(desk)
        desk.covariance(len(desk.dataset.columns))
        desk.thresholds()
        desk.cap()
        desk.prior()
        desk.accelerate()
        if view != "cures":
            desk.variant()
    with left:
        desk.unusual()

link = VIEWS[view][1](desk, side, right.container(key="starts-status", gap=None), right.container())
with more:
    share_button(link)
