"""What the page says first: how many segments there are, on what grounds, and what casts doubt on them."""

import streamlit as st

import em_core as em
from em_core import structure_named
from em_core.data import WEIGHTY_FINDINGS
from em_core.wording import counted
from em_explorer.messages import show_findings
from em_explorer.text import markdown_text, number
from em_explorer.views.segments.model import Segments
from em_explorer.views.segments.overrides import overrides
from em_explorer.widgets.verdict import IN_THE_VERDICT, log_buttons
from em_explorer.workspace.choice import choice_inputs
from em_explorer.workspace.work import remembered


def show_summary(segments: Segments) -> None:
    result, choice = segments.result, segments.choice
    count = counted(len(segments.segmentation.names), "segment")
    if choice is None:
        ended = f"{'converged' if result.converged else 'stopped'} after {counted(result.n_iter, 'iteration')}"
        headline, reasons = f"{count}, from the Fit page's run.", [f"It {ended}.", _beside_the_automatic(result)]
    elif overrides().k:
        shape = structure_named(result.model.covariance, len(result.gaussian_columns)).words
        shapes = [f"Their covariance: {shape}."] * bool(result.gaussian_columns and result.model.k > 1)
        headline = f"{count}, as you chose."
        reasons = [*shapes, _beside_the_automatic(result)]
    else:
        headline, reasons = choice.verdict.headline, [choice.verdict.why_this_fit]
    joins = choice.verdict.why_joined if choice else ()
    separation = choice.verdict.how_separated if choice else ()
    if choice and len(segments.segmentation.names) > choice.verdict.n_groups:
        # The separation is that of the groups, and would flatter segments that overlap.
        headline = headline if overrides().k else f"{count}, one for each component."
        found = f"The data shows only {counted(choice.verdict.n_groups, 'group')} among them."
        reasons, separation = [*reasons, found], ()
    with st.container(gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
            st.subheader(markdown_text(headline), anchor=False, width="content")
            if choice and len(joins) > 1:
                label = f"Why {result.model.k} components make {counted(choice.verdict.n_groups, 'group')}"
                st.popover(label, type="tertiary").markdown("\n\n".join(map(markdown_text, joins)))
            else:
                reasons += joins
        st.markdown(markdown_text(" ".join([*reasons, *separation])))


def _beside_the_automatic(result: em.Result) -> str:
    automatic = remembered("choice", choice_inputs())
    sentence = f"BIC is {number(result.bic, 1)}"
    if automatic is not None and automatic.best.columns == result.columns:
        sentence += f", against {number(automatic.best.bic, 1)} for the automatic K = {automatic.best.model.k}"
    return f"{sentence}; lower is better."


def show_doubts(segments: Segments) -> None:
    """The verdict's doubts with their remedies, and the findings about the fit."""
    if segments.choice:
        with st.container(horizontal=True, vertical_alignment="center", key="segments-doubts-findings"):
            if doubts := _doubts(segments):
                st.markdown(f":orange[**What casts doubt:**] {markdown_text(' '.join(doubts))}", width="stretch")
            log_buttons(segments.choice, segments.dataset)
    show_findings(finding for finding in _findings(segments) if not _is_aside(finding))


def show_data_findings(segments: Segments) -> None:
    """What the reader and the fit made of the table's rows and modelled columns."""
    dataset = segments.dataset
    relevant = {None, *dataset.columns, *dataset.log_sources.values()}
    read = [found for found in dataset.contents.findings if found.kind in WEIGHTY_FINDINGS and found.column in relevant]
    show_findings([*(finding for finding in _findings(segments) if _is_aside(finding)), *read])


def _is_aside(finding: em.Finding) -> bool:
    """Those that the controls beside the result can answer."""
    return finding.column is not None or finding.kind == "found_once"


def _doubts(segments: Segments) -> tuple[str, ...]:
    """They concern the choice of K, so they lapse when the visitor makes it."""
    return segments.choice.verdict.doubts if segments.choice and not overrides().k else ()


def _findings(segments: Segments) -> list[em.Finding]:
    said = ("empty_rows", *(IN_THE_VERDICT if _doubts(segments) else ("largest_k",)))
    return [finding for finding in segments.result.findings if finding.kind not in said]
