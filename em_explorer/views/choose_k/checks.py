"""The two checks by simulation, which run on request."""

import plotly.graph_objects as go
import streamlit as st

import em_core as em
from em_core.analysis import RatioTest
from em_core.limits import MAX_K
from em_core.progress import Progress
from em_core.wording import counted
from em_explorer.pictures.criteria import LEADER
from em_explorer.pictures.palette import NEUTRAL
from em_explorer.pictures.tables import cell, labels, table
from em_explorer.text import markdown_text
from em_explorer.widgets.figures import show_figure
from em_explorer.workspace.found import Found
from em_explorer.workspace.work import compute, forget


def asked_for(name: str, label: str, inputs: object) -> bool:
    """A button for the work `name`, whose press lasts while the inputs stay the same and undoes a cancellation."""
    if st.button(label, key=f"{name}-button", on_click=forget, args=(name,)):
        st.session_state[f"{name}-asked"] = inputs
    return bool(st.session_state.get(f"{name}-asked") == inputs)


def checks_tab(found: Found) -> None:
    testing, resampling = st.columns(2, gap="medium")
    with testing:
        _ratio_test(found)
    with resampling:
        _stability_table(found)


def _ratio_test(found: Found) -> None:
    segments, k = found.segments, found.segments.model.k
    st.markdown(f"**Do {k + 1} components fit better than {k}, by more than chance?**")
    st.caption("Draws 99 data sets from this fit, and fits one more component to each. Skew alone can make it say yes.")

    def run(progress: Progress) -> RatioTest:
        return em.likelihood_ratio_test(
            segments.choice.best, segments.data, weights=segments.weights, progress=progress
        )

    asked = k < MAX_K and asked_for("choose-ratio", "Run the test", found.identity)
    if asked and (test := compute("choose-ratio", found.identity, run, "Testing")):
        st.markdown(markdown_text(test))
        show_figure(_null_figure(test), "choose-null", 170)


def _null_figure(test: RatioTest) -> go.Figure:
    figure = go.Figure(go.Histogram(x=test.simulated, marker_color=NEUTRAL, nbinsx=25, hoverinfo="x+y"))
    figure.add_vline(test.statistic, line_color=LEADER, annotation_text="your data", annotation_position="top left")
    reach = 1.05 * max(test.statistic, test.simulated.max(), 1.0)
    return figure.update_layout(xaxis={"title": "Gain in 2L", "range": [0, reach]}, yaxis_title="Data sets")


def _stability_table(found: Found) -> None:
    segments, best = found.segments, found.segments.choice.best
    st.markdown("**Would other rows give the same segments?**")
    st.caption("Refits the model to 100 resamples of the rows, and compares who ends up in each segment.")
    if best.model.labels == 1:
        st.markdown("One segment holds every row, so there is nothing to compare.")
        return
    if not asked_for("choose-stability", "Resample", found.identity):
        return
    steady = compute(
        "choose-stability",
        found.identity,
        lambda progress: em.stability(best, segments.data, weights=segments.weights, progress=progress),
        "Resampling",
    )
    if steady is None:
        return
    rows = zip(labels(segments), best.sizes, steady.means, steady.words, strict=False)
    lines = [(name, map(cell, (f"{size:,.0f}", f"{mean:.0%}", words))) for name, size, mean, words in rows]
    st.html(table("stability", ["", "Rows", "Agreement", "Reading"], lines))
    failed = f" In {counted(steady.failed, 'more resample')}, a segment collapsed." if steady.failed else ""
    st.caption(f"Agreement is the rows in a segment both times, as a share of those in it either time.{failed}")
