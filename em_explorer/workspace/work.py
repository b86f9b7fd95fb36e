"""Long work: done once for the same inputs, with progress and a way to cancel."""

from collections.abc import Callable
from dataclasses import dataclass
from time import monotonic
from typing import Any, TypeVar

import streamlit as st

from em_core.errors import InputError
from em_core.progress import Progress, reporting
from em_explorer.messages import show_error
from em_explorer.server.memory import bytes_held
from em_explorer.server.scheduling import give_way
from em_explorer.text import markdown_text

T = TypeVar("T")

SECONDS_BEFORE_THE_BAR = 0.3
SECONDS_BETWEEN_REDRAWS = 0.25
MOST_BYTES_SET_ASIDE = 256 * 2**20
LEAST_BYTES_WORTH_FREEING = 2**20
_CANCELLED = object()


@dataclass
class _Kept:
    inputs: object
    answer: Any
    last_used: float = 0.0


def compute(name: str, inputs: object, work: Callable[[Progress], T], label: str = "Working") -> T | None:
    """Return `work(progress)`, or None once an `InputError` or a cancellation has been shown.

    The visitor's session keeps one answer for each `name`, and `work` runs again only when `inputs` differ (by ==)
    from that answer's. Put the data's digest and every setting in `inputs`.
    """
    answers = _answers()
    # Reserved even when there is no work, so that what follows on the page keeps its place and is not drawn anew.
    place = st.empty()
    kept = answers.get(name)
    if kept is None or kept.inputs != inputs:
        del kept
        answers.pop(name, None)
        kept = _Kept(inputs, _attempt(work, _Bar(place, name, inputs, label)))
        # Asking the session again stops a superseded page here, before it can overwrite its successor's answer.
        _answers()[name] = kept
    kept.last_used = monotonic()

    answer = kept.answer
    if answer is _CANCELLED:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown("Cancelled. Your data and settings are as you left them.", width="content")
            st.button("Start again", key=f"again-{name}", on_click=forget, args=(name,))
        return None
    if isinstance(answer, InputError):
        show_error(answer)
        return None
    return answer


def remembered(name: str, inputs: object) -> Any:
    """The answer that `compute` already holds for these inputs, or None."""
    kept = _answers().get(name)
    if kept is None or kept.inputs != inputs or kept.answer is _CANCELLED or isinstance(kept.answer, InputError):
        return None
    return kept.answer


def forget(name: str) -> None:
    _answers().pop(name, None)


def trim_answers() -> None:
    """Before a page is drawn: forget the answers that the last one did not use, oldest first, down to the allowance.

    What the session holds anyway, such as the data, does not count.
    """
    state, answers = st.session_state, _answers()
    last_page_began, state["page-began"] = state.get("page-began", 0.0), monotonic()
    # Weighing takes a while, and only long work makes much.
    if not state.pop("worked-long", False):
        return
    held, seen = state.to_dict(), {id(answers)}
    bytes_held(held, seen)
    room = MOST_BYTES_SET_ASIDE
    for name, kept in sorted(answers.items(), key=lambda item: -item[1].last_used):
        size = bytes_held(kept, seen)
        if kept.last_used >= last_page_began or size < LEAST_BYTES_WORTH_FREEING:
            continue
        room -= size
        if room < 0:
            forget(name)


def _attempt(work: Callable[[Progress], T], bar: "_Bar") -> T | InputError:
    answer: T | InputError
    try:
        # Through `pulse`, even work that takes no `progress` shows the bar and can be stopped.
        with reporting(lambda *_: bar.repeat()):
            answer = work(bar.report)
    except InputError as error:
        # Only the text is kept: the traceback would hold on to the data.
        answer = InputError(str(error))
    bar.finish()
    return answer


def _answers() -> dict[str, _Kept]:
    return st.session_state.setdefault("answers", {})


def _cancel(name: str, inputs: object) -> None:
    _answers()[name] = _Kept(inputs, _CANCELLED)


class _Bar:
    """Appears only if the work lasts. Drawing it is also what lets Streamlit stop work that has been superseded."""

    def __init__(self, place: Any, name: str, inputs: object, label: str) -> None:
        self._name, self._inputs, self._label = name, inputs, label
        self._place = place
        self._due = monotonic() + SECONDS_BEFORE_THE_BAR
        self._redraw_due = 0.0
        self._bar: Any = None
        self._last = (0.0, "")

    def repeat(self) -> None:
        self.report(*self._last)

    def report(self, share: float, stage: str) -> None:
        self._last = (share, stage)
        if monotonic() < self._due:
            return
        give_way()
        if monotonic() < self._redraw_due:
            return
        self._redraw_due = monotonic() + SECONDS_BETWEEN_REDRAWS
        if self._bar is None:
            row = self._place.container(horizontal=True, vertical_alignment="center")
            self._bar = row.progress(0.0)
            row.button("Cancel", key=f"cancel-{self._name}", on_click=_cancel, args=(self._name, self._inputs))
        self._bar.progress(
            min(max(share, 0.0), 1.0), markdown_text(f"{self._label}: {stage}" if stage else self._label)
        )

    def finish(self) -> None:
        if monotonic() >= self._due:
            st.session_state["worked-long"] = True
        if self._bar is not None:
            self._place.empty()
