"""Ways to fail: a run that goes wrong, racing the one that does not."""

from functools import partial
from typing import Any

import streamlit as st

from em_core.progress import Progress
from em_explorer import pictures
from em_explorer.pictures.palette import OUTCOME_COLOURS
from em_explorer.text import markdown_text
from em_explorer.views.starts.failures import FAILURES, Failure
from em_explorer.views.starts.runs import Runner, open_in_fit_button, play, side_by_side
from em_explorer.views.starts.state import Desk
from em_explorer.workspace.links import Link
from em_explorer.workspace.work import compute


def show_failure(desk: Desk, side: Any, status: Any, main: Any) -> Link:
    side.radio(
        "What goes wrong",
        list(FAILURES),
        format_func=lambda key: FAILURES[key].title,
        captions=[failure.hint for failure in FAILURES.values()],
        **desk.planned("failure", desk.plan.failure),
    )
    key = desk.plan.failure
    failure = FAILURES[key]
    with status:
        runners, layout = compute("starts-failure", key, partial(_race, failure), "Running EM") or ([], None)
        st.markdown(f"**{failure.title}.** {markdown_text(failure.explanation)}")
    if layout:
        with main:
            play("failure", layout, key, runners[0])
        with side:
            st.caption(f"Data: {failure.dataset.name}. Yours stays as it is, unless you open this in Fit.")
            open_in_fit_button(runners[0], failure.dataset, "Open the failing run in Fit", width="stretch")
    return Link(extras=desk.plan.entries())


def _race(failure: Failure, progress: Progress) -> tuple[list[Runner], pictures.Layout]:
    runners = [
        Runner(name, colour, failure.dataset, settings, settings.run(failure.dataset))
        for name, colour, settings in zip(
            failure.names, OUTCOME_COLOURS[1::-1], (failure.failing, failure.cured), strict=True
        )
    ]
    verdicts = [runner.verdict(runners[1].height, "the top") for runner in runners]
    return runners, side_by_side(runners, verdicts, progress, as_gap=failure.as_gap)
