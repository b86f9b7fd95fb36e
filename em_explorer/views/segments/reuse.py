"""The tabs that take the result elsewhere: scoring another file, and the script."""

import hashlib
from dataclasses import replace
from typing import Any

import numpy as np
import streamlit as st

import em_core as em
from em_core.data import guess_order, order_rows
from em_core.limits import MAX_MODEL_BYTES
from em_core.segments import Scores
from em_core.wording import counted, first_few, percent
from em_core.writing import DATA_FILE, plain_csv, script_for
from em_explorer.messages import show_findings
from em_explorer.pictures.tables import cell, labels
from em_explorer.text import markdown_text
from em_explorer.views.segments.model import Segments
from em_explorer.views.segments.tables import show_rows, show_table
from em_explorer.widgets.downloads import export_buttons, file_stem
from em_explorer.widgets.upload import file_input, open_table
from em_explorer.workspace.uploads import Opened
from em_explorer.workspace.work import compute

SCORED = "score"
ROWS_SHOWN = 10


def score_tab(segments: Segments | None) -> None:
    """Works with a saved model even when the page has no segments of its own."""
    left, right = st.columns(2, gap="medium")
    with left:
        file_input(SCORED, "A file to score. Its columns are matched by name.")
        opened = open_table(SCORED)
    with right:
        model, identity = _chosen_model(segments)
    if opened is None or model is None:
        return
    arrangement = () if model.model.independent_rows else _arrangement(opened)
    inputs = (opened.contents.digest, identity, model.names, arrangement)
    scores = compute("score-scores", inputs, lambda _: _score(model, opened, *arrangement), "Scoring")
    if scores is None:
        return
    placed, total = int(scores.placed.sum()), len(scores.labels)
    st.markdown(f"**{placed:,} of {counted(total, 'row')} placed** in {markdown_text(opened.upload.name)}.")
    show_findings(scores.findings)
    left, right = st.columns(2, gap="medium")
    with left:
        counts = scores.counts()
        lines = [[cell(f"{count:,}"), cell(percent(count / max(placed, 1)))] for count in counts]
        show_table("scored", ["", "Rows", "Share"], zip(labels(model), lines, strict=True))
    with right, st.container(key="score-export"):
        export_buttons(SCORED, opened.upload.name, opened.contents, scores, inputs)
    show_rows("scored-rows", opened.contents.written, scores, np.arange(min(total, ROWS_SHOWN)))


def _chosen_model(segments: Segments | None) -> tuple[em.Segmentation | None, str]:
    """The saved model outlives its widget, so that it survives a visit to another tab."""
    state = st.session_state

    def take() -> None:
        if (file := state["score-model-file"]) is not None:
            state["score-saved"] = (file.name, file.getvalue(), hashlib.sha256(file.getvalue()).hexdigest())

    label = "A saved model, to use in place of this page's" if segments else "A saved model"
    st.file_uploader(label, key="score-model-file", on_change=take, max_upload_size=MAX_MODEL_BYTES // 2**20)
    if "score-saved" not in state:
        return (segments.segmentation, segments.identity) if segments else (None, "")
    name, content, digest = state["score-saved"]
    if model := compute("score-saved-model", digest, lambda _: em.load_model(content), "Loading"):
        made = {name: recipe.sources for recipe in model.derived for name in recipe.names}
        sources = (source for name in model.columns for source in made.get(name, [model.logged.get(name, name)]))
        needed = first_few([f"“{source}”" for source in dict.fromkeys(sources)], 12)
        st.markdown(f"**{markdown_text(name)}**: {counted(len(model.names), model.noun)}.")
        st.caption(markdown_text(f"It needs {needed}."))
    st.button("Put the saved model away", on_click=state.pop, args=("score-saved",))
    return model, digest


def _arrangement(opened: Opened) -> tuple[tuple[str, ...], str | None]:
    """For a hidden Markov model, the columns of times and of sequence ids."""
    values, digest = opened.contents.values, opened.contents.digest
    by, within = compute("score-order", digest, lambda _: guess_order(values)) or ((), None)
    names, (left, right) = list(values.columns), st.columns(2, gap="medium")
    # Only a menu with no default can be cleared, so the guess is given as its state.
    st.session_state.setdefault(id_key := f"score-within-{digest}", within)
    return (
        tuple(left.multiselect("Order by", names, by, placeholder="The file's order", key=f"score-by-{digest}")),
        right.selectbox("Sequence id", names, None, placeholder="One sequence", key=id_key),
    )


def _score(model: em.Segmentation, opened: Opened, by: tuple[str, ...] = (), within: str | None = None) -> Scores:
    values = opened.contents.values
    if model.model.independent_rows:
        return model.score(values)
    ordering = order_rows(values, by, within)
    scores = model.score(values, ordering.row_sequences, ordering.rows)
    return replace(scores, findings=(*scores.findings, *ordering.findings))


def script_tab(segments: Segments) -> None:
    dataset, stem = segments.dataset, file_stem(segments.dataset.name)
    code = script_for(dataset, segments.segmentation.names, segments.found.arguments, stem)
    with st.container(horizontal=True, vertical_alignment="center"):
        beside = markdown_text(dataset.file_name or DATA_FILE)
        st.markdown(f"Run this beside {beside} to get the same segments, export and model.", width="stretch")
        look: dict[str, Any] = {"on_click": "ignore", "icon": ":material/download:"}
        if not dataset.file_name:
            st.download_button("The data", lambda: plain_csv(dataset.contents.values), DATA_FILE, "text/csv", **look)
        st.download_button("The script", code, f"{stem}-segments.py", "text/x-python", **look)
    st.code(code, "python", wrap_lines=True)
