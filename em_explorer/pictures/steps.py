"""The steps that the charts draw, and their state probabilities, which always come from the whole series."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

import em_core as em
from em_core.data import Series
from em_core.progress import Progress
from em_explorer.pictures import drawn_rows, sampled_track
from em_explorer.pictures.drawn import DrawnRows, measurements
from em_explorer.pictures.packing import MOST_SAMPLED_FRAMES

MOST_STEPS_DRAWN_WHOLE = 3000
STEPS_IN_A_WINDOW = 1000
PROBABILITIES_FOR_ALL_FRAMES = 20_000_000  # each frame is a pass over the whole series, so a long one gets fewer


def window_from(first: int, total: int) -> slice:
    """The steps to draw, from `first` if they are not all drawn."""
    length = total if total <= MOST_STEPS_DRAWN_WHOLE else STEPS_IN_A_WINDOW
    first = min(max(first, 0), total - length)
    return slice(first, first + length)


@dataclass(frozen=True, eq=False, kw_only=True)
class DrawnSteps(DrawnRows):
    """What is expected of a gap depends on the steps around it, drawn or not."""

    series: Series

    def expected(self, fitted: em.Fitted) -> np.ndarray:
        filled = fitted.impute(self.series.dataset.data, self.series.sequences)[0]
        return measurements(fitted, filled.iloc[self.rows])


class Frames:
    """Tracks of a run's state probabilities: in the `window`, of the `drawn` dots, and averaged over all steps."""

    def __init__(self, result: em.Result, series: Series, window: slice, progress: Progress) -> None:
        data, k = series.dataset.data, result.model.k
        most = min(PROBABILITIES_FOR_ALL_FRAMES // (len(data) * k), MOST_SAMPLED_FRAMES)
        self.drawn = DrawnSteps(**vars(replace(drawn_rows(result, series.dataset), most_frames=most)), series=series)
        posteriors_at = result.responsibilities_by_iteration(data, series.sequences)
        rows = np.concatenate([np.arange(window.start, window.stop), self.drawn.rows])
        averages = []

        def at(iteration: int) -> np.ndarray:
            posteriors = posteriors_at(iteration)
            averages.append(posteriors.mean(axis=0))
            return posteriors[rows]

        both = sampled_track(result.n_iter, at, shares=True, most=most, progress=progress)
        in_window, of_dots = np.split(both["values"], [window.stop - window.start], axis=1)
        self.window, self.dots = both | {"values": in_window}, both | {"values": of_dots}
        self.weights: dict[str, Any] = both | {"values": np.array(averages), "unit": 1}
