"""Cures for a bad start: plain, hard, stochastic and annealed EM, on the same basin map or from the same start."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from em_core import VARIANTS
from em_core.data import Dataset
from em_core.progress import Progress, portion
from em_core.wording import capitalised, listed, percent
from em_explorer import pictures
from em_explorer.pictures.palette import NEUTRAL, OUTCOME_COLOURS
from em_explorer.text import climbed, number
from em_explorer.views.starts.basins import Basins, choose_sweep, map_data, mapped, sweep_controls
from em_explorer.views.starts.outcomes import outcomes, summary
from em_explorer.views.starts.plan import SMALL_GRID, Lane
from em_explorer.views.starts.race import winner_of
from em_explorer.views.starts.runs import Runner, curves_of, gap_text, play, side_by_side
from em_explorer.views.starts.state import Desk, LaneControls, replan
from em_explorer.widgets.typed_start import typed_start
from em_explorer.workspace.links import Link
from em_explorer.workspace.settings import Settings
from em_explorer.workspace.work import compute

CELLS = SMALL_GRID**2
# The maps' own colours stand for optima, so the variants take others.
COLOURS = dict(zip(VARIANTS, (NEUTRAL, *OUTCOME_COLOURS[4:]), strict=True))


def show_cures(desk: Desk, side: Any, status: Any, main: Any) -> Link:
    side.radio(
        "Compare them",
        (False, True),
        format_func=lambda racing: "From one start" if racing else "On a map",
        horizontal=True,
        **desk.planned("racing", desk.plan.racing),
    )
    return (_show_race if desk.plan.racing else _show_maps)(desk, side, status, main)


def _runners(dataset: Dataset, settings: Settings, progress: Progress) -> list[Runner]:
    """From the very same parameters, so that the components are numbered alike."""
    start, runners = replace(settings, max_iter=0).run(dataset).params, []
    for at, (name, variant) in enumerate(VARIANTS.items()):
        own = replace(settings, start=start, variant=name)
        result = own.run(dataset, portion(progress, at / len(VARIANTS), (at + 1) / len(VARIANTS), variant.title))
        runners.append(Runner(variant.title, COLOURS[name], dataset, own, result))
    return runners


def _show_race(desk: Desk, side: Any, status: Any, main: Any) -> Link:
    rival = desk.plan.rival or Lane(Settings.start)
    controls = LaneControls("rival", desk, rival, lambda lane: replan(rival=lane))

    def race(progress: Progress) -> tuple[list[Runner], pictures.Layout]:
        runners = _runners(desk.dataset, controls.settings, progress)
        verdicts = [runner.verdict(winner_of(runners).height, "the top") for runner in runners]
        on_means = [controls.move_means(runners[0].result)] * len(runners)
        return runners, side_by_side(runners, verdicts, portion(progress, 1, 1, "drawing"), on_means)

    inputs = (desk.dataset.digest, controls.settings)
    with status:
        runners, layout = compute("starts-cures-race", inputs, race, "Running EM") or ([], None)
    if layout:
        status.markdown(_race_sentence(runners))
        with main:
            play("cures", layout, inputs, runners[0])
    with side:
        with st.container(horizontal=True, wrap=False, gap="xsmall", key="lane-rival"):
            controls.start()
            with st.container(width=62):
                controls.seed("Seed", explained=False)
        with st.expander("Type a start"):
            typed_start(controls, runners[0].result if runners else None)
    return desk.link(rival=rival)


def _race_sentence(runners: Sequence[Runner]) -> str:
    plain, *cures = runners

    def against_plain(cure: Runner) -> str:
        if cure.flaw:
            return "collapses" if cure.flaw == "collapsed" else "ends in a spurious optimum"
        if plain.flaw:
            return "ends in a sound fit"
        if gap := plain.gap_below(cure.height) - cure.gap_below(plain.height):
            return f"ends {gap_text(abs(gap))} {'higher' if gap > 0 else 'lower'}"
        return "ends there too"

    end = f"ends at {climbed(plain.result.model.prior)} = {number(plain.height)}"
    others = listed([f"{cure.name.split()[0].lower()} EM {against_plain(cure)}" for cure in cures])
    return f"**From this start, plain EM {'finds no sound fit' if plain.flaw else end}.** {capitalised(others)}."


def _show_maps(desk: Desk, side: Any, status: Any, main: Any) -> Link:
    if (chosen := choose_sweep(desk, side, status)) is None:
        return desk.link()
    own_controls, dataset, controls, base, swept = chosen
    inputs = (dataset.digest, controls.settings, swept)
    with status:
        work = partial(mapped, dataset, controls.settings, swept, SMALL_GRID, variants=list(VARIANTS))
        basins = compute("starts-cures-maps", inputs, work, "Mapping")
    with own_controls:
        sweep_controls(desk, controls, base, swept, basins)
    if basins is None:
        return desk.link(base=base, swept=swept)

    reached = basins.ends.reached_best.reshape(len(VARIANTS), CELLS)
    cell = _telling_cell(reached) if desk.plan.small_cell is None else desk.plan.small_cell
    settings = basins.settings_at(cell, desk.settings)
    with status:
        shown = compute("starts-cures-run", (inputs, cell), partial(_maps, basins, reached, settings, cell))
        st.markdown(_maps_sentence(basins, reached.mean(axis=1)))
    if shown:
        with main:
            play("cures", shown[1], (inputs, cell), shown[0])
        rival = Lane(settings.start, settings.seed)
        side.button("Race from this cell", on_click=lambda: replan(racing=True, rival=rival), width="stretch")
    return desk.link(base=base, swept=swept, small_cell=cell)


def _telling_cell(reached: np.ndarray) -> int:
    """One from which the most cures end otherwise than plain EM, and if possible better."""
    scores = 2 * (reached != reached[0]).any(axis=0) + (reached & ~reached[0]).sum(axis=0)
    cells = np.flatnonzero(scores == scores.max())
    return int(cells[len(cells) // 2])


def _maps(
    basins: Basins, reached: np.ndarray, settings: Settings, cell: int, progress: Progress
) -> tuple[Runner, pictures.Layout]:
    runners, described, maps = _runners(basins.dataset, settings, progress), outcomes(basins.ends), []

    def listen(event: Any) -> None:
        if event in range(CELLS):
            replan(small_cell=event)

    for at, runner in enumerate(runners):
        data = map_data(basins, described, cell, runner.result, slice(at * CELLS, (at + 1) * CELLS))
        data["small"] = {"colour": runner.colour, "share": f"{percent(reached[at].mean())} reach the best"}
        maps.append(pictures.Panel.of("basins", data, last=runner.result.n_iter, title=runner.name, on_event=listen))
    return runners[0], pictures.above(pictures.beside(*maps), curves_of(runners), sizes=(4, 3))


def _maps_sentence(basins: Basins, shares: np.ndarray) -> str:
    if not basins.ends.optima:
        return summary(basins.ends)
    best, names = basins.ends.optima[0], [f"{name} EM" for name in VARIANTS]
    better, worse = (
        [name for name, share in zip(names, shares, strict=True) if sign * (share - shares[0]) > 0.02]
        for sign in (1, -1)
    )
    verdicts = [
        f"{listed(some)} {'does' if len(some) == 1 else 'do'} {how}"
        for some, how in ((better, "better"), (worse, "worse"))
        if some
    ]
    return (
        f"**Here {', and '.join(verdicts) or 'each cure does about as well as plain EM'}.** Violet cells "
        f"lead to the best optimum, {climbed(best.fitted.model.prior)} = {number(best.objective)}. Hard EM stops "
        "beside an optimum, and counts for the one that plain EM would go on to. Click a cell to play it."
    )
