"""Presets, and the table of components behind them."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from em_core.data import AXES, MAX_SEED, MOST_HIDDEN, PRESETS, Component, Dataset, preset, with_choices
from em_core.errors import InputError
from em_explorer.messages import input_errors
from em_explorer.widgets.editor import edit_dataset
from em_explorer.widgets.source_picker import source_pills
from em_explorer.workspace.dataset import current_dataset, named_apart, set_dataset


def generate() -> None:
    key = source_pills("Preset", {key: chosen.name for key, chosen in PRESETS.items()})
    if key is None:
        st.caption("Pick a preset, then edit its components.")
        return
    st.caption(PRESETS[key].about)
    recipe = current_dataset().recipe or {}
    components = _components(recipe)
    dimensions = len(components[0].mean) if components else 2
    with st.container(horizontal=True, gap="medium"):
        state = st.session_state
        state["data-dimensions"], state["data-seed"] = dimensions, recipe["seed"]
        state["data-hidden"] = round(100 * recipe.get("hidden", PRESETS[key].hidden))
        st.number_input("Dimensions", 1, len(AXES), key="data-dimensions", on_change=_resize, disabled=not components)
        st.number_input("Seed", 0, MAX_SEED, key="data-seed", on_change=lambda: _redraw(seed=state["data-seed"]))
        st.slider(
            "Cells hidden",
            0,
            round(100 * MOST_HIDDEN),
            step=5,
            format="%d%%",
            key="data-hidden",
            on_change=lambda: _redraw(hidden=state["data-hidden"] / 100),
            disabled=dimensions == 1,
        )
    if components:
        _component_table(components, dimensions)


def _components(recipe: dict[str, Any]) -> tuple[Component, ...]:
    edited = [Component(size, tuple(mean), tuple(spread), r) for size, mean, spread, r in recipe.get("components", [])]
    return tuple(edited) or PRESETS[recipe["preset"]].components


def _drawn(**changes: Any) -> Dataset:
    """A preset whose components are edited becomes a table of the visitor's own, beside the one that it came from."""
    present = current_dataset()
    recipe = present.recipe or {}
    settings = {"seed": recipe["seed"], "components": _components(recipe), "hidden": recipe.get("hidden")}
    drawn = preset(recipe["preset"], **settings | changes)
    if drawn.table.columns.equals(present.table.columns):
        with suppress(InputError):
            drawn = with_choices(drawn, present.choices)
    is_edited = ["components" in (each.recipe or {}) for each in (present, drawn)]
    return replace(drawn, name=present.name) if all(is_edited) else named_apart(drawn)


def _redraw(**changes: Any) -> None:
    with input_errors():
        set_dataset(_drawn(**changes))


def _resize() -> None:
    d = st.session_state["data-dimensions"]

    def resized(component: Component) -> Component:
        # In more dimensions, a correlation shared by every pair cannot be as far below zero.
        correlation = max(component.correlation, round(-0.9 / (d - 1), 2)) if d > 2 else component.correlation
        mean, spread = (*component.mean, *[0.0] * d)[:d], (*component.spread, *[1.0] * d)[:d]
        return replace(component, mean=mean, spread=spread, correlation=correlation)

    _redraw(components=[resized(component) for component in _components(current_dataset().recipe or {})])


def _component_table(components: tuple[Component, ...], dimensions: int) -> None:
    def column(default: float, help: str) -> Any:
        return st.column_config.NumberColumn(default=default, required=True, format="%.4g", step=1e-6, help=help)

    def drawn(table: pd.DataFrame) -> Dataset:
        rows = table.to_numpy(float).tolist()
        d = dimensions
        return _drawn(
            components=[Component(row[0], tuple(row[1 : 1 + d]), tuple(row[1 + d : -1]), row[-1]) for row in rows]
        )

    columns = {
        "Size": st.column_config.NumberColumn(default=200, required=True, step=1, help="The number of points"),
        **{f"Mean {axis}": column(0.0, "Where the component lies") for axis in AXES[:dimensions]},
        **{f"Spread {axis}": column(1.0, "The standard deviation") for axis in AXES[:dimensions]},
        "Correlation": column(0.0, "Between every pair of axes"),
    }
    table = pd.DataFrame([(c.size, *c.mean, *c.spread, c.correlation) for c in components], columns=list(columns))
    shown = list(columns)[: -1 if dimensions == 1 else None]
    with st.container(key="data-components"):
        edit_dataset("components", table, drawn, column_config=columns, column_order=shown, num_rows="dynamic")
