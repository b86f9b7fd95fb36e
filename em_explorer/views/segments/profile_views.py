"""The tabs that show what the segments are like."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import streamlit as st

from em_core.segments import Profiles, discriminating_columns, written
from em_core.wording import counted
from em_explorer.views.segments.charts import drawn_rows, profile_chart, scatter_matrix
from em_explorer.views.segments.model import Segments
from em_explorer.views.segments.tables import cell, labels, show_table, text
from em_explorer.widgets.figures import show_figure
from em_explorer.workspace.work import compute

ABOVE, BELOW = "#D6604D", "#8073AC"
FULL_SHADE_AT = 1.5  # standard deviations
MOST_LEVELS = 10
PICTURE_HEIGHT = 305
MOST_MATRIX_COLUMNS, USUAL_MATRIX_COLUMNS = 6, 4
MOST_SEGMENTS_BESIDE_THE_PICTURE = 5


def profiles_tab(segments: Segments) -> None:
    beside = len(segments.segmentation.names) <= MOST_SEGMENTS_BESIDE_THE_PICTURE
    picture, numbers = st.columns([5, 7], gap="medium") if beside else reversed([st.container(), st.container()])
    with numbers.container(gap="xsmall"):
        profiles = _with_intervals_if_wanted(segments)
        heads = labels(profiles.segmentation)[: len(profiles.segmentation.names)]
        show_table("profiles", ["", *heads, "All"], _lines(profiles))
        st.caption(_about(profiles))
    with picture:
        if columns := discriminating_columns(segments.segmentation, 2):
            figure = scatter_matrix(segments.scores, columns, segments.dataset.weights, histograms=False)
            show_figure(figure.update_layout(showlegend=False), "segments-picture", PICTURE_HEIGHT)
        else:
            show_figure(profile_chart(profiles).update_layout(showlegend=False), "segments-picture", PICTURE_HEIGHT)


def _with_intervals_if_wanted(segments: Segments) -> Profiles:
    about = "The model is fitted again to 200 resamples of the rows, with the same K, covariance and grouping."
    # Refits climb freely to a summit, so they say nothing about a run that did not.
    result = segments.result
    unfit = segments.verb == "run" and (not result.converged or result.still_climbing or "fixed" in segments.arguments)
    about = "Intervals need a run that converged, with no parameter held." if unfit else about
    # They are asked for one fit at a time, because they take a while.
    key = f"segments-intervals-{segments.identity}"
    if not st.toggle("95% intervals, by the bootstrap", key=key, help=about, disabled=unfit):
        return segments.profiles
    dataset, plain = segments.dataset, segments.profiles
    found = compute(
        "segments-intervals",
        segments.identity,
        lambda progress: plain.with_intervals(dataset.data, weights=dataset.weights, progress=progress),
        "Bootstrap",
    )
    return replace(found, segmentation=plain.segmentation) if found else plain


def _lines(profiles: Profiles) -> Iterator[tuple[str, list[str]]]:
    for at in _shown(profiles):
        kind, column, level = profiles.measures[at]
        heading = {
            "share": "Estimated share",
            "mean": text(column),
            "geometric mean": f"{text(column)} <small>geometric mean</small>",
            "category": f"{text(column)}: {text(level)}",
        }[kind]
        cells = []
        for position, offset in enumerate(profiles.offsets[at]):
            markup = written(profiles, at, profiles.values[at, position])
            if profiles.low is not None and profiles.high is not None:
                low, high = (written(profiles, at, end[at, position]) for end in (profiles.low, profiles.high))
                markup += f" <small>{low} to {high}</small>"
            cells.append(cell(markup, ABOVE if offset > 0 else BELOW, abs(offset) / FULL_SHADE_AT))
        yield heading, [*cells, cell(written(profiles, at, profiles.overall[at]))]


def _shown(profiles: Profiles) -> list[int]:
    """Every measure, but of a column with many categories only the commonest."""
    by_column: dict[str, list[int]] = {}
    for at in np.argsort(-profiles.overall[1:], kind="stable") + 1:
        by_column.setdefault(profiles.measures[at].column, []).append(int(at))
    return [0, *sorted(at for commonest in by_column.values() for at in commonest[:MOST_LEVELS])]


def _about(profiles: Profiles) -> str:
    notes = [
        "The model's means and shares, in which a doubtful row counts partly in each segment.",
        len(profiles.segmentation.names) > 1 and "Red is above the whole, and purple below.",
        len(_shown(profiles)) < len(profiles.measures) and f"A column shows its {MOST_LEVELS} commonest categories.",
        profiles.failed
        and f"In {profiles.failed} of {profiles.failed + profiles.resamples} resamples a component collapsed, "
        "so the intervals are, if anything, too narrow.",
    ]
    return " ".join(note for note in notes if note)


def matrix_tab(segments: Segments) -> None:
    offered, scores = segments.segmentation.gaussian_columns, segments.scores
    columns = discriminating_columns(segments.segmentation, USUAL_MATRIX_COLUMNS)
    if not offered:
        st.markdown("No column is a measurement, so there is nothing to scatter. The profiles show the segments.")
        return
    if len(offered) > 2:
        key, most = f"segments-matrix-{segments.identity}", MOST_MATRIX_COLUMNS
        columns = st.multiselect("Columns to draw", offered, columns, key=key, max_selections=most) or columns
    figure = scatter_matrix(scores, columns, segments.dataset.weights, histograms=True)
    show_figure(figure, "segments-matrix", min(260 + 100 * len(columns), 800))
    rows = drawn_rows(scores, len(columns))
    notes = [
        len(columns) > 1 and "Each ellipse holds 95% of a component.",
        len(rows) < scores.placed.sum() and f"A sample of {counted(len(rows), 'row')} is drawn.",
        scores.cells.data[columns].iloc[rows].isna().any(axis=None) and "A row is not drawn where it has a gap.",
    ]
    st.caption(" ".join(note for note in notes if isinstance(note, str)))
