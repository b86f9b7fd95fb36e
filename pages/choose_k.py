"""The Choose K page: the grounds for the number of segments, and a mixture as a model of a density."""

import streamlit as st

from em_explorer.pictures.criteria import score_figure
from em_explorer.pictures.segments import about_the_picture, segments_figure
from em_explorer.text import markdown_text
from em_explorer.views.choose_k.checks import checks_tab
from em_explorer.views.choose_k.criteria import criteria_tab
from em_explorer.views.choose_k.density import density_lesson
from em_explorer.views.choose_k.journal import journal_tab
from em_explorer.views.segments.controls import segment_controls
from em_explorer.views.segments.summary import next_steps, show_doubts, show_verdict
from em_explorer.widgets.figures import show_figure
from em_explorer.widgets.layout import side_and_main
from em_explorer.widgets.reveal import go_to
from em_explorer.widgets.source_picker import source_picker
from em_explorer.widgets.tabs import show_open_tab
from em_explorer.workspace.found import current_found

# Each takes what was found. Only the open tab is drawn.
TABS = {"Every fit, by BIC": criteria_tab, "Checks": checks_tab, "For a journal": journal_tab}
ABOUT_THE_SCORE = "A division scores well if others agree with it, it explains much or has gaps, and no part is tiny."

groups, density = st.tabs(["How many groups?", "A mixture as a density model"], key="choose-tab", on_change="rerun")

if density.open:
    with density:
        density_lesson()
    st.stop()

with groups:
    side, main = side_and_main()

with side:
    segment_controls("choose", source_picker())

with main.container(key="segments-status", gap=None):
    found = current_found()

if found is not None:
    with main.container(key="segments-result"):
        show_verdict(found)
        show_doubts(found)
        if next_steps(found).button(
            "Describe and export the segments", type="primary", icon=":material/arrow_forward:"
        ):
            go_to("segments")
        picture, scores = st.columns(2, gap="medium")
        with picture:
            show_figure(segments_figure(found.segments).update_layout(showlegend=False), "choose-segments", 240)
            st.caption(markdown_text(about_the_picture(found.segments)))
        if found.segments.best_k > 1 and not found.segments.schema.known:
            with scores:
                show_figure(score_figure(found.segments), "choose-scores", 240)
                st.caption(ABOUT_THE_SCORE)
    with main:
        show_open_tab("choose-grounds", TABS, found)
