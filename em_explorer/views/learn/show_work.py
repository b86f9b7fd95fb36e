"""Show the work: one iteration with every number, in the order of a calculation on paper."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd
import streamlit as st

import em_core as em
from em_core.lessons.worked import WorkedStep, worked_step
from em_core.progress import Progress, reporting
from em_explorer.views.learn.formulas import Notation
from em_explorer.views.learn.text import learn_style
from em_explorer.views.learn.worked_sections import ROWS_SHOWN, Worksheet
from em_explorer.widgets import player
from em_explorer.workspace.settings import Settings
from em_explorer.workspace.widget_state import kept
from em_explorer.workspace.work import compute


@dataclass(frozen=True, eq=False)
class Work:
    """A plain run and what it was given. `inputs` tells it from other runs."""

    result: em.Result
    data: pd.DataFrame
    inputs: object
    settings: Settings = field(default_factory=Settings)
    weights: Any = None
    sequences: Any = None
    notation: Notation = field(default_factory=Notation)


def show_work(clock: str, work: Work, row: Any) -> None:
    """`clock` is the key of the run's player, and `row` a horizontal container for the controls."""
    learn_style()
    result, key = work.result, f"work-{clock}"
    iteration = _iteration(clock, work, row)
    decimals = row.number_input("Decimals", 2, 12, 4, width=130, **kept(f"{key}-decimals", int))
    first = 1
    if len(work.data) > ROWS_SHOWN:
        label = f"First {work.notation.row.lower()} shown"
        first = row.number_input(label, 1, len(work.data), step=ROWS_SHOWN, key=f"{key}-first", width=160)

    given = {"fixed": work.settings.fixed, "weights": work.weights, "sequences": work.sequences}

    def work_out(progress: Progress) -> WorkedStep:
        with reporting(progress):
            return worked_step(result, work.data, iteration, first - 1, ROWS_SHOWN, **given)

    if step := compute("worked-step", (clock, work.inputs, iteration, first), work_out):
        with st.container(key="worked"):
            Worksheet(result, step, work.settings, work.notation, decimals).show()


def _iteration(clock: str, work: Work, row: Any) -> int:
    """A new run opens on its first iteration, and pausing the player before the end turns to that one."""
    state, key, result = st.session_state, f"work-{clock}-iteration", work.result
    most = max(result.n_iter + (result.stop_reason == "degenerate"), 1)
    resting = player.resting_iteration(clock)
    inputs, rested = state.get(f"{key}-seen", (None, None))
    if inputs != work.inputs or key not in state:
        state[key] = 1
    if resting != rested and inputs in (None, work.inputs) and 0 < resting < result.n_iter:
        state[key] = resting
    state[f"{key}-seen"] = (work.inputs, resting)
    about = "Iteration i leads from θ⁽ⁱ⁻¹⁾ to θ⁽ⁱ⁾. Pausing the player also turns to its iteration."
    return row.number_input("Iteration", 1, most, width=150, help=about, **kept(key, int))
