"""The table with its states added, and the model as a file."""

from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

import em_core as em
from em_core.segments import Scores
from em_explorer.views.sequences.answer import Answer
from em_explorer.widgets.downloads import export_buttons, model_button, report_button
from em_explorer.workspace.work import compute

ROWS_PREVIEWED = 8


def export_tab(answer: Answer) -> None:
    source = answer.series.source
    prepared = compute("sequences-scores", answer.inputs, lambda _: _scored(answer), "Placing the rows")
    if prepared is None:
        return
    scores, extra = prepared
    st.markdown(
        f"All {len(source.table):,} rows, unchanged and in the table's own order, with each one's state on Viterbi's "
        "path, the probability of every state, and the most probable state step by step."
    )
    buttons, preview = st.columns([1, 3])
    with buttons:
        export_buttons("sequences", source.name, source.contents, scores, answer.inputs, extra)
        model_button("sequences", source.name, scores.segmentation)
        chain = {"sequences": scores.sequences, "order": scores.order, "seed": answer.run.settings.seed}
        report_button("sequences", source, answer.result, answer.inputs, **chain)
    preview.dataframe(scores.to_frame().assign(**extra).head(ROWS_PREVIEWED).round(4), hide_index=True, placeholder="")
    preview.caption("The first rows of the added columns.")


def _scored(answer: Answer) -> tuple[Scores, dict[str, Any]]:
    series, ordering = answer.series, answer.series.ordering
    states = replace(em.segment(answer.result, logged=series.source.log_sources), keeps_initial=True)
    scores = states.score(series.source.values, ordering.row_sequences, ordering.rows)
    names = pd.Index(states.names)
    extra: dict[str, Any] = {"stepwise_state": pd.Categorical.from_codes(scores.probabilities.argmax(axis=1), names)}
    if answer.paths.truth is not None:
        extra["true_state"] = pd.Categorical.from_codes(ordering.by_row(answer.paths.truth), names)
    if series.sequences is not None:
        extra["sequence_number"] = ordering.row_sequences + 1
    if series.by or series.within is not None:
        extra["step_number"] = ordering.by_row(ordering.places + 1)
    return scores, extra
