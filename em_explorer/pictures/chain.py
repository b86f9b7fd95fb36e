"""The player's panels for a chain: the series, the transitions and the emissions."""

from collections.abc import Callable
from typing import Any

import numpy as np

import em_core as em
from em_core.data import Series
from em_explorer.pictures import Panel, bars_panel, track
from em_explorer.pictures.parameters import level_name


def series_panel(
    fitted: em.Fitted,
    series: Series,
    column: str,
    window: slice,
    shares: dict[str, Any],
    on_event: Callable[[Any], None] | None,
    title: str,
    **entries: Any,
) -> Panel:
    """`column` over the track `shares`. `entries` may give a track of `centres`, and `paths` to draw as strips.

    `on_event` hears {"column": name} and {"first": step}, which counts from 1.
    """
    values, levels = _cells(fitted, series, column), fitted.levels.get(column)
    low, high = (-0.4, len(levels) - 0.6) if levels else (np.nanmin(values), np.nanmax(values))
    margin = (high - low) / 20 or 1
    sequences = series.ordering.sequences[window]
    gaps = int(np.isnan(values[window]).sum())
    notes = [
        (len(sequences) < len(values), f"All {len(values):,} steps are fitted; steps {_span(window)} are drawn."),
        (gaps > 0, f"Steps with a gap ({gaps:,}) take their states from the rest."),
        (sequences[0] < sequences[-1], "Sequences stand side by side."),
    ]
    data = {
        "subject": f"{series.dataset.digest} {column} {window.start}",
        "first": window.start + 1,
        "total": len(values),
        "rows": series.ordering.rows[window],
        "values": values[window],
        "range": [low - margin, high + margin],
        "levels": levels and [level_name(level) for level in levels],
        "column": column,
        "columns": fitted.columns,
        "begins": np.diff(sequences, prepend=-1) > 0,
        "by": ", ".join(series.by) or None,
        "within": series.within,
        "times": series.written(series.by, window) if series.by else None,
        "ids": series.within and series.written([series.within], window),
        "shares": shares,
        "paths": [],
        "note": " ".join(note for applies, note in notes if applies),
    }
    return Panel.of("series", data | entries, last=shares["iterations"][-1], title=title, on_event=on_event)


def centres_of(params: em.Params, fitted: em.Fitted, column: str) -> np.ndarray | None:
    """Each state's mean in a column, with any leading axis of `params`. Levels have none."""
    return None if column in fitted.levels else fitted.moments(column, params)[0]


def true_path(series: Series, matches: np.ndarray | None, window: slice) -> list[dict[str, Any]]:
    """The strip of the true states, each in the colour of the fitted state that `matches` it."""
    if matches is None or series.dataset.truth is None:
        return []
    labels = series.dataset.truth.labels[window]
    names = series.state_names or [f"State {match + 1}" if match >= 0 else "Not in the fit" for match in matches]
    return [{"name": "Truth", "states": matches[labels], "words": [names[label] for label in labels]}]


def transitions_panel(result: em.Result) -> Panel:
    data = {"matrix": track(result.trace.params.transitions)}
    return Panel.of("transitions", data, last=result.n_iter, title="Transitions")


def categories_panel(result: em.Result, column: str) -> Panel:
    probabilities = result.moments(column, result.trace.params)[0]
    rows = [(level_name(level), probabilities[:, :, j]) for j, level in enumerate(result.levels[column])]
    return bars_panel(rows, f"Probabilities of {column}", noun="State")


def _cells(fitted: em.Fitted, series: Series, column: str) -> np.ndarray:
    """In the column's own units, with NaN for gaps and missing-value codes, and a level as its position."""
    values, family = fitted.encoded(series.dataset.data)[column], fitted.schema.families[column]
    return values if family.discrete else family.decode(column, values)


def _span(window: slice) -> str:
    return f"{window.start + 1:,} to {window.stop:,}"
