"""Panels of the parameters themselves: a table of them, and bars for probabilities and rates."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

import em_core as em
from em_explorer.pictures.packing import track
from em_explorer.pictures.panel import Panel

MOST_BARS = 30
MOST_TABLE_ROWS = 120
MOST_COLUMNS_WITH_COVARIANCES = 6

Rows = Sequence[tuple[str, np.ndarray]]
"""Labels, each with its values, (iterations, K)."""


def table_panel(rows: Rows, title: str, noun: str = "Component") -> Panel:
    """A table with a column for each component."""
    return _panel("table", rows, MOST_TABLE_ROWS, title, noun=noun)


def table_height(rows: int) -> int:
    """The height in pixels that suits a table panel, which scrolls if it is long."""
    return 80 + 28 * min(rows, 14)


def bars_panel(rows: Rows, title: str, top: float | None = None, noun: str = "Component") -> Panel:
    """A bar for each label and component, on an axis from 0 to `top`."""
    top = top or max(float(values.max()) for _, values in rows[:MOST_BARS]) or 1.0
    return _panel("bars", rows, MOST_BARS, title, top=1.12 * top, noun=noun)


def _panel(kind: str, rows: Rows, most: int, title: str, **more: object) -> Panel:
    labels, values = zip(*rows[:most], strict=True)
    note = f"The first {most} of {len(rows):,} are shown. The trace has them all." if len(rows) > most else ""
    data = {"labels": labels, "values": track(np.stack(values, axis=1)), "note": note, **more}
    return Panel.of(kind, data, last=len(values[0]) - 1, title=title)


def parameters_panel(result: em.Result) -> tuple[Panel, int]:
    """The table of a run's parameters, and the height that suits it."""
    params, columns = result.trace.params, result.gaussian_columns
    pairs = combinations(range(len(columns)), 2) if len(columns) <= MOST_COLUMNS_WITH_COVARIANCES else ()
    rows = [
        *_weights(result, "Weight"),
        *_chain(result),
        *((f"Mean of {name}", params.means[:, :, j]) for j, name in enumerate(columns)),
        *((f"Variance of {name}", params.covariances[:, :, j, j]) for j, name in enumerate(columns)),
        *((f"Covariance of {columns[i]} and {columns[j]}", params.covariances[:, :, i, j]) for i, j in pairs),
        *((f"Probability of {label}", values) for label, values in _probabilities(result)),
        *((f"Rate of {name}", values) for name, values in params.rates.items()),
    ]
    noun = "State" if params.weights is None else "Component"
    return table_panel(rows, "Parameters", noun), table_height(len(rows))


def profile_panels(result: em.Result) -> list[tuple[Panel, int]]:
    """Bars for the weights with the probabilities, and for the rates, each with its number of labels."""
    shares = [*_weights(result, "Share of the rows"), *_probabilities(result)]
    rates = [(str(name), values) for name, values in result.trace.params.rates.items()]
    noun = result.model.noun
    title = f"Probabilities in each {noun}" if result.trace.params.probabilities else "Weights"
    return [
        (bars_panel(rows, words, top, noun.capitalize()), min(len(rows), MOST_BARS))
        for rows, words, top in [(shares, title, 1.0), (rates, f"Rates in each {noun}", None)]
        if rows
    ]


def _weights(result: em.Result, label: str) -> Rows:
    weights = result.trace.params.weights
    return [] if weights is None else [(label, weights)]


def _chain(result: em.Result) -> Rows:
    params = result.trace.params
    if params.transitions is None:
        return []
    moves = [(f"Reached from state {i + 1}", params.transitions[:, i]) for i in range(result.model.k)]
    return [("Comes first", params.initial), *moves]


def _probabilities(result: em.Result) -> Rows:
    """Of two levels only the second is listed, since the first is what remains."""
    rows = []
    for column, values in result.trace.params.probabilities.items():
        if column not in result.levels:
            rows.append((f"a success in {column}", values))
            continue
        levels = [(f"{column} = {level_name(level)}", values[:, :, j]) for j, level in enumerate(result.levels[column])]
        rows += levels[1:] if len(levels) == 2 else levels
    return rows


def level_name(level: object) -> str:
    return f"{level:.15g}" if isinstance(level, float) else str(level)
