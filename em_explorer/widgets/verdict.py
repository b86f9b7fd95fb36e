"""Showing a selection's verdict, and the remedies that it offers."""

import streamlit as st

import em_core as em
from em_core.analysis import DOUBTING_FINDINGS
from em_core.data import Dataset
from em_explorer.messages import input_errors
from em_explorer.text import markdown_text
from em_explorer.workspace.dataset import set_dataset

MOST_LOG_BUTTONS = 2
IN_THE_VERDICT = (*DOUBTING_FINDINGS, "skewed", "skewed_try_log")
"""The kinds of finding that the doubts already tell of."""


def show_verdict(choice: em.Choice) -> None:
    st.subheader(markdown_text(choice.verdict.headline), anchor=False)
    verdict = choice.verdict
    lines = [markdown_text(reason) for reason in verdict.reasons]
    lines += [f":orange[**What casts doubt:**] {markdown_text(' '.join(verdict.doubts))}"] if verdict.doubts else []
    st.markdown("\n".join(f"- {line}" for line in lines))


def log_buttons(choice: em.Choice, dataset: Dataset) -> None:
    """A button for each skewed column that a logarithm would suit, or one for them all, and a way back."""
    skewed = [finding.column for finding in choice.best.findings if finding.kind == "skewed_try_log"]
    skewed = [column for column in skewed if column in dataset.contents.values.columns]
    batches = [[column] for column in skewed] if len(skewed) <= MOST_LOG_BUTTONS else [skewed]
    for at, columns in enumerate(batches):
        named = f"“{columns[0]}”" if len(columns) == 1 else f"the {len(columns)} most skewed columns"
        if st.button(markdown_text(f"Use the logarithm of {named}"), key=f"log-{at}", icon=":material/function:"):
            with input_errors():
                for column in columns:
                    dataset = dataset.with_log(str(column))
                set_dataset(dataset)
                st.rerun()
    originals = {dataset.log_name(column): column for column in dataset.logged}
    if set(originals) & set(dataset.columns) and st.button("Undo the logarithm", icon=":material/undo:"):
        set_dataset(dataset.choose([originals.get(name, name) for name in dataset.columns], logged=()))
        st.rerun()
