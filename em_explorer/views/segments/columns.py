"""The tab that says what was done to each column, and changes it."""

import streamlit as st

from em_core.segments import DESCRIBE_ONLY, LEFT_OUT, TREATMENTS, Treatment
from em_core.wording import capitalised, listed, number, quoted
from em_explorer.pictures.tables import about_columns, columns_table
from em_explorer.text import markdown_text
from em_explorer.views.segments.model import Segments
from em_explorer.workspace.dataset import current_dataset, set_dataset, source_key
from em_explorer.workspace.overrides import AUTOMATIC, overrides, treat
from em_explorer.workspace.widget_state import showing

ABOUT = (
    "A **measurement** is modelled as it is, and a **skewed** one on a scale that evens it out. A **count** and a "
    "**rating** are whole numbers, a **category** has no order, and an **angle** goes round. A column that is to "
    "**describe only** is in the profiles, but has no say in the segments."
)


def columns_tab(segments: Segments) -> None:
    found, dataset = segments.segmentation, segments.dataset
    with st.container(horizontal=True):
        key = f"segments-column-{source_key(dataset)}"
        name = st.selectbox("Change a column", list(found.treatments), key=key, persist_state="session", width=300)
        kind = dataset.contents.values[name].dtype.kind
        offered = TREATMENTS if kind in "iuf" else (*["category"] * (kind != "M"), DESCRIBE_ONLY, LEFT_OUT)
        st.selectbox(
            "Treat it as",
            [AUTOMATIC, *offered],
            format_func=capitalised,
            on_change=lambda: treat(name, st.session_state["segments-treat"]),
            help=ABOUT,
            width=200,
            **showing("segments-treat", overrides().treat.get(name, AUTOMATIC)),
        )
    for treatment in found.treatments.values():
        if treatment.column in dataset.columns and (treatment.codes or treatment.column in dataset.restore_codes):
            _restore_switch(treatment)
    st.html(columns_table(found))
    st.caption(about_columns(found))


def _restore_switch(treatment: Treatment) -> None:
    dataset, name = current_dataset(), treatment.column
    codes = listed(map(number, treatment.codes)) if treatment.codes else "values that look like codes"
    st.checkbox(
        markdown_text(f"In {quoted(name)}, take {codes} as real, and not as “missing”"),
        on_change=lambda: set_dataset(dataset.choose(restore_codes=set(dataset.restore_codes) ^ {name})),
        **showing(f"segments-restore-{name}", name in dataset.restore_codes),
    )
