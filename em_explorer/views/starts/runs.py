"""Single runs on the Starts page: their names, their pictures, and a few of them side by side."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import streamlit as st

import em_core as em
from em_core.analysis import close_enough, lines_of
from em_core.caching import cached_property
from em_core.data import Dataset
from em_core.progress import Progress
from em_core.wording import counted
from em_explorer import pictures
from em_explorer.messages import show_findings
from em_explorer.pictures.curves import objective_title, what_they_climb
from em_explorer.pictures.drawn import DrawnRows
from em_explorer.pictures.mixture import density_top
from em_explorer.pictures.plane import plane_of
from em_explorer.text import climbed, number
from em_explorer.views.fit.current_run import open_in_fit
from em_explorer.views.starts.rows import sample_rows
from em_explorer.widgets import player
from em_explorer.widgets.controls import METHOD_NAMES, OWN_START
from em_explorer.widgets.outcome import EXPLAINED
from em_explorer.workspace.known_optima import is_a_real_fit
from em_explorer.workspace.settings import Settings

PLAYER_HEIGHT = "clamp(480px, 100vh - 134px, 900px)"
LANE_POINTS, LANE_FRAMES = 2500, 60


@dataclass(frozen=True, eq=False)
class Runner:
    """A finished run, with the name and colour that it has in every panel."""

    name: str
    colour: str
    dataset: Dataset
    settings: Settings
    result: em.Result

    @property
    def height(self) -> float:
        return float(self.result.trace.objective[-1])

    @cached_property
    def flaw(self) -> str:
        """Why its height is no measure of a fit, if so."""
        if is_a_real_fit(self.result, self.dataset):
            return ""
        return "collapsed" if self.result.broke_down else "spurious"

    def gap_below(self, top: float) -> float:
        """0 if it got there."""
        return top - self.height if top - self.height > close_enough(self.result.n_rows) else 0.0

    def verdict(self, top: float, top_name: str = "the best", arrived: str = "At the top") -> str:
        """How it ended, in a few words."""
        after = f"after {counted(self.result.n_iter, 'iteration')}"
        if self.flaw:
            return f"Collapsed {after}" if self.flaw == "collapsed" else "Spurious: a component on a few rows"
        if any(finding.kind == "identical_components" for finding in self.result.findings):
            return "The components never separated"
        if not (gap := self.gap_below(top)):
            return f"{'Stopped, still climbing,' if self.result.still_climbing else arrived} {after}"
        ending = "Stopped" if self.result.still_climbing else "Settled" if self.result.variant == "hard" else "Stuck"
        return f"{ending} {gap_text(gap)} below {top_name} {after}"


def gap_text(gap: float) -> str:
    return number(gap, 1 if gap >= 10 else 2)


def start_name(settings: Settings) -> str:
    if settings.draws_its_start:
        return f"{METHOD_NAMES[settings.start]}, seed {settings.seed}"
    return settings.start if isinstance(settings.start, str) else OWN_START


def runner_panel(
    runner: Runner,
    verdict: str,
    progress: Progress,
    on_means: Callable[[np.ndarray], None] | None = None,
    whole: Dataset | None = None,
    with_prior: bool = True,
    **entries: Any,
) -> pictures.Layout:
    """Its picture, under its name and its height. The verdict appears when it ends. `whole` is what a sample is from.

    The height is what the run climbs, in which gaps are measured, or L alone if `with_prior` is false.
    """
    result = runner.result
    if whole is not None and whole.digest != runner.dataset.digest:
        entries["rows"] = sample_rows(whole)[pictures.drawn_rows(result, runner.dataset).rows]
    values = result.trace.objective if with_prior else result.trace.log_likelihood
    symbol = climbed(result.model.prior if with_prior else None)
    label = {"colour": runner.colour, "verdict": verdict, "values": values, "symbol": symbol}
    kind = ("lane_lines", "lane_density", "lane_scatter")[min(len(result.gaussian_columns), 2)]
    if not (result.gaussian_columns or lines_of(result)):
        (first, *rest), sizes = zip(*pictures.profile_panels(result), strict=True)
        return pictures.above(replace(first, title=runner.name), *rest, sizes=[size + 1 for size in sizes])
    return pictures.mixture_panel(
        result, runner.dataset, title=runner.name, on_means=on_means, progress=progress, kind=kind, lane=label,
        tools=False, **entries,
    )  # fmt: skip


def side_by_side(
    runners: Sequence[Runner],
    verdicts: Sequence[str],
    progress: Progress,
    on_means: Sequence[Callable[[np.ndarray], None]] = (),
    as_gap: bool = False,
) -> pictures.Layout:
    """The pictures on the same axes, above one chart of the curves."""
    shared = _shared_axes(runners)
    shared["with_prior"] = _common_prior(runners) is not None
    drawings = [
        runner_panel(runner, verdict, progress, on_means[at] if on_means else None, drawn=_drawn(runner), **shared)
        for at, (runner, verdict) in enumerate(zip(runners, verdicts, strict=True))
    ]
    return pictures.above(pictures.beside(*drawings), curves_of(runners, as_gap), sizes=(5, 3))


def curves_of(runners: Sequence[Runner], as_gap: bool = False) -> pictures.Panel:
    prior = _common_prior(runners)
    curves = [runner.result.trace.objective if prior else runner.result.trace.log_likelihood for runner in runners]
    top = max(curve[-1] for curve in curves)
    lines = [
        pictures.Line(top - curve if as_gap else curve, runner.name, runner.colour)
        for runner, curve in zip(runners, curves, strict=True)
    ]
    if as_gap:
        return pictures.curve_panel(lines, "How far L is below the top", "Gap", log=True, decimals=4)
    note = what_they_climb(runner.result.variant for runner in runners)
    return pictures.curve_panel(lines, objective_title(prior), climbed(prior), gap=True, note=note)


def _common_prior(runners: Sequence[Runner]) -> em.Prior | None:
    """A prior adds a term to what climbs, so beside a run without one only L can be compared."""
    priors = [runner.result.model.prior for runner in runners]
    return priors[0] if all(priors) else None


def _drawn(runner: Runner) -> DrawnRows:
    """A lane is small, and several travel to the browser at once."""
    return replace(pictures.drawn_rows(runner.result, runner.dataset, LANE_POINTS), most_frames=LANE_FRAMES)


def _shared_axes(runners: Sequence[Runner]) -> dict[str, Any]:
    first = runners[0]
    if not first.result.gaussian_columns:
        return {}
    plane = plane_of(first.result, first.dataset, _drawn(first))
    starts = plane.projection.points(np.concatenate([runner.result.trace.params.means[0] for runner in runners]))
    margin = np.ptp(plane.ranges, axis=1) / 12
    low = np.minimum(plane.ranges[:, 0] - margin, starts.min(axis=0) - margin / 2)
    high = np.maximum(plane.ranges[:, 1] + margin, starts.max(axis=0) + margin / 2)
    shared = {"ranges": np.column_stack([low, high]).tolist(), "sameScale": False}
    if len(first.result.gaussian_columns) > 1:
        return shared
    return shared | {"top": max(density_top(runner.result, plane.drawn) for runner in runners)}


def play(key: str, layout: pictures.Layout, run: object, runner: Runner) -> None:
    """The player, and below it whatever the runs found about the data."""
    player.play(key, layout, run=run, height=PLAYER_HEIGHT)
    show_findings(runner.result.findings, skip=EXPLAINED)


def open_in_fit_button(runner: Runner, whole: Dataset, label: str = "Open in Fit", **look: Any) -> None:
    """A run on a sample opens on all the rows, from the same parameters."""
    if st.button(label, icon=":material/open_in_new:", **look):
        same_rows = whole.digest == runner.dataset.digest
        start = runner.settings.start if same_rows else runner.result.trace.params[0]
        open_in_fit(replace(runner.settings, start=start), whole)
