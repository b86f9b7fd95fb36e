"""Points clicked onto an empty chart."""

import pandas as pd
import streamlit as st

from em_core.data import Dataset
from em_explorer.server.component import mount
from em_explorer.workspace.dataset import CLICKED_NAME, set_dataset

MOST_POINTS = 5_000
_KEY = "data-click"


def click_chart(height: int) -> None:
    points = st.session_state.get("clicked_points", [])
    mount("click.js", {"points": points, "most": MOST_POINTS}, key=_KEY, height=height, on_points_change=_take)


def _take() -> None:
    points = st.session_state["clicked_points"] = (st.session_state[_KEY].get("points") or [])[:MOST_POINTS]
    if points:
        set_dataset(Dataset.from_frame(CLICKED_NAME, pd.DataFrame(points, columns=["x", "y"], dtype=float)))
