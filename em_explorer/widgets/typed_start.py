"""The form in which a start is typed."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

import em_core as em
from em_core.errors import InputError
from em_core.lessons import typed
from em_explorer.messages import show_error
from em_explorer.text import markdown_text
from em_explorer.widgets.controls import Controls
from em_explorer.widgets.reveal import reveal

MOST_FIELDS = 12
MOST_COLUMNS = 20


@dataclass(frozen=True)
class _Field:
    parameter: em.Parameter
    label: str
    text: str
    parse: Callable[[str], np.ndarray]
    help: str | None = None


def typed_start(controls: Controls, result: em.Result | None) -> None:
    """Fields that show how `result` started. If the run failed they keep what they held, to be put right."""
    key = f"{controls.key}-typed"
    if result is not None:
        start = result.trace.params[0].as_dict()
        st.session_state[key] = (controls.dataset.digest, controls.settings.k, start, _fields(result))
    digest, k, start, fields = st.session_state.get(key, (None, None, None, []))
    if (digest, k) != (controls.dataset.digest, controls.settings.k):
        st.caption("Choose data and a K that can be fitted first.")
        return
    # A new key is what makes a box show a new start.
    keys = [f"{key}-{index}-{hash(field.text)}" for index, field in enumerate(fields)]

    def submit() -> None:
        try:
            edited = _edited(start, fields, [st.session_state[field_key] for field_key in keys])
            settings = replace(controls.settings, start=edited)
        except InputError as error:
            st.session_state[f"{key}-error"] = {tuple(keys): str(error)}
        else:
            st.session_state.pop(f"{key}-error", None)
            controls.set(settings)
            reveal(f"{controls.key}-status")

    with st.form(f"{key}-form", border=False):
        for field, field_key in zip(fields, keys, strict=True):
            if "\n" in field.text:
                height = 46 + 21 * min(field.text.count("\n") + 2, 9)
                st.text_area(markdown_text(field.label), field.text, key=field_key, help=field.help, height=height)
            else:
                st.text_input(markdown_text(field.label), field.text, key=field_key, help=field.help)
        if error := st.session_state.get(f"{key}-error", {}).get(tuple(keys)):
            show_error(error)
        st.form_submit_button("Start from these", on_click=submit, width="stretch")


def _edited(start: dict[str, Any], fields: list[_Field], texts: list[str]) -> dict[str, Any]:
    """Fields that were not touched keep their exact values, not the rounded ones on show."""
    edited = dict(start)
    for field, text in zip(fields, texts, strict=True):
        if text != field.text:
            name, column = field.parameter.name, field.parameter.column
            edited[name] = edited[name] | {column: field.parse(text)} if column else field.parse(text)
            if name == "weights":
                edited.pop("noise", None)
    return edited


def _fields(result: em.Result) -> list[_Field]:
    """One for each parameter but the weight of noise, which follows from the others."""
    declared = [(each, array) for each, array in result.trace.params[0].items() if array.ndim]
    shown = [(each, array) for each, array in declared if not (each.symmetric and array.shape[-1] > MOST_COLUMNS)]
    return [_field(parameter, array, result.model) for parameter, array in shown[:MOST_FIELDS]]


def _field(parameter: em.Parameter, array: np.ndarray, model: Any) -> _Field:
    k, name = model.k, parameter.name.replace("_", " ")
    label = name.capitalize() + (f" of {parameter.column}" if parameter.column else "")
    field, listed = partial(_Field, parameter), ", ".join(map(str, parameter.axes[0] if parameter.axes else ()))
    if parameter in model.parameters and array.shape == (k,):
        text = typed.write_numbers(array / array.sum()) if np.ptp(array) or k == 1 else ", ".join([f"1/{k}"] * k)
        label += " probabilities" * parameter.domain.simplex
        return field(label, text, partial(typed.parse_weights, k=k), "Decimals or fractions that add up to 1.")
    if parameter.symmetric:
        d = array.shape[-1]
        forms = "its variance" if d == 1 else "one variance, a variance a column, or a matrix such as 2, 0.5; 0.5, 1"
        parse = partial(typed.parse_covariances, k=k, d=d)
        meaning = f"A line for each component, or one for all: {forms}."
        return field(
            f"{parameter.diagonal if d == 1 else parameter.label}s", typed.write_covariances(array), parse, meaning
        )
    if array.ndim == 1:
        meaning = "A number for each " + (f"of {listed}." if listed else "component.")
        parse_line = partial(typed.parse_line, count=len(array), what=f"the {name}")
        return field(label, typed.write_numbers(array), parse_line, markdown_text(meaning))
    meaning = "A line for each component" + (f": {listed}." if listed else ".")
    parse_rows = partial(typed.parse_rows, k=k, width=array.shape[1], what=f"the {name}")
    return field(label, typed.write_rows(array), parse_rows, markdown_text(meaning))
