"""k-means and EM from the same start, side by side."""

import numpy as np
import streamlit as st

from em_core.lessons.k_means import CLUSTERS, clusters
from em_explorer.views.learn.k_means_views import AFTER, FIXED, FREE, STARTS, Contest, contest_view
from em_explorer.views.learn.text import headline, learn_style, prose
from em_explorer.widgets import player
from em_explorer.widgets.terms import meaning
from em_explorer.workspace.widget_state import kept
from em_explorer.workspace.work import compute

SPREADS = (3.0, 2.0, 1.5, 1.0, 0.7, 0.5, 0.3, 0.2, 0.1, 0.05, 0.02, 0.01)
HEIGHT = "clamp(420px, 100vh - 255px - var(--second-row, 0px), 720px)"

learn_style()
row = st.container(horizontal=True, vertical_alignment="bottom", gap="small", key="contest")
kind = row.segmented_control(
    "Clusters", list(CLUSTERS), default="Stretched", required=True, **kept("k-means-kind", str)
)
variant = row.segmented_control("EM", [FREE, FIXED, AFTER], default=FREE, required=True, **kept("k-means-variant", str))
spread = row.select_slider(
    "The fixed standard deviation, σ",
    SPREADS,
    1.0,
    format_func="{:g}".format,
    disabled=variant != FIXED,
    **kept("k-means-spread", float),
)

starts = st.session_state.setdefault(STARTS, {})
if row.button("Another start", help=f"Three random points. {meaning('start')}", icon=":material/shuffle:"):
    starts[kind] = np.random.default_rng().choice(clusters(kind).data.to_numpy(), clusters(kind).k, False).tolist()

contest = Contest(kind, starts.get(kind, CLUSTERS[kind][1]), variant, spread if variant == FIXED else None)
view = compute("k-means", contest, lambda _: contest_view(contest, lambda means: starts.update({kind: means.tolist()})))
if view:
    with st.container(key="contest-picture"):
        headline("k-means", view[0])
        player.play("k-means", view[1], run=contest, height=HEIGHT)
prose("k_means")
