"""Weighing what a visitor holds, and giving memory back."""

import asyncio
import gc
import sys
from time import monotonic
from types import FunctionType, ModuleType

import numpy as np
import pyarrow as pa
import streamlit as st

from em_explorer.server.internals import Session, files_in_boxes

SECONDS_BETWEEN_SWEEPS = 2

_last_seen: dict[str, tuple[Session, float]] = {}


def bytes_held(root: object, seen: set[int]) -> int:
    """Roughly the memory that `root` keeps alive, apart from the objects whose ids are in `seen`, which it adds to."""
    total, waiting = 0, [root]
    while waiting:
        item = waiting.pop()
        if id(item) in seen or isinstance(item, type | ModuleType):
            continue
        seen.add(id(item))
        if isinstance(item, FunctionType):
            waiting += [item.__closure__, item.__defaults__]
        elif isinstance(item, np.ndarray):
            # An array from a kernel has a base that does not tell its size.
            is_view = isinstance(item.base, np.ndarray)
            total += 0 if is_view else item.nbytes
            waiting += [item.base] if is_view else []
        elif isinstance(item, bytes | str | pa.Array | pa.ChunkedArray):
            total += sys.getsizeof(item)
        else:
            total += type(item).__basicsize__
            waiting += gc.get_referents(item)
    return total


def note_visitor() -> None:
    """Before each page. Streamlit would keep every file whose upload box has left the page, until the session ends."""
    session, shown = Session(), files_in_boxes()
    _last_seen[session.id] = (session, monotonic())
    session.remove_files(st.session_state.get("uploads-shown", set()) - shown)
    st.session_state["uploads-shown"] = shown


async def sweep_after_visitors() -> None:
    """Close each session as its time to reconnect runs out. Streamlit would keep it until someone else leaves."""
    while True:
        await asyncio.sleep(SECONDS_BETWEEN_SWEEPS)
        # Once its time is up, a session can no longer be reached to be closed.
        grace = max(st.get_option("server.disconnectedSessionTTL") - 2 * SECONDS_BETWEEN_SWEEPS, 0)
        now, before = monotonic(), len(_last_seen)
        for session, seen in list(_last_seen.values()):
            if session.is_connected:
                _last_seen[session.id] = (session, now)
            elif now - seen > grace:
                _last_seen.pop(session.id)[0].close()
        if len(_last_seen) < before:
            gc.collect()
            pa.default_memory_pool().release_unused()  # which trims the whole heap
