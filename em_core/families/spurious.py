"""Recognising optima that are high only because a component of a continuous family is spurious."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.special import fdtri

from em_core.data.facts import Facts
from em_core.families.family import Overlap
from em_core.kernels.layout import IDENTITY, ORIENTATION, SHAPE, VARIABLE, VOLUME, Flags, Floats

FEWEST_ROWS = 8
THIN, VERY_THIN = 8.0, 100.0  # how many times narrower in variance than the other components
WELL_APART = 3.0  # Mahalanobis distances between two components
APART_IN_OTHER_COLUMNS = 2.0
ON_A_DIAGONAL = 8.0  # a precision, in recording steps: half the distance between a square lattice's diagonals


class Ellipsoids(NamedTuple):
    """The components of a batch of fits to `n` rows, by their moments. Arrays lead with (starts, k)."""

    sizes: Floats
    n: float
    means: Floats
    covariances: Floats
    precisions: Floats
    constraints: Floats
    facts: Sequence[Facts]

    def spurious(self, elsewhere: Overlap, regularised: bool = False) -> Flags:
        return self._made_by_rounding(elsewhere) | (not regularised and self._on_a_few_rows())

    @property
    def spreads(self) -> Floats:
        return np.array([fact.spread for fact in self.facts])

    def _on_a_few_rows(self) -> Flags:
        """(starts, k): components that are narrow because some few rows happen to lie close together, or in line.

        Such a component is real if it lies where no other reaches, or gains more than picking its rows can explain.
        """
        sizes, n, means, covariances, precisions, constraints, _ = self
        k, d = means.shape[1:]
        own_axes = constraints[:, ORIENTATION] == VARIABLE
        own_spreads = (constraints[:, VOLUME] == VARIABLE) | (constraints[:, SHAPE] == VARIABLE)
        crowded = k > 2 and 2 * k * (d + 1) > n  # then even a shared covariance is flattened by the choice of pieces
        needed = np.where(own_axes, max(2 * (d + 1), FEWEST_ROWS), FEWEST_ROWS * (own_spreads | crowded))[:, None]
        spurious = np.zeros(sizes.shape, bool)
        start, component = np.nonzero(sizes < 5 * needed)
        if not len(start):
            return spurious

        size, needed = sizes[start, component], needed[start, 0]
        pooled = np.einsum("sk,skij->sij", sizes / sizes.sum(axis=1, keepdims=True), covariances)[start]
        thinness = np.einsum("sij,sij->s", precisions[start, component], pooled) - (d - 1)
        unusually_few = (n > 4 * k * needed) | crowded
        suspect = np.where(size < needed, (thinness > THIN) | (size < d + 1) | unusually_few, thinness > VERY_THIN)
        start, component, size, pooled, needed = (array[suspect] for array in (start, component, size, pooled, needed))
        if not len(start):
            return spurious

        offsets = means[start] - means[start, component, None]
        distances = np.einsum("ski,skij,skj->sk", offsets, precisions[start], offsets)
        # A neighbour that has too few rows itself seems to reach nowhere, so it is given the usual covariance.
        if (unsure := sizes[start] < needed[:, None]).sum() > (size < needed).sum():
            spreads = np.sqrt(pooled.diagonal(0, 1, 2))
            correlations = pooled / spreads[:, None] / spreads[:, :, None]
            usual = _distances(offsets / spreads[:, None], correlations[:, None], np.zeros(spreads.shape)) ** 2
            distances = np.where(unsure, np.minimum(usual, distances), distances)
        distances[np.arange(len(start)), component] = np.inf
        in_pieces = (sizes[start] * unsure).sum(axis=1) > n / 2  # any cloud cut small enough falls into separate pieces
        strays = np.where(thinness[suspect] > VERY_THIN, 1e-6, 0.01)  # rows expected so far out; a spike must be surer
        # A neighbour is an estimate too, so a new row's distance from it follows Student's law, not Gauss's.
        spare = np.maximum(np.where(unsure, n / k, sizes[start]) - d, 6)
        reach = d * (1 + d / spare) / fdtri(spare, d, strays[:, None] / max(n, 1))
        surprise = ((spare + d) / 2 * np.log1p(distances / (spare + d))).min(axis=1) * ~in_pieces
        isolated = (distances / reach).min(axis=1) > np.where(in_pieces, 2, 1)
        narrowing = (np.linalg.slogdet(pooled)[1] - np.linalg.slogdet(covariances[start, component])[1]) / 2
        gain = (size - d - 1) * narrowing - size * (np.log(n / np.maximum(size, 1e-300)) + 1 - surprise)
        spurious[start, component] = ~isolated & (gain < (d + 1) * (d + 2) / 2 * np.log(max(n, 2)))
        return spurious

    def _made_by_rounding(self, elsewhere: Overlap) -> Flags:
        """(starts, k): components narrower than half a recording step, which nothing else sets apart."""
        means, variances = self.means, self.covariances.diagonal(0, 2, 3)
        spurious = np.zeros(means.shape[:2], bool)
        widest = np.array([fact.widest_recording_step for fact in self.facts])
        suspect = self.precisions.diagonal(0, 2, 3) @ widest**2 > 4
        if not suspect.any():
            return spurious
        steps = np.zeros(means.shape)
        for j in np.flatnonzero(widest).tolist():
            steps[suspect, j] = self.facts[j].step_near(means[suspect, j])
        narrow = (variances < steps**2 / 4) & (variances < self.spreads**2 / 2)
        narrow |= self._along_a_diagonal(steps, ~narrow.any(axis=2))
        start, component = np.nonzero(narrow.any(axis=2))
        if not len(start):
            return spurious

        offsets = (means[start] - means[start, component, None]) / self.spreads
        covariances = self.covariances / np.outer(self.spreads, self.spreads)
        between = (covariances[start] + covariances[start, component, None]) / 2
        blur = (steps * narrow)[start, component] / self.spreads
        # A whole step of doubt in the narrow columns; then so much that they count for nothing.
        apart = _distances(offsets, between, blur) > WELL_APART
        apart |= _distances(offsets, between, 1e3 * (blur > 0)) > APART_IN_OTHER_COLUMNS
        apart |= elsewhere(start, component) < np.exp(-(APART_IN_OTHER_COLUMNS**2) / 8)
        apart[np.arange(len(start)), component] = True
        spurious[start, component] = ~apart.all(axis=1)
        return spurious

    def _along_a_diagonal(self, steps: Floats, candidates: Any) -> Flags:
        """(starts, k, d): rounded columns on a slanting line of whose lattice a component lies, unlike the whole."""
        columns, precisions = np.zeros(steps.shape, bool), self.precisions
        in_steps = (precisions.diagonal(0, 2, 3) * steps**2).sum(axis=2)
        start, component = np.nonzero(
            candidates & (in_steps > ON_A_DIAGONAL) & (self.constraints[:, [ORIENTATION]] != IDENTITY)
        )
        if not len(start):
            return columns
        scales = steps[start, component]
        thinness, axes = np.linalg.eigh(precisions[start, component] * scales[:, :, None] * scales[:, None, :])
        shares = self.sizes[start] + 1e-300
        shares /= shares.sum(axis=1, keepdims=True)
        means = self.means[start]
        offsets = means - shares[:, None] @ means
        whole = np.einsum("sk,skij->sij", shares, self.covariances[start])
        whole += (offsets * shares[..., None]).swapaxes(1, 2) @ offsets
        scaled = np.outer(self.spreads, self.spreads)
        thinness_of_whole = (
            _distances((axes[..., -1] * scales / self.spreads)[:, None], (whole / scaled)[:, None], 0 * scales) ** 2
        )
        is_thin = thinness[:, -1:] > np.maximum(ON_A_DIAGONAL, 2 * thinness_of_whole)
        columns[start, component] = is_thin & (np.abs(axes[..., -1]) > 0.2)
        return columns


def _distances(offsets: Floats, covariances: Floats, blur: np.ndarray) -> Floats:
    blurred = covariances + (blur[:, None, :, None] ** 2 + 1e-12) * np.eye(offsets.shape[2])
    return np.sqrt(np.abs((offsets * np.linalg.solve(blurred, offsets[..., None])[..., 0]).sum(axis=2)))
