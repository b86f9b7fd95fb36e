"""The run that the Sequences page plays, and its player."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import streamlit as st

import em_core as em
from em_core.analysis import match_groups
from em_core.data import Series
from em_core.progress import Progress
from em_explorer import pictures
from em_explorer.pictures import chain
from em_explorer.pictures.steps import Frames, window_from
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
    view = current_view(series, run.result)
    layout = compute(
        f"{PLAYER}-panels", (run.inputs, view), lambda p: _arrange(run.result, series, view, controls, p), "Drawing"
    )
    if layout is not None:
        player.play(PLAYER, layout, run=run.inputs, height=PLAYER_HEIGHT, begin_at=begins_at(controls))


def _arrange(result: em.Result, series: Series, view: View, controls: Controls, progress: Progress) -> pictures.Layout:
    frames, truth = Frames(result, series, view.window, progress), series.dataset.truth
    matches = match_groups(truth.labels, result.predict_proba(series.dataset.data, series.sequences)) if truth else None
    centres = chain.centres_of(result.trace.params, result, view.column)
    bands = chain.series_panel(
        result,
        series,
        view.column,
        view.window,
        frames.window,
        change_view,
        "The series, over each state's probability",
        centres=None if centres is None else pictures.track(centres),
        paths=chain.true_path(series, matches, view.window),
    )
    if view.column in (columns := result.gaussian_columns):
        emissions = pictures.mixture_panel(
            result,
            series.dataset,
            title="Emissions",
            view=(view.column, columns[(columns.index(view.column) + 1) % len(columns)]),
            on_means=controls.move_means(result),
            progress=progress,
            drawn=frames.drawn,
            responsibilities=frames.dots,
            weights=frames.weights,
            rows=series.ordering.rows[frames.drawn.rows],
        )
    elif view.column in result.levels:
        emissions = chain.categories_panel(result, view.column)
    else:
        emissions = pictures.column_panel(result, series.dataset, view.column, "Emissions", frames.weights)
    room = np.clip(1.4 + 0.3 * result.model.k, 2, 3.2)
    below = pictures.beside(
        emissions, chain.transitions_panel(result), pictures.likelihood_panel(result), sizes=(4.4, room, 3.4)
    )
    return pictures.above(bands, below, sizes=(10, 11))
