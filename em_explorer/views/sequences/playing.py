"""The run that the Sequences page plays, and its player."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st

import em_core as em
from em_core.data import Series
from em_core.progress import Progress
from em_explorer.pictures.chain_run import chain_layout
from em_explorer.pictures.steps import window_from
from em_explorer.views.fit.current_run import Run
from em_explorer.views.fit.tabs import PLAYER_HEIGHT
from em_explorer.widgets import player
from em_explorer.widgets.controls import Controls
from em_explorer.widgets.outcome import begins_at
from em_explorer.workspace.settings import Settings
from em_explorer.workspace.work import compute

PLAYER = "sequences"


@dataclass(frozen=True)
class View:
    """The part of the data that the charts show."""

    column: str
    window: slice


def sequence_controls(series: Series) -> Controls:
    """A source opens on the start that comes with it."""
    dataset = series.dataset
    return Controls(PLAYER, dataset, Settings(k=dataset.k, start=next(iter(dataset.starts), Settings.start)))


def sequence_run(series: Series, controls: Controls) -> Run | None:
    dataset, settings = series.dataset, controls.settings

    def work(progress: Progress) -> em.Result:
        return settings.run(dataset, progress, em.HiddenMarkov, sequences=series.sequences)

    result = compute(f"{PLAYER}-run", (dataset.digest, settings), work, "Running Baum-Welch")
    return None if result is None else Run(dataset, settings, result, PLAYER)


def current_view(series: Series, fitted: em.Fitted) -> View:
    chosen = st.session_state.get(f"{PLAYER}-view", {})
    if chosen.get("of") != series.dataset.digest:
        chosen = st.session_state[f"{PLAYER}-view"] = {"of": series.dataset.digest}
    column = chosen["column"] if chosen.get("column") in fitted.columns else fitted.columns[0]
    window = window_from(int(chosen.get("first", 1)) - 1, len(series.ordering.rows))
    return View(column, window)


def change_view(changes: dict[str, Any]) -> None:
    st.session_state[f"{PLAYER}-view"] |= changes


def show_player(run: Run, series: Series, controls: Controls) -> None:
    view, on_means = current_view(series, run.result), controls.move_means(run.result)
    arrange = partial(chain_layout, run.result, series, view.column, view.window, change_view, on_means)
    layout = compute(f"{PLAYER}-panels", (run.inputs, view), arrange, "Drawing")
    if layout is not None:
        player.play(PLAYER, layout, run=run.inputs, height=PLAYER_HEIGHT, begin_at=begins_at(controls))
