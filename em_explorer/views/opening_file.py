"""The file of `em-explorer FILE`, which a new visit gets as if it had been uploaded."""

import os
from pathlib import Path

import streamlit as st

from em_core.data import mapped_file
from em_explorer.messages import input_errors
from em_explorer.server.command import OPENING_FILE
from em_explorer.widgets.upload import OWN, hold_upload
from em_explorer.workspace.dataset import tables
from em_explorer.workspace.uploads import Upload


def take_opening_file() -> None:
    """A link comes first, and so does the work that a reload brings back."""
    path, state = os.environ.get(OPENING_FILE), st.session_state
    if path and OPENING_FILE not in state:
        state[OPENING_FILE] = path
        if not (st.query_params or tables()):
            with input_errors():
                hold_upload(OWN, Upload(Path(path).name, bytes(mapped_file(path))))
