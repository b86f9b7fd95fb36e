"""The app's own look, on top of Streamlit's theme."""

from pathlib import Path

import streamlit as st

FOLDER = Path(__file__).parents[1] / "browser"


def apply_style() -> None:
    st.html(FOLDER / "layout.css")
    st.html(FOLDER / "app.css")
    st.html(FOLDER / "tables.css")
    st.html(FOLDER / "project.css")
    st.logo(str(FOLDER / "logo.svg"))
