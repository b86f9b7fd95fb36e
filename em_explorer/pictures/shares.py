"""Each component's weight along a covariate: moving with a run, and still with its interval."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from scipy.special import expit, logit

import em_core as em
from em_core.analysis import weights_along
from em_explorer.pictures.packing import sampled_track
from em_explorer.pictures.palette import colour
from em_explorer.pictures.panel import Panel
from em_explorer.pictures.parameters import level_name
from em_explorer.text import plotly_text

PLACES = 40


def shares_panel(result: em.Result, data: pd.DataFrame) -> Panel:
    """Along the first covariate."""
    name = covariate_names(result)[0]
    places, levels = _places(result, data, name)
    shares = sampled_track(result.n_iter, lambda iteration: weights_along(result.at(iteration), name, places).T)
    entries = {"name": name, "places": places, "levels": levels, "shares": shares}
    return Panel.of("shares", entries, last=result.n_iter, title=f"Weights by {name}")


def shares_figure(
    fitted: em.Fitted, errors: em.StandardErrors, data: pd.DataFrame, name: str, labels: Sequence[str]
) -> go.Figure:
    """Lines with 95% bands for a number, and bars with whiskers for a category."""
    places, levels = _places(fitted, data, name)
    shares = weights_along(fitted, name, places)
    ends = errors.interval(lambda params: logit(weights_along(fitted, name, places, params).clip(1e-12, 1 - 1e-12)))
    figure = go.Figure()
    for j, (label, share, low, high) in enumerate(zip(labels, shares.T, *expit(ends).mT, strict=True)):
        own = {"name": plotly_text(label), "y": share, "hovertemplate": "%{y:.0%}"}
        if levels:
            whiskers = {"array": high - share, "arrayminus": share - low, "thickness": 1}
            figure.add_bar(x=list(map(plotly_text, levels)), marker_color=colour(j), error_y=whiskers, **own)
            continue
        band = {"x": np.r_[places, places[::-1]], "y": np.r_[low, high[::-1]], "mode": "none", "fill": "toself"}
        figure.add_scatter(**band, fillcolor=colour(j, 0.15), showlegend=False, hoverinfo="skip")
        figure.add_scatter(x=places, mode="lines", line_color=colour(j), **own)
    return figure.update_layout(
        xaxis={"title": plotly_text(name), "type": "category" if levels else "linear"},
        yaxis={"title": "Share of the rows", "range": [0, 1], "tickformat": ".0%"},
        legend={"orientation": "h", "y": 1, "yanchor": "bottom"},
        hovermode="x unified",
    )


def covariate_names(fitted: em.Fitted) -> list[str]:
    covariates = fitted.schema.covariates
    return [each.name for each in covariates.design.inputs] if covariates else []


def _places(fitted: em.Fitted, data: pd.DataFrame, name: str) -> tuple[np.ndarray, list[str]]:
    """Encoded values of the covariate, over all but its farthest rows, and the names of its levels if it has any."""
    if levels := fitted.schema.inputs[name].levels:
        return np.arange(len(levels), dtype=float), list(map(level_name, levels))
    values = fitted.encoded(data)[name]
    low, high = np.nanquantile(values, [0.005, 0.995])
    if low == high:
        low, high = np.nanmin(values), np.nanmax(values)
    return np.linspace(low, high, PLACES), []
