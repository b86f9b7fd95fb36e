"""The whole picture of a chain's run: the series, above the emissions, the transitions and the climb of L."""

from collections.abc import Callable
from typing import Any

import numpy as np

import em_core as em
from em_core.analysis import match_groups
from em_core.data import Series
from em_core.progress import Progress, silent
from em_explorer import pictures
from em_explorer.pictures import chain
from em_explorer.pictures.steps import Frames


def chain_layout(
    result: em.Result,
    series: Series,
    column: str,
    window: slice,
    on_view: Callable[[Any], None] | None = None,
    on_means: Callable[[np.ndarray], None] | None = None,
    progress: Progress = silent,
) -> pictures.Layout:
    frames, truth = Frames(result, series, window, progress), series.dataset.truth
    matches = match_groups(truth.labels, result.predict_proba(series.dataset.data, series.sequences)) if truth else None
    centres = chain.centres_of(result.trace.params, result, column)
    bands = chain.series_panel(
        result,
        series,
        column,
        window,
        frames.window,
        on_view,
        "The series, over each state's probability",
        centres=None if centres is None else pictures.track(centres),
        paths=chain.true_path(series, matches, window),
    )
    if column in (columns := result.gaussian_columns):
        emissions = pictures.mixture_panel(
            result,
            series.dataset,
            title="Emissions",
            view=(column, columns[(columns.index(column) + 1) % len(columns)]),
            on_means=on_means,
            progress=progress,
            drawn=frames.drawn,
            responsibilities=frames.dots,
            weights=frames.weights,
            rows=series.ordering.rows[frames.drawn.rows],
        )
    elif column in result.levels:
        emissions = chain.categories_panel(result, column)
    else:
        emissions = pictures.column_panel(result, series.dataset, column, "Emissions", frames.weights)
    room = np.clip(1.4 + 0.3 * result.model.k, 2, 3.2)
    below = pictures.beside(
        emissions, chain.transitions_panel(result), pictures.likelihood_panel(result), sizes=(4.4, room, 3.4)
    )
    return pictures.above(bands, below, sizes=(10, 11))
