"""Where the series comes from, and which of its columns are modelled, give the order and name the sequences."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from em_core.data import SAMPLES, Dataset, Series, guessed_series, sample
from em_core.errors import InputError
from em_core.wording import counted, first_few
from em_explorer.messages import show_error
from em_explorer.text import markdown_text
from em_explorer.views.sequences.generator import DRAWN, drawn_series, edit_draw
from em_explorer.widgets.source_picker import choose_columns, source_picker
from em_explorer.workspace.dataset import OWN, current_dataset, own_datasets, source_key, switch_source

FAMILIES = {"poisson": "Counts (Poisson)", "categorical": "Categories written as numbers"}


def series_picker() -> Series:
    """The page's own sources, with the upload that all pages share."""
    source_picker(_source_menu, _column_menus)
    with st.container(gap="xsmall"):
        if chosen_source() == OWN:
            _order_menus(_current())
        elif chosen_source() in DRAWN:
            with st.expander("Edit the generator"):
                edit_draw(chosen_source())
        if error := st.session_state.pop("sequences-choice-error", None):
            show_error(error)
        series = _current()
        st.caption(_described(series))
    return series


def chosen_source() -> str:
    """A key of `DRAWN` or `SAMPLES`, or `OWN`. A new table or ordered sample, chosen on any page, becomes it."""
    state, shared = st.session_state, current_dataset()
    if state.get("sequences-last-shared") != shared.contents.digest and source_key(shared) in _source_names():
        state["sequences-chosen"] = source_key(shared)
    state["sequences-last-shared"] = shared.contents.digest
    return state.setdefault("sequences-chosen", "chain")


def _described(series: Series) -> str:
    count, step = int(series.ordering.sequences[-1]) + 1, series.ordering.step
    words = f"{counted(len(series.ordering.rows), 'step')} in {counted(count, 'sequence')}"
    words += f", usually {step} apart." if step else "."
    words += f" Modelled: {first_few(series.source.columns, 4)}." * (chosen_source() == OWN)
    if series.unchanging:
        words += f" Left out, being constant within a sequence: {first_few(series.unchanging, 4)}."
    kinds = dict.fromkeys(finding.kind.replace("_", " ") for finding in series.ordering.findings)
    warning = f" :orange[{', '.join(kinds).capitalize()}: see below the player.]" if kinds else ""
    return markdown_text(f"{words} {series.source.credit}") + warning


def _source_names() -> dict[str, str]:
    own = {OWN: own_datasets()[OWN].name} if OWN in own_datasets() else {}
    drawn = {key: name for key, (name, _) in DRAWN.items()}
    return own | drawn | {key: source.name for key, source in SAMPLES.items() if source.ordered}


def _current() -> Series:
    """Each source keeps the visitor's choices until its data changes."""
    source, held = chosen_source(), st.session_state.setdefault("sequences-series", {})
    if source in SAMPLES:
        if source not in held:
            held[source] = (None, guessed_series(sample(source)))
        return held[source][1]
    drawn = drawn_series(source) if source in DRAWN else None
    given: Dataset = drawn.source if drawn else own_datasets()[OWN]
    origin, earlier = held.get(source, (None, None))
    if origin is not given:
        held[source] = (given, drawn or guessed_series(given, earlier))
    return held[source][1]


def _choose(change: Callable[[Series], Series]) -> None:
    source, held = chosen_source(), st.session_state["sequences-series"]
    try:
        held[source] = (held[source][0], change(held[source][1]))
    except InputError as error:
        st.session_state["sequences-choice-error"] = str(error)


def _bound(name: str, value: Any, change: Callable[[Series, Any], Series]) -> dict[str, Any]:
    key = f"sequences-{name}"
    st.session_state[key] = value
    return {"key": key, "on_change": lambda: _choose(lambda series: change(series, st.session_state[key]))}


def _source_menu() -> None:
    def switch() -> None:
        st.session_state["sequences-chosen"] = source = st.session_state["sequences-source"]
        if source == OWN:
            switch_source(OWN)

    names = _source_names()
    st.session_state["sequences-source"] = chosen_source()
    st.selectbox("Data", list(names), format_func=names.__getitem__, key="sequences-source", on_change=switch)


def _column_menus() -> None:
    def use(chosen: Dataset) -> None:
        _choose(lambda series: replace(series, source=chosen))

    choose_columns("sequences-columns", lambda: _current().source, use, without=(*_current().by, _current().within))
    source = _current().source
    numeric = [name for name in source.columns if source.values[name].dtype.kind in "iuf"]
    for place, family in zip(st.columns(len(FAMILIES)), FAMILIES, strict=True):

        def with_family(series: Series, columns: list[str], family: str = family) -> Series:
            others = {name: given for name, given in series.source.families.items() if given != family}
            return replace(series, source=series.source.choose(families=others | dict.fromkeys(columns, family)))

        given = [name for name in numeric if source.families.get(name) == family]
        # Other data gets another key: inside a closed popover, the browser would go on sending the old choice.
        bound = _bound(f"{family}-{source.contents.digest}-{source.columns}", given, with_family)
        place.multiselect(FAMILIES[family], numeric, placeholder="None", **bound)


def _order_menus(series: Series) -> None:
    names = [str(name) for name in series.source.contents.values.columns]
    left, right = st.columns(2, gap="xsmall")
    left.multiselect(
        "Order by",
        names,
        placeholder="Row order",
        help="One or more columns of dates, times or numbers. Without any, the rows are taken as they stand.",
        **_bound("by", list(series.by), lambda series, by: series.ordered(by, series.within)),
    )
    right.selectbox(
        "Sequence id",
        names,
        None,
        placeholder="None",
        help="A column that tells separate series apart, such as patients. The chain starts afresh in each.",
        **_bound("within", series.within, lambda series, within: series.ordered(series.by, within)),
    )
