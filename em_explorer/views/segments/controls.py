"""The widgets that say how the segments are to be found. Choose K has them too."""

import streamlit as st

from em_core import structures_for
from em_core.data import MAX_SEED, Dataset
from em_core.limits import MAX_K
from em_core.wording import counted
from em_explorer.text import markdown_text
from em_explorer.workspace.overrides import AUTOMATIC, bound, override, overrides
from em_explorer.workspace.settings import structure_name


def segment_controls(page: str, dataset: Dataset) -> None:
    size = f"{counted(len(dataset.table), 'row')}, {counted(dataset.table.shape[1], 'column')}."
    st.caption(markdown_text(size + f" “{dataset.weight_column}” weights the rows." * bool(dataset.weight_column)))
    about = "Automatic finds the number that divides the rows best, which may be one."
    st.selectbox("Segments, K", [AUTOMATIC, *range(1, MAX_K + 1)], help=about, **bound(page, "k"))
    if changed := overrides().treat:
        label = f"Undo your {'change' if len(changed) == 1 else 'changes'} to {counted(len(changed), 'column')}"
        st.button(label, on_click=override, kwargs={"treat": {}}, icon=":material/undo:", type="tertiary")
    with st.expander("More settings", key=f"{page}-more"):
        codes = [structure.code for structure in structures_for(2)]
        st.selectbox(
            "Covariance",
            list(dict.fromkeys([AUTOMATIC, *codes[::-1], overrides().covariance or AUTOMATIC])),
            format_func=lambda code: code if code == AUTOMATIC else structure_name(code),
            **bound(page, "covariance"),
        )
        columns = [name for name in dataset.contents.values if name != dataset.weight_column]
        about = "A column with some or all rows' segments filled in. Its labels name the segments, and pin those rows."
        offered = list(dict.fromkeys([AUTOMATIC, *columns, overrides().labels or AUTOMATIC]))
        st.selectbox(
            "Known labels",
            offered,
            format_func=lambda name: "None" if name == AUTOMATIC else name,
            help=about,
            **bound(page, "labels"),
        )
        about = "An even scatter takes the outliers, so they do not bend the segments. They are labelled Noise."
        st.toggle("Set outliers aside as noise", help=about, **bound(page, "noise"))
        st.number_input("Seed of the search", 0, MAX_SEED, **bound(page, "seed"))
