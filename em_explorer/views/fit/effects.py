"""The Fit page's tab for a model with inputs or covariates: their effects where the run ended, with intervals."""

import streamlit as st

import em_core as em
from em_core.analysis import lines_of
from em_explorer.views.fit.current_run import Run
from em_explorer.widgets.effects import show_coefficients, show_odds_ratios
from em_explorer.workspace.work import compute


def effects_tab(run: Run) -> None:
    result, dataset = run.result, run.dataset
    if not result.converged or result.still_climbing or run.settings.fixed or run.settings.variant == "hard":
        st.markdown("Intervals describe a summit of L. They need a run that reaches one, with nothing held fixed.")
        return
    errors = compute(
        "fit-errors",
        run.inputs,
        lambda progress: em.standard_errors(result, dataset.data, dataset.weights, progress=progress),
        "Working out the intervals",
    )
    if errors is None:
        return
    names = [f"Component {k + 1}" for k in range(result.model.k)]
    if lines_of(result):
        show_coefficients(errors, names)
    if result.schema.covariates:
        show_odds_ratios("fit-effects", result, errors, dataset.data, names)
