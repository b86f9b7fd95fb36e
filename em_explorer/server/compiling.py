"""Compiling the kernels as the server starts, and telling whoever has to wait for it."""

from threading import Thread
from time import monotonic, sleep

import streamlit as st

import em_core as em

NOTICE = (
    "**Getting ready.** EM Explorer is compiling its fast code for this computer. "
    "That takes up to a minute, and happens only once after installing."
)


class _Compiler(Thread):
    share = 0.0
    began = 0.0

    def run(self) -> None:
        self.began = monotonic()
        em.warm_up(self._note)

    def _note(self, share: float, stage: str) -> None:
        self.share = share


_compiler = _Compiler(name="em-compiler", daemon=True)


def start_compiling() -> None:
    _compiler.start()


def tell_of_compiling(wait: bool) -> None:
    """While the first compilation lasts, say so. With `wait`, show its progress and return when it is done."""
    place = st.empty()
    if not _compiler.is_alive() or em.is_compiled():
        return
    with place.container():
        st.info(NOTICE, icon=":material/hourglass_top:")
        if not wait:
            return
        bar = st.progress(0.0)
    while _compiler.is_alive():
        seconds = monotonic() - _compiler.began
        # The compiler reports only between its few stages, so the clock fills in.
        bar.progress(max(_compiler.share, seconds / (seconds + 40)), f"{seconds:.0f} seconds so far")
        sleep(0.25)
    place.empty()
