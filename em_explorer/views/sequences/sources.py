"""Where the series comes from, and which of its columns are modelled, give the order and name the sequences."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

from em_core.data import SAMPLES, Dataset, Series, guessed_series, sample, with_choices
from em_core.errors import InputError
from em_core.wording import counted, first_few
from em_explorer.messages import show_error
from em_explorer.text import markdown_text
from em_explorer.views.sequences.generator import DRAWN, drawn_series, edit_draw
from em_explorer.widgets.families import family_menus
from em_explorer.widgets.source_picker import choose_columns, source_picker
from em_explorer.workspace.dataset import current_dataset, own_datasets, source_key, switch_source, tables
from em_explorer.workspace.entries import keep


@dataclass(frozen=True)
class Arrangement:
    """What the visitor chose for a source: the `choices` of its data set, and its columns of times and of ids."""

    choices: dict[str, Any]
    by: tuple[str, ...] = ()
    within: str | None = None
    set_aside: tuple[str, ...] = ()

    @classmethod
    def of(cls, series: Series) -> "Arrangement":
        return cls(series.source.choices, series.by, series.within, series.set_aside)

    def applied(self, series: Series, given: Dataset) -> Series:
        chosen = replace(series, source=with_choices(given, self.choices), within=self.within, set_aside=self.set_aside)
        return chosen.ordered(self.by, self.within)


SOURCE, LAST_SHARED = keep("sequences-chosen", str), keep("sequences-last-shared", str)
ARRANGEMENTS = keep("sequences-arrangements", dict[str, Arrangement])


def series_picker() -> Series:
    """The page's own sources, with the upload that all pages share."""
    source_picker(_source_menu, _column_menus)
    with st.container(gap="xsmall"):
        if chosen_source() in own_datasets():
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
    """A key of `DRAWN`, `SAMPLES` or `own_datasets`. A new table or ordered sample, chosen on any page, becomes it."""
    state, shared, names = st.session_state, source_key(current_dataset()), _source_names()
    if state.get(LAST_SHARED) != shared and shared in names:
        state[SOURCE] = shared
    state[LAST_SHARED] = shared
    if state.get(SOURCE) not in names:
        state[SOURCE] = "chain"
    return state[SOURCE]


def open_drawn(source: str) -> Series:
    """Make this key of `DRAWN` the source, whichever table the other pages have."""
    st.session_state.update({SOURCE: source, LAST_SHARED: source_key(current_dataset())})
    return _current()


def _described(series: Series) -> str:
    count, step = int(series.ordering.sequences[-1]) + 1, series.ordering.step
    words = f"{counted(len(series.ordering.rows), 'step')} in {counted(count, 'sequence')}"
    words += f", usually {step} apart." if step else "."
    words += f" Modelled: {first_few(series.source.columns, 4)}." * (chosen_source() in own_datasets())
    if series.unchanging:
        words += f" Left out, being constant within a sequence: {first_few(series.unchanging, 4)}."
    kinds = dict.fromkeys(finding.kind.replace("_", " ") for finding in series.ordering.findings)
    warning = f" :orange[{', '.join(kinds).capitalize()}: see below the player.]" if kinds else ""
    return markdown_text(f"{words} {series.source.credit}") + warning


def _source_names() -> dict[str, str]:
    own = {key: dataset.name for key, dataset in own_datasets().items() if tables()[key].opened}
    drawn = {key: name for key, (name, _) in DRAWN.items()}
    return own | drawn | {key: source.name for key, source in SAMPLES.items() if source.ordered}


def _current() -> Series:
    """Each source keeps the visitor's choices while they suit it. A choice of columns on another page comes first."""
    source, held = chosen_source(), st.session_state.setdefault("sequences-series", {})
    arrangements = st.session_state.setdefault(ARRANGEMENTS, {})
    origin, series = held.get(source, (None, None))
    drawn = drawn_series(source) if source in DRAWN else None
    given: Dataset = drawn.source if drawn else own_datasets().get(source) or origin or sample(source)
    if origin is not given:
        still_hold = origin is None or (drawn is not None and origin.table.columns.equals(given.table.columns))
        series = drawn or guessed_series(given, series)
        if (chosen := arrangements.pop(source, None)) and still_hold:
            with suppress(InputError):
                series = chosen.applied(series, given)
        if chosen:
            arrangements[source] = Arrangement.of(series)
        held[source] = (given, series)
    for gone in held.keys() - _source_names().keys():
        del held[gone]
    return series


def _choose(change: Callable[[Series], Series]) -> None:
    source, held = chosen_source(), st.session_state["sequences-series"]
    try:
        held[source] = (held[source][0], change(held[source][1]))
        st.session_state[ARRANGEMENTS][source] = Arrangement.of(held[source][1])
    except InputError as error:
        st.session_state["sequences-choice-error"] = str(error)


def _bound(name: str, value: Any, change: Callable[[Series, Any], Series]) -> dict[str, Any]:
    key = f"sequences-{name}"
    st.session_state[key] = value
    return {"key": key, "on_change": lambda: _choose(lambda series: change(series, st.session_state[key]))}


def _source_menu() -> None:
    def switch() -> None:
        st.session_state[SOURCE] = source = st.session_state["sequences-source"]
        if source in own_datasets():
            switch_source(source)

    names = _source_names()
    st.session_state["sequences-source"] = chosen_source()
    st.selectbox("Data", list(names), format_func=names.__getitem__, key="sequences-source", on_change=switch)


def _column_menus() -> None:
    def use(chosen: Dataset) -> None:
        _choose(lambda series: replace(series, source=chosen))

    choose_columns("sequences-columns", lambda: _current().source, use, without=(*_current().by, _current().within))
    family_menus("sequences-family", lambda: _current().source, use)


def _order_menus(series: Series) -> None:
    names = [str(name) for name in series.source.contents.values.columns]
    st.multiselect(
        "Order by",
        names,
        placeholder="Row order",
        help="One or more columns of dates, times or numbers. Without any, the rows are taken as they stand.",
        **_bound("by", list(series.by), lambda series, by: series.ordered(by, series.within)),
    )
    st.selectbox(
        "Sequence id",
        names,
        None,
        placeholder="None",
        help="A column that tells separate series apart, such as patients. The chain starts afresh in each.",
        **_bound("within", series.within, lambda series, within: series.ordered(series.by, within)),
    )
