"""Small pictures of fits to the same rows."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

import em_core as em
from em_core.analysis import (
    column_densities,
    curve_places,
    histogram,
    measures,
    outline,
)
from em_core.data import Dataset
from em_explorer.pictures import drawn_rows
from em_explorer.pictures.palette import NEUTRAL, colour
from em_explorer.pictures.plane import projection_for

MOST_POINTS = 800
MOST_MEASURES = 30
BARE_AXIS = {"showticklabels": False, "showgrid": False, "zeroline": False, "fixedrange": True}

Trace = dict[str, Any]


class Pictures:
    """Points and ellipses, a histogram and curves or, with no Gaussian column, each component's profile."""

    def __init__(self, best: em.Result, dataset: Dataset) -> None:
        self.columns, self.drawn = best.gaussian_columns, drawn_rows(best, dataset)
        names = [f"“{name}”" for name in self.columns]
        if len(names) > 1:
            drawn, count = self.drawn, len(self.drawn.rows)
            self.view = projection_for(self.columns, None, drawn)
            self.drawn = drawn.only(np.random.default_rng(0).permutation(count)[:MOST_POINTS])
            seen = f"{names[0]} across and {names[1]} up"
            seen = "The first two principal components" if self.view.explained else seen
            self.caption = f"{seen}, with 95% ellipses."
        elif names:
            self.caption = f"The histogram of {names[0]}, with each component and their sum."
        else:
            self.caption = "Each component's probabilities and means, from column to column."

    def of(self, fitted: em.Fitted) -> go.Figure:
        draw = (self._profiles, self._curves, self._scatter)[min(len(self.columns), 2)]
        layout = {"xaxis": BARE_AXIS, "yaxis": BARE_AXIS, "showlegend": False, "hovermode": False, "bargap": 0}
        return go.Figure(draw(fitted), layout)

    def _scatter(self, fitted: em.Fitted) -> list[Trace]:
        points, labels, k = self.view.points(self.drawn.filled), fitted.predict(self.drawn.data), fitted.model.k
        size = 3 if len(points) > 300 else 4
        traces = [
            dots(points[labels == label], colour(label) if label < k else NEUTRAL, size, 0.6) for label in range(k + 1)
        ]
        means, covariances = self.view.points(fitted.params.means), self.view.covariances(fitted.params.covariances)
        paths = list(map(outline, means, covariances, fitted.radii([0.95])[:, 0]))
        traces += [_line(path[:, 0], path[:, 1], colour(j)) for j, path in enumerate(paths)]
        return [*traces, numbered(self.view.points(fitted.params.means))]

    def _curves(self, fitted: em.Fitted) -> list[Trace]:
        edges, heights = histogram(self.drawn.filled[:, 0], self.drawn.frequencies)
        places, params = curve_places(fitted, self.columns[0]), fitted.params
        shares = self.drawn.responsibilities(fitted).mean(axis=0) if params.weights is None else params.weights
        curves = shares[:, None] * column_densities(fitted, self.columns[0], places)
        bars = {"type": "bar", "x": (edges[1:] + edges[:-1]) / 2, "y": heights, "opacity": 0.3}
        return [
            bars | {"marker": {"color": NEUTRAL, "line": {"width": 0}}},
            _line(places, np.sum(curves, axis=0), NEUTRAL),
            *(_line(places, curve, colour(j)) for j, curve in enumerate(curves)),
            numbered(np.column_stack([params.means[:, 0], np.full(len(curves), -0.08 * heights.max())])),
        ]

    def _profiles(self, fitted: em.Fitted) -> list[Trace]:
        profiles = np.column_stack([each.lengths for each in measures(fitted)[:MOST_MEASURES]])
        marked = {"mode": "lines+markers"}
        lines = [_line(np.arange(len(each)), each, colour(j)) | marked for j, each in enumerate(profiles)]
        return [*lines, numbered(np.column_stack([np.zeros(len(profiles)), profiles[:, 0]]))]


def dots(points: np.ndarray, shade: str, size: int, opacity: float) -> Trace:
    marker = {"color": shade, "size": size, "opacity": opacity}
    return {"type": "scatter", "mode": "markers", "x": points[:, 0], "y": points[:, 1], "marker": marker}


def numbered(places: np.ndarray) -> Trace:
    """The components' numbers, which the verdict uses."""
    marker = {"size": 18, "color": [colour(j) for j in range(len(places))], "line": {"color": "white", "width": 1}}
    labels = {
        "text": [str(j + 1) for j in range(len(places))],
        "textfont": {"color": "white", "size": 12, "weight": 700},
    }
    return {"type": "scatter", "mode": "markers+text", "x": places[:, 0], "y": places[:, 1], "marker": marker} | labels


def _line(x: np.ndarray, y: np.ndarray, shade: str) -> Trace:
    return {"type": "scatter", "mode": "lines", "x": x, "y": y, "line": {"color": shade, "width": 1.6}}
