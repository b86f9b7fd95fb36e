"""A run that takes a while: the Fit page shows the data and the start until it is done."""

from dataclasses import replace
from typing import Any

import streamlit as st

from em_explorer.views.fit.current_run import Run, current_run, is_computed
from em_explorer.views.fit.tabs import show_player
from em_explorer.widgets.controls import Controls
from em_explorer.workspace.work import compute

LEAST_WORK = 10**7  # cells times components: about 5 ms an iteration


def is_awaited(controls: Controls) -> bool:
    settings = controls.settings
    return controls.dataset.data.size * settings.k >= LEAST_WORK and settings.max_iter > 0 and not is_computed(controls)


def run_behind_its_start(controls: Controls, picture: Any) -> Run | None:
    """As `current_run`, with the start drawn in `picture`. A page draws its player once, so rerun it afterwards."""
    dataset, settings = controls.dataset, replace(controls.settings, max_iter=0)
    start = compute("fit-start", (dataset.digest, settings), lambda p: settings.run(dataset, p), "Starting")
    if start is None:
        return None
    with picture:
        show_player(Run(dataset, settings, start), controls, movable=False)
    with st.container(key="fit-awaited"):
        return current_run()
