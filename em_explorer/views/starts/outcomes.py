"""The places where a batch of starts ended, as the panels name, colour and draw them."""

from dataclasses import replace
from typing import Any

import numpy as np

import em_core as em
from em_core.analysis import (
    Destination,
    Ends,
    column_densities,
    curve_places,
    factors,
    lines_of,
    measures,
    steady_order,
)
from em_core.data import Dataset
from em_core.wording import counted, percent
from em_explorer.pictures.lines import drawn_points
from em_explorer.pictures.mixture import fades_below
from em_explorer.pictures.palette import FLAW_COLOURS, OUTCOME_COLOURS, RARE_OUTCOME
from em_explorer.pictures.plane import Plane, plane_of, ranges_around
from em_explorer.text import climbed, number
from em_explorer.views.starts.runs import gap_text

MOST_PICTURES = 30
PICTURE_POINTS = 700
FLAWS = {
    "saddle": ("Never separated", "Components that are identical stay so."),
    "spurious": ("Spurious", "A component sits on a few rows, or on one rounded value, so this is no real fit."),
    "collapse": ("Collapsed", "A component's variance went to 0, or it was left with no rows."),
}


def outcomes(ends: Ends) -> list[dict[str, Any]]:
    """One for each destination. The best and the commonest have colours of their own."""
    optima = ends.optima
    commonest = sorted(range(1, len(optima)), key=lambda at: -optima[at].count)
    colours = dict(zip([0, *commonest], OUTCOME_COLOURS, strict=False))
    described = []
    for at, found in enumerate(ends.destinations):
        if found.kind == "optimum":
            gap = optima[0].objective - found.objective
            name, meaning = f"{number(gap, 3) if gap < 0.1 else gap_text(gap)} below" if at else "Best", ""
        else:
            name, meaning = FLAWS[found.kind]
        symbol = climbed(found.fitted.model.prior).replace("log-", "")
        described.append(
            {
                "name": name,
                "meaning": meaning,
                "colour": FLAW_COLOURS.get(found.kind) or colours.get(at, RARE_OUTCOME),
                "height": "" if found.kind == "collapse" else f"{symbol} = {number(found.objective, 2)}",
                "count": found.count,
                "short": found.short,
                "share": percent(found.count / len(ends.heading)),
                "example": found.example,
            }
        )
    return described


def summary(ends: Ends) -> str:
    """Markdown: how many starts reach the best optimum, and what became of the others."""
    count, optima = len(ends.heading), ends.optima
    if not optima:
        return f"**None of {counted(count, 'start')} ends in a sound fit.** Try a smaller K, or MAP."
    best = f"{climbed(optima[0].fitted.model.prior)} = {number(optima[0].objective)}"
    if ends.reached_best.all():
        return f"**Every one of {counted(count, 'start')} reaches the same optimum,** {best}."
    kinds = np.array([found.kind for found in ends.destinations])[ends.heading]
    lower = ((kinds == "optimum") & (ends.heading > 0) & ~ends.short).sum()
    lower_optima = sum(optimum.count > optimum.short for optimum in optima[1:])
    others = [
        (lower, f"in {counted(lower_optima, 'lower optimum', 'lower optima')}"),
        (ends.short.sum(), "stopped on the way"),
        (((kinds == "saddle") & ~ends.short).sum(), "never separated"),
        (((kinds == "spurious") & ~ends.short).sum(), "spurious"),
        ((kinds == "collapse").sum(), "collapsed"),
    ]
    rest = ", ".join(f"{some:,} {words}" for some, words in others if some)
    share = percent(ends.reached_best.mean())
    return f"**{share} of {counted(count, 'start')} reach the best optimum,** {best}. The rest: {rest}."


def outcome_pictures(ends: Ends, dataset: Dataset) -> dict[str, Any]:
    """What the gallery draws: the data once, and the components of the best and the commonest destinations."""
    first = ends.destinations[0].fitted
    by_count = sorted(range(1, len(ends.destinations)), key=lambda at: -ends.destinations[at].count)
    shown = [0, *sorted(by_count[: MOST_PICTURES - 1])]
    fits = [_in_steady_order(ends.destinations[at], dataset) for at in shown]
    if first.gaussian_columns:
        plane = plane_of(first, dataset)
        drawn, points, shapes = (
            plane.drawn,
            plane.points,
            [_shapes(fitted, plane, len(dataset.data)) for fitted in fits],
        )
    elif lines := lines_of(first):
        drawn, points = drawn_points(first, dataset, lines[0])
        shapes = [{"lines": lines[0].through(fitted.params, np.quantile(points[:, 0], [0, 1]))} for fitted in fits]
    else:
        return {"shown": shown, "cards": [{"profile": _profile(fitted)} for fitted in fits]}
    some = np.unique(np.linspace(0, len(points) - 1, PICTURE_POINTS).astype(int))
    rows, k = drawn.only(some), first.model.k
    cards = [
        {"labels": rows.responsibilities(fitted)[:, :k].argmax(axis=1).astype(np.uint8), **shape}
        for fitted, shape in zip(fits, shapes, strict=True)
    ]
    return {"shown": shown, "cards": cards, "points": points[some], "ranges": ranges_around(points, points).tolist()}


def _in_steady_order(found: Destination, dataset: Dataset) -> em.Fitted:
    """With the colours that its example has in the player."""
    if found.kind == "collapse":
        return found.fitted
    order = steady_order(found.fitted, dataset.data, dataset.true_labels)
    return replace(found.fitted, params=found.fitted.params.reordered(order))


def _shapes(fitted: em.Fitted, plane: Plane, n_rows: int) -> dict[str, np.ndarray]:
    """Each component's curve over one column, or its 95% ellipse."""
    params, (column, *others) = fitted.params, fitted.gaussian_columns
    if not others:
        places = curve_places(fitted, column)
        return {"places": places, "curves": params.weights[:, None] * column_densities(fitted, column, places)}
    return {
        "means": plane.projection.points(params.means),
        "factors": factors(plane.projection.covariances(params.covariances)),
        "radii": fitted.radii([0.95])[:, 0] * (params.weights >= fades_below(fitted, n_rows)),
    }


def _profile(fitted: em.Fitted) -> np.ndarray:
    """(K, at most 12): the lengths of the bars for each component's weight, probabilities and means."""
    return np.column_stack([fitted.params.weights, *(each.lengths for each in measures(fitted)[:11])])
