"""The tabs that show what the segments are like."""

from dataclasses import replace

import streamlit as st

from em_core.segments import Profiles
from em_core.wording import counted
from em_explorer.pictures.segments import about_the_picture, ordered_columns, scatter_matrix, segments_figure
from em_explorer.pictures.tables import about_profiles, profile_table
from em_explorer.text import markdown_text
from em_explorer.views.segments.model import Segments
from em_explorer.widgets.figures import show_figure
from em_explorer.workspace.work import compute

PICTURE_HEIGHT = 290
MOST_MATRIX_COLUMNS, USUAL_MATRIX_COLUMNS = 5, 3
MOST_SEGMENTS_BESIDE_THE_PICTURE = 5


def profiles_tab(segments: Segments) -> None:
    found = segments.segmentation
    beside = len(found.names) <= MOST_SEGMENTS_BESIDE_THE_PICTURE
    picture, numbers = st.columns([5, 7], gap="medium") if beside else (st.container(), st.container())
    with picture.container(gap="xsmall"):
        figure = segments_figure(found).update_layout(showlegend=False)
        show_figure(figure, "segments-picture", PICTURE_HEIGHT if beside else 420)
        st.caption(markdown_text(about_the_picture(found)))
    with numbers.container(gap="xsmall"):
        profiles = _with_intervals_if_wanted(segments)
        st.html(profile_table(profiles))
        st.caption(about_profiles(profiles))


def _with_intervals_if_wanted(segments: Segments) -> Profiles:
    about = "The model is fitted again to 200 resamples of the rows, with the same K and covariance."
    # They are asked for one fit at a time, because they take a while.
    if not st.toggle("95% intervals", key=f"segments-intervals-{segments.identity}", help=about):
        return segments.profiles
    plain = segments.profiles
    found = compute(
        "segments-intervals",
        segments.identity,
        lambda progress: plain.with_intervals(seed=segments.segmentation.seed, progress=progress),
        "Bootstrap",
    )
    return replace(found, segmentation=plain.segmentation) if found else plain


def matrix_tab(segments: Segments) -> None:
    found = segments.segmentation
    if not (offered := ordered_columns(found)):
        st.markdown("No column holds amounts, so there is nothing to scatter. The profiles show the segments.")
        return
    columns = offered[:USUAL_MATRIX_COLUMNS]
    if len(offered) > 2:
        key, most = f"segments-matrix-{segments.identity}", MOST_MATRIX_COLUMNS
        columns = st.multiselect("Columns to draw", offered, columns, key=key, max_selections=most) or columns
    show_figure(scatter_matrix(found, columns), "segments-matrix", min(260 + 100 * len(columns), 800))
    rows = found.plane.rows
    notes = [
        len(rows) < round(found.choice.best.n_rows) and f"A sample of {counted(len(rows), 'row')} is drawn.",
        found.values[columns].iloc[rows].isna().any(axis=None) and "A row is not drawn where it has a gap.",
    ]
    st.caption(" ".join(note for note in notes if isinstance(note, str)))
