"""A first look at the data: a picture of the chosen columns, and the first rows."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from em_core.analysis import jittered
from em_core.data import Dataset, as_modelled, sampled_rows
from em_core.wording import counted
from em_explorer.pictures.palette import NEUTRAL, colour
from em_explorer.text import markdown_text, plotly_text
from em_explorer.widgets.figures import show_figure

MOST_POINTS = 2_000
MOST_ROWS = 500
MOST_COLUMNS = 200
_MOST_BARS = 20
_VALUES_TIP = "%{customdata[0]:,.6~g}, %{customdata[1]:,.6~g}<extra></extra>"


def picture(dataset: Dataset, height: int, key: str = "data-picture") -> None:
    """The first two chosen columns of numbers, or the only one, or else the first column's categories."""
    numeric = [name for name in dataset.columns if dataset.values[name].dtype.kind in "iuf"]
    names = numeric[:2] or dataset.columns[:1]
    count = len(dataset.values)
    rows = sampled_rows(count, MOST_POINTS)
    drawn = [as_modelled(dataset, name)[0].iloc[rows] for name in names]
    labels = None if dataset.truth is None else dataset.truth.labels[rows]
    groups = (
        [(NEUTRAL, np.ones(len(rows), bool))]
        if labels is None
        else [(colour(g), labels == g) for g in np.unique(labels)]
    )
    weights = np.ones(len(rows)) if dataset.weights is None else dataset.weights[rows]
    figure = go.Figure(
        [_trace([column[members] for column in drawn], weights[members], shade, len(rows)) for shade, members in groups]
    )
    titles = [*map(plotly_text, names), "rows"]
    figure.update_layout(xaxis_title=titles[0], yaxis_title=titles[1], showlegend=False, barmode="stack", bargap=0.05)
    figure.update_xaxes(zeroline=False, type="linear" if numeric else "category")
    figure.update_yaxes(zeroline=False)
    show_figure(figure, key, height)
    notes = [
        labels is not None and "Colours are the true groups, which EM is not told.",
        dataset.weight_column and markdown_text(f"“{dataset.weight_column}” says how many times each row occurs."),
        len(rows) < count and f"A sample of {counted(len(rows), 'row')} is drawn.",
        any(column.isna().any() for column in drawn) and "Rows with a gap here are not drawn, but they are fitted.",
    ]
    st.caption(" ".join(note for note in notes if note))


def _trace(
    columns: list[pd.Series], weights: np.ndarray, shade: str, points: int
) -> go.Scatter | go.Histogram | go.Bar:
    if len(columns) == 2:
        marker = {"color": shade, "size": 4 if points > 500 else 6, "opacity": 0.75}
        x, y = (jittered(column.to_numpy(float), seed) for seed, column in enumerate(columns))
        hover = {"customdata": np.column_stack(columns), "hovertemplate": _VALUES_TIP}
        return go.Scatter(x=x, y=y, mode="markers", marker=marker, **hover)
    if columns[0].dtype.kind in "iuf":
        return go.Histogram(x=columns[0], y=weights, histfunc="sum", marker_color=shade, nbinsx=50, hoverinfo="x+y")
    counts = pd.Series(weights, columns[0]).groupby(level=0).sum().sort_values(ascending=False).iloc[:_MOST_BARS]
    return go.Bar(x=[plotly_text(label) for label in counts.index], y=counts, marker_color=shade, hoverinfo="x+y")


def first_rows(dataset: Dataset) -> None:
    as_written = dataset.contents.written is not dataset.contents.values and st.toggle("As written in the file")
    whole = dataset.table if as_written else dataset.values
    shown = whole.iloc[:MOST_ROWS, :MOST_COLUMNS]
    shown = shown.astype({name: "str" for name, dtype in shown.dtypes.items() if dtype.kind == "O"})
    st.dataframe(shown.set_axis(range(1, len(shown) + 1)), placeholder="", row_height=28)
    if shown.shape != whole.shape:
        st.caption(f"The first {counted(len(shown), 'row')} and {counted(shown.shape[1], 'column')}.")
