"""The settings that each page has for each table, and the few that follow the visitor from one table to the next."""

from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

from em_core import structure_named
from em_core.data import Dataset
from em_explorer.workspace.dataset import source_key
from em_explorer.workspace.entries import keep
from em_explorer.workspace.settings import Settings

# They follow only where the visitor set them by hand, and never from an example or a link.
HABITUAL = ("eps1", "eps2", "max_iter", "prior", "accelerate")


@dataclass
class Chosen:
    """`settings`, with the `columns` and the K of the data that they were chosen for."""

    settings: Settings
    columns: dict[str, Any]
    data_k: int


CHOSEN = keep("settings", dict[str, dict[str, Chosen]])
OWN_STARTS = keep("own-starts", dict[str, dict[str, Chosen]])
HABITS = keep("habits", dict[str, Settings])
LAST_SOURCE = keep("last-source", dict[str, str])


def modelled(dataset: Dataset) -> dict[str, Any]:
    """Each column with its family, if one was chosen. A start suits any data for which this is the same."""
    roles = dataset.choices["families"] | dict.fromkeys(dataset.covariates, "covariate")
    return {column: roles.get(column) for column in dataset.columns}


def chosen_settings(page: str, dataset: Dataset, opening: Settings) -> Chosen:
    """Whatever no longer suits the data is put back to its default. An edited preset begins with the preset's."""
    state, source = st.session_state, source_key(dataset)
    by_source = state.setdefault(CHOSEN, {}).setdefault(page, {})
    if source not in by_source:
        base = by_source.get((dataset.recipe or {}).get("preset"))
        by_source[source] = replace(base) if base else Chosen(opening, modelled(dataset), dataset.k)
    chosen = by_source[source]
    if state.setdefault(LAST_SOURCE, {}).get(page) != source:
        habits = state.setdefault(HABITS, {}).get(page, Settings())
        chosen.settings = replace(chosen.settings, **{name: getattr(habits, name) for name in HABITUAL})
        state[LAST_SOURCE][page] = source
    chosen.settings = _suited(chosen, dataset)
    chosen.columns, chosen.data_k = modelled(dataset), dataset.k
    return chosen


def _suited(chosen: Chosen, dataset: Dataset) -> Settings:
    settings = chosen.settings
    is_reshaped = not _same_columns(chosen, dataset) or chosen.data_k != dataset.k
    if is_reshaped:
        structure = structure_named(settings.covariance)
        covariance = structure.alias if len(structure.code) == 1 else settings.covariance
        k = settings.k if chosen.data_k == dataset.k else dataset.k
        settings = replace(settings, k=k, covariance=covariance or "full", fixed={})
    if isinstance(settings.start, str):
        named = dataset.starts.get(settings.start)
        suits = settings.draws_its_start or (named is not None and named.k == settings.k)
    else:
        suits = not is_reshaped
    return settings if suits else replace(settings, start=Settings.start)


def _same_columns(chosen: Chosen, dataset: Dataset) -> bool:
    return list(chosen.columns.items()) == list(modelled(dataset).items())


def note_habit(page: str, name: str, settings: Settings) -> None:
    if name in HABITUAL:
        habits = st.session_state.setdefault(HABITS, {})
        habits[page] = replace(habits.get(page, Settings()), **{name: getattr(settings, name)})


def own_start(page: str, dataset: Dataset, settings: Settings) -> Settings | None:
    """The settings that last had a typed or dragged start for these columns, be they the present `settings`."""
    by_source = st.session_state.setdefault(OWN_STARTS, {}).setdefault(page, {})
    if not isinstance(settings.start, str):
        by_source[source_key(dataset)] = Chosen(settings, modelled(dataset), dataset.k)
    own = by_source.get(source_key(dataset))
    return own.settings if own and _same_columns(own, dataset) else None
