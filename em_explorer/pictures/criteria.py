"""The grounds for choosing K, as figures."""

import pandas as pd
import plotly.graph_objects as go

import em_core as em
from em_core import STRUCTURES
from em_explorer.pictures.palette import NEUTRAL

# Not a component's colour, since it stands for a whole fit.
LEADER = "#8B6BE0"
CRITERIA = {"BIC": "guarded_bic", "AIC": "aic", "ICL": "icl"}


def score_figure(found: em.FoundSegments) -> go.Figure:
    """The score of the best way found to cut the rows into each number of segments."""
    table = found.choice.table
    scores = table[table.k > 1].groupby("k").score.max()
    marker = {
        "color": [LEADER if k == len(found.names) else NEUTRAL for k in scores.index],
        "size": [15 if k == len(found.names) else 7 for k in scores.index],
        "opacity": 1,
    }
    line = {"color": NEUTRAL, "width": 1}
    tip = "K = %{x}: %{y:.2f}<extra></extra>"
    trace = go.Scatter(x=scores.index, y=scores, mode="lines+markers", marker=marker, line=line, hovertemplate=tip)
    across = {"title": "Number of segments", "tickvals": list(scores.index), "zeroline": False}
    return go.Figure(trace, {"xaxis": across, "yaxis": {"title": "Score, higher is better", "zeroline": False}})


def criteria_figure(table: pd.DataFrame, criterion: str = "BIC") -> go.Figure:
    """A line for each structure. The axis spans each K's best, so that hopeless fits do not flatten the leaders."""
    table, column = table.assign(guarded_bic=table.get("guarded_bic", table.bic)), CRITERIA[criterion]
    sound = table.dropna(subset=column)
    best = sound.iloc[sound[column].round(3).to_numpy().argmin()]
    lines = [_line(cells, column, code == best.covariance) for code, cells in sound.groupby("covariance", sort=False)]
    lines.sort(key=lambda line: line["line"]["color"] == LEADER)
    ring = {"size": 16, "symbol": "circle-open", "color": LEADER, "line": {"width": 2}}
    lowest = {"x": [best.k], "y": [best[column]], "mode": "markers", "marker": ring, "hoverinfo": "skip"}
    low, high = best[column], sound.groupby("k")[column].min().max()
    reach = max(high - low, 10.0)
    guarded = criterion == "BIC" and (sound.guarded_bic - sound.bic).abs().max() > 0.01
    layout = {
        "xaxis": {"title": "Components, K", "dtick": 1 + int(table.k.max()) // 13, "zeroline": False},
        "yaxis": {
            "title": f"{'Guarded ' * bool(guarded)}{criterion}, lower is better",
            "range": [low - 0.08 * reach, low + 1.25 * reach],
            "zeroline": False,
            "tickformat": ",.0f",
        },
        "showlegend": False,
        "hovermode": "closest",
    }
    return go.Figure([lowest, *lines], layout)


def _line(cells: pd.DataFrame, column: str, leads: bool) -> dict:
    structure, ks = STRUCTURES[cells.covariance.iloc[0]], list(range(cells.k.min(), cells.k.max() + 1))
    values = dict(zip(cells.k, cells[column], strict=True))
    shade = LEADER if leads else NEUTRAL
    return {
        "x": ks,
        "y": [values.get(k) for k in ks],
        "customdata": [[structure.code]] * len(ks),
        "mode": "lines+markers",
        "opacity": 1 if leads else 0.5,
        "line": {"color": shade, "width": 2.5 if leads else 1},
        "marker": {"size": 7 if leads else 4},
        "hovertemplate": f"K = %{{x}}, {structure.code}: %{{y:,.1f}}<br>{structure.words}<extra></extra>",
    }
