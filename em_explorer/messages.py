"""Showing bad input and findings."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager

import streamlit as st

from em_core.errors import InputError
from em_core.findings import Finding
from em_explorer.text import markdown_text

MOST_FINDINGS_UNFOLDED = 3


def show_error(error: InputError | str) -> None:
    st.error(markdown_text(error), icon=":material/error:")


@contextmanager
def input_errors() -> Iterator[None]:
    """Show an `InputError` raised inside the block, and carry on after the block."""
    try:
        yield
    except InputError as error:
        show_error(error)


def _with_its_place(finding: Finding) -> str:
    place = " That is done on the Data page, or under Columns on Segments."
    return markdown_text(finding) + place * (finding.kind == "missing_code")


def show_findings(findings: Iterable[Finding], skip: Collection[str] = ()) -> None:
    """Show each finding, except the kinds in `skip`, which the page explains in its own way."""
    sentences = [_with_its_place(finding) for finding in findings if finding.kind not in skip]
    for sentence in sentences[:MOST_FINDINGS_UNFOLDED]:
        st.warning(sentence, icon=":material/info:")
    if rest := sentences[MOST_FINDINGS_UNFOLDED:]:
        st.expander(f"{len(rest)} more to know").markdown("\n".join(f"- {sentence}" for sentence in rest))
