"""A line for each segment: its name, which can be typed over, its size, and what sets it apart."""

import numpy as np
import streamlit as st

from em_core.errors import InputError
from em_core.segments import LONGEST_NAME, describe
from em_core.wording import counted
from em_explorer.messages import show_error
from em_explorer.pictures.tables import segment_colours, swatch
from em_explorer.text import markdown_text
from em_explorer.views.segments.model import Segments
from em_explorer.workspace.widget_state import showing

MOST_LINES_UNFOLDED = 10


def segment_lines(segments: Segments) -> None:
    segmentation = segments.segmentation
    sentences = [*describe(segments.profiles), "Rows that fit no segment."]
    many = len(segmentation.label_names) > MOST_LINES_UNFOLDED
    with st.container(key="segments-lines", gap="xsmall", height=450 if many else "content", border=False):
        for position, shade in enumerate(segment_colours(segmentation)):
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                st.html(swatch(shade), width="content")
                _name_box(segments, position)
                st.markdown(f"**{segments.sizes[position]}.** {markdown_text(sentences[position])}", width="stretch")
    if error := st.session_state.get(f"name-error-{segments.identity}"):
        show_error(error)
    if unplaced := int(np.count_nonzero(~segments.scores.placed)):
        they = "It is" if unplaced == 1 else "They are"
        st.caption(f"{counted(unplaced, 'row')} could not be placed. {they} in the export, with the reason.")


def _name_box(segments: Segments, position: int) -> None:
    segmentation, key, state = segments.segmentation, f"segments-name-{position}", st.session_state

    def rename() -> None:
        # Several boxes can change in one go, so this starts from the latest names.
        names = list(segments.given_names)
        names[position] = " ".join(state[key].split()) or f"Segment {position + 1}"
        state.pop(f"name-error-{segments.identity}", None)
        try:
            segments.give_names(tuple(names))
        except InputError as error:
            state[f"name-error-{segments.identity}"] = str(error)

    st.text_input(
        f"Name of segment {position + 1}",
        on_change=rename,
        max_chars=LONGEST_NAME,
        label_visibility="collapsed",
        icon=":material/edit:",
        disabled=position == len(segmentation.names),
        width=190,
        **showing(key, segmentation.label_names[position]),
    )
