"""How far numba has got, for whoever has to wait for it. It compiles in one thread at a time."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from threading import get_ident
from typing import Any

from numba.core import event

from em_core.kernels.compiler import DECLARED


class Compilation(event.Listener):
    def __init__(self) -> None:
        self._done: set[Any] = set()
        self._depths = Counter[int]()

    @contextmanager
    def watching(self) -> Iterator[None]:
        with event.install_listener("numba:compile", self), event.install_listener("numba:compiler_lock", self):
            yield

    @property
    def counts(self) -> tuple[int, int]:
        """How many of our functions have been compiled while watching, and how many there are."""
        return len(self._done), len(DECLARED)

    def holds_up(self, thread: int) -> bool:
        """Whether this thread is compiling, or waiting for its turn to."""
        return self._depths[thread] > 0

    def on_start(self, happening: event.Event) -> None:
        self._depths[get_ident()] += 1

    def on_end(self, happening: event.Event) -> None:
        self._depths[get_ident()] -= 1
        if happening.data and (function := happening.data["dispatcher"].py_func) in DECLARED:
            self._done.add(function)
