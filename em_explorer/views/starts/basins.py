"""The basin map: each cell is a start, coloured by where EM ends from it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

import em_core as em
from em_core.analysis import Ends, Sweep, basin_map, require_a_mean_to_sweep, variety
from em_core.data import Dataset
from em_core.progress import Progress, portion
from em_explorer import pictures
from em_explorer.pictures.plane import Plane, plane_of
from em_explorer.text import number
from em_explorer.views.starts.outcomes import outcomes, summary
from em_explorer.views.starts.plan import GRID_SIZES, Lane
from em_explorer.views.starts.race import contrasting_lanes
from em_explorer.views.starts.rows import rows_control, sampled
from em_explorer.views.starts.runs import Runner, open_in_fit_button, play, runner_panel
from em_explorer.views.starts.state import Desk, LaneControls, replan
from em_explorer.widgets.typed_start import typed_start
from em_explorer.workspace.known_optima import remember_best
from em_explorer.workspace.links import Link
from em_explorer.workspace.settings import Settings
from em_explorer.workspace.work import compute

TRIAL_SIZE, MOST_TRIAL_MEANS = 5, 4
MOST_DOTS = 2000
SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


@dataclass(frozen=True, eq=False)
class Basins:
    dataset: Dataset
    begun: em.Result
    plane: Plane
    sweep: Sweep
    ends: Ends

    def settings_at(self, cell: int, shared: Settings) -> Settings:
        return replace(shared, start=self.sweep.start_at(cell), seed=cell)


def choose_sweep(desk: Desk, side: Any, status: Any) -> tuple[Any, Dataset, LaneControls, Lane, int] | None:
    """A place for `sweep_controls`, the rows to map, the base start's controls and lane, and the mean that moves."""
    own_controls = side.container()
    with side:
        dataset = rows_control(desk)
    with status:
        choice = _base_and_mean(desk)
    if choice is None:
        return None
    base, swept = choice
    controls = LaneControls("base", desk, base, lambda lane: replan(base=lane, swept=min(swept, desk.settings.k - 1)))
    return own_controls, dataset, controls, base, swept


def show_map(desk: Desk, side: Any, status: Any, main: Any) -> Link:
    if (chosen := choose_sweep(desk, side, status)) is None:
        return desk.link()
    own_controls, dataset, controls, base, swept = chosen
    inputs = (dataset.digest, desk.settings, base, swept, desk.plan.size)
    with status:
        work = partial(mapped, dataset, controls.settings, swept, desk.plan.size)
        basins = compute("starts-map", inputs, work, "Mapping")
    with own_controls:
        sweep_controls(desk, controls, base, swept, basins)
    if basins is None:
        return desk.link(base=base, swept=swept)

    remember_best(dataset, basins.ends, lambda place: basins.settings_at(place, desk.settings))
    cell = basins.ends.destinations[0].example if desk.plan.cell is None else desk.plan.cell
    with status:
        shown = compute("starts-map-run", (inputs, cell), partial(_arranged, desk, controls, basins, cell))
        st.markdown(f"{summary(basins.ends)} Click a cell to play its start.")
    if shown:
        runner, layout = shown
        with main:
            play("map", layout, (inputs, cell), runner)
        with side:
            open_in_fit_button(runner, desk.dataset, "Open this run in Fit", width="stretch")
    return desk.link(base=base, swept=swept, cell=cell)


def sweep_controls(desk: Desk, controls: LaneControls, base: Lane, swept: int, basins: Basins | None) -> None:
    k, pairs = desk.settings.k, basins and len(basins.sweep.moving) == 2
    with st.container(horizontal=True, wrap=False, gap="xsmall"):
        st.selectbox(
            "Sweep",
            range(k),
            format_func=lambda j: f"Means {j + 1} and {(j + 1) % k + 1}" if pairs else f"Mean {j + 1}",
            **desk.planned("swept", swept, lambda chosen: replan(base=base, swept=chosen, cell=None)),
        )
        if desk.plan.view == "map":
            st.selectbox(
                "Grid",
                GRID_SIZES,
                format_func=lambda size: f"{size} × {size}",
                width=110,
                **desk.planned("size", desk.plan.size, lambda chosen: replan(size=chosen, cell=None)),
            )
    with st.container(horizontal=True, wrap=False, gap="xsmall", key="lane-base"):
        controls.start("The rest of the start")
        with st.container(width=62):
            controls.seed("Seed", explained=False)
    with st.expander("Type the rest of the start"):
        typed_start(controls, basins.begun if basins else None)


def _base_and_mean(desk: Desk) -> tuple[Lane, int] | None:
    """Those of the plan, or else the pair whose coarse map has the most to show."""
    plan, settings = desk.plan, desk.settings
    if plan.base is not None:
        return plan.base, plan.swept or 0
    if (lanes := contrasting_lanes(desk)) is None:
        return None
    means = 1 if len(desk.dataset.columns) == 1 else min(settings.k, MOST_TRIAL_MEANS)
    trials = [(lane, j) for lane in lanes for j in range(means)]

    def pick(progress: Progress) -> tuple[Lane, int]:
        rows, scores = sampled(desk.dataset), []
        for at, (lane, j) in enumerate(trials):
            part = portion(progress, at / len(trials), (at + 1) / len(trials), "")
            ends = mapped(rows, lane.under(settings), j, TRIAL_SIZE, part).ends
            scores.append(variety(ends))
        return trials[int(np.argmax(scores))]

    return compute("starts-map-picked", (desk.dataset.digest, settings), pick, "Choosing a map")


def mapped(
    dataset: Dataset, settings: Settings, swept: int, size: int, progress: Progress, variants: Sequence[str] = ()
) -> Basins:
    begun = replace(settings, max_iter=0).run(dataset)
    require_a_mean_to_sweep(begun.params)
    plane = plane_of(begun, dataset)
    sweep = Sweep(begun.params, swept, plane.projection, plane.ranges[[0, -1]], size)
    arguments: dict[str, Any] = settings.climbing(dataset) | {"variants": variants or [settings.variant]}
    ends = basin_map(begun.model, dataset.data, sweep, **arguments, progress=progress)
    return Basins(dataset, begun, plane, sweep, ends)


def _arranged(
    desk: Desk, controls: LaneControls, basins: Basins, cell: int, progress: Progress
) -> tuple[Runner, pictures.Layout]:
    sweep, ends, plane = basins.sweep, basins.ends, basins.plane
    described, heading = outcomes(ends), int(ends.heading[cell])
    settings = basins.settings_at(cell, desk.settings)
    result = settings.run(basins.dataset, progress)
    place = ", ".join(number(value, 2) for value in sweep.places[cell])
    runner = Runner(f"From ({place})", described[heading]["colour"], basins.dataset, settings, result)
    picture = runner_panel(runner, runner.verdict(ends.destinations[0].objective), progress, whole=desk.dataset)
    held = plane.projection.points(sweep.start.means)

    def listen(event: Any) -> None:
        if event in range(sweep.size**2):
            replan(cell=event)
        elif isinstance(event, list) and np.shape(event) == held.shape:
            controls.move_means(basins.begun)(plane.projection.moved(sweep.start.means, np.array(event, float)))

    data = map_data(basins, described, cell, result)
    swept = " and ".join(_symbols(sweep)) if len(sweep.moving) == 2 else f"mean {sweep.component + 1}"
    title = f"Where EM ends, by the start of {swept}"
    chart = pictures.Panel.of("basins", data, last=result.n_iter, title=title, on_event=listen)
    key = pictures.Panel.of("basin_key", {"outcomes": described, "chosen": heading}, last=0, on_event=listen)
    return runner, pictures.beside(chart, pictures.above(picture, key, sizes=(5, 3)), sizes=(4, 3))


def map_data(
    basins: Basins, described: list[dict[str, Any]], cell: int, result: em.Result, part: slice = slice(None)
) -> dict[str, Any]:
    """What the panel draws of one `part` of the batch, under the path of the run from `cell`."""
    sweep, ends, plane = basins.sweep, basins.ends, basins.plane
    means, flat = plane.projection.points(result.trace.params.means), len(sweep.moving) == 2
    return {
        "size": sweep.size,
        "ranges": np.asarray(sweep.ranges).tolist(),
        "titles": [f"Start of {symbol}, in {plane.titles[0]}" for symbol in _symbols(sweep)] if flat else plane.titles,
        "heading": ends.heading[part],
        "short": ends.short[part],
        "iterations": ends.iterations[part],
        "outcomes": described,
        "cell": cell,
        "moving": sweep.moving,
        "held": [] if flat else plane.projection.points(sweep.start.means).tolist(),
        "points": plane.points[:: -(-len(plane.points) // MOST_DOTS)],
        "path": pictures.track(means[:, sweep.moving].reshape(-1, 2)),
    }


def _symbols(sweep: Sweep) -> list[str]:
    return [f"μ{str(j + 1).translate(SUBSCRIPTS)}" for j in sweep.moving]
