"""The Fit page's "Find the best start", and its word when the run on show ended below a known optimum."""

from dataclasses import replace

import streamlit as st

from em_core import MOST_OPTIMA
from em_core.analysis import best_start, close_enough, steady_order
from em_core.progress import Progress
from em_explorer.text import climbed, number
from em_explorer.views.fit.current_run import Run
from em_explorer.widgets.controls import Controls
from em_explorer.workspace.known_optima import better_than, is_a_real_fit, remember_run
from em_explorer.workspace.settings import Settings
from em_explorer.workspace.work import compute, forget

ASKED, FOUND = "best-start-asked", "best-start-found"


def best_start_button(controls: Controls) -> None:
    def ask() -> None:
        forget("best-start")  # it may have been cancelled
        st.session_state[ASKED] = (controls.dataset.digest, controls.settings)

    held = bool(controls.settings.fixed)
    st.button(
        "Find the best start",
        help="The search cannot hold parameters fixed." if held else None,
        disabled=held,
        width="stretch",
        on_click=ask,
    )


def best_start_word(controls: Controls, run: Run | None) -> None:
    """Carry out the search if it was asked for, and say how the run on show stands."""
    state, inputs = st.session_state, (controls.dataset.digest, controls.settings)
    if state.get(ASKED) != inputs:
        state.pop(ASKED, None)
    elif found := compute("best-start", inputs, lambda progress: _search(controls, run, progress), "Searching"):
        del state[ASKED]
        state[FOUND] = (controls.dataset.digest, *found)
        if found[0] != controls.settings:
            controls.set(found[0])
            st.rerun()
    if run is None:
        return
    remember_run(run.dataset, run.settings, run.result)
    # A run that was stopped on its way has reached no optimum, and may be heading for that very one.
    has_arrived = run.result.stop_reason != "max_iter" and not run.result.still_climbing
    if has_arrived and (better := better_than(run.dataset, run.settings, run.result)):
        gap = better.objective - run.result.trace.objective[-1]
        with st.container(key="better-optimum", gap="xsmall"):
            st.markdown(
                f"**This run ended {number(gap, 2)} below a better optimum** already found, at "
                f"{climbed(run.result.model.prior)} = {number(better.objective)}."
            )
            st.button("Show that run", on_click=controls.set, args=(better.settings,), type="primary")
    elif state.get(FOUND, ())[:2] == inputs:
        st.markdown(f":green[:material/check:] {state[FOUND][2]}")


def _search(controls: Controls, run: Run | None, progress: Progress) -> tuple[Settings, str]:
    """The settings to show, which never end lower than a sound run on show or one already known, and a sentence."""
    dataset, settings = controls.dataset, controls.settings
    found = best_start(settings.model(dataset), dataset.data, progress=progress, **settings.climbing(dataset))
    best, met, margin = found.fit.optima[0], len(found.fit.optima), close_enough(found.fit.n_rows)
    among = "the only optimum" if met == 1 else f"the best of {met}{' or more' * (met == MOST_OPTIMA)} optima"
    sentence = f"This start reaches {among} that the search found."
    if best.count == 1 and settings.k > 1:
        sentence += " Only one start led there, so a better one may exist."
    if run is not None:
        known = better_than(dataset, settings, run.result)
        if known and known.objective > best.objective + margin:
            return known.settings, "This earlier start ends higher than any that the search found."
        if (lead := run.result.trace.objective[-1] - best.objective) > -margin:
            if not is_a_real_fit(run.result, dataset):
                sentence += " The last run was higher only because a component sat on a few rows."
            elif lead > margin:
                return settings, "This start already ends higher than any that the search found."
            else:
                return settings, f"This start already reaches {among} that the search found."
    order = steady_order(found.fit, dataset.data, dataset.true_labels)
    return replace(settings, start=found.start.reordered(order), variant="plain"), sentence
