"""The visitor's data set, which every page shares."""

from functools import cache

import streamlit as st

from em_core.data import DEFAULT_PRESET, PRESETS, Dataset, preset, sample

OWN = "own"
"""The key of the visitor's own data, in the menu of sources and for the widgets of `upload`."""
CLICKED = "clicked"
CLICKED_NAME = "Clicked points"
TYPED_NAME = "Your points"
# Points made in the app have places of their own, so that they never push out the visitor's table.
_MADE_HERE = {CLICKED_NAME: CLICKED, TYPED_NAME: "typed"}


def current_dataset() -> Dataset:
    """The data that every page works on."""
    return st.session_state.get("dataset") or _example(st.session_state.get("example", DEFAULT_PRESET))


def open_on(key: str = DEFAULT_PRESET) -> None:
    """Until the visitor chooses data, this page shows this preset. Other pages keep their own opening examples."""
    st.session_state["example"] = key


@cache
def _example(key: str) -> Dataset:
    return preset(key)


def set_dataset(dataset: Dataset) -> None:
    """Make `dataset` the data that every page works on. The visitor's own stays in the menu when they switch away."""
    st.session_state["dataset"] = dataset
    if dataset.recipe is None:
        own_datasets()[source_key(dataset)] = dataset


def own_datasets() -> dict[str, Dataset]:
    """The visitor's latest table, and their clicked and typed points, by source key."""
    return st.session_state.setdefault("own_datasets", {})


def source_key(dataset: Dataset) -> str:
    """A key of `PRESETS` or `SAMPLES`, or of `own_datasets`."""
    recipe = dataset.recipe or {}
    return recipe.get("preset") or recipe.get("sample") or _MADE_HERE.get(dataset.name, OWN)


def switch_source(key: str) -> None:
    set_dataset(own_datasets().get(key) or (preset(key) if key in PRESETS else sample(key)))
