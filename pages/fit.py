"""The Fit page: one EM run, played iteration by iteration."""

import streamlit as st

from em_explorer.messages import show_findings
from em_explorer.views.data.hidden_cells import hidden_cells
from em_explorer.views.fit.awaited_run import is_awaited, run_behind_its_start
from em_explorer.views.fit.best_start import best_start_button, best_start_word
from em_explorer.views.fit.current_run import adopt_link, current_run, fit_controls, say_if_as_modelled
from em_explorer.views.fit.effects import effects_tab
from em_explorer.views.fit.tabs import parameters_tab, show_player, stopping_tab, trace_tab
from em_explorer.views.learn.paper import work_tab
from em_explorer.widgets.folds import folded_settings
from em_explorer.widgets.layout import side_and_main
from em_explorer.widgets.outcome import EXPLAINED, show_outcome
from em_explorer.widgets.share import open_link, share_button
from em_explorer.widgets.source_picker import source_picker
from em_explorer.widgets.tabs import show_open_tab
from em_explorer.workspace.links import Link

# Each takes the run. Only the open tab is drawn.
TABS = {
    "Stopping rules": stopping_tab,
    "Parameters": parameters_tab,
    "Show the work": work_tab,
    "Trace": trace_tab,
}

open_link(adopt_link)
side, main = side_and_main()

with side:
    source_picker()
    say_if_as_modelled()
    controls = fit_controls()
    controls.k()
    controls.start()
    controls.thresholds()

# The player keeps its place, and so its picture, whatever appears above it.
status, awaited = main.container(key="fit-status", gap=None), is_awaited(controls)
with status:
    run = run_behind_its_start(controls, main) if awaited else current_run()
    if run:
        show_outcome(run.result, controls)
result = run.result if run else None

if run and not awaited:
    with main:
        show_player(run, controls)

with side:
    with st.container(horizontal=True, wrap=False, key="actions"):
        best_start_button(controls)
        share_button(Link(controls.dataset, controls.settings), is_home=True)
    with st.container(key="fit-best"):
        best_start_word(controls, run)
    folded_settings(controls, result)

if run:
    with main:
        with st.container(key="fit-findings"):
            show_findings(run.result.findings, skip=EXPLAINED)
        tabs = TABS if run.dataset.complete is None else TABS | {"Hidden cells": lambda run: hidden_cells(run.dataset)}
        if run.result.schema.inputs:
            tabs = {"Effects": effects_tab} | tabs
        show_open_tab("fit-tab", tabs, run)
    if awaited:
        st.rerun()
