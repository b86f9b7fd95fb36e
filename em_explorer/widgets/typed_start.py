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
    """`place` is a parameter's name, and its column if it has one."""

    place: tuple[str, ...]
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
            name, *column = field.place
            edited[name] = edited[name] | {column[0]: field.parse(text)} if column else field.parse(text)
            if name == "weights":
                edited.pop("noise", None)
    return edited


def _fields(result: em.Result) -> list[_Field]:
    params, k, d = result.trace.params[0], result.model.k, len(result.gaussian_columns)

    def rows(place: tuple[str, ...], label: str, table: np.ndarray, order: Any = None) -> _Field:
        parse = partial(typed.parse_rows, k=k, width=table.shape[1], what=f"the {place[0]}")
        meaning = "A line for each component" + (f": {', '.join(map(str, order))}." if order else ".")
        return _Field(place, label, typed.write_rows(table), parse, markdown_text(meaning))

    def line(place: tuple[str, ...], label: str, values: np.ndarray) -> _Field:
        text = typed.write_numbers(values)
        return _Field(place, label, text, lambda new: typed.parse_rows(new, k, 1, f"the {place[0]}")[:, 0])

    def shares(name: str, label: str, values: np.ndarray) -> _Field:
        text = typed.write_numbers(values / values.sum()) if np.ptp(values) or k == 1 else ", ".join([f"1/{k}"] * k)
        return _Field(
            (name,), label, text, partial(typed.parse_weights, k=k), "Decimals or fractions that add up to 1."
        )

    if params.weights is not None:
        fields = [shares("weights", "Weights", params.weights)]
    else:
        fields = [
            shares("initial", "First state", params.initial),
            rows(("transitions",), "Transitions", params.transitions),
        ]
    if d:
        fields.append(rows(("means",), "Means", params.means, result.gaussian_columns))
    if 0 < d <= MOST_COLUMNS:
        forms = "its variance" if d == 1 else "one variance, a variance a column, or a matrix such as 2, 0.5; 0.5, 1"
        parse = partial(typed.parse_covariances, k=k, d=d)
        text = typed.write_covariances(params.covariances)
        meaning = f"A line for each component, or one for all: {forms}."
        fields.append(_Field(("covariances",), "Variances" if d == 1 else "Covariances", text, parse, meaning))
    for column, table in params.probabilities.items():
        label, place = f"Probabilities of {column}", ("probabilities", column)
        fields.append(
            rows(place, label, table, result.levels[column]) if table.ndim == 2 else line(place, label, table)
        )
    for column, rates in params.rates.items():
        fields.append(line(("rates", column), f"Rates of {column}", rates))
    return fields[:MOST_FIELDS]
