"""EM's guesses at hidden cells, beside the truth and two cruder ways with gaps."""

import plotly.graph_objects as go
import streamlit as st

from em_core.data import Dataset
from em_core.lessons.hidden_cells import Recovery, compare_treatments
from em_core.wording import counted
from em_explorer.pictures.palette import NEUTRAL, colour
from em_explorer.text import number
from em_explorer.views.data.preview import MOST_POINTS
from em_explorer.widgets.figures import show_figure
from em_explorer.workspace.work import compute


def hidden_cells(dataset: Dataset) -> None:
    """For a data set that has `complete`."""
    assert dataset.complete is not None
    complete = dataset.complete
    data = dataset.values[complete.columns]
    recovery = compute(
        "hidden-cells",
        dataset.contents.digest,
        lambda progress: compare_treatments(data, complete, dataset.k, progress),
        "Filling the gaps",
    )
    if recovery is None:
        return
    em, by_mean, dropping = treatments = recovery.em, recovery.mean_filling, recovery.dropping
    st.markdown(
        f"EM's guesses at the {counted(len(recovery.truth), 'hidden cell')} are typically off by "
        f"**{number(em.error or 0, 2)}**, and the column's mean by **{number(by_mean.error or 0, 2)}**. "
        f"Dropping incomplete rows loses {len(data) - dropping.rows:,} of {counted(len(data), 'row')}."
    )
    left, right = st.columns(2, gap="large")
    with left:
        show_figure(_guesses(recovery), "hidden-guesses", 230)
    lines = ["Way with gaps | Rows used | Error of a guess | Log-likelihood lost", "--- | --: | --: | --:"]
    for way in treatments:
        error = "no guess" if way.error is None else number(way.error, 2)
        lost = "no fit" if way.shortfall is None else number(way.shortfall, 1)
        lines.append(f"{way.name} | {way.rows:,} | {error} | {lost}")
    right.markdown("\n".join(lines))
    right.caption(
        f"The error is the root mean square. {recovery.covered:.0%} of the true values lie within two of EM's "
        f"standard deviations of its guess. Each way then fits {counted(dataset.k, 'component')}; the last column "
        "says how much worse that fit describes the complete data than a fit with nothing hidden, so lower is better."
    )


def _guesses(recovery: Recovery) -> go.Figure:
    truth = recovery.truth[:MOST_POINTS]
    ends = [truth.min(), truth.max()]
    figure = go.Figure(
        go.Scatter(x=ends, y=ends, name="Exactly right", mode="lines", line={"color": NEUTRAL, "width": 1})
    )
    for way, shade, symbol in ((recovery.mean_filling, colour(1), "x"), (recovery.em, colour(0), "circle")):
        assert way.guesses is not None
        marker = {"color": shade, "symbol": symbol, "size": 5, "opacity": 0.8}
        figure.add_scatter(x=truth, y=way.guesses[:MOST_POINTS], name=way.name, mode="markers", marker=marker)
    figure.update_layout(xaxis_title="The hidden value", yaxis_title="The guess", legend={"x": 0.01, "y": 1})
    return figure.update_xaxes(zeroline=False).update_yaxes(zeroline=False)
