"""Weighing what a visitor holds, and giving memory back."""

import asyncio
import ctypes
import gc
import sys
from time import monotonic
from types import FunctionType, ModuleType

import numpy as np
import pyarrow as pa
import streamlit as st
from streamlit import runtime
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.state import SessionState
from streamlit.runtime.uploaded_file_manager import UploadedFile

SECONDS_BETWEEN_SWEEPS = 2

_last_seen: dict[str, float] = {}
_states: dict[str, SessionState] = {}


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


def drop_left_uploads() -> None:
    """Streamlit keeps every file whose upload box has left the page, until the session ends."""
    state, context = st.session_state, get_script_run_ctx()
    shown = {value.file_id for value in state.to_dict().values() if isinstance(value, UploadedFile)}
    if context and isinstance(files := context.uploaded_file_mgr, MemoryUploadedFileManager):
        for file_id in state.get("uploads-shown", set()) - shown:
            files.remove_file(context.session_id, file_id)
    state["uploads-shown"] = shown


def note_visitor() -> None:
    if context := get_script_run_ctx():
        _states[context.session_id] = context.session_state._state
        _last_seen[context.session_id] = monotonic()


async def sweep_after_visitors() -> None:
    """Close each session as its time to reconnect runs out. Streamlit would keep it until someone else leaves."""
    while True:
        await asyncio.sleep(SECONDS_BETWEEN_SWEEPS)
        server, now = runtime.get_instance(), monotonic()
        # Once its time is up, a session can no longer be reached to be closed.
        grace = st.get_option("server.disconnectedSessionTTL") - 2 * SECONDS_BETWEEN_SWEEPS
        _last_seen.update({session: now for session in list(_last_seen) if server.is_active_session(session)})
        gone = [session for session, seen in list(_last_seen.items()) if now - seen > max(grace, 0)]
        for session in gone:
            server.close_session(session)
            server.uploaded_file_mgr.remove_session_files(session)
            # Streamlit's loop still refers to the last session that it served, so the state is emptied in place.
            SessionState.__init__(_states.pop(session))
            del _last_seen[session]
        if gone:
            _give_back()


def _give_back() -> None:
    gc.collect()
    pa.default_memory_pool().release_unused()
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
