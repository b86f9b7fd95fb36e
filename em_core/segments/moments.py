"""Each segment's mean and variance in every column: by the model's own estimates, or from the rows of its table."""

from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from em_core.analysis.misclassification import bch_weights
from em_core.errors import InputError
from em_core.families.params import Params
from em_core.kernels.layout import Floats, Ints
from em_core.models.fitted import Fitted
from em_core.progress import pulse
from em_core.segments.finding import FoundSegments
from em_core.segments.outside import outside_columns
from em_core.segments.segmentation import Segmentation

Moments = tuple[np.ndarray, Floats]
"""Means and variances, (measures, segments). A level counts as 0 or 1, and a direction as a point on a circle."""


class Measure(NamedTuple):
    """`kind` is "share" (of the rows), "mean", "geometric mean", "mean direction" or "category" (a level's share)."""

    kind: str
    column: str = ""
    level: Any = None


class ModelMoments:
    """Of the modelled columns, on the modelled scale. The first measure is each segment's share of the rows."""

    def __init__(self, segmentation: Segmentation) -> None:
        self.segmentation, levels, logged = segmentation, segmentation.levels, segmentation.logged
        self.measures = [Measure("share")]
        for name in segmentation.columns:
            if name in levels:
                self.measures += [Measure("category", name, level) for level in levels[name]]
            else:
                self.measures.append(
                    Measure("geometric mean", logged[name]) if name in logged else Measure("mean", name)
                )

    def __call__(self, params: Params, rows: Ints | None = None, counts: Floats | None = None) -> Moments:
        segmentation = self.segmentation
        moments = [segmentation.moments(name, params) for name in segmentation.columns]
        means, variances = (np.vstack([each[which].T for each in moments]) for which in (0, 1))
        segments = segmentation.membership[: segmentation.model.k]
        parts = np.eye(len(segmentation.groups))[segments] * (params.weights[:, None] + 1e-300)
        shares = parts.sum(axis=0)
        merged = means @ (parts / shares)
        spread = (np.maximum(variances, 0) + (means - merged[:, segments]) ** 2) @ (parts / shares)
        return np.vstack([shares, merged]), np.vstack([np.ones(len(shares)), spread])

    def in_own_units(self, means: np.ndarray) -> Floats:
        logged, converted = [measure.kind == "geometric mean" for measure in self.measures], means.copy()
        converted[logged] = np.exp(means[logged])
        return converted


class TableMoments:
    """Of every column that is not left out, with each row shared among the segments by its probabilities.

    That blurs the segments in a column that had no say in them, so its means are corrected for misclassification.
    """

    def __init__(self, found: FoundSegments) -> None:
        self.found, self.measures = found, [Measure("share")]
        self._columns: list[tuple[np.ndarray, int, bool]] = []
        outside = set(outside_columns(found))
        labels = [found.schema.known.column] if found.schema.known else []
        for name, column in found.values.drop(columns=labels).rename(columns=str).items():
            pulse()
            treatment = found.treatments[str(name)]
            if treatment.nominal:
                codes, levels = pd.factorize(column, sort=column.dtype != object)
                self.measures += [Measure("category", treatment.column, _plain(level)) for level in levels.tolist()]
                self._columns.append((np.where(codes < 0, np.nan, codes), len(levels), name in outside))
            elif column.notna().any():
                values, period = column.to_numpy(float), treatment.period
                self.measures.append(Measure("mean direction" if period else "mean", treatment.column))
                self._columns.append((np.exp(2j * np.pi * values / period) if period else values, 0, name in outside))

    def __call__(self, params: Params, rows: Ints | None = None, counts: Floats | None = None) -> Moments:
        """Over the `rows` of a resample, each drawn `counts` times, or else over those that were fitted."""
        found = self.found
        if rows is None or counts is None:
            rows = np.flatnonzero(found.data.notna().any(axis=1))
            counts = np.ones(len(rows)) if found.weights is None else found.weights[rows]
        chances = Fitted(found.model, found.schema, params).predict_proba(found.data.iloc[rows])
        chances = found.merged(chances)
        weights = corrected = chances[:, : len(found.groups)] * counts[:, None]
        with suppress(InputError):
            corrected = bch_weights(chances, counts)[:, : len(found.groups)] * counts[:, None]
        moments = [(weights.sum(axis=0)[None] / counts.sum(), np.ones((1, weights.shape[1])))]
        for values, levels, is_outside in self._columns:
            means, variances = _weighted(values[rows], levels, weights)
            moments.append((_corrected(values[rows], levels, corrected, means) if is_outside else means, variances))
        return np.vstack([means for means, _ in moments]), np.vstack([variances for _, variances in moments])

    def in_own_units(self, means: np.ndarray) -> Floats:
        converted = means.real.copy()
        for at, measure in enumerate(self.measures):
            if measure.column and (period := self.found.treatments[measure.column].period):
                converted[at] = np.angle(means[at]) / (2 * np.pi) % 1 * period
        return converted


def _weighted(values: np.ndarray, levels: int, weights: Floats) -> Moments:
    """A segment that has no value in a column gets the column's mean."""
    pulse()
    seen = ~np.isnan(values)
    values, weights = values[seen], weights[seen] + 1e-200
    weights /= weights.sum(axis=0)
    if levels:
        dummies = csr_array((np.ones(len(values)), (values.astype(int), np.arange(len(values)))), (levels, len(values)))
        shares = np.minimum(dummies @ weights, 1)
        return shares, shares * (1 - shares)
    means = values @ weights
    return means[None], (np.abs(values[:, None] - means) ** 2 * weights).sum(axis=0)[None]


def _corrected(values: np.ndarray, levels: int, weights: Floats, plain: np.ndarray) -> np.ndarray:
    """Some weights are negative, so a mean is kept within the column's range, or stays `plain` if it has no rows."""
    if not (seen := ~np.isnan(values)).any():
        return plain
    means = _weighted(values, levels, weights)[0].clip(
        *((0, 1) if levels else (values[seen].min(), values[seen].max()))
    )
    return np.where(weights[seen].sum(axis=0) >= 1, means / means.sum(axis=0) if levels else means, plain)


def _plain(level: Any) -> Any:
    return int(level) if isinstance(level, float) and level.is_integer() else level


def moments_of(segmentation: Segmentation) -> ModelMoments | TableMoments:
    return TableMoments(segmentation) if isinstance(segmentation, FoundSegments) else ModelMoments(segmentation)
