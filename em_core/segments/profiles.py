"""What each segment is like, and how sure that is."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from em_core.analysis.resampling.refitting import refit_resamples
from em_core.display import notebook_html
from em_core.errors import InputError
from em_core.kernels.layout import Flags, Floats
from em_core.models.fitted import Fitted
from em_core.progress import Progress, portion, reporting
from em_core.segments.finding import FoundSegments
from em_core.segments.moments import Measure, moments_of
from em_core.segments.segmentation import Segmentation, segment
from em_core.wording import counted

COVERAGE = 0.95


@dataclass(frozen=True, eq=False, repr=False)
class Profiles:
    """Arrays are (measures, segments). The first measure is each segment's share of the rows.

    `values`, `rest` (the other segments together), `overall` (measures,) and the intervals are in the table's units.
    `offsets` are the distances from `overall`, and `contrasts` from `rest`, in overall standard deviations.
    `spreads` is each segment's standard deviation over that of a typical row's segment.
    """

    segmentation: Segmentation
    measures: tuple[Measure, ...]
    values: Floats
    rest: Floats
    overall: Floats
    offsets: Floats
    contrasts: Floats
    spreads: Floats
    low: Floats | None = None
    high: Floats | None = None
    resamples: int = 0
    failed: int = 0

    def to_frame(self) -> pd.DataFrame:
        """A row for each measure of each segment."""
        names = self.segmentation.names
        frame = pd.DataFrame([(name, *measure) for measure in self.measures for name in names], dtype=object)
        frame = frame.set_axis(["segment", "measure", "column", "level"], axis=1)
        numbers = {"value": self.values, "low": self.low, "high": self.high, "overall": self.overall.repeat(len(names))}
        return frame.assign(**{name: array.ravel() for name, array in numbers.items() if array is not None})

    def __repr__(self) -> str:
        measures, segments = self.values.shape
        return f"Profiles({counted(measures, 'measure')} of {counted(segments, 'segment')})"

    def _repr_html_(self) -> str:
        from em_core.segments.sentences import written  # which is built on this module

        values = np.column_stack([self.values, self.overall])
        cells = [[written(self, measure, value) for value in row] for measure, row in enumerate(values)]
        rows = [f"{column}: {kind if level is None else level}" for kind, column, level in self.measures[1:]]
        table = pd.DataFrame(cells, ["Share", *rows], [*self.segmentation.names, "All"])
        return notebook_html("Each segment's means and shares.", table)

    def with_intervals(
        self,
        data: Any = None,
        draws: int = 200,
        seed: int = 0,
        weights: Any = None,
        progress: Progress | None = None,
    ) -> "Profiles":
        """Add 95% percentile intervals, from refitting the model to resamples of the `data` that it was fitted to.

        Found segments have their own data and weights.
        """
        segmentation, moments, drawn = self.segmentation, moments_of(self.segmentation), []
        if isinstance(segmentation, FoundSegments):
            data, weights = segmentation.data, segmentation.weights
        with reporting(progress) as report:
            refits = refit_resamples(segmentation, data, draws, seed, weights, progress=portion(report, 0.0, 0.6))
            for draw, resample in enumerate(refits.resamples):
                report(0.6 + 0.4 * draw / len(refits.resamples), "describing the resamples")
                drawn.append(moments(refits.params[draw], *resample)[0])
            own = moments(segmentation.params)[0]
        directions = _are_directions(self.measures)
        ends = np.quantile(_steps(np.array(drawn), own, directions), [(1 - COVERAGE) / 2, (1 + COVERAGE) / 2], axis=0)
        # Refits start a little off a share of exactly 0 or 1, and stop just short of it.
        ends = refits.narrowing * np.array([np.minimum(ends[0], 0), np.maximum(ends[1], 0)])
        turned = own * np.exp(1j * ends) if directions.any() else own
        low, high = map(moments.in_own_units, np.where(directions, turned, own + ends))
        return replace(self, low=low, high=high, resamples=len(drawn), failed=refits.failed)


def profile(model: Fitted) -> Profiles:
    """Each segment's share of the rows, means and category shares. Noise has no profile.

    Found segments are described in all the columns of their table, and any other model in the columns that it models.
    """
    if not (segmentation := segment(model)).model.independent_rows:
        raise InputError("Profiles describe a mixture's segments. A hidden Markov model's states are in `params`.")
    moments = moments_of(segmentation)
    measures, (means, variances) = tuple(moments.measures), moments(segmentation.params)
    shares = means[0].real / means[0].real.sum()
    overall, within = means @ shares, variances @ shares
    deviations = np.sqrt(within + np.abs(means - overall[:, None]) ** 2 @ shares)[:, None] + 1e-300
    others = (1 - np.eye(len(shares))) * shares[:, None] if len(shares) > 1 else np.ones((1, 1))
    rest, directions = means @ (others / others.sum(axis=0)), _are_directions(measures)
    offsets, contrasts = (_steps(means, centre, directions) / deviations for centre in (overall[:, None], rest))
    spreads = np.sqrt((variances + 1e-300) / (within[:, None] + 1e-300))
    offsets[0], contrasts[0], overall[0] = 0, 0, means[0].sum()
    values, rest, overall = map(moments.in_own_units, (means, rest, overall))
    return Profiles(segmentation, measures, values, rest, overall, offsets, contrasts, spreads)


def _are_directions(measures: tuple[Measure, ...]) -> Flags:
    return np.array([[measure.kind == "mean direction"] for measure in measures])


def _steps(means: np.ndarray, origins: np.ndarray, directions: Flags) -> Floats:
    """The differences; for directions, in radians the short way round."""
    return np.where(directions, np.angle(means * np.conj(origins * directions)), (means - origins).real)
