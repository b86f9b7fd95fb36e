"""The folded settings for what a model is given: a regression's inputs, covariates, and known labels."""

from collections.abc import Callable
from typing import Any

import streamlit as st

import em_core as em
from em_core.data import Dataset
from em_core.errors import InputError
from em_core.limits import MAX_K
from em_core.wording import quoted
from em_explorer.messages import show_error
from em_explorer.widgets.controls import Controls
from em_explorer.widgets.terms import meaning
from em_explorer.workspace.dataset import current_dataset, set_dataset
from em_explorer.workspace.widget_state import showing

PINNING, ERROR = "pinning", "given-error"


def given_settings(controls: Controls) -> None:
    if not _is_the_table(dataset := controls.dataset):
        return
    kinds = {str(name): dtype.kind for name, dtype in dataset.values.dtypes.items()}
    offered = [name for name, kind in kinds.items() if kind != "M" and name != dataset.weight_column]
    regressed, known = _column_with(dataset, em.Regression), _column_with(dataset, em.Known)
    inputs = list(dataset.families[regressed].on) if regressed else []
    optional: dict[str, Any] = {"placeholder": "None"}

    def bound(name: str, value: Any, change: Callable[[Any], Dataset]) -> dict[str, Any]:
        def choose() -> None:
            try:
                set_dataset(change(st.session_state[f"given-{name}"]))
            except InputError as error:
                st.session_state[ERROR] = str(error)

        return showing(f"given-{name}", value) | {"on_change": choose}

    def regress(column: str | None, on: list[str]) -> Dataset:
        return _with_family(dataset, regressed, column if on else None, on and em.Regression(tuple(on)), on)

    def first_inputs(column: str | None) -> list[str]:
        return [name for name in (*inputs, *dataset.columns, *offered) if name != column][: len(inputs) or 1]

    def label(column: str | None) -> Dataset:
        levels = tuple(dataset.values[column].dropna().drop_duplicates().sort_values()[: MAX_K + 1]) if column else ()
        if len(levels) > MAX_K:
            raise InputError(f"Column {quoted(column)} has over {MAX_K} different labels, and each needs a component.")
        if len(levels) > controls.settings.k:
            controls.change(k=len(levels), start="kmeans++", fixed={})
        return _with_family(dataset.choose(pins={}), known, column, em.Known(levels), [])

    numbers = [name for name in offered if kinds[name] in "iuf"]
    choice = bound("regressed", regressed, lambda column: regress(column, first_inputs(column)))
    st.selectbox("Fit lines: regress the column", numbers, None, help=meaning("regression"), **optional, **choice)
    if regressed:
        others = [name for name in offered if name != regressed]
        st.multiselect("on", others, **bound("inputs", inputs, lambda on: regress(regressed, on)))
    choice = bound(
        "covariates", list(dataset.covariates), lambda on: dataset.choose([*dataset.columns, *on], covariates=on)
    )
    st.multiselect("Covariates on the weights", offered, help=meaning("covariates"), **optional, **choice)
    st.selectbox("Known labels", offered, None, help=meaning("labels"), **optional, **bound("known", known, label))

    def switch() -> None:
        st.session_state[PINNING] = st.session_state["given-pinning"]
        if dataset.pins:
            set_dataset(dataset.choose(pins={}))

    toggle = showing("given-pinning", is_pinning(dataset))
    st.toggle("Pin points by clicking", disabled=known is not None, on_change=switch, **toggle)
    if error := st.session_state.pop(ERROR, None):
        show_error(error)


def is_pinning(dataset: Dataset) -> bool:
    """Whether a click on a point pins it. Labels come from clicks or from a column, not from both."""
    wanted = bool(dataset.pins or st.session_state.get(PINNING)) and _is_the_table(dataset)
    return wanted and _column_with(dataset, em.Known) is None


def pin_rows(controls: Controls, result: em.Result) -> Callable[[dict[int, int]], None]:
    """The `on_pins` of the panel that shows `result`. A drawn start is kept as it was, so only the pins differ."""
    start, dataset = result.trace.params[0], controls.dataset

    def pin(pins: dict[int, int]) -> None:
        st.session_state[PINNING] = True
        try:
            set_dataset(dataset.choose(pins=pins))
        except InputError as error:
            st.toast(str(error))
        else:
            if controls.settings.draws_its_start:
                controls.change(start=start)

    return pin


def _is_the_table(dataset: Dataset) -> bool:
    """The columns that Segments hands to Fit are its own to choose."""
    return dataset.digest == current_dataset().digest


def _column_with(dataset: Dataset, kind: type) -> str | None:
    return next((name for name, family in dataset.families.items() if isinstance(family, kind)), None)


def _with_family(dataset: Dataset, earlier: str | None, column: str | None, family: Any, on: list[str]) -> Dataset:
    """`column` takes over the family from the `earlier` one."""
    families = {name: each for name, each in dataset.families.items() if name != earlier}
    if column is None:
        return dataset.choose(families=families)
    return dataset.choose([*dataset.columns, column, *on], families=families | {column: family})
