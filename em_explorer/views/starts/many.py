"""Many starts: a gallery of the optima reached, a fan of all the curves, and the methods compared."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import streamlit as st

from em_core.analysis import MAX_STARTS, ManyStarts, many_starts
from em_core.data import MAX_SEED, Dataset
from em_core.progress import Progress
from em_core.wording import percent
from em_explorer import pictures
from em_explorer.text import climbed
from em_explorer.views.starts.outcomes import outcome_pictures, outcomes, summary
from em_explorer.views.starts.plan import Lane
from em_explorer.views.starts.rows import rows_control
from em_explorer.views.starts.runs import Runner, open_in_fit_button, play, runner_panel, start_name
from em_explorer.views.starts.state import Desk, replan
from em_explorer.widgets import player
from em_explorer.widgets.controls import METHOD_NAMES
from em_explorer.workspace.known_optima import remember_best
from em_explorer.workspace.links import Link
from em_explorer.workspace.work import compute

PLAYER = "many"
COUNTS = (20, 50, 100, 200, 500, MAX_STARTS)


@dataclass(frozen=True, eq=False)
class _Batch:
    dataset: Dataset
    starts: ManyStarts
    outcomes: list[dict[str, Any]]
    pictures: dict[str, Any]

    def lane(self, place: int) -> Lane:
        return Lane(*self.starts.draws[place])


def show_many(desk: Desk, side: Any, status: Any, main: Any) -> Link:
    with side:
        counts = sorted({*COUNTS, desk.plan.count})
        st.select_slider("Number of starts", counts, format_func="{:,}".format, **_redrawing(desk, "count"))
        dataset = rows_control(desk)
    plan, settings = desk.plan, desk.settings

    def run_all(progress: Progress) -> _Batch:
        drawing = plan.count, plan.methods, plan.first_seed
        starts = many_starts(
            settings.model(dataset),
            dataset.data,
            *drawing,
            **settings.climbing(dataset),
            progress=progress,
            variant=settings.variant,
        )
        return _Batch(dataset, starts, outcomes(starts.ends), outcome_pictures(starts.ends, dataset))

    inputs = (dataset.digest, settings, plan.count, plan.methods, plan.first_seed)
    with status:
        batch = compute("starts-many", inputs, run_all, "Many starts")
        if batch is None:
            return desk.link()
        ends = batch.starts.ends
        chosen = ends.destinations[0].example if plan.chosen is None else plan.chosen
        shown = compute("starts-many-run", (inputs, chosen), lambda progress: _arranged(desk, batch, chosen, progress))
        st.markdown(f"{summary(ends)} Click a picture, a curve or a bar to play that run.")
    remember_best(dataset, ends, lambda place: batch.lane(place).under(settings))
    if shown:
        runner, layout = shown
        with main:
            play(PLAYER, layout, (inputs, chosen), runner)
        with side:
            player.follow(PLAYER, "many-methods", _methods_panel(batch), height=36 + 40 * len(plan.methods))
            open_in_fit_button(runner, desk.dataset, "Open this run in Fit", width="stretch")
    return desk.link(chosen=chosen)


def many_settings(desk: Desk) -> None:
    st.multiselect("Methods", list(METHOD_NAMES), format_func=METHOD_NAMES.__getitem__, **_redrawing(desk, "methods"))
    meaning = "Each method draws its starts with this seed and those after it."
    st.number_input("First seed", 0, MAX_SEED - MAX_STARTS, help=meaning, **_redrawing(desk, "first_seed"))


def _redrawing(desk: Desk, name: str) -> dict[str, Any]:
    """For a widget that changes which starts are drawn."""
    value = getattr(desk.plan, name)
    shown = list(value) if isinstance(value, tuple) else value
    return desk.planned(name, shown, lambda new: replan(**{name: new}, chosen=None))


def _chooser(batch: _Batch) -> Callable[[Any], None]:
    return lambda place: replan(chosen=place) if place in range(len(batch.starts.draws)) else None


def _arranged(desk: Desk, batch: _Batch, chosen: int, progress: Progress) -> tuple[Runner, pictures.Layout]:
    ends, settings = batch.starts.ends, batch.lane(chosen).under(desk.settings)
    heading = int(ends.heading[chosen])
    result = settings.run(batch.dataset, progress)
    runner = Runner(start_name(settings), batch.outcomes[heading]["colour"], batch.dataset, settings, result)
    picture = runner_panel(runner, runner.verdict(ends.destinations[0].objective), progress, whole=desk.dataset)
    cards = {"outcomes": batch.outcomes, "chosen": heading, **batch.pictures}
    gallery = pictures.Panel.of("gallery", cards, last=0, title="Where they end", on_event=_chooser(batch))
    curves = {
        "marks": ends.marks,
        "curves": ends.curves,
        "iterations": ends.iterations,
        "heading": ends.heading,
        "short": ends.short,
        "outcomes": batch.outcomes,
        "names": [start_name(batch.lane(place).under(settings)) for place in range(len(ends.heading))],
        "range": _fan_range(batch.starts),
        "symbol": climbed(result.model.prior),
        "chosen": {"values": result.trace.objective, "colour": runner.colour},
    }
    fan = pictures.Panel.of("fan", curves, last=result.n_iter, title="How they climb", on_event=_chooser(batch))
    return runner, pictures.above(gallery, pictures.beside(fan, picture), sizes=(3, 5))


def _fan_range(starts: ManyStarts) -> list[float]:
    """From most of the curves' first steps up to the highest end. A collapse would dwarf the rest."""
    ends = starts.ends
    tops = [found.objective for found in ends.destinations if found.kind != "collapse"] or [ends.objectives.max()]
    high = max(tops)
    low = min(np.quantile(ends.curves[:, min(1, len(ends.marks) - 1)], 0.02), min(tops))
    margin = (high - low) / 20 or 1.0
    return [float(low - margin), float(high + margin)]


def _methods_panel(batch: _Batch) -> pictures.Panel:
    ends, rows = batch.starts.ends, []
    for record in batch.starts.by_method():
        own = np.flatnonzero(batch.starts.drawn_by(record.method))
        groups, firsts, counts = np.unique(
            2 * ends.heading[own] + ends.short[own], return_index=True, return_counts=True
        )
        parts = [
            {"outcome": group // 2, "short": group % 2, "count": count, "example": own[first]}
            for group, first, count in zip(groups, firsts, counts, strict=True)
        ]
        name, reached = METHOD_NAMES[record.method], percent(record.reached / record.starts)
        rows.append({"name": name, "reached": reached, "iterations": f"{record.iterations:,.0f}", "parts": parts})
    return pictures.Panel.of("methods", {"rows": rows, "outcomes": batch.outcomes}, last=0, on_event=_chooser(batch))
