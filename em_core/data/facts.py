"""What a fit needs to know about one column of numbers."""

from dataclasses import dataclass

import numpy as np

from em_core.caching import cached_property
from em_core.data.sampling import spread_rows
from em_core.errors import InputError

SAMPLE_ROWS = 4096
LISTED_IN_FULL = 64  # a column with no more distinct values than this has all of them in its grid
WIDEST_RANGE = 1e60  # beyond it, or under its inverse, the ratio of two variances leaves the range of a float


@dataclass(frozen=True, eq=False)
class Facts:
    """`spread` is the standard deviation, with divisor n. `grid` holds a sample's distinct values, in order."""

    low: float
    high: float
    mean: float
    spread: float
    has_gaps: bool
    grid: np.ndarray
    counts: np.ndarray

    @property
    def centre(self) -> float:
        """A value in the thick of the column, which outliers do not move."""
        return float(self.grid[len(self.grid) // 2])

    @cached_property
    def smallest_step(self) -> float:
        return float(np.diff(self.grid).min())

    @cached_property
    def recording_steps(self) -> np.ndarray:
        """The usual distance between neighbours around each value of the grid; 0 where values do not repeat."""
        steps = np.pad(np.diff(self.grid), 2, mode="reflect")
        nearby = np.sort(np.lib.stride_tricks.sliding_window_view(steps, 4), axis=1)
        return np.where(self.counts >= 2, nearby[:, 1], 0.0)

    @cached_property
    def widest_recording_step(self) -> float:
        return float(self.recording_steps.max())

    def step_near(self, values: np.ndarray) -> np.ndarray:
        return self.recording_steps[np.searchsorted((self.grid[1:] + self.grid[:-1]) / 2, values)]


def column_facts(name: str, values: np.ndarray, weights: np.ndarray | None) -> Facts | None:
    """The facts of the observed cells, or None if there are none."""
    values = np.ascontiguousarray(values, dtype=float)
    low = float(values.min())
    if has_gaps := bool(np.isnan(low)):
        observed = ~np.isnan(values)
        values, weights = values[observed], None if weights is None else weights[observed]
        if not len(values):
            return None
        low = float(values.min())
    high = float(values.max())
    if low < high and not 1 / WIDEST_RANGE < high - low < WIDEST_RANGE:
        raise InputError(f"Column “{name}” spans {high - low:.3g}, too extreme to compute with. Change its units.")
    grid, counts = _distinct(values, weights, spread_rows(len(values), SAMPLE_ROWS))
    if len(grid) <= LISTED_IN_FULL and len(values) > SAMPLE_ROWS:
        grid, counts = _distinct(values, weights, slice(None))
    centre = grid[len(grid) // 2]
    deviations = values - centre
    offset = np.average(deviations, weights=weights)
    deviations -= offset
    variance = np.average(np.square(deviations, out=deviations), weights=weights)
    return Facts(low, high, float(centre + offset), float(np.sqrt(variance)), has_gaps, grid, counts)


def _distinct(
    values: np.ndarray, weights: np.ndarray | None, rows: np.ndarray | slice
) -> tuple[np.ndarray, np.ndarray]:
    if weights is None:
        return np.unique(values[rows], return_counts=True)
    grid, inverse = np.unique(values[rows], return_inverse=True)
    return grid, np.bincount(inverse, weights[rows])
