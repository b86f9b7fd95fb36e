import ast
from contextvars import copy_context
from pathlib import Path
from threading import Event, Thread

import numpy as np
import pandas as pd
from streamlit.testing.v1 import AppTest

from em_core.caching import cached_property
from em_core.threads import threads_allowed
from em_explorer.server import scheduling
from em_explorer.server.memory import bytes_held
from em_explorer.workspace import work

ROOT = Path(__file__).parents[2]
MB = 2**20


def test_only_the_bundled_examples_are_cached_for_all_visitors():
    """A new entry here must depend on nothing that a visitor gives, beyond a choice from a fixed menu."""
    cached = {
        f"{path.stem}.{node.name}"
        for folder in ("pages", "em_explorer", "em_core")
        for path in (ROOT / folder).rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.FunctionDef)
        for decorator in node.decorator_list
        if ast.unparse(decorator).split("(")[0].split(".")[-1] in ("cache", "lru_cache", "cache_data", "cache_resource")
    }
    assert cached <= {
        "dataset._example",
        "delimited.all_encodings",
        "component._registered",
        "component._script",
        "page.packed_plotly",
        "page._import_map",
        "bound_views._overlapping_runs",
        "bound_views._speed_layout",
        "k_means.clusters",
        "hills.two_groups",
        "hills.over_both_means",
    }


def test_memory_is_counted_once_through_views_tables_and_closures():
    numbers, seen = np.zeros(MB), set()
    text = pd.Series(["x" * 1024] * 1024 * 4)
    holder = {"views": [numbers[:5], numbers[5:]], "download": lambda: text}
    assert 12 * MB <= bytes_held(holder, seen) < 13 * MB
    assert bytes_held([numbers], seen) < MB


def three_pages():
    import numpy as np
    import streamlit as st

    from em_explorer.workspace.work import compute, trim_answers

    data = st.session_state.setdefault("data", np.zeros(10 * 2**20, np.uint8))
    trim_answers()
    name = st.session_state["page"]
    compute(name, None, lambda _: data if name == "the data" else np.zeros(4 * 2**20, np.uint8))


def test_answers_of_other_pages_are_forgotten_oldest_first_beyond_the_allowance(monkeypatch):
    monkeypatch.setattr(work, "SECONDS_BEFORE_THE_BAR", 0)
    monkeypatch.setattr(work, "MAX_BYTES_SET_ASIDE", 5 * MB)
    app = AppTest.from_function(three_pages, default_timeout=60)
    for page in ["the data", "a", "b", "c", "d", "d"]:
        app.session_state["page"] = page
        assert not app.run().exception
    assert set(app.session_state["answers"]) == {"the data", "c", "d"}


def test_long_work_waits_for_a_quick_page_and_not_for_itself(monkeypatch):
    monkeypatch.setattr(scheduling, "LONGEST_PAUSE", 600)
    monkeypatch.setattr(scheduling, "QUICK_SECONDS", 600)
    paused, resumed = Event(), Event()
    wait = scheduling._change.wait
    monkeypatch.setattr(scheduling._change, "wait", lambda seconds: paused.set() or wait(seconds))

    def long_page():
        with scheduling.drawing_a_page():
            scheduling.give_way()
            resumed.set()

    with scheduling.drawing_a_page():
        Thread(target=long_page, daemon=True).start()
        assert paused.wait(60)
        assert not resumed.is_set()
    assert resumed.wait(60)


def test_long_work_keeps_to_half_the_cores_only_while_it_has_company(monkeypatch):
    monkeypatch.setattr(scheduling, "MOST_THREADS", 8)

    def allowed():
        scheduling.give_way()
        return threads_allowed.get()

    def long_page():
        with scheduling.drawing_a_page():
            alone = allowed()
            (other := Thread(target=scheduling.drawing_a_page()(lambda: None))).start()
            other.join()
            in_company = allowed()
            monkeypatch.setattr(scheduling, "COMPANY_SECONDS", 0)
            return alone, in_company, allowed()

    assert copy_context().run(long_page) == (8, 4, 8)


def test_one_visitors_slow_property_does_not_hold_up_anothers():
    class Table:
        def __init__(self):
            self.begun, self.done = Event(), Event()

        @cached_property
        def digest(self):
            self.begun.set()
            return self.done.wait(60)

    tables = Table(), Table()
    for table in tables:
        Thread(target=lambda table=table: table.digest, daemon=True).start()
        assert table.begun.wait(30)
    for table in tables:
        table.done.set()
