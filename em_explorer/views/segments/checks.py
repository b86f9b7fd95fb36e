"""The tabs that put the segments to the test: doubtful rows, and a column that the model did not see."""

import numpy as np
import pandas as pd
import streamlit as st

from em_core.data import Dataset, as_modelled, column_kind
from em_core.segments import Agreement, cross_table
from em_core.wording import counted
from em_explorer.pictures.tables import cell, labels, segment_colours, text
from em_explorer.text import markdown_text, number
from em_explorer.views.segments.model import Segments
from em_explorer.views.segments.tables import show_rows, show_table
from em_explorer.workspace.work import compute

ROWS_SHOWN = 25
SURE = 0.8
TRUTH = ("The true groups",)  # a tuple, so that it is no column's name
AGREEMENTS = (
    (0.9, "match {} almost exactly"),
    (0.65, "largely match {}"),
    (0.3, "partly match {}"),
    (0.05, "match {} only weakly"),
    (-np.inf, "match {} little better than chance"),
)


def rows_tab(segments: Segments) -> None:
    scores = segments.scores
    unplaced = np.flatnonzero(~scores.placed)
    views = ["Most uncertain"] * (scores.probabilities.shape[1] > 1) + ["Least likely"]
    views += ["Not placed"] * bool(len(unplaced))
    key = f"segments-rows-{len(views)}-{views[0]}"
    view = st.segmented_control("Rows", views, default=views[0], required=True, key=key, label_visibility="collapsed")
    if view == "Most uncertain":
        doubtful = counted(int((scores.certainties < SURE).sum()), "row is", "rows are")
        st.markdown(f"{doubtful} less than {SURE:.0%} sure of a segment. These are the closest calls.")
        rows = scores.most_uncertain(ROWS_SHOWN)
    elif view == "Least likely":
        st.markdown("The model explains these rows worst. Look for mistyped values, and for cases that belong nowhere.")
        found = compute("segments-unlikely", segments.identity, lambda report: scores.least_likely(ROWS_SHOWN, report))
        rows = unplaced[:0] if found is None else found
    else:
        st.markdown(f"{counted(len(unplaced), 'row has', 'rows have')} no segment. The export keeps every one.")
        rows = unplaced[:ROWS_SHOWN]
    show_rows("rows", segments.dataset.table, scores, rows)


def compare_tab(segments: Segments) -> None:
    dataset = segments.dataset
    offered = compute("segments-unused", segments.identity, lambda _: _unused_columns(segments))
    if not offered:
        st.markdown("There is no unused column. Make one “describe only”, under Columns, to compare with it here.")
        return
    side, main = st.columns([1, 3], gap="medium")
    about = "A column that the model did not see is an independent check on the segments."
    name = side.selectbox("Compare with", offered, format_func=_name, help=about, key=f"compare-{dataset.digest}")
    with main:
        found = compute(
            "segments-agreement",
            (segments.identity, name),
            lambda _: cross_table(segments.scores, _column(dataset, name), dataset.weights),
        )
        if found:
            _show_agreement(segments, found, "the true groups" if name == TRUTH else f"“{name}”")


def _unused_columns(segments: Segments) -> list[str | tuple[str]]:
    """Categories come first, being what segments are most often compared with."""
    dataset, treatments = segments.dataset, segments.segmentation.treatments
    used = {dataset.weight_column, *(name for name, treatment in treatments.items() if treatment.modelled)}
    kinds = {str(name): column_kind(cells) for name, cells in dataset.contents.values.items() if name not in used}
    ranks = {"category": 0, "count": 1, "measurement": 1, "date": 2, "text": 3, "id": 3}
    names = sorted((name for name, kind in kinds.items() if kind in ranks), key=lambda name: ranks[kinds[name]])
    has_own_column = dataset.recipe is not None and "sample" in dataset.recipe
    return [*[TRUTH] * (dataset.truth is not None and not has_own_column), *names]


def _name(column: str | tuple[str]) -> str:
    return column if isinstance(column, str) else column[0]


def _column(dataset: Dataset, name: str | tuple[str]) -> pd.Series:
    if isinstance(name, str):
        return as_modelled(dataset, name)[0]
    assert dataset.truth is not None
    return pd.Series(pd.Categorical(dataset.truth.labels).rename_categories(lambda label: f"Group {label + 1}"))


def _show_agreement(segments: Segments, found: Agreement, subject: str) -> None:
    if len(found.levels) < 2:
        st.markdown(markdown_text(f"Among the placed rows {subject} never varies, so there is nothing to compare."))
        return
    words = next(words for least, words in AGREEMENTS if found.adjusted_rand >= least)
    subject = markdown_text(f"the quarters of {subject}" if found.binned else subject)
    index = f"{found.adjusted_rand:z.2f}".replace("-", "−")
    st.markdown(f"The segments {words.format(subject)}. **Adjusted Rand index: {index}.**")
    shades, totals = segment_colours(segments.segmentation), found.counts.sum(axis=1)
    lines = [
        (
            text(level),
            [
                *(cell(_count(n), shade, n / total) for n, shade in zip(counts, shades, strict=True)),
                cell(_count(total)),
            ],
        )
        for level, counts, total in zip(found.levels, found.counts, totals, strict=True)
    ]
    show_table("agreement", ["", *labels(segments.segmentation), "All"], lines)
    left_out = f" Left out, for want of a segment or a value: {counted(found.left_out, 'row')}." * bool(found.left_out)
    st.caption(f"The index is 1 for the same groups, and about 0 for unrelated ones.{left_out}")


def _count(rows: float) -> str:
    return f"{rows:,.0f}" if rows % 1 == 0 else number(rows, 1)
