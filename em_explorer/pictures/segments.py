"""Found segments as pictures of their rows: in the plane that parts them best, or column against column."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np
import plotly.graph_objects as go

import em_core as em
from em_core.analysis import jittered, whole_step_edges
from em_core.wording import counted, listed, quoted
from em_explorer.pictures.tables import segment_colours
from em_explorer.pictures.thumbnails import Trace, dots, numbered
from em_explorer.text import plotly_text

BINS, LONGEST_TITLE = 30, 32
LEGEND = {"orientation": "h", "yanchor": "bottom", "y": 1.0, "itemsizing": "constant", "traceorder": "normal"}
WORTH_NAMING = 0.3  # a rank correlation with an axis
_GAP = 0.02


def ordered_columns(found: em.FoundSegments) -> list[str]:
    """Those that can be an axis, the most separating first."""
    return [name for name in found.ranked_columns.index if not found.treatments[name].nominal]


def _own_axes(found: em.FoundSegments) -> list[str]:
    """The modelled columns, if they are few enough to be the picture's axes themselves."""
    modelled = [treatment for treatment in found.treatments.values() if treatment.modelled]
    are_few = len(modelled) <= 2 and not any(treatment.nominal for treatment in modelled)
    return [treatment.column for treatment in modelled] if are_few else []


def segments_figure(found: em.FoundSegments) -> go.Figure:
    """The rows where the segments lie farthest apart."""
    if columns := _own_axes(found):
        return scatter_matrix(found, columns, histograms=False)
    plane = found.plane
    # Rows of categories and ratings lie on top of each other.
    coincide = len(np.unique(plane.points.round(6), axis=0)) < len(plane.points) / 2
    points = plane.points + coincide * np.random.default_rng(0).normal(0, 0.15, plane.points.shape)
    # One blank tick keeps the title off the axis.
    bare = {"tickvals": [0], "ticktext": ["\N{NO-BREAK SPACE}"], "zeroline": False, "showgrid": False, "showline": True}
    titles = ({"text": _axis_title(axis), "font": {"size": 13}, "standoff": 6} for axis in plane.axes)
    across, up = (bare | {"title": title} for title in titles)
    traces = [*_dots(found, points), _numbers(found, points)]
    return go.Figure(traces, {"xaxis": across, "yaxis": up, "legend": LEGEND, "hovermode": False})


def about_the_picture(found: em.FoundSegments) -> str:
    drawn, columns = len(found.plane.rows), _own_axes(found)
    sample = f" A sample of {counted(drawn, 'row')} is drawn." * (drawn < round(found.choice.best.n_rows))
    if columns:
        return f"The rows by {listed(map(quoted, columns))}.{sample}"
    side = "the segments lie farthest apart" if len(found.names) > 1 else "the rows spread most"
    named = ", and names its main ones" * any(map(_axis_title, found.plane.axes))
    return f"Each dot is a row, seen from where {side}. An axis blends the columns{named}.{sample}"


def _axis_title(correlations: dict[str, float]) -> str:
    named = [(name, value) for name, value in correlations.items() if abs(value) >= WORTH_NAMING]
    parts = [f"{'higher' if value > 0 else 'lower'} {quoted(name, 24)[1:-1]}" for name, value in named]
    fitting = parts if len(", ".join(parts)) <= LONGEST_TITLE else parts[:1]
    return plotly_text(f"{', '.join(fitting)} →" if parts else "")


def _entries(found: em.FoundSegments) -> list[tuple[np.ndarray, str, Trace]]:
    """Each label's drawn rows, colour and entry in the legend."""
    named = zip(found.label_names, segment_colours(found), strict=True)
    return [
        (found.plane.labels == label, shade, {"name": plotly_text(name), "legendgroup": str(label)})
        for label, (name, shade) in enumerate(named)
    ]


def _dots(found: em.FoundSegments, points: np.ndarray) -> list[Trace]:
    size = 4 if len(points) > 500 else 6
    return [dots(points[members], shade, size, 0.65) | entry for members, shade, entry in _entries(found)]


def _numbers(found: em.FoundSegments, points: np.ndarray) -> Trace:
    """So that colour is not the only key."""
    parts = [points[members & ~np.isnan(points).any(axis=1)] for members, _, _ in _entries(found)[: len(found.names)]]
    middles = np.array([np.median(part, axis=0) if len(part) else [np.nan] * 2 for part in parts])
    return numbered(middles) | {"showlegend": False, "hoverinfo": "skip", "visible": len(parts) > 1}


def scatter_matrix(found: em.FoundSegments, columns: Sequence[str], histograms: bool = True) -> go.Figure:
    """Each pair of columns, below a diagonal of histograms or, for just one pair, alone."""
    values, d = found.values[list(columns)].iloc[found.plane.rows].to_numpy(float), len(columns)
    powers = [found.treatments[name].power for name in columns]
    logged = [power is not None and power < 0.5 and np.nanmin(values[:, j]) > 0 for j, power in enumerate(powers)]
    panels = [*combinations(range(d), 2), *((at, at) for at in range(d) if histograms or d == 1)]
    side = d if len(panels) > 1 else 1
    traces, layout = list[Trace](), dict[str, Any](legend=LEGEND)
    for number, (across, down) in enumerate(panels, 1):
        counts, bottom = across == down, down == d - 1
        drawn = _histogram(found, values[:, down], logged[down]) if counts else _pair(found, values, [across, down])
        place = {"xaxis": f"x{number}", "yaxis": f"y{number}"} | ({} if number == 1 else {"showlegend": False})
        traces += [trace | place for trace in drawn]
        x = _axis(across, side, f"y{number}", columns[across] if bottom else None, logged[across])
        up = ("rows" if counts else columns[down]) if across == 0 else None
        y = _axis(d - 1 - down, side, f"x{number}", up, logged[down] and not counts)
        # Each column's axes follow one of them, so that every panel shows it on the same scale.
        layout[f"xaxis{number}"] = x | ({} if bottom else {"matches": f"x{panels.index((across, d - 1)) + 1}"})
        layout[f"yaxis{number}"] = y | ({"matches": f"y{panels.index((0, down)) + 1}"} if across and not counts else {})
    return go.Figure(traces, layout)


def _axis(position: int, side: int, anchor: str, title: str | None, logged: bool) -> dict[str, Any]:
    domain = [position / side + _GAP * (position > 0) / 2, (position + 1) / side - _GAP * (position < side - 1) / 2]
    named = {"title": {"text": plotly_text(title), "font": {"size": 13}}} if title else {"showticklabels": False}
    scale = {"type": "log", "nticks": 5, "minorloglabels": "complete"} if logged else {}
    return {"domain": domain, "anchor": anchor, "zeroline": False, "showgrid": True, "automargin": True} | named | scale


def _pair(found: em.FoundSegments, values: np.ndarray, pair: list[int]) -> list[Trace]:
    points, told = np.column_stack([jittered(values[:, j], j) for j in pair]), values[:, pair]
    tip = {"hovertemplate": "%{customdata[0]:,.6~g}, %{customdata[1]:,.6~g}"}
    pairs = zip(_dots(found, points), _entries(found), strict=True)
    traces = [trace | tip | {"customdata": told[members]} for trace, (members, _, _) in pairs]
    return traces + [_numbers(found, points)] * (values.shape[1] == 2)


def _histogram(found: em.FoundSegments, values: np.ndarray, logged: bool) -> list[Trace]:
    """Stacked steps, which unlike bars keep their width on a logarithmic axis."""
    seen = values[~np.isnan(values)]
    edges = np.geomspace(seen.min(), seen.max(), BINS + 1) if logged else whole_step_edges(seen, BINS)
    look = {"type": "scatter", "mode": "none", "stackgroup": "rows", "line": {"shape": "hv"}, "hoverinfo": "name"}
    return [
        look | entry | {"x": edges, "y": [*np.histogram(values[members], edges)[0], 0], "fillcolor": shade}
        for members, shade, entry in _entries(found)
    ]
