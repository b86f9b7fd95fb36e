"""The picture of a mixture of regressions: lines and their bands over points."""

from collections.abc import Callable
from typing import Any

import numpy as np

import em_core as em
from em_core.analysis import Lines
from em_core.data import Dataset
from em_core.progress import Progress, silent
from em_core.wording import first_few
from em_explorer.pictures.drawn import DrawnRows, drawn_rows
from em_explorer.pictures.packing import sampled_track, track
from em_explorer.pictures.panel import Panel
from em_explorer.pictures.pins import OnPins, hear_pins, pin_entries
from em_explorer.pictures.plane import ranges_around

HANDLES_AT = np.array([0.15, 0.85])  # of the way across


def lines_panel(
    result: em.Result,
    dataset: Dataset,
    lines: Lines,
    *,
    title: str = "",
    on_means: Callable[[np.ndarray], None] | None = None,
    on_pins: OnPins | None = None,
    progress: Progress = silent,
    kind: str | None = None,
    **entries: Any,
) -> Panel:
    """The options are those of `mixture_panel`. A component's mean is its line, so `on_means` gets coefficients."""
    params, (drawn, points) = result.trace.params, drawn_points(result, dataset, lines)
    ends = lines.through(params, points[:, 0].min() + np.ptp(points[:, 0]) * HANDLES_AT)
    seen = np.vstack([points, ends[0].reshape(-1, 2)])
    notes = [
        (drawn.sampled, f"All {len(dataset.data):,} rows are fitted; a random {len(drawn.rows):,} are drawn."),
        (lines.others, f"The lines hold {first_few(lines.others, 3)} at the average."),
    ]
    at = result.responsibilities_by_iteration(drawn.data)
    data = {
        "subject": f"{dataset.digest} {lines.column}",
        "noun": result.model.noun.capitalize(),
        "names": [lines.term, lines.column],
        "ranges": ranges_around(seen, seen).tolist(),
        "points": points,
        "rows": drawn.rows,
        "weights": track(np.ones(ends.shape[:2]) if params.weights is None else params.weights),
        "means": track(ends),
        "deviations": track(params.deviations[lines.column]),
        "responsibilities": sampled_track(result.n_iter, at, shares=True, progress=progress),
        "note": " ".join(note for applies, note in notes if applies),
        "movable": on_means is not None,
        "tools": True,
        **pin_entries(result, drawn, on_pins),
    }
    start = params[0]

    def listen(event: dict[str, Any]) -> None:
        hear_pins(event, dataset, on_pins)
        if on_means and np.shape(event.get("means", ())) == (2 * result.model.k, 2):
            on_means(lines.moved(start, np.reshape(event["means"], (-1, 2, 2)).astype(float)))

    return Panel.of(kind or "lines", data | entries, last=result.n_iter, title=title, on_event=listen)


def drawn_points(fitted: em.Fitted, dataset: Dataset, lines: Lines) -> tuple[DrawnRows, np.ndarray]:
    """The drawn rows that have a place in the plane of the lines, and those places."""
    points = lines.points((drawn := drawn_rows(fitted, dataset)).data)
    placed = np.flatnonzero(~np.isnan(points).any(axis=1))
    return drawn.only(placed), points[placed]
