"""The Choose K page: how many groups the data holds, and a mixture as a model of a density."""

import streamlit as st

from em_explorer.messages import show_findings
from em_explorer.views.choose_k.checks import ratio_test, stability_table
from em_explorer.views.choose_k.criteria import cells_table, criteria_chart, growing_chart
from em_explorer.views.choose_k.density import density_lesson
from em_explorer.views.choose_k.grid_controls import grid_controls
from em_explorer.views.choose_k.leaders import leading_fits, next_steps
from em_explorer.widgets.layout import side_and_main
from em_explorer.widgets.source_picker import source_picker
from em_explorer.widgets.verdict import IN_THE_VERDICT, show_verdict
from em_explorer.workspace.choice import current_choice

groups, density = st.tabs(["How many groups?", "A mixture as a density model"], key="choose-tab", on_change="rerun")

if density.open:
    with density:
        density_lesson()
    st.stop()

with groups:
    side, main = side_and_main()

with side:
    dataset = source_picker()
    grid_controls(dataset)

with main.container(key="choose-status"), growing_chart() as watch:
    choice = current_choice(watch)

if choice is not None:
    with main.container(key="choose-result"):
        with st.container(key="choose-verdict", gap="xsmall"):
            show_verdict(choice)
        next_steps(choice, dataset)
        criteria, pictures = st.columns([2, 3], gap="medium")
        with criteria:
            criteria_chart(choice, dataset)
        with pictures:
            leading_fits(choice, dataset)
        show_findings(choice.best.findings, skip=IN_THE_VERDICT)
        cells_table(choice, dataset)
        testing, resampling = st.columns(2, gap="medium")
        with testing:
            ratio_test(choice, dataset)
        with resampling:
            stability_table(choice, dataset)
