"""What is said first: how many segments there are, on what grounds, and what casts doubt on them."""

import streamlit as st

from em_core.data import WEIGHTY_FINDINGS
from em_core.segments import DESCRIBE_ONLY
from em_core.wording import counted, quoted
from em_explorer.messages import show_findings
from em_explorer.server.internals import Place
from em_explorer.text import markdown_text
from em_explorer.views.fit.current_run import watch_in_fit
from em_explorer.views.segments.model import Segments
from em_explorer.workspace.found import Found
from em_explorer.workspace.overrides import override, treat


def show_verdict(found: Found) -> None:
    verdict = found.segments.verdict
    with st.container(key="verdict", gap="xsmall"):
        st.subheader(markdown_text(verdict.headline), anchor=False)
        st.markdown(markdown_text(" ".join(verdict.reasons)))


def next_steps(found: Found) -> Place:
    """A row of buttons, to which the page may add."""
    segments, k = found.segments, len(found.segments.names)
    with (row := st.container(horizontal=True, gap="xsmall", key="next-steps")):
        if k != segments.best_k:
            label = f"Back to the best number, {segments.best_k}"
            st.button(label, on_click=override, kwargs={"k": None}, icon=":material/undo:")
        elif other := segments.next_k:
            label = f"Try the next best number, {other}" if k > 1 else f"Cut it into {counted(other, 'slice')} anyway"
            st.button(label, on_click=override, kwargs={"k": other}, icon=":material/pie_chart:")
        if k > 1 and st.button("Watch EM find these", icon=":material/play_arrow:"):
            watch_in_fit(found.modelled, segments.model, segments.start)
    return row


def show_doubts(found: Found) -> None:
    """The verdict's doubts, and the offer to set aside a category that the segments only repeat."""
    segments = found.segments
    with st.container(gap="xsmall", key="doubts-findings"):
        if doubts := segments.verdict.doubts:
            st.markdown(f":orange[**What casts doubt:**] {markdown_text(' '.join(doubts))}")
        for finding in segments.findings:
            if finding.kind == "repeats_category" and finding.column:
                with st.container(horizontal=True, vertical_alignment="center"):
                    st.markdown(f":orange[{markdown_text(finding)}]", width="stretch")
                    label, change = f"Set {quoted(finding.column)} aside", (finding.column, DESCRIBE_ONLY)
                    st.button(markdown_text(label), key=f"aside-{finding.column}", on_click=treat, args=change)


def show_data_findings(segments: Segments) -> None:
    """What the reader and the search made of the table's rows and columns."""
    found = segments.segmentation
    relevant = {None, *(name for name, treatment in found.treatments.items() if treatment.modelled)}
    read = [
        one for one in segments.dataset.contents.findings if one.kind in WEIGHTY_FINDINGS and one.column in relevant
    ]
    show_findings([*found.findings, *segments.scores.findings, *read], skip=("repeats_category",))
