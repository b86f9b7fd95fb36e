"""Sharing one Python between visitors: long work pauses while someone waits for a quick answer."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Condition, get_ident
from time import monotonic

from em_core.threads import MOST_THREADS, threads_allowed

QUICK_SECONDS = 1.0  # a page that has taken longer than this is no longer waited for
LONGEST_PAUSE = 0.3  # at each report, so that long work still advances, and hears of a cancellation
COMPANY_SECONDS = 10  # after someone else's page, for which long work keeps to half the cores

_change = Condition()
_last_turn = (0, 0.0)
_quick_until: dict[int, float] = {}


@contextmanager
def drawing_a_page() -> Iterator[None]:
    """Around the drawing of a page, which counts as quick until it gives way itself."""
    global _last_turn
    with _change:
        _last_turn = (get_ident(), monotonic())
        _quick_until[get_ident()] = monotonic() + QUICK_SECONDS
    try:
        yield
    finally:
        _end_turn()


def give_way() -> None:
    """From long work: let the quick pages that are being drawn finish first, and leave cores for the next ones."""
    _end_turn()
    thread, began = _last_turn
    has_company = thread != get_ident() and monotonic() < began + COMPANY_SECONDS
    threads_allowed.set(max(MOST_THREADS // 2, 1) if has_company else MOST_THREADS)
    with _change:
        _change.wait_for(lambda: max(_quick_until.values(), default=0) < monotonic(), LONGEST_PAUSE)


def _end_turn() -> None:
    with _change:
        if _quick_until.pop(get_ident(), None):
            _change.notify_all()
