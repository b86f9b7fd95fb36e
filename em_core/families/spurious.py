"""Recognising optima that are high only because a component of a continuous family is spurious. There are two ways.

A few rows happen to lie close together, or in line (McLachlan and Peel, 2000, section 3.10); or rounding has put many
rows on one value.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from em_core.data.facts import Facts
from em_core.families.family import Overlap
from em_core.kernels.layout import IDENTITY, ORIENTATION, SHAPE, VARIABLE, VOLUME, Flags, Floats
from em_core.progress import pulse

FEWEST_ROWS = 8
THINNEST = 100.0  # a ratio of variances, as Hathaway (1985) bounds them
TOLD_APART = 2.0  # standard deviations; nearer than this, two equal Gaussians make one hump (Helguero, 1904)
DOUBT_IN_STEPS = 1.5  # so values three recording steps apart are just apart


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
        return self._made_by_rounding(elsewhere) | (not regularised and self._made_by_chance())

    def _made_by_chance(self) -> Flags:
        """A component with a spread of its own, on few rows or far thinner than the rest, must pay its way by BIC."""
        sizes, n, means, covariances, precisions, constraints, _ = self
        k, d = means.shape[1:]
        crowded = k > 2 and 2 * k * (d + 1) > n  # then even a shared covariance is flattened by the choice of pieces
        own_axes = constraints[:, [ORIENTATION]] == VARIABLE
        own_spread = (constraints[:, [VOLUME]] == VARIABLE) | (constraints[:, [SHAPE]] == VARIABLE) | crowded
        pooled = np.einsum("sk,skij->sij", sizes / sizes.sum(axis=1, keepdims=True), covariances)
        thin = np.einsum("skij,sij->sk", precisions, pooled) - (d - 1) > THINNEST
        spurious = thin | (sizes < np.maximum(2 * (d + 1) * own_axes, FEWEST_ROWS * own_spread))
        start, component = np.nonzero(spurious)
        if not len(start):
            return spurious

        # The others are estimates too, so each is drawn toward the pooled covariance as by a weak prior.
        size, rows = sizes[start, component] + 1e-300, sizes[start][..., None, None]
        others = (rows * covariances[start] + (d + 2) * pooled[start, None]) / (rows + d + 2)
        distances = _squared_distances(means[start] - means[start, component, None], others)
        freedom = np.maximum(np.minimum(sizes[start] + d + 2, n - k * d), 1)
        distances = (freedom + d) * np.log1p(distances / (freedom + d))  # so a new row follows Student's law
        narrowing = np.linalg.slogdet(others)[1] - np.linalg.slogdet(covariances[start, component])[1][:, None]
        # Under d + 3 rows, an estimated precision has no finite mean, and narrowness counts against a component.
        log_ratios = (distances + narrowing * np.maximum(1 - (d + 3) / size, -1)[:, None]) / 2
        log_ratios += np.log(size[:, None] / (sizes[start] + 1e-300))
        log_ratios[np.arange(len(start)), component] = np.inf
        # A patch of rows whose density is 1 + ρ times its surroundings' gains (1 + 1/ρ) ln(1 + ρ) − 1 for each.
        log_ratio = np.maximum(log_ratios.min(axis=1), -30)
        gain = size * ((1 + np.exp(-log_ratio)) * np.logaddexp(0, log_ratio) - 1)
        spurious[start, component] = 2 * gain < ((d + 1) * (d + 2) / 2 + 1) * np.log(max(n, 2))
        return spurious

    def _made_by_rounding(self, elsewhere: Overlap) -> Flags:
        """A component that lies on one line of the lattice of recorded values must be apart from every other."""
        spurious = np.zeros(self.sizes.shape, bool)
        widest = np.array([fact.widest_recording_step for fact in self.facts])
        start, component = np.nonzero(self.precisions.diagonal(0, 2, 3) @ widest**2 > 4)
        if not len(start):
            return spurious
        steps = np.column_stack([fact.step_near(self.means[start, component, j]) for j, fact in enumerate(self.facts)])
        narrow = self._on_one_line(start, component, steps)
        start, component, doubt = (each[narrow.any(axis=1)] for each in (start, component, steps * narrow))
        if not len(start):
            return spurious
        between = (self.covariances[start] + self.covariances[start, component, None]) / 2
        between += (DOUBT_IN_STEPS * doubt[:, None, :, None]) ** 2 * np.eye(len(self.facts))
        distances = _squared_distances(self.means[start] - self.means[start, component, None], between)
        distances -= 8 * np.log(elsewhere(start, component) + 1e-300)  # Bhattacharyya's overlap, as a distance
        distances[np.arange(len(start)), component] = np.inf
        spurious[start, component] = distances.min(axis=1) <= TOLD_APART**2
        return spurious

    def _on_one_line(self, start: np.ndarray, component: np.ndarray, steps: Floats) -> Flags:
        """The columns across which a component's standard deviation is under half the distance between lattice lines.

        The lines are those of one column, or those that slant across its thinnest axis. Where the rows as a whole are
        nearly as narrow, that is no sign of anything.
        """
        shares, means = self.sizes[start] / self.sizes[start].sum(axis=1, keepdims=True), self.means[start]
        offsets = means - shares[:, None] @ means
        whole = np.einsum("sk,skij->sij", shares, self.covariances[start] + offsets[..., None] * offsets[..., None, :])
        variances = self.covariances[start, component].diagonal(0, 1, 2)
        in_a_column = variances < np.minimum(steps**2 / 4, whole.diagonal(0, 1, 2) / 2)

        thinness, axes = np.linalg.eigh(self.precisions[start, component] * steps[:, :, None] * steps[:, None, :])
        thinnest, axis = thinness[:, -1:], axes[..., -1]
        of_whole = _squared_distances((axis * steps)[:, None], whole[:, None])
        slanting = (thinnest > np.maximum(8, 2 * of_whole)) & (self.constraints[start][:, [ORIENTATION]] != IDENTITY)
        return np.where(in_a_column.any(axis=1, keepdims=True), in_a_column, slanting & (np.abs(axis) > 0.2))


def _squared_distances(offsets: Floats, covariances: Floats) -> Floats:
    """Mahalanobis's, in units that keep the solving well conditioned."""
    pulse()
    spreads = np.sqrt(covariances.diagonal(0, -2, -1))
    correlations = covariances / spreads[..., None] / spreads[..., None, :] + 1e-12 * np.eye(offsets.shape[-1])
    offsets = offsets / spreads
    return np.abs((offsets * np.linalg.solve(correlations, offsets[..., None])[..., 0]).sum(axis=-1))
