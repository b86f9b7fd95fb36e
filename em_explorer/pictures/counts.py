"""The picture of a Poisson column: its histogram beneath each component's probabilities."""

from typing import Any

import numpy as np

import em_core as em
from em_core.analysis import histogram, poisson_parts
from em_core.data import Dataset
from em_explorer.pictures.packing import sampled_track
from em_explorer.pictures.panel import Panel

MOST_COUNTS = 200


def counts_panel(
    result: em.Result, dataset: Dataset, column: str, title: str = "", weights: dict[str, Any] | None = None
) -> Panel:
    """`weights` is a track of the components' shares, for a model that has none among its parameters."""
    params = result.trace.params
    weights = weights or sampled_track(result.n_iter, lambda iteration: params.weights[iteration])
    values = result.schema.encode(result.schema.find(dataset.data))[column]
    seen = ~np.isnan(values)
    edges, heights = histogram(values[seen], None if dataset.weights is None else dataset.weights[seen])
    counts = np.unique(np.linspace(max(edges[0], 0), edges[-1], MOST_COUNTS).round())
    curves = poisson_parts(counts, weights["values"], params.rates[column][weights["iterations"]])
    data = {
        "subject": f"{dataset.digest} {column}",
        "noun": result.model.noun,
        "column": column,
        "edges": edges,
        "heights": heights,
        "counts": counts,
        "curves": weights | {"values": curves},
        "top": 1.15 * np.clip(curves[-1].sum(axis=0).max(), heights.max(), 2 * heights.max()),
    }
    return Panel.of("counts", data, last=result.n_iter, title=title)
