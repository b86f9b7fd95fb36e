"""The controls of the two drawn sources: the chain that the visitor edits, and the casino."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Annotated, Any

import pandas as pd
import streamlit as st
from pydantic import AfterValidator, Field

from em_core.caching import cached_property
from em_core.data import AXES, MAX_SEED, MOST_STATES, Chain, Series, Table, as_table, casino, generated
from em_core.limits import MAX_GENERATED_ROWS
from em_explorer.widgets.editor import edit_table
from em_explorer.widgets.terms import meaning
from em_explorer.workspace.entries import keep
from em_explorer.workspace.widget_state import showing


@dataclass(frozen=True)
class Draw:
    """The casino has no `chain`."""

    chain: Chain | None
    steps: Annotated[int, Field(ge=10, le=MAX_GENERATED_ROWS)]
    seed: int

    @cached_property
    def series(self) -> Series:
        return generated(self.chain, self.steps, self.seed) if self.chain else casino(self.steps, self.seed)


DRAWN = {
    "chain": ("Generated chain", Draw(Chain.usual(), 400, seed=4)),
    "casino": ("Dishonest casino", Draw(None, 1000, seed=5)),
}
DRAWS = keep("sequences-draws", dict[str, Annotated[Draw, AfterValidator(lambda draw: draw.series and draw)]])


def drawn_series(source: str) -> Series:
    return _held(source).series


def edit_draw(source: str) -> None:
    draw = _held(source)

    def number(place: Any, label: str, value: int, low: int, high: int, change: Callable[[Any, int], Draw]) -> None:
        def take() -> None:
            _hold(source, change(_held(source), st.session_state[key]))  # the tables below may have changed `draw`

        key = f"sequences-{source}-{label}"
        place.number_input(label, low, high, on_change=take, **showing(key, value))

    left, right = st.columns(2, gap="xsmall")
    if draw.chain:
        k, d = draw.chain.shape
        number(left, "True states", k, 2, MOST_STATES, lambda old, new: replace(old, chain=old.chain.resized(new, d)))
        number(right, "Dimensions", d, 1, 2, lambda old, new: replace(old, chain=old.chain.resized(k, new)))
    number(left, "Steps", draw.steps, 10, MAX_GENERATED_ROWS, lambda old, new: replace(old, steps=new))
    number(right, "Seed", draw.seed, 0, MAX_SEED, lambda old, new: replace(old, seed=new))
    if draw.chain:
        st.markdown("Transitions", help=f"{meaning('transitions')} Each row is scaled to add up to 1.")
        _edit(source, "transitions", "from", [f"to {state + 1}" for state in range(k)])
        st.markdown("Means μ and spreads σ")
        _edit(source, "emissions", "state", [f"{what} {axis}" for what in "μσ" for axis in AXES[:d]])
    else:
        st.caption(
            "After each roll the casino swaps its fair die for a loaded one with probability 0.05, and swaps back "
            "with probability 0.1. The loaded die shows a six half the time."
        )


def _held(source: str) -> Draw:
    return st.session_state.setdefault(DRAWS, {}).setdefault(source, DRAWN[source][1])


def _hold(source: str, draw: Draw) -> None:
    _ = draw.series  # which checks it
    st.session_state[DRAWS][source] = draw


def _edit(source: str, part: str, row_word: str, columns: list[str]) -> None:
    """`part` names a table of the chain."""

    def present() -> Table:
        return getattr(_held(source).chain or Chain.usual(), part)

    def apply(edited: pd.DataFrame) -> None:
        draw: Any = _held(source)
        _hold(source, replace(draw, chain=replace(draw.chain, **{part: as_table(edited.to_numpy(float))})))

    rows = pd.Index([f"{row_word} {state + 1}" for state in range(len(present()))])
    cell = st.column_config.NumberColumn(format="%g", step=1e-4, required=True, width=54)
    options = {"column_config": dict.fromkeys(columns, cell), "disabled": ["_index"], "row_height": 28}
    with st.container(key=f"sequences-{part}"):
        edit_table(f"sequences-{part}-editor", pd.DataFrame(present(), rows, columns), apply, present, **options)
