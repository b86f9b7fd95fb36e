"""A line for each segment: its name, which can be typed over, its size, and what sets it apart."""

import json
from dataclasses import replace

import numpy as np
import streamlit as st

from em_core.errors import InputError
from em_core.progress import Progress
from em_core.segments import LONGEST_NAME, describe
from em_core.wording import counted, listed, percent
from em_explorer.messages import show_error
from em_explorer.text import markdown_text
from em_explorer.views.segments.model import Segments
from em_explorer.views.segments.tables import segment_colours, swatch
from em_explorer.workspace.dataset import source_key
from em_explorer.workspace.entries import keep
from em_explorer.workspace.widget_state import showing
from em_explorer.workspace.work import compute

MOST_LINES_UNFOLDED = 10
NAMES = keep("segments-names", dict[str, dict[str, tuple[str, ...]]])


def with_given_names(segments: Segments) -> Segments | None:
    """Names belong to one fit. They come back when the visitor returns to it."""
    names = _given_names(segments).get(_subject(segments), segments.segmentation.names)

    def renamed(_: Progress) -> Segments:
        scores = segments.scores.renamed(names)
        return replace(segments, scores=scores, profiles=replace(segments.profiles, segmentation=scores.segmentation))

    # Kept, because scores remember what has been worked out from their rows.
    return compute("segments-named", (segments.identity, names), renamed)


def segment_lines(segments: Segments) -> None:
    segmentation, counts = segments.segmentation, segments.counts
    sentences = [*describe(segments.profiles), "Rows that fit no segment."]
    for position, group in enumerate(segmentation.groups):
        if len(group) > 1 and len(segmentation.groups) > 1:
            sentences[position] += f" It joins components {listed(str(member + 1) for member in group)}."
    many = len(segmentation.label_names) > MOST_LINES_UNFOLDED
    with st.container(key="segments-lines", gap="xsmall", height=450 if many else "content", border=False):
        for position, shade in enumerate(segment_colours(segmentation)):
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                st.html(swatch(shade), width="content")
                _name_box(segments, position)
                size = f"**{counted(round(counts[position]), 'row')}, {percent(counts[position] / counts.sum())}.**"
                st.markdown(f"{size} {markdown_text(sentences[position])}", width="stretch")
    if error := st.session_state.get(f"name-error-{segments.identity}"):
        show_error(error)
    if unplaced := int(np.count_nonzero(~segments.scores.placed)):
        they = "It is" if unplaced == 1 else "They are"
        st.caption(f"{counted(unplaced, 'row')} could not be placed. {they} in the export, with the reason.")


def _name_box(segments: Segments, position: int) -> None:
    segmentation, key, state = segments.segmentation, f"segments-name-{position}", st.session_state

    def rename() -> None:
        # Several boxes can change in one go, so this starts from the latest names.
        names = list(_given_names(segments).get(_subject(segments), segmentation.names))
        names[position] = " ".join(state[key].split()) or f"Segment {position + 1}"
        state.pop(f"name-error-{segments.identity}", None)
        try:
            _given_names(segments)[_subject(segments)] = replace(segmentation, names=tuple(names)).names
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


def _given_names(segments: Segments) -> dict[str, tuple[str, ...]]:
    return st.session_state.setdefault(NAMES, {}).setdefault(source_key(segments.dataset), {})


def _subject(segments: Segments) -> str:
    """Tells these segments from others by what a person could see, so that names find them on any machine."""
    return json.dumps([segments.dataset.columns, [round(n) for n in segments.counts]])
