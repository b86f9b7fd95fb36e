"""The race: two to four starts on the same data, under one set of player controls."""

from collections.abc import Sequence
from functools import partial
from random import Random
from typing import Any

import streamlit as st

from em_core.analysis import many_starts
from em_core.errors import InputError
from em_core.progress import Progress, portion
from em_core.wording import listed
from em_explorer import pictures
from em_explorer.pictures.palette import OUTCOME_COLOURS
from em_explorer.text import climbed, number
from em_explorer.views.starts.plan import FEWEST_LANES, MOST_LANES, Lane
from em_explorer.views.starts.runs import Runner, gap_text, open_in_fit_button, play, side_by_side, start_name
from em_explorer.views.starts.state import Desk, LaneControls, replan
from em_explorer.widgets.typed_start import typed_start
from em_explorer.workspace.known_optima import remember_run
from em_explorer.workspace.links import Link
from em_explorer.workspace.work import compute

LETTERS = "ABCD"
OPENING_LANES = 3
STARTS_TO_PICK_FROM = 24
ROWS_OF_ALL_TRIES, ROWS_A_TRY = 72_000, 2_000
QUESTION = "**Which start will end highest?** The data and the model are the same. Play to the end to find out."


def contrasting_lanes(desk: Desk) -> tuple[Lane, ...] | None:
    """Of a few starts from random points, those that end most differently."""
    settings, dataset = desk.settings, desk.dataset
    count = min(STARTS_TO_PICK_FROM, ROWS_OF_ALL_TRIES // len(dataset.data))
    unpicked = tuple(Lane("random_points", seed) for seed in range(OPENING_LANES))

    def pick(progress: Progress) -> tuple[Lane, ...]:
        if count <= OPENING_LANES:
            return unpicked
        arguments: dict[str, Any] = settings.climbing(dataset) | {"variant": settings.variant, "rows": ROWS_A_TRY}
        try:
            tried = many_starts(
                settings.model(dataset), dataset.data, count, ["random_points"], progress=progress, **arguments
            )
        except InputError:  # a model too large for a batch can still race, and the race reports any other fault
            return unpicked
        lanes = [Lane(*draw) for draw in tried.contrasting(OPENING_LANES)]
        # The best comes first, which would give the race away. The same race always gets the same order.
        return tuple(Random(repr(lanes)).sample(lanes, len(lanes)))

    return compute("starts-picked", (dataset.digest, settings), pick, "Looking for starts that disagree")


def show_race(desk: Desk, side: Any, status: Any, main: Any) -> Link:
    with status:
        lanes = desk.plan.lanes or contrasting_lanes(desk)
    if lanes is None:
        return desk.link()

    def keep(at: int, lane: Lane) -> None:
        others = [other if desk.settings.k == k else other.for_new_data() for other in lanes]
        replan(lanes=(*others[:at], lane, *others[at + 1 :]))

    k = desk.settings.k
    controls = [LaneControls(f"lane-{at}", desk, lane, partial(keep, at)) for at, lane in enumerate(lanes)]
    inputs = (desk.dataset.digest, desk.settings, lanes)
    with status:
        runners, layout = compute("starts-race", inputs, partial(_race, controls), "Running EM") or ([], None)
        if runners:
            # The style sheet shows the question until the race has ended, and then the answer.
            st.container(key="race-question").markdown(QUESTION)
            st.container(key="race-answer").markdown(_sentence(runners, picked=desk.plan.lanes is None))
    if layout:
        with main:
            play("race", layout, inputs, runners[0])
    for runner in runners:
        remember_run(runner.dataset, runner.settings, runner.result)
    with side:
        for at, own in enumerate(controls):
            _lane_controls(own, at, runners[at] if runners else None, lanes)
        with st.container(horizontal=True, wrap=False, gap="xsmall"):
            added = (*lanes, Lane("kmeans++", max(lane.seed for lane in lanes) % 1000 + 1))
            st.button("Add a start", disabled=len(lanes) == MOST_LANES, on_click=lambda: replan(lanes=added))
            meaning = f"Try up to {STARTS_TO_PICK_FROM} random starts, and race those that end most differently."
            picked = desk.plan.lanes is None
            st.button(
                "Pick rivals for me",
                help=meaning,
                disabled=picked,
                on_click=lambda: replan(lanes=None),
                width="stretch",
            )
    return desk.link(lanes=lanes)


def _lane_controls(controls: LaneControls, at: int, runner: Runner | None, lanes: tuple[Lane, ...]) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False, gap="xsmall", key=f"lane-{at}"):
        controls.start(f"Start {LETTERS[at]}")
        with st.container(width=62):
            controls.seed(f"Seed {LETTERS[at]}", explained=False)
        with st.popover(f"Edit {LETTERS[at]}", key=f"lane-{at}-edit"), st.container(width=330):
            typed_start(controls, runner.result if runner else None)
            with st.container(horizontal=True):
                if runner:
                    open_in_fit_button(runner, controls.dataset, key=f"lane-{at}-open")
                st.button(
                    "Remove",
                    key=f"lane-{at}-remove",
                    icon=":material/close:",
                    disabled=len(lanes) == FEWEST_LANES,
                    on_click=lambda: replan(lanes=lanes[:at] + lanes[at + 1 :]),
                )


def _race(controls: Sequence[LaneControls], progress: Progress) -> tuple[list[Runner], pictures.Layout]:
    runners, count = [], len(controls)
    for at, own in enumerate(controls):
        result = own.settings.run(own.dataset, portion(progress, at / count, (at + 1) / count, f"start {LETTERS[at]}"))
        name = f"{LETTERS[at]} · {start_name(own.settings)}"
        runners.append(Runner(name, OUTCOME_COLOURS[at], own.dataset, own.settings, result))
    winner = winner_of(runners)
    verdicts = [runner.verdict(winner.height, winner.name[0], "Highest,") for runner in runners]
    on_means = [own.move_means(runner.result) for own, runner in zip(controls, runners, strict=True)]
    return runners, side_by_side(runners, verdicts, portion(progress, 1, 1, "drawing"), on_means)


def winner_of(runners: Sequence[Runner]) -> Runner:
    """The first of those that end highest, and are sound if any is."""
    rivals = [runner for runner in runners if not runner.flaw] or runners
    top = max(runner.height for runner in rivals)
    return next(runner for runner in rivals if not runner.gap_below(top))


def _sentence(runners: Sequence[Runner], picked: bool) -> str:
    winner = winner_of(runners)
    if winner.flaw:
        return "**No start ends in a sound fit:** each leaves a component on a few rows. Try a smaller K, or MAP."
    height = f"{climbed(winner.result.model.prior)} = {number(winner.height)}"
    behind = [
        f"{runner.name[0]} {'collapses' if runner.flaw == 'collapsed' else 'ends in a spurious optimum'}"
        if runner.flaw
        else f"{runner.name[0]} {'stops early,' if runner.result.still_climbing else 'ends'} "
        f"{gap_text(runner.gap_below(winner.height))} lower"
        for runner in runners
        if runner.flaw or runner.gap_below(winner.height)
    ]
    drag = " Drag a numbered mean to move its start." if winner.result.gaussian_columns else ""
    if behind:
        return f"**The start decides the result.** {winner.name[0]} reaches {height}, but {listed(behind)}.{drag}"
    steps = listed([f"{runner.result.n_iter:,}" for runner in runners])
    hint = " To see starts disagree, try a larger K, or the data sets Four blobs and Galaxies." if picked else drag
    return f"**These starts all end at {height},** after {steps} iterations.{hint}"
