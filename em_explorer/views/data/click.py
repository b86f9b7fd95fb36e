"""Points clicked onto an empty chart."""

import pandas as pd
import streamlit as st

from em_core.data import Dataset
from em_explorer.server.component import mount
from em_explorer.widgets.upload import remove_table
from em_explorer.workspace.dataset import own_datasets, own_key, set_dataset

CLICKED_NAME = "Clicked points"
CLICKED = own_key(CLICKED_NAME)
MOST_POINTS = 5_000
_KEY = "data-click"


def click_chart(height: int) -> None:
    clicked = own_datasets().get(CLICKED)
    points = clicked.table.to_numpy().tolist() if clicked else []
    mount("click.js", {"points": points, "most": MOST_POINTS}, key=_KEY, height=height, on_points_change=_take)


def _take() -> None:
    if points := (st.session_state[_KEY].get("points") or [])[:MOST_POINTS]:
        set_dataset(Dataset.from_frame(CLICKED_NAME, pd.DataFrame(points, columns=["x", "y"], dtype=float)))
    else:
        remove_table(CLICKED)
