"""The Segments page: from the current data to named segments and an export, with nothing to set up."""

import streamlit as st

from em_explorer.views.segments.checks import compare_tab, rows_tab
from em_explorer.views.segments.model import current_segments
from em_explorer.views.segments.naming import segment_lines, with_given_names
from em_explorer.views.segments.overrides import model_controls
from em_explorer.views.segments.profile_views import matrix_tab, profiles_tab
from em_explorer.views.segments.reuse import score_tab, script_tab
from em_explorer.views.segments.summary import show_data_findings, show_doubts, show_summary
from em_explorer.widgets.downloads import export_buttons, model_button
from em_explorer.widgets.layout import side_and_main
from em_explorer.widgets.modelled import show_columns
from em_explorer.widgets.source_picker import source_picker
from em_explorer.widgets.tabs import show_open_tab

# Each takes the segments. Only the open tab is drawn.
TABS = {
    "Profiles": profiles_tab,
    "Scatter matrix": matrix_tab,
    "Rows to check": rows_tab,
    "Compare with a column": compare_tab,
    "Score another file": score_tab,
    "Script": script_tab,
}

side, main = side_and_main()

with side:
    dataset = source_picker()
    show_columns(dataset)
    model_controls(dataset)
    taking = st.container(key="segments-export")

with main.container(key="segments-status", gap=None):
    found = current_segments()
    segments = found and with_given_names(found)

if segments is None:
    with main.expander("Score a file with a saved model"):
        score_tab(None)
    st.stop()

with main.container(key="segments-result"):
    show_summary(segments)
    segment_lines(segments)
    show_doubts(segments)
    show_open_tab("segments-tab", TABS, segments)

with taking:
    st.markdown("**Export** every row with its segment")
    export_buttons("segments", dataset.name, dataset.contents, segments.scores, segments.identity)
    model_button("segments", dataset.name, segments.segmentation)
    show_data_findings(segments)
