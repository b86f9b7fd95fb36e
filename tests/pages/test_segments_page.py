"""Odd tables and fits through every tab. What the page looks like is tested in the browser."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from em_core.data.dataset import Dataset
from em_explorer.views.segments.overrides import Overrides
from em_explorer.workspace.choice import Grid
from em_explorer.workspace.chosen_settings import Chosen, modelled
from em_explorer.workspace.dataset import Table, source_key
from em_explorer.workspace.settings import Settings
from tests.made_up import mixed_table, with_gaps

TABS = ["Profiles", "Scatter matrix", "Rows to check", "Compare with a column", "Score another file", "Script"]
TABLE = with_gaps(mixed_table(90), 0.1).assign(
    times=np.arange(90) % 3 / 2,
    pay=np.exp(np.arange(90) / 9),
    when=pd.date_range("2020", periods=90),
    same=1,
    none=np.nan,
)


def data(*columns, rows=90, **choices):
    return Dataset.from_frame("a/b: <c>", TABLE.head(rows).rename(columns={"b": "self"}), columns, **choices)


CASES = {
    "one column": (data("a"), Overrides(), None),
    "four rows": (data("a", "self", rows=4), Overrides(), None),
    "one category": (data("colour"), Overrides(), None),
    "counts and weights": (data("visits", families={"visits": "poisson"}, weight_column="times"), Overrides(k=2), None),
    "mixed and logged": (data("a", "self", "colour", "pay", "same").with_log("pay"), Overrides(7, "EEI"), None),
    "a collapsed run": (data("a", "heads", rows=14), Overrides(from_fit=True), Settings(k=6, noise=True)),
    "an empty component": (data("a"), Overrides(from_fit=True), Settings(start={"means": [0, 1e6]})),
}


@pytest.mark.parametrize(("dataset", "overrides", "settings"), CASES.values(), ids=CASES)
def test_every_tab_describes_an_odd_fit_without_fault(dataset, overrides, settings):
    app = AppTest.from_file(Path(__file__).parents[2] / "pages" / "segments.py", default_timeout=600)
    state, source, columns = app.session_state, source_key(dataset), modelled(dataset)
    state["tables"], state["grid"] = {source: Table(dataset)}, (Grid(3), columns)
    state["segments-overrides"] = {source: (overrides, columns)}
    if settings:
        state["settings"] = {"fit": {source: Chosen(settings, columns, dataset.k)}}
        state["last-source"] = {"fit": source}
    for tab in TABS:
        state["segments-tab"] = tab
        app.run()
        if tab == "Rows to check":
            state["segments-tab"] = tab
            app.segmented_control[0].set_value("Least likely").run()
        assert not app.exception
        assert not app.error
        shown = " ".join([*(text.value for text in app.markdown), *(table.proto.body for table in app.get("html"))])
        assert " rows, " in shown
        assert not {"nan", "nan%", "inf"} & set(shown.replace("<", " ").replace(">", " ").split())
    assert "em.export(" in app.code[0].value
