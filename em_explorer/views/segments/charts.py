"""The segments as pictures: a scatter matrix with ellipses, or, with no Gaussian column, their profiles."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np
import plotly.graph_objects as go

from em_core.analysis import jittered, outline, whole_step_edges
from em_core.data import sampled_rows
from em_core.segments import Profiles, Scores, written
from em_explorer.text import plotly_text
from em_explorer.views.segments.tables import segment_colours

MOST_POINTS, MOST_POINTS_IN_ALL = 2_500, 9_000
MOST_MEASURES = 16
BINS = 30
_GAP = 0.02
_ROW_TIP = "Row %{customdata[0]:,}: %{customdata[1]:,.6~g}, %{customdata[2]:,.6~g}"
_LEGEND = {"orientation": "h", "yanchor": "bottom", "y": 1.0, "itemsizing": "constant"}


def drawn_rows(scores: Scores, columns: int) -> np.ndarray:
    """All the placed rows, or a sample that is the same each time."""
    rows = np.flatnonzero(scores.placed)
    most = min(MOST_POINTS, MOST_POINTS_IN_ALL // max(columns * (columns - 1) // 2, 1))
    return rows[sampled_rows(len(rows), most)]


def scatter_matrix(scores: Scores, columns: Sequence[str], weights: np.ndarray | None, histograms: bool) -> go.Figure:
    """Each pair of Gaussian columns, below a diagonal of histograms or, for just one pair, alone."""
    rows, d = drawn_rows(scores, len(columns)), len(columns)
    panels = [*combinations(range(d), 2), *((at, at) for at in range(d) if histograms or d == 1)]
    side = d if len(panels) > 1 else 1
    traces, layout = list[dict[str, Any]](), {"barmode": "stack", "bargap": 0.05, "legend": _LEGEND}
    for number, (across, down) in enumerate(panels, 1):
        place, names = {"xaxis": f"x{number}", "yaxis": f"y{number}"}, (columns[across], columns[down])
        drawn = _histogram(scores, rows, names[0], weights) if across == down else _scatter(scores, rows, names)
        traces += [trace | place | ({} if number == 1 else {"showlegend": False}) for trace in drawn]
        bottom, counts = down == d - 1, across == down
        x = _axis(across, side, f"y{number}", names[0] if bottom else None)
        y = _axis(d - 1 - down, side, f"x{number}", ("rows" if counts else names[1]) if across == 0 else None)
        # Each column's axes follow one of them, so that every panel shows it on the same scale.
        leader = f"x{panels.index((across, d - 1)) + 1}"
        layout[f"xaxis{number}"] = x | ({} if bottom else {"matches": leader})
        layout[f"yaxis{number}"] = y | ({"matches": f"y{panels.index((0, down)) + 1}"} if across and not counts else {})
    return go.Figure(traces, layout)


def _axis(position: int, side: int, anchor: str, title: str | None) -> dict[str, Any]:
    domain = [position / side + _GAP * (position > 0) / 2, (position + 1) / side - _GAP * (position < side - 1) / 2]
    named = {"title": {"text": plotly_text(title), "font": {"size": 13}}} if title else {"showticklabels": False}
    return {"domain": domain, "anchor": anchor, "zeroline": False, "showgrid": True, "automargin": True, **named}


def _by_label(scores: Scores, rows: np.ndarray) -> list[tuple[np.ndarray, str, dict[str, Any]]]:
    """Each label's rows, colour and entry in the legend."""
    named = zip(scores.segmentation.label_names, segment_colours(scores.segmentation), strict=True)
    return [
        (rows[scores.labels[rows] == label], shade, {"name": plotly_text(name), "legendgroup": str(label)})
        for label, (name, shade) in enumerate(named)
    ]


def _scatter(scores: Scores, rows: np.ndarray, names: tuple[str, str]) -> list[dict[str, Any]]:
    segmentation, (x, y) = scores.segmentation, (scores.cells.data[name].to_numpy() for name in names)
    pair, params = [segmentation.gaussian_columns.index(name) for name in names], segmentation.params
    places = np.array([jittered(column[rows], seed) for column, seed in zip((x, y), pair, strict=True)])
    points, ellipses = [], []
    for label, (members, shade, entry) in enumerate(_by_label(scores, rows)):
        marker = {"color": shade, "size": 4 if len(rows) > 500 else 6, "opacity": 0.65}
        hover = {"customdata": np.column_stack([members + 1, x[members], y[members]]), "hovertemplate": _ROW_TIP}
        across, up = places[:, scores.labels[rows] == label]
        points.append({"type": "scatter", "mode": "markers", "x": across, "y": up, "marker": marker})
        points[-1] |= hover | entry
        for component in segmentation.groups[label] if label < len(segmentation.groups) else ():
            covariance = params.covariances[component][np.ix_(pair, pair)]
            path = outline(params.means[component, pair], covariance, segmentation.radii([0.95])[component, 0])
            line = {"line": {"color": shade, "width": 2}, "hoverinfo": "skip", "showlegend": False}
            ellipses.append({"type": "scatter", "mode": "lines", "x": path[:, 0], "y": path[:, 1], **line, **entry})
    return points + ellipses


def _histogram(scores: Scores, rows: np.ndarray, name: str, weights: np.ndarray | None) -> list[dict[str, Any]]:
    values = scores.cells.data[name].to_numpy()
    rows = rows[~np.isnan(values[rows])]
    edges, bars = whole_step_edges(values[rows], BINS), []
    for members, shade, entry in _by_label(scores, rows):
        counts = np.histogram(values[members], edges, weights=None if weights is None else weights[members])[0]
        bars.append(
            {"type": "bar", "x": (edges[1:] + edges[:-1]) / 2, "y": counts, "marker": {"color": shade}, **entry}
        )
    return bars


def profile_chart(profiles: Profiles) -> go.Figure:
    """How far each segment lies from the whole, in the measures that differ most."""
    segmentation, reach = profiles.segmentation, np.ptp(profiles.offsets[1:], axis=1)
    # The first of two categories only mirrors the second.
    mirrors = {(name, levels[0]) for name, levels in segmentation.levels.items() if len(levels) == 2}
    ranked = [at for at in np.argsort(-reach, kind="stable") + 1 if profiles.measures[at][1:] not in mirrors]
    shown, dodge = np.sort(ranked[:MOST_MEASURES]), 0.5 / len(segmentation.names)
    ticks = [profiles.measures[at] for at in shown]
    words = [plotly_text(tick.column if tick.level is None else f"{tick.column}: {tick.level}") for tick in ticks]
    traces = [
        go.Scatter(
            x=profiles.offsets[shown, position],
            y=np.arange(len(shown)) + dodge * (position + 0.5) - 0.25,
            text=[written(profiles, at, profiles.values[at, position]) for at in shown],
            hoverinfo="text+name",
            name=plotly_text(name),
            mode="markers",
            marker={"color": shade, "size": 11, "opacity": 0.85},
        )
        for position, (name, shade) in enumerate(zip(segmentation.names, segment_colours(segmentation), strict=False))
    ]
    down = {"tickvals": list(range(len(shown))), "ticktext": words, "autorange": "reversed", "zeroline": False}
    across = {"title": "Standard deviations from the mean of all rows", "zeroline": True}
    return go.Figure(traces, {"xaxis": across, "yaxis": down, "legend": _LEGEND})
