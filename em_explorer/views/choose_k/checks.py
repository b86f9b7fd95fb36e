"""The two checks by simulation, which run on request."""

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

import em_core as em
from em_core.analysis import RatioTest
from em_core.data import Dataset
from em_core.limits import MAX_K
from em_core.progress import Progress
from em_core.wording import counted
from em_explorer.pictures.palette import NEUTRAL
from em_explorer.text import markdown_text
from em_explorer.views.choose_k.criteria import LEADER
from em_explorer.widgets.figures import show_figure
from em_explorer.workspace.choice import choice_inputs
from em_explorer.workspace.work import compute, forget


def _asked_for(name: str, label: str, inputs: object) -> bool:
    """A button for the work `name`, whose press lasts while the inputs stay the same and undoes a cancellation."""
    if st.button(label, key=f"{name}-button", on_click=forget, args=(name,)):
        st.session_state[f"{name}-asked"] = inputs
    return bool(st.session_state.get(f"{name}-asked") == inputs)


def ratio_test(choice: em.Choice, dataset: Dataset) -> None:
    st.markdown("**Is one more component more than chance?**")
    st.caption("Draws 99 data sets from the fit with K, and fits K + 1 to each. It counts components, not groups.")
    best, table = choice.best.model, choice.table.dropna(subset="bic")
    codes = dict(zip(table.k[::-1], table.covariance[::-1], strict=True))
    # At K = 1 many structures are one model, and it is the larger fit that needs a fair one.
    rivals = table.covariance[table.k == 2]
    codes |= {1: rivals.iloc[0]} if 1 in codes and len(rivals) else {}
    if not (ks := sorted(k for k in codes if k < MAX_K)):
        return
    with st.container(horizontal=True):
        k = st.selectbox(
            "Test",
            ks,
            ks.index(best.k) if best.k in ks else 0,
            format_func=lambda k: f"K = {k} against K = {k + 1}",
            label_visibility="collapsed",
            width=210,
            key=f"choose-tested-{dataset.digest}-{best.k}",
        )
        inputs = (choice_inputs(), k)
        asked = _asked_for("choose-ratio", "Run the test", inputs)

    def run(progress: Progress) -> RatioTest:
        fitted = choice.fitted(k, codes[k])
        return em.likelihood_ratio_test(fitted, dataset.data, weights=dataset.weights, progress=progress)

    if asked and (test := compute("choose-ratio", inputs, run, "Testing")):
        st.markdown(markdown_text(test))
        show_figure(_null_figure(test), "choose-null", 170)


def _null_figure(test: RatioTest) -> go.Figure:
    figure = go.Figure(go.Histogram(x=test.simulated, marker_color=NEUTRAL, nbinsx=25, hoverinfo="x+y"))
    figure.add_vline(test.statistic, line_color=LEADER, annotation_text="your data", annotation_position="top left")
    reach = 1.05 * max(test.statistic, test.simulated.max(), 1.0)
    return figure.update_layout(xaxis={"title": "Gain in 2L", "range": [0, reach]}, yaxis_title="Data sets")


def stability_table(choice: em.Choice, dataset: Dataset) -> None:
    st.markdown("**Would other rows give the same components?**")
    st.caption("Refits the best model to 100 resamples of the rows, and compares who ends up in each component.")
    best, groups = choice.best, choice.verdict.groups
    if best.model.labels == 1:
        st.markdown("One component holds every row, so there is nothing to compare.")
        return
    if not _asked_for("choose-stability", "Resample", choice_inputs()):
        return
    found = compute(
        "choose-stability",
        choice_inputs(),
        lambda progress: em.stability(best, dataset.data, groups, weights=dataset.weights, progress=progress),
        "Resampling",
    )
    if found is None:
        return
    rows = {
        "Component": [" + ".join(str(component + 1) for component in part) for part in found.parts],
        "Rows": [f"{sum(best.sizes[component] for component in part):,.0f}" for part in found.parts],
        "Agreement": [f"{mean:.0%}" for mean in found.means],
        "Reading": found.words,
    }
    st.table(pd.DataFrame(rows).map(markdown_text), hide_index=True, border="horizontal")
    failed = f" In {counted(found.failed, 'more resample')}, a component collapsed." if found.failed else ""
    st.caption(f"Agreement is the rows in a component both times, as a share of those in it either time.{failed}")
