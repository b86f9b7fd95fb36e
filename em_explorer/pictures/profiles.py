"""What sets segments apart, as figures."""

import numpy as np
import plotly.graph_objects as go

import em_core as em
from em_core.segments import Profiles, written
from em_core.wording import quoted
from em_explorer.pictures.palette import NEUTRAL, colour
from em_explorer.pictures.parameters import level_name
from em_explorer.pictures.segments import LEGEND
from em_explorer.pictures.tables import telling_measures
from em_explorer.text import plotly_text

MOST_ITEMS = 40


def _charted(profiles: Profiles, most: int) -> list[int]:
    """One for each of the most telling columns: of a category, the level that differs most."""
    reach = np.ptp(profiles.offsets, axis=1).round(6)
    return [max(measures, key=lambda at: (reach[at], at)) for measures in telling_measures(profiles).values()][:most]


def _tick(column: str, level: object = None) -> str:
    return plotly_text(quoted(column, 26)[1:-1] + ("" if level is None else f": {quoted(level_name(level), 16)[1:-1]}"))


def _axes(profiles: Profiles, shown: list[int]) -> dict[str, dict]:
    ticks = [_tick(*profiles.measures[at][1:]) for at in shown]
    down = {"tickvals": list(range(len(shown))), "ticktext": ticks, "autorange": "reversed", "zeroline": False}
    return {"xaxis": {"zeroline": True, "zerolinecolor": NEUTRAL}, "yaxis": down | {"automargin": True}}


def profile_figure(profiles: Profiles, most: int = 16) -> go.Figure:
    """How far each segment lies from the whole, in the columns that differ most."""
    shown, names = _charted(profiles, most), profiles.segmentation.names
    traces = [
        go.Scatter(
            x=profiles.offsets[shown, position],
            y=np.arange(len(shown)) + 0.5 * (position + 0.5) / len(names) - 0.25,
            text=[written(profiles, at, profiles.values[at, position]) for at in shown],
            hoverinfo="text+name",
            name=plotly_text(name),
            mode="markers",
            marker={"color": colour(position), "size": 11, "opacity": 0.85},
        )
        for position, name in enumerate(names)
    ]
    figure = go.Figure(traces, _axes(profiles, shown) | {"legend": LEGEND})
    return figure.update_xaxes(title="Standard deviations from the mean of all rows")


def trait_figure(profiles: Profiles, position: int, most: int) -> go.Figure:
    """Where one segment lies farthest from the mean of all rows. A category is shown by its most favoured level."""
    offsets = profiles.offsets[:, position]
    by_column = [max(measures, key=offsets.__getitem__) for measures in telling_measures(profiles).values()]
    shown = sorted(by_column, key=lambda at: -abs(offsets[at]))[:most]
    reach = 2 * np.abs(offsets[shown]).max() or 1.0
    bars = go.Bar(
        x=offsets[shown],
        y=list(range(len(shown))),
        text=[written(profiles, at, profiles.values[at, position]) for at in shown],
        orientation="h",
        textposition="outside",
        cliponaxis=False,
        constraintext="none",
        marker_color=colour(position),
        hoverinfo="skip",
    )
    ticks = {"tickvals": [-0.5 * reach, 0.5 * reach], "ticktext": ["lower", "higher"], "tickangle": 0}
    return go.Figure(bars, _axes(profiles, shown)).update_xaxes(range=[-reach, reach], showgrid=False, **ticks)


def item_figure(fitted: em.Fitted) -> go.Figure:
    """Each component's probability of each answer. Of two answers, the first only mirrors the second."""
    items = [
        (name, level, probabilities)
        for name, levels in fitted.levels.items()
        for level, probabilities in list(zip(levels, fitted.moments(name)[0].T, strict=True))[len(levels) == 2 :]
    ][:MOST_ITEMS]
    lines = [
        go.Scatter(y=line, name=f"Class {j + 1}", mode="lines+markers", line_color=colour(j))
        for j, line in enumerate(np.array([probabilities for _, _, probabilities in items]).T)
    ]
    across = {"tickvals": list(range(len(items))), "ticktext": [_tick(name, level) for name, level, _ in items]}
    up = {"title": "Probability", "range": [-0.03, 1.03], "hoverformat": ".3f", "zeroline": False}
    return go.Figure(lines, {"xaxis": across | {"zeroline": False}, "yaxis": up, "legend": LEGEND, "hovermode": "x"})
