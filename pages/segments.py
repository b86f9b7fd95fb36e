"""The Segments page: from the current data to named segments and an export, with nothing to set up."""

import streamlit as st

from em_explorer.views.segments.checks import compare_tab, rows_tab
from em_explorer.views.segments.columns import columns_tab
from em_explorer.views.segments.controls import segment_controls
from em_explorer.views.segments.covariates import covariates_tab
from em_explorer.views.segments.model import current_segments
from em_explorer.views.segments.naming import segment_lines
from em_explorer.views.segments.profile_views import matrix_tab, profiles_tab
from em_explorer.views.segments.reuse import score_tab, script_tab
from em_explorer.views.segments.summary import next_steps, show_data_findings, show_doubts, show_verdict
from em_explorer.widgets.downloads import export_buttons, model_button, report_button
from em_explorer.widgets.layout import side_and_main
from em_explorer.widgets.source_picker import source_picker
from em_explorer.widgets.tabs import show_open_tab

# Each takes the segments. Only the open tab is drawn.
TABS = {
    "Profiles": profiles_tab,
    "Columns": columns_tab,
    "Scatter matrix": matrix_tab,
    "Rows to check": rows_tab,
    "Compare with a column": compare_tab,
    "Covariates": covariates_tab,
    "Score another file": score_tab,
    "Script": script_tab,
}

side, main = side_and_main()

with side:
    dataset = source_picker()
    segment_controls("segments", dataset)
    taking = st.container(key="segments-export")

with main.container(key="segments-status", gap=None):
    segments = current_segments()

if segments is None:
    with main.expander("Score a file with a saved model"):
        score_tab(None)
    st.stop()

with main.container(key="segments-result"):
    show_verdict(segments.found)
    segment_lines(segments)
    show_doubts(segments.found)
    next_steps(segments.found)
    show_open_tab("segments-tab", TABS, segments)

with taking:
    report_button("segments", dataset, segments.segmentation, (segments.identity, segments.segmentation.names))
    st.markdown("**Export** every row with its segment")
    export_buttons("segments", dataset.name, dataset.contents, segments.scores, segments.identity)
    model_button("segments", dataset.name, segments.segmentation)
    show_data_findings(segments)
