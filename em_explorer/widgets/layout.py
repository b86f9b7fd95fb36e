"""The layout that pages share. How it folds on a narrow screen is in `browser/layout.css`."""

from collections.abc import Sequence

import streamlit as st

from em_explorer.server.internals import Place


def side_and_main(sizes: Sequence[float] = (3, 10)) -> tuple[Place, Place]:
    """A column for the controls, and one for what they control. Call it once on a page.

    On a narrow screen the main column comes first, then the side, then any tabs that stand directly in the main column.
    A container in the side whose key ends in "-first" goes to the very top.
    """
    side, main = st.container(key="page").columns(sizes, gap="medium")
    return side, main
