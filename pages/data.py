"""The Data page: where the data comes from, what is in it, and which columns are modelled."""

import streamlit as st

from em_core.data import SAMPLES
from em_core.wording import counted
from em_explorer.text import markdown_text
from em_explorer.views.data import click
from em_explorer.views.data.column_review import column_review
from em_explorer.views.data.generate import generate
from em_explorer.views.data.hidden_cells import hidden_cells
from em_explorer.views.data.preview import first_rows, picture
from em_explorer.widgets.layout import side_and_main
from em_explorer.widgets.reveal import go_to
from em_explorer.widgets.source_picker import open_own_table, say_if_too_large, source_pills
from em_explorer.widgets.upload import OWN, file_input, paste_input
from em_explorer.workspace.dataset import current_dataset, current_table, own_datasets, source_key, switch_source
from em_explorer.workspace.widget_state import kept

SOURCES = ("Generate", "Real samples", "Upload", "Paste", "Click")
CHART_HEIGHT = 290

dataset = current_dataset()
own = "Upload" if dataset.file_name else "Click" if source_key(dataset) == click.CLICKED else "Paste"
ways = kept("data-way", str)
way = st.session_state.get("data-way", SOURCES["sample" in dataset.recipe] if dataset.recipe else own)

side, main = side_and_main((1, 2) if way == "Click" else (1, 1))

with side:
    st.segmented_control("Source", SOURCES, default=way, required=True, label_visibility="collapsed", **ways)
    if way == "Generate":
        generate()
    elif way == "Real samples":
        if key := source_pills("Sample", {key: sample.name for key, sample in SAMPLES.items()}):
            st.markdown(markdown_text(SAMPLES[key].about))
            st.caption(markdown_text(f"From {SAMPLES[key].credit}"))
    elif way == "Click":
        st.markdown("Click the chart to add a point, or drag to spray many. They become the data as you go.")
    else:
        (file_input if way == "Upload" else paste_input)(OWN)
        open_own_table()
        say_if_too_large()
    if others := {key: own for key, own in own_datasets().items() if key != source_key(current_dataset())}:
        with st.container(horizontal=True, gap="xsmall"):
            for key, other in others.items():
                st.button(markdown_text(f"Use “{other.name}” again"), on_click=switch_source, args=(key,))

heading, chart = main.container(horizontal=True, vertical_alignment="center"), main.container()
dataset = current_dataset()

names = ["Columns", "Rows"] if dataset.complete is None else ["Hidden cells", "Columns", "Rows"]
tabs = dict(zip(names, st.tabs(names, key=f"data-tabs-{len(names)}", on_change="rerun"), strict=True))
if tabs["Columns"].open:
    with tabs["Columns"]:
        column_review()

# The review can change the choice of columns, so what shows that choice is drawn after it.
dataset = current_dataset()
rows, columns = dataset.values.shape
with heading:
    in_use = f"{counted(rows, 'row')}, {len(dataset.columns):,} of {counted(columns, 'column')}"
    st.markdown(f"In use: **{markdown_text(dataset.name)}** · {in_use}", width="stretch")
    # Whoever brings a table most likely wants an answer, and whoever makes data wants to watch.
    brought = current_table().opened is not None
    no_points = way == "Click" and source_key(dataset) != click.CLICKED
    if st.button(
        "Fit this data", type="secondary" if brought else "primary", icon=":material/play_arrow:", disabled=no_points
    ):
        go_to("fit")
    if st.button(
        "Find segments", type="primary" if brought else "secondary", icon=":material/arrow_forward:", disabled=no_points
    ):
        go_to("segments")
with chart:
    if way == "Click":
        click.click_chart(CHART_HEIGHT + 130)
    else:
        picture(dataset, CHART_HEIGHT)

if tabs["Rows"].open:
    with tabs["Rows"]:
        first_rows(dataset)
if dataset.complete is not None and tabs["Hidden cells"].open:
    with tabs["Hidden cells"]:
        hidden_cells(dataset)
