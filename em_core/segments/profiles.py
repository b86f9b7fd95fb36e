"""What each segment is like, by the model's own estimates, and how sure those are."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from em_core.analysis.resampling.refitting import refit_resamples
from em_core.errors import InputError
from em_core.families.params import Params
from em_core.kernels.layout import Floats
from em_core.models.fitted import Fitted
from em_core.progress import Progress
from em_core.segments.segmentation import Segmentation, segment

COVERAGE = 0.95


class Measure(NamedTuple):
    """`kind` is "share" (of the rows), "mean", "geometric mean" (if logged) or "category" (a level's share)."""

    kind: str
    column: str = ""
    level: Any = None


@dataclass(frozen=True, eq=False)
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

    def with_intervals(
        self, data: Any, draws: int = 200, seed: int = 0, weights: Any = None, progress: Progress | None = None
    ) -> "Profiles":
        """Add 95% percentile intervals, from refitting the model to resamples of the `data` that it was fitted to."""
        refits = refit_resamples(self.segmentation, data, draws, seed, weights, progress=progress)
        segmentation, count = self.segmentation, len(refits.params.means)
        drawn = np.array([_by_segment(segmentation, refits.params[draw])[0] for draw in range(count)])
        own = _by_segment(segmentation, segmentation.params)[0]
        ends = np.quantile(drawn, [(1 - COVERAGE) / 2, (1 + COVERAGE) / 2], axis=0)
        low, high = (_in_own_units(self.measures, own + refits.narrowing * (end - own)) for end in ends)
        # Refits start a little off a share of exactly 0 or 1, and stop just short of it.
        low, high = np.minimum(low, self.values), np.maximum(high, self.values)
        return replace(self, low=low, high=high, resamples=count, failed=refits.failed)


def profile(model: Fitted) -> Profiles:
    """Each segment's share of the rows, means and category shares. Noise has no profile."""
    if not (segmentation := segment(model)).model.independent_rows:
        raise InputError("Profiles describe a mixture's segments. A hidden Markov model's states are in `params`.")
    measures, (means, variances) = _measures(segmentation), _by_segment(segmentation, segmentation.params)
    shares = means[0] / means[0].sum()
    overall, within = means @ shares, variances @ shares
    deviations = np.sqrt(within + (means - overall[:, None]) ** 2 @ shares)[:, None] + 1e-300
    others = (1 - np.eye(len(shares))) * shares[:, None] if len(shares) > 1 else np.ones((1, 1))
    rest = means @ (others / others.sum(axis=0))
    offsets, contrasts = ((means - centre) / deviations for centre in (overall[:, None], rest))
    spreads = np.sqrt((variances + 1e-300) / (within[:, None] + 1e-300))
    offsets[0], contrasts[0], overall[0] = 0, 0, means[0].sum()
    values, rest, overall = (_in_own_units(measures, array) for array in (means, rest, overall))
    return Profiles(segmentation, measures, values, rest, overall, offsets, contrasts, spreads)


def _measures(segmentation: Segmentation) -> tuple[Measure, ...]:
    measures, levels, logged = [Measure("share")], segmentation.levels, segmentation.logged
    for name in segmentation.columns:
        if name in levels:
            measures += [Measure("category", name, level) for level in levels[name]]
        else:
            measures.append(Measure("geometric mean", logged[name]) if name in logged else Measure("mean", name))
    return tuple(measures)


def _by_component(segmentation: Segmentation, params: Params) -> tuple[Floats, Floats]:
    """The means and variances, (measures − 1, K), of the modelled columns. A level counts as 0 or 1."""
    moments = [segmentation.moments(name, params) for name in segmentation.columns]
    means, variances = (np.vstack([each[which].T for each in moments]) for which in (0, 1))
    return means, np.maximum(variances, 0)


def _by_segment(segmentation: Segmentation, params: Params) -> tuple[Floats, Floats]:
    """The means and variances, (measures, segments), on the modelled scale."""
    means, variances = _by_component(segmentation, params)
    segments = segmentation.membership[: segmentation.model.k]
    parts = np.eye(len(segmentation.groups))[segments] * (params.weights[:, None] + 1e-300)
    shares = parts.sum(axis=0)
    merged = means @ (parts / shares)
    spread = (variances + (means - merged[:, segments]) ** 2) @ (parts / shares)
    return np.vstack([shares, merged]), np.vstack([np.ones(len(shares)), spread])


def _in_own_units(measures: tuple[Measure, ...], array: Floats) -> Floats:
    logged, converted = [measure.kind == "geometric mean" for measure in measures], array.copy()
    converted[logged] = np.exp(array[logged])
    return converted
