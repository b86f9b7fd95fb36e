"""The Learn pages' look, and their paragraphs, which are Markdown files in `prose/`."""

from pathlib import Path

import streamlit as st

from em_explorer.widgets.style import FOLDER

PROSE = Path(__file__).parent / "prose"


def learn_style() -> None:
    st.html(FOLDER / "learn.css")


def prose(name: str) -> None:
    """A file's text, in a column narrow enough to read."""
    st.container(key=f"prose-{name}").markdown((PROSE / f"{name}.md").read_text(encoding="utf-8"), anchors=False)


def headline(name: str, markdown: str) -> None:
    """The sentence above a player. It has room for two lines, so that the player does not jump."""
    st.container(key=f"headline-{name}").markdown(markdown)
