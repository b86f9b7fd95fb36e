"""The chart of the criteria, drawn while the fits are still being made."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from time import monotonic

import pandas as pd
import streamlit as st

from em_explorer.pictures.criteria import criteria_figure
from em_explorer.server.internals import Superseded
from em_explorer.widgets.figures import show_figure
from em_explorer.workspace.work import SECONDS_BEFORE_THE_BAR


@contextmanager
def growing_chart() -> Iterator[Callable[[pd.DataFrame], None]]:
    """A `watch` for the selection that draws the cells so far, below whatever the block shows, if the work lasts."""
    place, due = None, monotonic() + SECONDS_BEFORE_THE_BAR

    def watch(table: pd.DataFrame) -> None:
        nonlocal place, due
        if monotonic() >= due and table.bic.notna().any():
            with suppress(Superseded), (place := place or st.empty()):
                show_figure(criteria_figure(table), f"choose-growing-{len(table)}", 360)
            due = monotonic() + SECONDS_BEFORE_THE_BAR

    yield watch
    if place:
        place.empty()
