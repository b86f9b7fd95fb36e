"""Panels of the parameters themselves: a table of them, and bars for probabilities and means."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

import em_core as em
from em_core.analysis import measures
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


def bars_panel(rows: Rows, title: str, noun: str = "Component", **entries: object) -> Panel:
    """A bar for each label and component, from 0 to 1. A track of `lengths` may stand in for the values."""
    return _panel("bars", rows, MOST_BARS, title, noun=noun, **entries)


def _panel(kind: str, rows: Rows, most: int, title: str, **more: object) -> Panel:
    labels, values = zip(*rows[:most], strict=True)
    note = f"The first {most} of {len(rows):,} are shown. The trace has them all." if len(rows) > most else ""
    data = {"labels": labels, "values": track(np.stack(values, axis=1)), "note": note, **more}
    return Panel.of(kind, data, last=len(values[0]) - 1, title=title)


def parameters_panel(result: em.Result) -> tuple[Panel, int]:
    """The table of a run's parameters, and the height that suits it."""
    rows = [row for each, array in result.trace.params.items() for row in _rows(each, array, result.model.k)]
    return table_panel(rows, "Parameters", result.model.noun.capitalize()), table_height(len(rows))


def _rows(parameter: em.Parameter, array: np.ndarray, k: int) -> Rows:
    """What the components share is repeated for each."""
    label = parameter.label + " probability" * (parameter.domain.simplex and not parameter.axes)
    if not parameter.component_axes:
        label, array = f"{label} (shared)", np.repeat(array[:, None], k, axis=1)
    if parameter.component_axes == 2:
        return [(f"{label} from state {i + 1}", array[:, i]) for i in range(k)]
    if not parameter.axes:
        return [(f"{label} of {parameter.column}" if parameter.column else label, array)]
    names = list(map(level_name, parameter.axes[0]))
    if parameter.symmetric:
        pairs = combinations(range(len(names)), 2) if len(names) <= MOST_COLUMNS_WITH_COVARIANCES else ()
        return [
            *((f"{parameter.diagonal} of {name}", array[..., j, j]) for j, name in enumerate(names)),
            *((f"{label} of {names[i]} and {names[j]}", array[..., i, j]) for i, j in pairs),
        ]
    within = f"{parameter.column} = " if parameter.column else ""
    rows = [(f"{label} of {within}{name}", array[..., j]) for j, name in enumerate(names)]
    return rows[parameter.domain.simplex and len(rows) == 2 :]  # the first of two probabilities is what remains


def profile_panels(result: em.Result) -> list[tuple[Panel, int]]:
    """Bars for the weights with the levels' probabilities, and for the other means, each with its number of labels."""
    params, noun = result.trace.params, result.model.noun
    found = measures(result, params)
    shares = [("Share of the rows", params.weights)] * (params.weights is not None)
    shares += [(f"{each.column} = {level_name(each.level)}", each.values) for each in found if each.level is not None]
    title, panels = f"Probabilities in each {noun}" if result.levels else "Weights", []
    if shares:
        panels.append((bars_panel(shares, title, noun.capitalize()), min(len(shares), MOST_BARS)))
    if means := [each for each in found if each.level is None]:
        rows, lengths = [(each.column, each.values) for each in means], [each.lengths for each in means[:MOST_BARS]]
        bars = bars_panel(rows, f"Means in each {noun}", noun.capitalize(), lengths=track(np.stack(lengths, axis=1)))
        panels.append((bars, len(lengths)))
    return panels


def level_name(level: object) -> str:
    return f"{level:.15g}" if isinstance(level, float) else str(level)
