"""The bound, and the parts of each gain, for the visitor's run on the Fit page."""

import numpy as np
import streamlit as st

from em_core.lessons.bound import Landscape, along_step, split_gains
from em_core.progress import Progress, reporting
from em_core.wording import counted
from em_explorer import pictures
from em_explorer.pictures.packing import kept_iterations
from em_explorer.pictures.palette import colour
from em_explorer.text import markdown_text, number
from em_explorer.views.fit.current_run import Run, current_run
from em_explorer.views.learn.bound_views import HEIGHT
from em_explorer.views.learn.plain_steps import needs_plain_steps
from em_explorer.views.learn.text import headline, prose
from em_explorer.widgets import player
from em_explorer.workspace.work import compute

# Closer together near 0, where a first step bends sharply.
SHARES = np.concatenate([np.arange(-5, -1) / 12, np.arange(-4, 12) / 48, np.arange(3, 27) / 12])
MOST_STEPS = 80
SECONDS_ON_THE_STEPS = 0.5
ROUNDING = 1e-12
"""A gain below this share of L is too near rounding error to be drawn."""


def own_run_view() -> None:
    run = current_run()
    if run and not needs_plain_steps(run):
        _show(run)
    st.page_link("pages/fit.py", label="Change the data or the start on the Fit page", icon=":material/tune:")
    prose("own_run")


def _show(run: Run) -> None:
    whole, of_q, of_kl = split_gains(run.result)
    visible = np.flatnonzero(whole > ROUNDING * (np.abs(run.result.trace.objective) + run.result.n_rows))
    if not visible.size:
        st.info("Your run never gains: it stops where it starts. Give it another start.")
        return
    headline(
        "own",
        f"**Your run on {markdown_text(run.dataset.name)} raises L by {number(np.nansum(whole))} in "
        f"{counted(run.result.n_iter, 'iteration')}.** The M-steps climb {number(np.nansum(of_q))} of it on their "
        f"bounds (ΔQ). The other {number(np.nansum(of_kl))} is the gap that opens between each bound and L (KL)."
        + (" With your prior, L and Q both include the log-prior." if run.settings.prior else ""),
    )

    def arrange(progress: Progress) -> pictures.Layout:
        lines = [
            pictures.Line(whole, "ΔL"),
            pictures.Line(of_q, "ΔQ", colour(4)),
            pictures.Line(of_kl, "KL", colour(2)),
        ]
        gains = pictures.curve_panel(lines, "Each gain: ΔL = ΔQ + KL", "Gain", log=True, decimals=4)
        return pictures.beside(_step_panel(run, visible, progress), gains)

    if layout := compute("why-own", run.inputs, arrange, "Tracing L and B"):
        player.play("why-own", layout, run=run.inputs, height=HEIGHT)


def _step_panel(run: Run, visible: np.ndarray, progress: Progress) -> pictures.Panel:
    result = run.result
    curves: list[np.ndarray] = []
    whole, of_q, _ = split_gains(result)
    with reporting(progress) as report:
        landscape = Landscape(result, run.dataset.data, run.dataset.weights)
        affordable = int(SECONDS_ON_THE_STEPS / (len(SHARES) * landscape.problem.seconds_a_pass))
        iterations = visible[kept_iterations(len(visible) - 1, min(affordable, MOST_STEPS))]
        for iteration in iterations:
            report(len(curves) / len(iterations), f"iteration {iteration}")
            curves.append(np.array(along_step(landscape, result, iteration, SHARES)) / whole[iteration])
    heights, bounds = np.swapaxes(curves, 0, 1)
    some = f" Of {result.n_iter:,} steps, {len(iterations)} are drawn." if len(iterations) < result.n_iter else ""
    data = {
        "shares": SHARES,
        "iterations": iterations,
        "heights": heights,
        "bounds": bounds,
        "gains": whole[iterations],
        "gainsOfQ": of_q[iterations],
        "note": f"Each step is magnified to the same size.{some}",
    }
    return pictures.Panel.of("step", data, last=result.n_iter, title="One step")
