"""Choosing the family of a column, and whatever settings that family asks for."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

import em_core as em
from em_core.data import Dataset
from em_core.errors import InputError
from em_core.family_names import family_class
from em_core.wording import first_few
from em_explorer.messages import show_error
from em_explorer.text import markdown_text
from em_explorer.widgets.terms import meaning
from em_explorer.workspace.dataset import current_dataset, set_dataset

AUTOMATIC = "Automatic"
MOST_LEVELS_TO_ORDER = 50


def family_menus(
    key: str, present: Callable[[], Dataset] = current_dataset, use: Callable[[Dataset], None] = set_dataset
) -> None:
    """A menu of the `present` data set's columns, and that of their families. It hands a changed data set to `use`."""
    dataset, (left, right) = present(), st.columns(2)
    column = left.selectbox("Model the column", dataset.columns, key=f"{key}-column-{dataset.columns}")
    titles = {name: family_class(family).title for name, family in dataset.families.items()}
    names = {title: name for name, title in em.family_titles().items()}
    offered = list(dict.fromkeys([AUTOMATIC, *names, titles.get(column, AUTOMATIC)]))
    chosen = _Choice(key, column, dataset, use)
    right.selectbox(
        "Family",
        offered,
        offered.index(titles.get(column, AUTOMATIC)),
        help=meaning("family"),
        **chosen.bound("family", names.get),
    )
    family_settings(key, column, dataset, use)
    if titles.keys() - {column}:
        st.caption(markdown_text(first_few([f"{name} as {title}" for name, title in titles.items()], 8)))


def family_settings(key: str, column: str, dataset: Dataset, use: Callable[[Dataset], None] = set_dataset) -> None:
    """A box for each number that the column's family asks for, and a menu in which to put its words in order."""
    chosen, given = _Choice(key, column, dataset, use), dataset.families.get(column)
    for name, question in family_class(given).asks.items() if given else ():
        family = family_class(given)() if isinstance(given, str) else given
        label, value = markdown_text(question.format(f"“{column}”")), getattr(family, name)

        def changed(answer: Any, name: str = name, family: Any = family) -> Any:
            return replace(family, **{name: answer})

        if isinstance(value, float):
            st.number_input(label, value=value, step=1.0, format="%g", **chosen.bound(name, changed))
        elif dataset.values[column].dtype.kind not in "iuf":
            found = dataset.values[column].dropna().unique()[: MOST_LEVELS_TO_ORDER + 1].tolist()
            if len(levels := list(dict.fromkeys([*value, *found]))) <= MOST_LEVELS_TO_ORDER:
                bound = chosen.bound(name, changed, when=lambda picked, found=found: set(picked) >= set(found))
                st.multiselect(label, levels, value, placeholder="Pick them all, in order", **bound)
    if error := st.session_state.pop(chosen.error_key, None):
        show_error(error)


class _Choice:
    def __init__(self, key: str, column: str, dataset: Dataset, use: Callable[[Dataset], None]) -> None:
        self.column, self.dataset, self.use = column, dataset, use
        # Other data gets other keys: inside a closed popover, the browser would go on sending the old choice.
        self.key, self.error_key = f"{key}-{dataset.digest}-{column}", f"{key}-{column}-error"

    def bound(self, name: str, family_of: Callable[[Any], Any], when: Callable[..., bool] = bool) -> dict[str, Any]:
        """A widget's key and callback. `family_of` its value is the column's new family, or None for the usual one."""
        state, key = st.session_state, f"{self.key}-{name}"

        def choose() -> None:
            try:
                families = self.dataset.families | {self.column: family_of(state[key])}
                if when(state[key]):
                    self.use(self.dataset.choose(families={each: f for each, f in families.items() if f}))
            except InputError as error:
                state[self.error_key] = str(error)
                del state[key]

        return {"key": key, "on_change": choose}
