"""The two moons: a mixture as a model of a density."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

import em_core as em
from em_core.analysis import MOST_PIECES, density_fits, level_holding, log_density_grid
from em_core.data import preset
from em_explorer.messages import input_errors
from em_explorer.pictures.criteria import LEADER
from em_explorer.pictures.palette import NEUTRAL, colour
from em_explorer.pictures.thumbnails import BARE_AXIS, Trace, dots
from em_explorer.widgets.figures import show_figure
from em_explorer.widgets.terms import meaning
from em_explorer.workspace.work import compute

NEW_POINTS = 200
HELD = np.array([0.99, 0.9, 0.5])
XS, YS = np.linspace(-2.0, 3.0, 220), np.linspace(-1.4, 1.9, 150)
HEIGHT = 255


def density_lesson() -> None:
    st.subheader("Here K counts the pieces of a density, not groups.", anchor=False)
    st.markdown(
        "These 100 points are two groups, but two Gaussians cannot bend. More of them can trace the moons closely "
        "enough to make new points that look like the old. With so few points a piece, maximum likelihood would let a "
        "piece collapse, so **these are MAP fits**, with a weak prior.",
        help=meaning("map"),
    )
    moons = preset("two_moons").data
    if (fits := compute("choose-density", None, lambda progress: density_fits(moons, progress), "Fitting")) is None:
        return
    pair, pieces, drawn = st.columns(3)
    controls, criteria = st.columns([1, 2])
    with controls:
        k = st.slider("Pieces, K", 1, MOST_PIECES, 10, key="choose-pieces")
        st.session_state["choose-draw"] = st.session_state.get("choose-draw", 0) + st.button("Draw again")
        lowest = {name: fits.table.sort_values(name).k.iloc[0] for name in ("bic", "aic")}
        st.markdown(
            f"BIC is lowest at K = {lowest['bic']} and AIC at K = {lowest['aic']}. Fewer pieces miss the curves, and "
            "more follow the noise."
        )
        st.caption("The contours hold 50%, 90% and 99% of the density.")
    with criteria:
        show_figure(_criteria_figure(fits.table, k), "choose-density-criteria", 235)
    with input_errors():
        for place, count in (pair, 2), (pieces, k):
            with place:
                contours = _contours(fits.fitted(count, "VVV"))
                _picture(
                    f"K = {count}",
                    [*contours, dots(moons.to_numpy(), colour(1), 5, 1)],
                    "pair" if place is pair else "pieces",
                )
        with drawn:
            new = fits.fitted(k, "VVV").sample(NEW_POINTS, st.session_state["choose-draw"]).to_numpy()
            _picture(f"{NEW_POINTS} new points drawn from K = {k}", [dots(new, colour(0), 5, 0.9)], "new")


def _picture(title: str, traces: list[Trace], key: str) -> None:
    st.markdown(f"**{title}**")
    across = BARE_AXIS | {"range": [-1.5, 2.5]}
    up = BARE_AXIS | {"range": [-1.0, 1.5], "scaleanchor": "x"}
    layout = {"xaxis": across, "yaxis": up, "showlegend": False, "hovermode": False}
    show_figure(go.Figure(traces, layout), f"choose-moons-{key}", HEIGHT)


def _contours(fitted: em.Fitted) -> list[Trace]:
    """The log-density is bent so that the contours wanted lie at 1, 2 and 3."""
    logs = log_density_grid(fitted, XS, YS)
    levels = level_holding(logs, HELD)
    heights = np.interp(logs, [2 * levels[0] - levels[1], *levels, logs.max()], [0, 1, 2, 3, 3.9]).astype(np.float32)
    return [
        {
            "type": "contour",
            "x": XS,
            "y": YS,
            "z": heights,
            "contours": {"start": 1, "end": 3, "size": 1},
            "colorscale": [[0, colour(0, 0.0)], [1, colour(0, 0.4)]],
            "line": {"color": colour(0, 0.7), "width": 0.8},
            "showscale": False,
        }
    ]


def _criteria_figure(table: pd.DataFrame, k: int) -> go.Figure:
    table = table.sort_values("k")
    lines = [
        go.Scatter(x=table.k, y=table[name.lower()], name=name, mode="lines+markers", line=line)
        for name, line in (("BIC", {"color": LEADER}), ("AIC", {"color": NEUTRAL, "dash": "dash"}))
    ]
    axes = {
        "xaxis": {"title": "Pieces, K", "dtick": 1, "range": [0.5, MOST_PIECES + 0.5]},
        "yaxis": {"title": "Lower is better", "hoverformat": ".1f"},
    }
    return go.Figure(lines, axes | {"hovermode": "x"}).add_vline(k, line={"color": NEUTRAL, "width": 1, "dash": "dot"})
