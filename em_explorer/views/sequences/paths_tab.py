"""Viterbi's path, against the most probable state at each step and against the truth."""

import streamlit as st

from em_core.wording import counted
from em_explorer import pictures
from em_explorer.pictures import chain
from em_explorer.views.sequences.answer import Answer
from em_explorer.views.sequences.playing import PLAYER, change_view, current_view
from em_explorer.widgets import player
from em_explorer.widgets.terms import meaning
from em_explorer.workspace.work import compute


def paths_tab(answer: Answer) -> None:
    series, paths = answer.series, answer.paths
    st.markdown(" ".join(_path_sentences(answer)), help=meaning("viterbi"))
    view = current_view(series, answer.result)

    def draw(_: object) -> pictures.Panel:
        viterbi, stepwise = paths.viterbi[view.window], paths.stepwise[view.window]
        strips = [
            {"name": "Viterbi", "states": viterbi},
            {"name": "Differ", "marks": viterbi != stepwise},
            {"name": "Stepwise", "states": stepwise},
            *chain.true_path(series, paths.matches, view.window),
        ]
        shares = pictures.track(paths.posteriors[None, view.window])
        title = "The paths, above the final probabilities"
        return chain.series_panel(
            answer.result, series, view.column, view.window, shares, change_view, title, paths=strips
        )

    if panel := compute("sequences-path-panel", (answer.inputs, view), draw):
        player.follow(PLAYER, "sequences-paths", panel, height=330)


def _path_sentences(answer: Answer) -> list[str]:
    paths = answer.paths
    differ, steps = int((paths.viterbi != paths.stepwise).sum()), len(paths.viterbi)
    switches = counted(paths.switches(paths.viterbi), "time")
    if not differ:
        sentences = [f"Viterbi's path changes state {switches}, and takes the most probable state at every step."]
    else:
        sentences = [
            f"Viterbi's path, the most probable as a whole, changes state {switches}. Taking the most probable state "
            f"step by step changes state {counted(paths.switches(paths.stepwise), 'time')}, and differs from it at "
            f"{differ:,} of the {steps:,} steps."
        ]
    if forbidden := paths.forbidden_moves(paths.stepwise, answer.result.params.transitions):
        sentences.append(f"The stepwise path makes {counted(forbidden, 'move')} that the chain rules out.")
    if paths.truth is not None:
        right = [paths.accuracy(path) for path in (paths.viterbi, paths.stepwise)]
        other = f", and the stepwise one at {right[1]:.1%}" if differ else ""
        sentences.append(f"**Against the truth, Viterbi's path is right at {right[0]:.1%} of the steps{other}.**")
    return sentences
