"""The one or two axes on which a mixture is drawn."""

from typing import NamedTuple

import numpy as np

import em_core as em
from em_core.analysis import Projection, onto_columns, principal_components
from em_core.data import Dataset
from em_explorer.pictures.drawn import DrawnRows, drawn_rows

UNCORRELATED = 1.1  # the largest eigenvalue of the correlations
View = tuple[str, str] | None
"""The two columns to show out of more, or None for the first two principal components."""


class Plane(NamedTuple):
    """How `mixture_panel` first sees the data, for pictures that go with it. `ranges` is (axes, 2)."""

    drawn: DrawnRows
    projection: Projection
    points: np.ndarray
    titles: list[str]
    ranges: np.ndarray


def plane_of(fitted: em.Fitted, dataset: Dataset, drawn: DrawnRows | None = None) -> Plane:
    drawn = drawn or drawn_rows(fitted, dataset)
    projection = projection_for(fitted.gaussian_columns, None, drawn)
    points = projection.points(drawn.filled)
    return Plane(drawn, projection, points, axis_names(fitted, projection)[1], ranges_around(points, points))


def projection_for(columns: tuple[str, ...], view: View, drawn: DrawnRows) -> Projection:
    if view is None and len(columns) > 2:
        leading = principal_components(drawn.observed, drawn.frequencies)
        # Uncorrelated columns, as principal components themselves are, have no leading direction.
        if leading.explained[0] * len(columns) > UNCORRELATED:
            return leading
    return onto_columns(len(columns), [columns.index(name) for name in view or columns[:2]])


def axis_titles(fitted: em.Fitted) -> list[str]:
    family = fitted.schema.measurements
    return [family.axis_title(name) for name in family.columns] if family else []


def axis_names(fitted: em.Fitted, projection: Projection) -> tuple[list[str], list[str]]:
    """Short names for the tooltip, and titles for the axes."""
    if not projection.explained:
        names = [axis_titles(fitted)[column] for column in projection.axes.argmax(axis=1)]
        return names, names
    names = ["Principal component 1", "Principal component 2"]
    return names, [
        f"{name} ({share:.0%} of the variance)" for name, share in zip(names, projection.explained, strict=True)
    ]


def ranges_around(places: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """(axes, 2): around all `places`, and a little further where that takes in the `wanted` ones."""
    low, high = places.min(axis=0), places.max(axis=0)
    margin = np.where(high > low, 0.04 * (high - low), np.abs(high) + 1)
    low, high = np.clip(wanted.min(axis=0), low - 3 * margin, low), np.clip(wanted.max(axis=0), high, high + 3 * margin)
    return np.column_stack([low - margin, high + margin])
