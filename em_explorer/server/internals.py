"""Every use of a private part of Streamlit. requirements.txt caps it at the version that these were tested with."""

from collections.abc import Iterable
from pathlib import Path

import streamlit as st
from streamlit import runtime
from streamlit.delta_generator import DeltaGenerator as Place
from streamlit.runtime.scriptrunner import StopException as Superseded
from streamlit.runtime.scriptrunner import add_script_run_ctx as lend_page
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile
from streamlit.web import cli

__all__ = ["Place", "Session", "Superseded", "files_in_boxes", "lend_page", "streamlit_run"]


class Session:
    """The session whose page is being drawn, which other threads may then ask about."""

    def __init__(self) -> None:
        context = get_script_run_ctx()
        assert context
        self.id, self._state, self._files = context.session_id, context.session_state._state, context.uploaded_file_mgr

    @property
    def is_connected(self) -> bool:
        return runtime.exists() and runtime.get_instance().is_active_session(self.id)

    def remove_files(self, file_ids: Iterable[str]) -> None:
        for file_id in file_ids:
            self._files.remove_file(self.id, file_id)  # type: ignore[attr-defined]

    def close(self) -> None:
        runtime.get_instance().close_session(self.id)
        self._files.remove_session_files(self.id)
        # Streamlit's loop still refers to the last session that it served, so the state is emptied in place.
        type(self._state).__init__(self._state)


def files_in_boxes() -> set[str]:
    return {value.file_id for value in st.session_state.to_dict().values() if isinstance(value, UploadedFile)}


def streamlit_run(script: Path, options: Iterable[str]) -> None:
    cli.main(["run", str(script), *options], prog_name="streamlit")
