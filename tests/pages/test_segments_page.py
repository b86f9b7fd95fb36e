"""Odd tables and fits through every tab. What the page looks like is tested in the browser."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from em_core.data.dataset import Dataset
from em_explorer.workspace.dataset import Table, source_key
from em_explorer.workspace.overrides import Overrides
from tests.made_up import mixed_table, with_gaps

TABS = [
    "Profiles",
    "Columns",
    "Scatter matrix",
    "Rows to check",
    "Compare with a column",
    "Score another file",
    "Script",
]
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
    "one column": (data("a"), {}),
    "four rows": (data("a", "self", rows=4), {}),
    "one category": (data("colour"), {}),
    "counts and weights": (data("visits", families={"visits": "poisson"}, weight_column="times"), {"k": 2}),
    "mixed and logged": (data("a", "self", "colour", "pay", "same").with_log("pay"), {"k": 7, "covariance": "EEI"}),
    "noise and treatments": (data("a", "self"), {"k": 2, "noise": True, "treat": {"heads": "rating", "gone": "angle"}}),
}


def shown_by(page, key, tabs, dataset, overrides):
    """Gives the app with each tab open in turn."""
    app = AppTest.from_file(Path(__file__).parents[2] / "pages" / page, default_timeout=600)
    state, source = app.session_state, source_key(dataset)
    state["tables"] = {source: Table(dataset)}
    state["segments-overrides"] = {source: Overrides(largest_k=3, **overrides)}
    for tab in tabs:
        state[key] = tab
        app.run()
        if tab == "Rows to check":
            state[key] = tab
            app.segmented_control[0].set_value("Least likely").run()
        assert not app.exception
        assert not app.error
        shown = " ".join([*(text.value for text in app.markdown), *(table.proto.body for table in app.get("html"))])
        assert not {"nan", "nan%", "inf"} & set(shown.replace("<", " ").replace(">", " ").split())
    return app


@pytest.mark.parametrize(("dataset", "overrides"), CASES.values(), ids=CASES)
def test_every_tab_describes_an_odd_fit_without_fault_and_both_pages_give_one_verdict(dataset, overrides):
    segments = shown_by("segments.py", "segments-tab", TABS, dataset, overrides)
    assert "em.export(" in segments.code[0].value
    grounds = ["Every fit, by BIC", "Checks", "For a journal"]
    choose_k = shown_by("choose_k.py", "choose-grounds", grounds, dataset, overrides)
    assert choose_k.subheader[0].value == segments.subheader[0].value
