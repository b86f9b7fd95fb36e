"""The fit that the tabs describe and export: the best from many starts, unless the visitor asks for their own run."""

from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

import em_core as em
from em_core.analysis import Paths, close_enough, in_steady_order, stands_for_groups, start_toward
from em_core.data import Series
from em_core.progress import Progress
from em_explorer.messages import show_findings
from em_explorer.text import number
from em_explorer.views.fit.current_run import Run
from em_explorer.widgets.controls import Controls
from em_explorer.widgets.reveal import reveal
from em_explorer.workspace.work import compute, forget


@dataclass(frozen=True, eq=False)
class Answer:
    """`result` is `best` or the `run`'s, and `paths` are its own. `best` is None if the search gave nothing."""

    series: Series
    controls: Controls
    run: Run
    best: em.Result | None
    result: em.Result
    paths: Paths

    @property
    def inputs(self) -> object:
        return self.run.inputs, self.result is self.best

    def play(self, found: em.Result, place: int = 0) -> None:
        """Rerun the page with a start that climbs to one of the optima of a search."""
        dataset = self.series.dataset
        settings = replace(self.run.settings, k=found.model.k, prior=found.model.prior is not None, fixed={})
        model = settings.model(dataset, em.HiddenMarkov)
        arguments: dict[str, Any] = settings.climbing(dataset) | {"sequences": self.series.sequences}

        def work(progress: Progress) -> em.Params:
            return start_toward(found.optima[place], model, dataset.data, progress=progress, **arguments)

        forget("sequences-start")
        if start := compute("sequences-start", None, work, "Checking the start"):
            self.controls.set(replace(settings, start=start))
            reveal("sequences-status")
            st.rerun()


def current_answer(series: Series, controls: Controls, run: Run) -> Answer | None:
    """Says how the run compares with the best of many starts, and offers the choice where they differ."""
    data, sequences, played, seed = series.dataset.data, series.sequences, run.result, run.settings.seed
    model = run.settings.model(series.dataset, em.HiddenMarkov)

    def search(progress: Progress) -> em.Result:
        return em.fit(model, data, seed, sequences=sequences, progress=progress)

    found = compute("sequences-search", (series.dataset.digest, model, seed), search, "Trying many starts")

    def compare(found: em.Result) -> tuple[em.Result, bool]:
        """The best fit in the run's colours, and whether the run is sound."""
        is_admissible = played.stop_reason != "degenerate" and stands_for_groups(played, data, sequences=sequences)
        return in_steady_order(found, data, played.predict(data, sequences)), is_admissible

    best, result = None, played
    if found and (compared := compute("sequences-best", run.inputs, lambda _: compare(found))):
        best, result = compared[0], _chosen(run, *compared)
        told = {finding.kind for finding in played.findings}
        # A finding that names a state would use the wrong number for the run's.
        show_findings(f for f in best.findings if f.kind not in told and (result is best or f.component is None))
    labels = series.dataset.true_labels
    paths = compute(
        "sequences-paths", (run.inputs, result is best), lambda _: Paths.of(result, data, sequences, labels)
    )
    return None if paths is None else Answer(series, controls, run, best, result, paths)


def _chosen(run: Run, best: em.Result, run_is_sound: bool) -> em.Result:
    gap = best.trace.objective[-1] - run.result.trace.objective[-1]
    if best.model.prior != run.result.model.prior:
        gap = best.log_likelihood - run.result.log_likelihood
    if abs(gap) < close_enough(best.n_rows):
        st.markdown("**This run reached the best optimum found from many starts.**")
        return run.result
    if gap < 0 and run_is_sound:
        st.markdown(f"**This run beats the best of many other starts,** which has L = {number(best.log_likelihood)}.")
        return run.result
    if gap > 0 and run.result.still_climbing:
        sentence = f"**This run stopped early. The best of many starts has L = {number(best.log_likelihood)}.**"
    elif gap > 0:
        sentence = f"**Another start does better than this run: L = {number(best.log_likelihood)}.**"
    else:
        sentence = (
            f"**The best sound fit from many starts has L = {number(best.log_likelihood)}.** "
            "This run ends higher only because a state has narrowed onto a few steps or one value."
        )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"{sentence} The first tabs and the export describe:", width="content")
        options = ["The best fit", "This run"]
        # Someone who holds parameters fixed wants the fit that keeps them.
        choice = st.segmented_control(
            "Fit described",
            options,
            default=options[bool(run.settings.fixed)],
            required=True,
            key=f"sequences-described-{bool(run.settings.fixed)}",
            label_visibility="collapsed",
        )
    return best if choice == options[0] else run.result
