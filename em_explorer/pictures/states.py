"""A series in the colours of its states, as a still figure."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from em_core.segments import Profiles, Scores
from em_core.wording import quoted
from em_explorer.pictures.palette import NEUTRAL, colour
from em_explorer.pictures.segments import LEGEND
from em_explorer.pictures.thumbnails import dots
from em_explorer.text import plotly_text

MOST_STEPS = 2000


def states_figure(scores: Scores, profiles: Profiles) -> tuple[go.Figure, str]:
    """The column in which the states differ most, step by step, and a caption."""
    states, n = scores.segmentation, len(scores.labels)
    column = profiles.measures[1 + int(np.ptp(profiles.offsets[1:], axis=1).argmax())].column
    steps = (np.arange(n) if scores.order is None else scores.order)[:MOST_STEPS]
    cells, levels = scores.cells.data[column].iloc[steps], states.levels.get(column)
    values = pd.Series(cells.cat.codes).where(cells.notna()) if levels else cells
    points = np.column_stack([np.arange(len(steps)) + 1, values.to_numpy(float)])
    line = go.Scatter(x=points[:, 0], y=points[:, 1], mode="lines", line={"color": NEUTRAL, "width": 0.5})
    traces = [
        dots(points[scores.labels[steps] == state], colour(state), 4 if len(steps) > 500 else 7, 0.9)
        | {"name": plotly_text(name)}
        for state, name in enumerate(states.names)
    ]
    ticks = {"tickvals": list(range(len(levels))), "ticktext": list(map(plotly_text, levels))} if levels else {}
    axes = {"xaxis": {"title": "Step", "zeroline": False}, "yaxis": {"title": plotly_text(column), "zeroline": False}}
    figure = go.Figure([line.update(showlegend=False)] * (not levels) + traces, axes | {"legend": LEGEND})
    caption = f"{quoted(column)} step by step, in the colour of each step's state."
    return figure.update_yaxes(**ticks), caption + f" These are the first {MOST_STEPS:,} steps." * (n > MOST_STEPS)
