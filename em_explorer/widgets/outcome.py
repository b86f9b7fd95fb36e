"""The sentence on why a run stopped, and the button that goes with it."""

from dataclasses import replace

import streamlit as st

import em_core as em
from em_core.limits import MAX_ITERATIONS
from em_core.wording import counted
from em_explorer.text import markdown_text, number, scientific
from em_explorer.widgets.controls import Controls
from em_explorer.workspace.settings import Settings

EXPLAINED = ("collapse", "identical_components", "decreased", "still_climbing", "components_kept")
"""The kinds of finding that the sentence covers."""


def stop_sentence(result: em.Result, settings: Settings) -> str:
    """Markdown: how the run ended in bold, then the rule that ended it and anything that casts doubt on it."""
    ending = "Converged" if result.converged and not result.still_climbing else "Stopped"
    reason = {
        "eps1": f"The parameters moved less than ε₁ = {scientific(settings.eps1)}.",
        "eps2": f"Q gained less than ε₂ = {scientific(settings.eps2)}.",
        "max_iter": "" if result.still_climbing else "It reached the cap on iterations.",
    }.get(result.stop_reason)
    symbol, height = ("ELBO", result.trace.objective[-1]) if settings.variational else ("L", result.log_likelihood)
    sentences = [
        f"**{ending} after {counted(result.n_iter, 'iteration')}, at {symbol} = {number(height)}.**",
        reason,
        *(markdown_text(finding) for finding in result.findings if finding.kind in EXPLAINED),
    ]
    return " ".join(filter(None, sentences))


def show_outcome(result: em.Result, controls: Controls) -> None:
    """The sentence, with an offer to keep going or to cure a collapse."""
    settings = controls.settings
    with st.container(horizontal=True, vertical_alignment="center", key=f"outcome-{controls.key}"):
        st.markdown(stop_sentence(result, settings), width="stretch")
        if result.stop_reason == "degenerate":
            if not result.model.prior:
                st.button("Run it with MAP", on_click=lambda: controls.change(prior=True), type="primary")
        elif (result.still_climbing or result.stop_reason == "max_iter") and result.n_iter < MAX_ITERATIONS:
            st.button("Keep going", on_click=_keep_going, args=(result, controls), type="primary")


def begins_at(controls: Controls) -> int:
    """Where playback should begin: after "Keep going", where the run had stopped."""
    digest, settings, iteration = st.session_state.get(f"{controls.key}-resumed", (None, None, 0))
    return iteration if (digest, settings) == (controls.dataset.digest, controls.settings) else 0


def _keep_going(result: em.Result, controls: Controls) -> None:
    settings, usual = controls.settings, Settings()
    if result.converged:
        further = replace(
            settings, eps1=min(settings.eps1 / 100, usual.eps1), eps2=min(settings.eps2 / 100, usual.eps2)
        )
    else:
        further = replace(settings, max_iter=min(max(10 * settings.max_iter, usual.max_iter), MAX_ITERATIONS))
    controls.set(further)
    st.session_state[f"{controls.key}-resumed"] = (controls.dataset.digest, further, result.n_iter)
