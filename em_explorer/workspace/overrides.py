"""What the visitor has overridden on Segments and Choose K. Each table has its own."""

from dataclasses import dataclass, field, replace
from typing import Annotated, Any

import streamlit as st
from pydantic import AfterValidator, Field

import em_core as em
from em_core.data import MAX_SEED
from em_core.limits import MAX_K
from em_explorer.workspace.dataset import current_dataset, source_key
from em_explorer.workspace.entries import keep
from em_explorer.workspace.widget_state import showing

AUTOMATIC = "Automatic"
Structure = Annotated[str, AfterValidator(lambda name: em.structure_named(name) and name)]
K = Annotated[int, Field(ge=1, le=MAX_K)]


@dataclass(frozen=True)
class Overrides:
    """Arguments of `em.find_segments`. The last three say only which fits Choose K compares by BIC."""

    k: K | None = None
    treat: dict[str, str] = field(default_factory=dict)
    covariance: Structure | None = None
    noise: bool = False
    seed: Annotated[int, Field(ge=0, le=MAX_SEED)] = 0
    labels: str | None = None
    largest_k: K | None = None
    structures: tuple[Structure, ...] = ()
    prior: bool = False


OVERRIDES = keep("segments-overrides", dict[str, Overrides])


def overrides() -> Overrides:
    return st.session_state.get(OVERRIDES, {}).get(source_key(current_dataset()), Overrides())


def override(**changes: Any) -> None:
    st.session_state.setdefault(OVERRIDES, {})[source_key(current_dataset())] = replace(overrides(), **changes)


def reset_overrides() -> None:
    override(**vars(Overrides()))


def treat(column: str, how: str) -> None:
    """`how` is a treatment, or AUTOMATIC."""
    override(treat={name: each for name, each in (overrides().treat | {column: how}).items() if each != AUTOMATIC})


def bound(page: str, name: str, unset: Any = AUTOMATIC) -> dict[str, Any]:
    """The keywords of a widget that edits one override, and shows `unset` for None."""
    key, value = f"{page}-{name}", getattr(overrides(), name)

    def change() -> None:
        chosen = st.session_state[key]
        override(**{name: None if chosen == AUTOMATIC else tuple(chosen) if isinstance(chosen, list) else chosen})

    shown = unset if value is None else list(value) if isinstance(value, tuple) else value
    return showing(key, shown) | {"on_change": change}
