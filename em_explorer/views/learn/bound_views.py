"""The pictures of Why EM works that use its own small problems."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import streamlit as st

import em_core as em
from em_core.lessons import hills
from em_core.wording import counted
from em_explorer import pictures
from em_explorer.pictures.palette import colour
from em_explorer.text import number
from em_explorer.views.learn.text import headline, prose
from em_explorer.widgets import player
from em_explorer.workspace.entries import keep
from em_explorer.workspace.work import compute

HEIGHT = "clamp(420px, 100vh - 215px, 760px)"
OPENING_STARTS = {"one": (0.1,), "two": (-0.7, -0.6)}
TOWARD_THE_LOWER_PEAK = -0.6
keep("why-start-one", tuple[float])
keep("why-start-two", tuple[float, float])
SAME_SUMMIT = 0.1
MORALS = {
    "peak": "Each E-step lifts a bound that touches L from below, and each M-step jumps to the top of that bound.",
    "summit": "Every point in the orange ellipse is sure to be no lower, and the M-step jumps to its centre.",
}


def bound_view() -> None:
    start = _start("one")

    def arrange(_: object) -> tuple[str, pictures.Layout]:
        result = hills.climb_means(*start)
        along = hills.along_first_mean(result)
        low, high = along.heights.min(), along.heights.max()
        data = {
            "axis": "θ, the mean of component 1",
            "places": along.means,
            "heights": along.heights,
            "bounds": along.bounds,
            "path": result.trace.params.means[:, 0, 0],
            "climbed": result.trace.log_likelihood,
            "range": [low - 0.12 * (high - low), high + 0.09 * (high - low)],
        }
        panel = pictures.Panel.of(
            "bound", data, last=result.n_iter, title="L and its bound B", on_event=_restart("one")
        )
        return _ending(result, high, "peak"), _with_company(panel, result)

    _play("bound", start, compute("why-bound", start, arrange))


def map_view() -> None:
    start = _start("two")

    def arrange(_: object) -> tuple[str, pictures.Layout]:
        result, (means, heights) = hills.climb_means(*start), hills.over_both_means()
        data = {
            "axes": ["Mean of component 1", "Mean of component 2"],
            "places": means,
            "heights": heights,
            "path": result.trace.params.means[..., 0],
            "radii": hills.safe_radii(result),
            "climbed": result.trace.log_likelihood,
        }
        panel = pictures.Panel.of("contours", data, last=result.n_iter, title="Contours of L", on_event=_restart("two"))
        return _ending(result, heights.max(), "summit"), _with_company(panel, result)

    _play("map", start, compute("why-map", start, arrange))


def speed_view() -> None:
    rates = _rates()
    fast, *_, slow = np.log(0.1) / np.log(rates)
    headline(
        "speed",
        f"**The more the groups overlap, the slower EM goes.** With means {hills.DISTANCES[0]:g}σ apart each step is "
        f"{rates[0]:.2f} of the one before. At {hills.DISTANCES[-1]:g}σ it is {rates[-1]:.2f}, and one more "
        f"correct digit takes {slow:.0f} iterations instead of {fast:.1f}.",
    )
    player.play("why-speed", _speed_layout(), run="speed", height=HEIGHT)
    prose("speed")


@cache
def _overlapping_runs() -> list[em.Result]:
    return [hills.overlapping_run(distance) for distance in hills.DISTANCES]


def _rates() -> list[float]:
    return [hills.linear_rate(result) for result in _overlapping_runs()]


@cache
def _speed_layout() -> pictures.Layout:
    lines, drawings = [], []
    for at, (distance, result, rate) in enumerate(zip(hills.DISTANCES, _overlapping_runs(), _rates(), strict=True)):
        name = f"{distance:g}σ apart, rate {rate:.2f}"
        lines.append(pictures.Line(result.trace.step_norm, name, colour(at + 2)))
        title = f"{distance:g}σ apart: {counted(result.n_iter, 'iteration')}"
        drawings.append(
            pictures.mixture_panel(
                result, hills.equal_groups(distance), title=title, tools=False, ranges=[[-6, 6]], top=0.42
            )
        )
    curves = pictures.curve_panel(lines, "How far the parameters move", "‖Δθ‖", log=True, decimals=4)
    return pictures.beside(curves, pictures.above(*drawings[::2]), pictures.above(*drawings[1::2]), sizes=(2, 1, 1))


def _start(name: str) -> tuple[float, ...]:
    return st.session_state.get(f"why-start-{name}", OPENING_STARTS[name])


def _restart(name: str) -> Callable[[Any], None]:
    return lambda place: st.session_state.update({f"why-start-{name}": tuple(np.round(np.ravel(place), 3).tolist())})


def _play(name: str, start: tuple[float, ...], arranged: tuple[str, pictures.Layout] | None) -> None:
    if arranged:
        headline(name, arranged[0])
        player.play(f"why-{name}", arranged[1], run=start, height=HEIGHT, split=True)
    prose(name)


def _ending(result: em.Result, highest: float, top: str) -> str:
    start = ", ".join(number(mean, 2) for mean in result.trace.params.means[0, : 1 if top == "peak" else 2, 0])
    shortfall = highest - result.log_likelihood
    if shortfall < SAME_SUMMIT:
        ending = f"climbs the higher {top}, to L = {number(result.log_likelihood, 2)}.**"
    elif hills.is_on_a_summit(result):
        ending = f"climbs the lower {top} and stays there,** {shortfall:.1f} below the best."
    else:
        ending = f"stalls between the {top}s,** where the ground is so level that its steps fall below ε₁."
    return f"**From θ = {start if top == 'peak' else f'({start})'}, EM {ending} {MORALS[top]}"


def _with_company(panel: pictures.Panel, result: em.Result) -> pictures.Layout:
    ranges = [[-hills.REACH, hills.REACH]]
    density = pictures.mixture_panel(
        result, hills.two_groups(), title="The data and the model", tools=False, ranges=ranges
    )
    return pictures.beside(
        panel, pictures.above(density, pictures.likelihood_panel(result)), _flowchart(result), sizes=(6.2, 3.3, 2.5)
    )


def _flowchart(result: em.Result) -> pictures.Panel:
    words = {"start": "Choose θ⁽⁰⁾", "E": "Lift a bound B that touches L at θ⁽ⁱ⁾", "M": "Move θ to the top of B"}
    data = {"words": words, "moves": result.trace.step_norm, "eps1": hills.EPS1}
    return pictures.Panel.of("flowchart", data, last=result.n_iter)
