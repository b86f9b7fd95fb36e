"""What the visitor overrides on the Segments page, and the controls for it."""

from dataclasses import dataclass, replace
from typing import Annotated, Any

import streamlit as st
from pydantic import Field

from em_core.data import MAX_SEED, Dataset
from em_core.limits import MAX_K
from em_explorer.widgets.modelled import structure_codes
from em_explorer.widgets.terms import meaning
from em_explorer.workspace.choice import Structure, bound_to_grid
from em_explorer.workspace.chosen_settings import modelled
from em_explorer.workspace.dataset import current_dataset, source_key
from em_explorer.workspace.entries import keep
from em_explorer.workspace.settings import structure_name

AUTOMATIC = "Automatic"


@dataclass(frozen=True)
class Overrides:
    """What the visitor has overridden. `apart` makes each component a segment even where the verdict joins some."""

    k: Annotated[int, Field(ge=1, le=MAX_K)] | None = None
    covariance: Structure | None = None
    apart: bool = False
    from_fit: bool = False

    @property
    def arguments(self) -> dict[str, Any]:
        """For `em.select`."""
        return {name: value for name in ("k", "covariance") if (value := getattr(self, name))}


OVERRIDES = keep("segments-overrides", dict[str, tuple[Overrides, dict[str, Any]]])


def overrides() -> Overrides:
    """Each table has its own, and other columns of the same one keep all but the covariance."""
    dataset = current_dataset()
    kept, columns = st.session_state.get(OVERRIDES, {}).get(source_key(dataset), (Overrides(), None))
    return kept if columns == modelled(dataset) else replace(kept, covariance=None)


def override(wanted: Overrides) -> None:
    dataset = current_dataset()
    st.session_state.setdefault(OVERRIDES, {})[source_key(dataset)] = (wanted, modelled(dataset))


def open_in_segments(k: int | None = None, covariance: str | None = None) -> None:
    """Go to the Segments page with this K and structure, or with the verdict's. Call it from the body of a page."""
    override(Overrides(k, covariance))
    st.switch_page("pages/segments.py")


def model_controls(dataset: Dataset) -> None:
    now, state = overrides(), st.session_state

    def bound(name: str) -> dict[str, Any]:
        key = f"segments-{name}"
        state[key] = getattr(now, name) or (AUTOMATIC if name in ("k", "covariance") else False)

        def change() -> None:
            chosen: Any = None if state[key] == AUTOMATIC else state[key]
            override(replace(overrides(), **{name: chosen}))

        return {"key": key, "on_change": change, "disabled": now.from_fit and name != "from_fit"}

    about = f"Automatic tries each K and keeps the lowest BIC.\n\n{meaning('bic')}"
    st.selectbox("Segments, K", [AUTOMATIC, *range(1, MAX_K + 1)], help=about, **bound("k"))
    with st.expander("More settings", key="segments-more"):
        codes = structure_codes(dataset)
        st.selectbox(
            "Covariance",
            list(dict.fromkeys([AUTOMATIC, *codes[::-1], now.covariance or AUTOMATIC])),
            format_func=lambda code: code if code == AUTOMATIC else structure_name(code),
            **bound("covariance"),
        )
        about = "An even scatter takes the outliers, so they do not bend the segments. They are labelled Noise."
        st.toggle(
            "Set outliers aside as noise", help=about, disabled=now.from_fit, **bound_to_grid("segments", "noise")
        )
        about = "Otherwise components that only patch one hump make one segment."
        st.toggle("A segment for each component", help=about, **bound("apart"))
        st.number_input("Seed of the search", 0, MAX_SEED, disabled=now.from_fit, **bound_to_grid("segments", "seed"))
        st.toggle("Use the Fit page's run", help="One run from one start, just as it ended there.", **bound("from_fit"))
