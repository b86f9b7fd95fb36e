"""The picture of one column of numbers, of any family: its histogram beneath each component's curve."""

from typing import Any

import numpy as np

import em_core as em
from em_core.analysis import column_densities, curve_places, histogram
from em_core.data import Dataset
from em_explorer.pictures.packing import sampled_track
from em_explorer.pictures.panel import Panel


def column_panel(
    result: em.Result, dataset: Dataset, column: str, title: str = "", weights: dict[str, Any] | None = None
) -> Panel:
    """`weights` is a track of the components' shares, for a model that has none among its parameters."""
    values, family = result.encoded(dataset.data)[column], result.schema.families[column]
    seen = ~np.isnan(values) if dataset.weights is None else ~np.isnan(values) & (dataset.weights > 0)
    edges, heights = histogram(values[seen], None if dataset.weights is None else dataset.weights[seen])
    drawn = component_curves(result, column, weights)
    data = {
        "subject": f"{dataset.digest} {column}",
        "about": f"{family.title}: each {result.model.noun} scaled by its share, and their sum.",
        "column": column,
        "measure": "Probability" if family.discrete else "Density",
        "edges": edges,
        "heights": heights,
        "top": axis_top(drawn["curves"]["values"][-1], heights.max()),
    }
    return Panel.of("column", data | drawn, last=result.n_iter, title=title)


def component_curves(result: em.Result, column: str, weights: dict[str, Any] | None = None) -> dict[str, Any]:
    """A track of `curves`, each scaled by its component's share, at some `places`."""
    weights = weights or sampled_track(result.n_iter, lambda iteration: result.trace.params.weights[iteration])
    places = curve_places(result, column)
    densities = np.array([column_densities(result.at(i), column, places) for i in weights["iterations"]])
    return {"places": places, "curves": weights | {"values": weights["values"][..., None] * densities}}


def axis_top(curves: np.ndarray, highest: float) -> float:
    """Room for the histogram's `highest` bar, and for the sum of the curves unless it is a spike."""
    return float(1.15 * np.clip(curves.sum(axis=0).max(), highest, 2 * highest))
