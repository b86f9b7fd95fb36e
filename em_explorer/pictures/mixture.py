"""The picture of a mixture: ellipses over points, or in one dimension, densities over a histogram."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.special import softmax, xlogy

import em_core as em
from em_core.analysis import Projection, column_densities, curve_places, factors, histogram, kernel_density, lines_of
from em_core.data import Dataset
from em_core.progress import Progress, silent
from em_core.wording import counted
from em_explorer.pictures.column import axis_top, component_curves
from em_explorer.pictures.drawn import DrawnRows, drawn_rows
from em_explorer.pictures.lines import lines_panel
from em_explorer.pictures.packing import sampled_track, track
from em_explorer.pictures.panel import Layout, Panel, above
from em_explorer.pictures.parameters import profile_panels
from em_explorer.pictures.pins import OnPins, hear_pins, pin_entries
from em_explorer.pictures.plane import View, axis_names, axis_titles, projection_for, ranges_around

# Axes whose spans are within this factor probably share a unit, and a circle should look like one.
SIMILAR_SPANS = 1.5
# What a Gaussian holds within 1σ, 2σ and 3σ, and then the one ellipse that can be drawn in their place.
RING_SHARES = (*-np.expm1(-(np.arange(1, 4) ** 2) / 2), 0.95)
FADING_ROWS = 3


def mixture_panel(
    result: em.Result,
    dataset: Dataset,
    *,
    title: str = "",
    view: View = None,
    on_view: Callable[[View], None] | None = None,
    on_means: Callable[[np.ndarray], None] | None = None,
    on_pins: OnPins | None = None,
    progress: Progress = silent,
    kind: str | None = None,
    drawn: DrawnRows | None = None,
    **entries: Any,
) -> Layout:
    """The picture that suits a run's columns. With no Gaussian column it is a regression's lines, or else bars.

    With `on_pins`, a click on a point pins it to a component.

    With `on_means` the starting means can be dragged, and it gets the new ones, (K, d). With `on_view` the visitor can
    choose among more than two columns. `kind` names a module of your own, and `entries` add to or replace those of
    its data: `tools=False` for a small panel, `ranges` to share axes, `sameScale`, or `responsibilities`, a track of
    shares for the `drawn` rows, which by default are `drawn_rows(result, dataset)`.
    """
    if not result.gaussian_columns and (lines := lines_of(result)):
        options: dict[str, Any] = {"title": title, "on_means": on_means, "on_pins": on_pins, "kind": kind}
        return lines_panel(result, dataset, lines[0], progress=progress, **options, **entries)
    if not result.gaussian_columns:
        panels, sizes = zip(*profile_panels(result), strict=True)
        return above(*panels, sizes=[size + 1 for size in sizes])
    columns = result.gaussian_columns
    view = view if view and len(columns) > 2 and set(view) <= set(columns) else None
    drawn = drawn or drawn_rows(result, dataset)
    projection = projection_for(columns, view, drawn)
    data = _mixture_data(result, dataset, drawn, projection, progress)
    if "responsibilities" not in entries and not _browser_can_colour(result, drawn):
        at = _responsibilities(result, drawn)
        data["responsibilities"] = sampled_track(
            result.n_iter, at, shares=True, most=drawn.most_frames, progress=progress
        )
    if len(columns) == 1 and not _browser_knows_the_family(result):
        data |= component_curves(result, columns[0], entries.get("weights"))
    data |= {
        "movable": on_means is not None,
        "view": view,
        **pin_entries(result, drawn, on_pins),
        "columns": columns if on_view and len(columns) > 2 else None,
    }
    start = result.trace.params.means[0].copy()

    def listen(event: dict[str, Any]) -> None:
        hear_pins(event, dataset, on_pins)
        if on_view and "view" in event:
            on_view(event["view"] and tuple(event["view"]))
        elif on_means and np.shape(event.get("means", ())) == (len(start), len(projection.axes)):
            on_means(projection.moved(start, np.array(event["means"], float)))

    kind = kind or ("density" if len(columns) == 1 else "scatter")
    return Panel.of(kind, data | entries, last=result.n_iter, title=title, on_event=listen)


def _mixture_data(
    result: em.Result, dataset: Dataset, drawn: DrawnRows, projection: Projection, progress: Progress
) -> dict[str, Any]:
    params = result.trace.params
    points, means = projection.points(drawn.filled), projection.points(params.means)
    incomplete = np.flatnonzero(projection.sees(np.isnan(drawn.observed)))
    names, titles = axis_names(result, projection)
    covariances = projection.covariances(params.covariances)
    reach = 3 * np.sqrt(covariances[-1].diagonal(0, 1, 2))
    ranges = ranges_around(
        np.concatenate([points, means[0], means[-1]]), np.vstack([means[-1] - reach, means[-1] + reach])
    )
    spans = np.ptp(ranges, axis=1)
    weights = np.full(means.shape[:2], 1 / means.shape[1]) if params.weights is None else params.weights
    data = {
        "subject": f"{dataset.digest} {names}",
        "noun": result.model.noun.capitalize(),
        "names": names,
        "titles": titles,
        "ranges": ranges.tolist(),
        "sameScale": spans.max() < SIMILAR_SPANS * spans.min(),
        "points": points,
        "rows": drawn.rows,
        "weights": track(weights),
        "means": track(means),
        "factors": track(factors(covariances)),
        "radii": track(result.radii(RING_SHARES, params)),
        "ringNames": "1σ, 2σ, 3σ" if _browser_knows_the_family(result) else "39%, 86%, 99%",
        "fadesBelow": fades_below(result, result.n_rows),
        "truth": _truth(result, dataset, projection),
        "note": _note(dataset, drawn, len(incomplete), result.params.noise),
        "movable": False,
        "tools": True,
    }
    if drawn.frequencies is not None:
        data |= {"frequencies": drawn.frequencies, "sizes": np.sqrt(drawn.frequencies / drawn.frequencies.mean())}
    if incomplete.size:
        gapped = drawn.only(incomplete)
        expected = sampled_track(
            result.n_iter,
            lambda i: projection.points(gapped.expected(result.at(i))),
            most=drawn.most_frames,
            progress=progress,
        )
        data |= {"incomplete": incomplete, "expected": expected}
    if len(names) == 1:
        data |= _one_dimension(result, drawn)
    return data


def fades_below(fitted: em.Fitted, n_rows: float) -> float:
    """The weight under which a component fades from the picture. Only variational Bayes empties them on purpose."""
    return FADING_ROWS / n_rows if isinstance(fitted.model.prior, em.Variational) else 0.0


def _responsibilities(result: em.Result, drawn: DrawnRows) -> Callable[[int], np.ndarray]:
    """As each iteration's E-step tempered them, if it did."""
    plain, powers = result.responsibilities_by_iteration(drawn.data), result.trace.powers
    if powers is None:
        return plain
    return lambda iteration: softmax(xlogy(powers[iteration], plain(iteration)), axis=1)


def _browser_knows_the_family(result: em.Result) -> bool:
    return not em.TAILS[result.model.tails].tail_parameters


def _browser_can_colour(result: em.Result, drawn: DrawnRows) -> bool:
    """It knows only a Gaussian mixture of complete rows, with every column in view."""
    plain = _browser_knows_the_family(result) and result.params.weights is not None and result.params.noise is None
    plain = plain and result.trace.powers is None
    plain = plain and not (result.schema.covariates or result.schema.known)
    return plain and len(result.columns) == len(result.gaussian_columns) <= 2 and not np.isnan(drawn.observed).any()


def _truth(result: em.Result, dataset: Dataset, projection: Projection) -> dict[str, Any] | None:
    truth = dataset.truth and dataset.truth.over(axis_titles(result))
    if truth is None or truth.means is None or truth.covariances is None:
        return None
    return {
        "weights": truth.weights,
        "means": projection.points(truth.means),
        "factors": factors(projection.covariances(truth.covariances)),
    }


def _note(dataset: Dataset, drawn: DrawnRows, incomplete: int, noise: float | None) -> str:
    notes = [
        (drawn.sampled, f"All {len(dataset.data):,} rows are fitted; a random {len(drawn.rows):,} are drawn."),
        (incomplete > 0, f"Rings: {counted(incomplete, 'row')} with gaps, where EM expects them."),
        (drawn.frequencies is not None, "A point's area is its weight."),
        (noise is not None, f"Grey points are noise, {noise or 0:.1%} in the end."),
    ]
    return " ".join(note for applies, note in notes if applies)


def density_top(result: em.Result, drawn: DrawnRows) -> float:
    """Where the density axis of a run with one Gaussian column ends."""
    return float(_one_dimension(result, drawn)["top"])


def _one_dimension(result: em.Result, drawn: DrawnRows) -> dict[str, Any]:
    seen = ~np.isnan(drawn.observed[:, 0])
    values, frequencies = drawn.observed[seen, 0], None if drawn.frequencies is None else drawn.frequencies[seen]
    edges, heights = histogram(values, frequencies)
    grid, estimate = kernel_density(values, frequencies)
    params, noise = result.params, result.trace.params.noise
    weights = np.divide(result.sizes, result.n_rows) if params.weights is None else params.weights
    column = result.gaussian_columns[0]
    curves = weights[:, None] * column_densities(result, column, curve_places(result, column))
    return {
        "edges": edges,
        "heights": heights,
        "grid": grid,
        "estimate": estimate,
        "top": axis_top(curves, max(heights.max(), estimate.max())),
        "noise": None if noise is None else track(np.reshape(noise, (-1, 1)) / result.schema.box_side(column)),
    }
