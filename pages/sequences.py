"""The Sequences page: a hidden Markov model fitted by Baum-Welch, played iteration by iteration."""

import streamlit as st

from em_explorer.messages import show_findings
from em_explorer.views.fit.tabs import parameters_tab, stopping_tab, trace_tab
from em_explorer.views.learn.plain_steps import show_work_of
from em_explorer.views.sequences.answer import current_answer
from em_explorer.views.sequences.export_tab import export_tab
from em_explorer.views.sequences.memory_tab import memory_tab
from em_explorer.views.sequences.optima_tab import optima_tab
from em_explorer.views.sequences.paths_tab import paths_tab
from em_explorer.views.sequences.playing import sequence_controls, sequence_run, show_player
from em_explorer.views.sequences.sources import series_picker
from em_explorer.views.sequences.states_tab import states_tab
from em_explorer.widgets.folds import folded_settings
from em_explorer.widgets.layout import side_and_main
from em_explorer.widgets.outcome import EXPLAINED, show_outcome
from em_explorer.widgets.tabs import show_open_tab

# Each takes the answer. Only the open tab is drawn.
TABS = {
    "Paths": paths_tab,
    "States": states_tab,
    "Optima": optima_tab,
    "Does order matter?": memory_tab,
    "Export": export_tab,
    "Stopping rules": lambda answer: stopping_tab(answer.run),
    "Parameters": lambda answer: parameters_tab(answer.run),
    "Show the work": lambda answer: show_work_of(
        answer.run, answer.controls, answer.series.sequences, row="Step", noun="State"
    ),
    "Trace": lambda answer: trace_tab(answer.run),
}

side, main = side_and_main()

with side:
    with st.container():
        series = series_picker()
    controls = sequence_controls(series)
    controls.k("States, K", "hidden_markov")
    controls.start()
    controls.thresholds()

with main.container(key="sequences-status", gap=None):
    run = sequence_run(series, controls)
    if run:
        show_outcome(run.result, controls)
result = run.result if run else None

if run:
    with main:
        show_player(run, series, controls)

with side:
    folded_settings(controls, result, mixture=False)
    st.page_link("pages/glossary.py", label="Glossary of the terms", icon=":material/menu_book:")

with main:
    comparison = st.container()
    with st.container(key="sequences-findings"):
        show_findings([*series.ordering.findings, *(result.findings if result else ())], skip=EXPLAINED)
    with comparison:
        answer = run and current_answer(series, controls, run)
    if answer:
        show_open_tab("sequences-tab", TABS, answer)
