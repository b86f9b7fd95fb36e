"""The tab that relates the segments to columns that had no say in them."""

import pandas as pd
import streamlit as st

import em_core as em
from em_core.progress import Progress, portion
from em_core.segments import compared, outside_columns, with_covariates
from em_core.wording import percent, quoted
from em_explorer.text import markdown_text, p_value
from em_explorer.views.segments.model import Segments
from em_explorer.widgets.effects import show_odds_ratios
from em_explorer.widgets.terms import meaning
from em_explorer.workspace.dataset import source_key
from em_explorer.workspace.work import compute


def covariates_tab(segments: Segments) -> None:
    found = segments.segmentation
    if len(found.names) == 1:
        st.markdown("There is one segment, so no column can tell a row's segment.")
        return
    if not (offered := outside_columns(found)):
        st.markdown("Make a column “describe only”, under Columns, to see how it changes the odds of each segment.")
        return
    key = f"segments-covariates-{source_key(segments.dataset)}-{offered}"
    chosen = st.multiselect(
        "Covariates", offered, offered[:1], help=meaning("covariates"), key=key, persist_state="session"
    )

    def relate(progress: Progress) -> tuple[em.Result, pd.DataFrame, em.StandardErrors, str]:
        result, data = with_covariates(found, chosen, portion(progress, 0.0, 0.5))
        errors = em.standard_errors(result, data, found.weights, progress=portion(progress, 0.5, 1.0))
        tests = ", ".join(f"{p_value(compared(found, name).p_value)} for {quoted(name)}" for name in chosen)
        moved = percent((result.predict(data) != found.choice.best.predict(found.data)).mean())
        notes = (
            f"The segments were fitted again with the covariates, which moves {moved} of the rows; the export is "
            f"unchanged. Do they differ in each column by itself? Allowing for misplaced rows, p is {tests}."
        )
        return result, data, errors, " ".join([notes, *(str(f) for f in result.findings if f.kind == "input_gaps")])

    if chosen and (related := compute("segments-covariates", (segments.identity, chosen), relate, "Fitting again")):
        result, data, errors, notes = related
        show_odds_ratios("segments-odds", result, errors, data, found.names)
        st.caption(markdown_text(notes))
