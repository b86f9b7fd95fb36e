"""Panels of curves against the iteration."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

import em_core as em
from em_explorer.pictures.panel import Panel
from em_explorer.text import climbed, number, scientific

# A first step this many times all the later ones would flatten them, so it is left off the chart. Among several
# curves it is the ends that must be told apart, so less is enough.
DWARFING, DWARFING_AMONG_SEVERAL = 4, 2
CLIMBS = {
    "hard": "Hard EM climbs the classification L.",
    "stochastic": f"Stochastic EM does not climb until its {em.VARIANTS['stochastic'].draws} draws are over.",
    "annealed": "Annealed EM climbs a tempered L, which shrinks to L as β rises to 1.",
}


@dataclass(frozen=True, eq=False)
class Line:
    """A value for each iteration from 0. `colour` is a #RRGGBB code, and `dash` is one of Plotly's."""

    values: np.ndarray
    name: str = ""
    colour: str | None = None
    dash: str = "solid"


def likelihood_panel(result: em.Result) -> Panel:
    """The curve of the run's objective and, if its variant climbs something else, of that too."""
    trace, prior = result.trace, result.model.prior
    lines = [Line(trace.objective, climbed(prior))]
    if trace.tempered is not None:
        lines.append(Line(trace.tempered, "Classification L" if result.variant == "hard" else "Tempered L", dash="dot"))
    return curve_panel(lines, objective_title(prior), climbed(prior), gap=True, note=what_they_climb([result.variant]))


def objective_title(prior: em.Prior | None) -> str:
    if isinstance(prior, em.Variational):
        return "Lower bound on the evidence"
    return "MAP objective" if prior else "Log-likelihood"


def what_they_climb(variants: Iterable[str]) -> str:
    return " ".join(CLIMBS[variant] for variant in dict.fromkeys(variants) if variant in CLIMBS)


def stopping_panels(result: em.Result, eps1: float, eps2: float) -> list[Panel]:
    """‖Δθ‖ and |ΔQ| falling toward their thresholds."""
    trace = result.trace
    return [
        curve_panel(
            [Line(values)], title, symbol, log=True, threshold=(name, threshold) if threshold else None, decimals=4
        )
        for values, title, symbol, name, threshold in [
            (trace.step_norm, "How far the parameters move", "‖Δθ‖", "ε₁", eps1),
            (np.abs(trace.q_after - trace.q_before), "How much Q gains", "|ΔQ|", "ε₂", eps2),
        ]
    ]


def curve_panel(
    lines: Sequence[Line],
    title: str,
    symbol: str,
    *,
    log: bool = False,
    gap: bool = False,
    threshold: tuple[str, float] | None = None,
    decimals: int = 3,
    note: str = "",
) -> Panel:
    """Curves on one chart. `gap` offers the distance below the highest final value, on a log scale."""
    curves = [np.asarray(line.values, float) for line in lines]
    scales = [_log_scale(curves, symbol, threshold and threshold[1]) if log else _linear_scale(curves, symbol)]
    if gap:
        best = max(curve[-1] for curve in curves)
        words = {"label": "Gap", "help": "Show the gap to the final value, on a log scale"}
        scales.append(_log_scale([best - curve for curve in curves], f"Gap to the final {symbol}", None) | words)
    scales[0]["note"] = f"{note} {scales[0]['note']}".strip()
    data = {
        "lines": [vars(line) | {"values": curve} for line, curve in zip(lines, curves, strict=True)],
        "scales": scales,
        "symbol": symbol,
        "decimals": decimals,
        "threshold": threshold and {"label": f"{threshold[0]} = {scientific(threshold[1])}", "value": threshold[1]},
    }
    return Panel.of("curve", data, last=max(map(len, curves)) - 1, title=title)


def _linear_scale(curves: list[np.ndarray], title: str) -> dict[str, Any]:
    low, high = _extent(np.concatenate(curves))
    later_low, later_high = _extent(np.concatenate([curve[1:] for curve in curves]))
    note, several = "", len(curves) > 1
    dwarfing = DWARFING_AMONG_SEVERAL if several else DWARFING
    if max(map(len, curves)) > 8 and later_low - low > dwarfing * (later_high - later_low) > 0:
        note = f"Iteration 0 lies below the chart, {'as low as' if several else 'at'} {number(low)}."
        low = later_low - (later_high - later_low) / 8
    margin = max((high - low) / 20, 1e-9 * abs(high)) or 1.0
    return {"title": title, "values": curves, "range": [low - margin, high + margin], "log": False, "note": note}


def _log_scale(curves: list[np.ndarray], title: str, threshold: float | None) -> dict[str, Any]:
    positive = [np.where(curve > 0, curve, np.nan) for curve in curves]
    low, high = _extent(np.log10(np.concatenate([*positive, [threshold or np.nan]])))
    return {"title": title, "values": positive, "range": [low - 0.6, high + 0.6], "log": True, "note": ""}


def _extent(values: np.ndarray) -> tuple[float, float]:
    finite = values[np.isfinite(values)]
    return (float(finite.min()), float(finite.max())) if finite.size else (0.0, 0.0)
