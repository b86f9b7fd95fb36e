"""Long work: done once for the same inputs, with progress and a way to cancel."""

from collections.abc import Callable
from dataclasses import dataclass, field
from threading import Event, get_ident
from time import monotonic
from typing import Any, TypeVar

import streamlit as st

from em_core.errors import InputError
from em_core.limits import MAX_BYTES_SET_ASIDE
from em_core.progress import Progress, reporting
from em_explorer.messages import show_error
from em_explorer.server.compiling import waiting_for
from em_explorer.server.internals import Session, Superseded
from em_explorer.server.memory import bytes_held
from em_explorer.server.scheduling import give_way
from em_explorer.text import markdown_text
from em_explorer.workspace.browser_copy import browser_copy

T = TypeVar("T")

SECONDS_BEFORE_THE_BAR = 0.3
SECONDS_BETWEEN_REDRAWS = 0.25
LEAST_BYTES_WORTH_FREEING = 2**20
SECONDS_UNWATCHED = 1  # in which the page's next rerun may come to wait for the same work
SECONDS_OF_A_CUT = 20  # a closed tab looks the same
_CANCELLED, _UNFINISHED = object(), object()


@dataclass
class _Job:
    """The page that begins a job does its work, and carries on when superseded, as long as another page watches."""

    inputs: object
    answer: Any = _UNFINISHED
    last_used: float = 0.0
    progress: tuple[float, str] = (0.0, "")
    ended: Event = field(default_factory=Event)
    watchers: set[object] = field(default_factory=set)
    thread: int = field(default_factory=get_ident)
    is_dropped: bool = False
    was_cut: bool = False

    def run(self, work: Callable[[Progress], Any], bar: "_Bar") -> None:
        session = Session()

        def report(share: float, stage: str) -> None:
            self.progress = (share, stage)
            try:
                bar.show(share, stage)
            except Superseded:
                self._leave(bar)
                self.was_cut |= not session.is_connected
                patience = SECONDS_OF_A_CUT if self.was_cut else SECONDS_UNWATCHED
                if self.is_dropped or (not self.watchers and monotonic() > self.last_used + patience):
                    raise

        self.watchers.add(bar)
        try:
            # Through `pulse`, even work that takes no `progress` shows the bar and can be stopped.
            with reporting(lambda *_: report(*self.progress)):
                self.answer = work(report)
        except InputError as error:
            # Only the text is kept: the traceback would hold on to the data.
            self.answer = InputError(str(error))
        finally:
            self._leave(bar)
            self.ended.set()

    def watch(self, bar: "_Bar") -> None:
        self.watchers.add(bar)
        self.was_cut = False
        try:
            with waiting_for(self.thread):
                while not self.ended.wait(0.05):
                    bar.show(*self.progress)
        finally:
            self._leave(bar)

    def _leave(self, bar: "_Bar") -> None:
        if bar in self.watchers:
            self.last_used = monotonic()
            self.watchers.remove(bar)


def compute(name: str, inputs: object, work: Callable[[Progress], T], label: str = "Working") -> T | None:
    """Return `work(progress)`, or None once an `InputError` or a cancellation has been shown.

    The visitor's session keeps one answer for each `name`, and `work` runs again only when `inputs` differ (by ==)
    from that answer's. Put the data's digest and every setting in `inputs`. Work that draws or reads the session
    cannot outlast a rerun or a cut in the connection.
    """
    # Reserved even when there is no work, so that what follows on the page keeps its place and is not drawn anew.
    place = st.empty()
    bar = _Bar(place, name, inputs, label)
    job = _answers().get(name)
    if job and job.inputs == inputs and job.answer is _UNFINISHED:
        job.watch(bar)
    if job is None or job.inputs != inputs or job.answer is _UNFINISHED:
        forget(name)
        browser_copy().update()
        job = _answers()[name] = _Job(inputs)
        job.run(work, bar)
    bar.finish()
    job.last_used = monotonic()

    answer = job.answer
    if answer is _CANCELLED:
        with place.container(horizontal=True, vertical_alignment="center"):
            st.markdown("Cancelled. Your data and settings are as you left them.", width="content")
            st.button("Start again", key=f"again-{name}", on_click=forget, args=(name,))
        return None
    if isinstance(answer, InputError):
        show_error(answer)
        return None
    return answer


def remembered(name: str, inputs: object) -> Any:
    """The answer that `compute` already holds for these inputs, or None."""
    job = _answers().get(name)
    if job is None or job.inputs != inputs or job.answer is _CANCELLED or job.answer is _UNFINISHED:
        return None
    return None if isinstance(job.answer, InputError) else job.answer


def forget(name: str) -> None:
    if job := _answers().pop(name, None):
        job.is_dropped = True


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
    room = MAX_BYTES_SET_ASIDE
    for name, job in sorted(answers.items(), key=lambda item: -item[1].last_used):
        size = bytes_held(job, seen)
        if job.last_used >= last_page_began or size < LEAST_BYTES_WORTH_FREEING:
            continue
        room -= size
        if room < 0:
            forget(name)


def _answers() -> dict[str, _Job]:
    return st.session_state.setdefault("answers", {})


def _cancel(name: str, inputs: object) -> None:
    forget(name)
    _answers()[name] = _Job(inputs, _CANCELLED)


class _Bar:
    """Appears only if the work lasts. Drawing it is also what lets Streamlit stop work that has been superseded."""

    def __init__(self, place: Any, name: str, inputs: object, label: str) -> None:
        self._name, self._inputs, self._label = name, inputs, label
        self._place = place
        self._due = monotonic() + SECONDS_BEFORE_THE_BAR
        self._redraw_due = 0.0
        self._bar: Any = None

    def show(self, share: float, stage: str) -> None:
        if monotonic() < self._due:
            return
        give_way()
        if monotonic() < self._redraw_due:
            return
        if self._bar is None:
            row = self._place.container(horizontal=True, vertical_alignment="center")
            self._bar = row.progress(0.0)
            row.button("Cancel", key=f"cancel-{self._name}", on_click=_cancel, args=(self._name, self._inputs))
        self._bar.progress(
            min(max(share, 0.0), 1.0), markdown_text(f"{self._label}: {stage}" if stage else self._label)
        )
        self._redraw_due = monotonic() + SECONDS_BETWEEN_REDRAWS

    def finish(self) -> None:
        if monotonic() >= self._due:
            st.session_state["worked-long"] = True
        if self._bar is not None:
            self._place.empty()
