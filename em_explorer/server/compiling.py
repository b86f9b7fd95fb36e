"""Compiling the kernels as the server starts. A page waits only for those that its own work needs."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, Thread, get_ident

import streamlit as st

import em_core as em
from em_explorer.server.internals import lend_page

NOTICE = (
    "**Getting ready.** EM Explorer compiles its fast code once, after installing. "
    "This page starts as soon as its part is done. Data and the Glossary are open meanwhile."
)
SECONDS_BETWEEN_REDRAWS = 0.25

_compilation = em.Compilation()
_pages_drawn: set[Event] = set()
_waits_for: dict[int, int] = {}


def _compile() -> None:
    def let_pages_go_first(share: float, stage: str) -> None:
        for is_drawn in list(_pages_drawn):
            is_drawn.wait()

    with _compilation.watching():
        em.warm_up(let_pages_go_first)


_compiler = Thread(target=_compile, name="em-compiler", daemon=True)


def start_compiling() -> None:
    _compiler.start()


@contextmanager
def waiting_for(thread: int) -> Iterator[None]:
    """Around a page's wait for work that an earlier page began."""
    _waits_for[get_ident()] = thread
    try:
        yield
    finally:
        del _waits_for[get_ident()]


@contextmanager
def telling_of_compiling(meanwhile: Callable[[], None]) -> Iterator[None]:
    """Around a page. If the compiler holds it up, say so above it, with progress and whatever `meanwhile` draws."""
    place, page, is_drawn = st.empty(), get_ident(), Event()
    if not _compiler.is_alive() or em.is_compiled():
        yield
        return

    def tell() -> None:
        bar = None
        while not is_drawn.wait(SECONDS_BETWEEN_REDRAWS) and _compiler.is_alive():
            if _compilation.holds_up(_waits_for.get(page, page)):
                if bar is None:
                    with place.container(key="compiling"):
                        st.info(NOTICE, icon=":material/hourglass_top:")
                        bar = st.empty()
                        meanwhile()
                done, total = _compilation.counts
                bar.progress(done / total, f"{done} of {total} functions compiled")
        place.empty()

    # The page's own thread cannot draw from inside the compiler.
    (teller := lend_page(Thread(target=tell))).start()
    _pages_drawn.add(is_drawn)
    try:
        yield
    finally:
        _pages_drawn.remove(is_drawn)
        is_drawn.set()
        teller.join()
