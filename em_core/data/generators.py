"""Seeded random data whose true groups are known."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from em_core.data.dataset import Truth
from em_core.data.sampling import gaussian_rows
from em_core.errors import InputError
from em_core.limits import MAX_GENERATED_ROWS, MAX_K

AXES = ("x", "y", "z", "u", "v")
LARGEST_SCALE = 1e12
MOST_HIDDEN = 0.4


@dataclass(frozen=True)
class Component:
    """`size` points from a Gaussian. `spread` holds standard deviations; every pair of axes has `correlation`."""

    size: int
    mean: tuple[float, ...]
    spread: tuple[float, ...]
    correlation: float = 0.0

    @property
    def covariance(self) -> np.ndarray:
        correlations = np.where(np.eye(len(self.mean), dtype=bool), 1.0, self.correlation)
        return correlations * np.outer(self.spread, self.spread)


def gaussian_groups(components: Sequence[Component], seed: int) -> tuple[pd.DataFrame, Truth]:
    """Draw each component's points, and shuffle the rows."""
    _check(components)
    random = np.random.default_rng(seed)
    sizes = np.array([component.size for component in components], dtype=int)
    means = np.array([component.mean for component in components], dtype=float)
    covariances = np.array([component.covariance for component in components])
    labels = random.permutation(np.repeat(np.arange(len(sizes)), sizes))
    points = gaussian_rows(means, covariances, labels, random)
    columns = AXES[: means.shape[1]]
    return pd.DataFrame(points, columns=columns), Truth(labels, columns, sizes / sizes.sum(), means, covariances)


def two_moons(seed: int, size: int = 100, noise: float = 0.04) -> tuple[pd.DataFrame, Truth]:
    """Evenly spaced points on two interlocking half circles, with Gaussian noise."""
    random = np.random.default_rng(seed)
    labels = np.repeat([0, 1], [size // 2, size - size // 2])
    angles = np.concatenate([np.linspace(0, np.pi, count) for count in np.bincount(labels)])
    arcs = np.column_stack([np.cos(angles), np.sin(angles)])
    points = np.where(labels[:, None] == 0, arcs, (1, 0.5) - arcs) + random.normal(0, noise, arcs.shape)
    order = random.permutation(size)
    return pd.DataFrame(points[order], columns=AXES[:2]), Truth(labels[order])


def crossing_lines(seed: int, size: int = 300) -> tuple[pd.DataFrame, Truth]:
    """y is 1 + 0.8 x in one group and 9 − 0.8 x in the other, with Gaussian noise. Values of x near 5 are rare."""
    random = np.random.default_rng(seed)
    labels, x = random.permutation(size) % 2, 10 * random.beta(0.6, 0.6, size)
    return pd.DataFrame({"x": x, "y": 5 + (0.8 - 1.6 * labels) * (x - 5) + random.normal(0, 0.5, size)}), Truth(labels)


def groups_by_age(seed: int, size: int = 600) -> tuple[pd.DataFrame, Truth]:
    """Three overlapping Gaussian groups. The first is commonest among the young, and the last among the old."""
    random = np.random.default_rng(seed)
    age = random.integers(18, 81, size)
    log_odds = np.outer(age - 50, [-0.08, 0.0, 0.08]) + np.array([0, 0.7, 0])
    labels = (log_odds + random.gumbel(size=(size, 3))).argmax(axis=1)
    means, covariances = np.array([[0.0, 0.0], [3.0, 2.5], [5.5, -0.5]]), np.tile(np.eye(2), (3, 1, 1))
    frame = pd.DataFrame(gaussian_rows(means, covariances, labels, random), columns=AXES[:2]).assign(age=age)
    return frame, Truth(labels, AXES[:2], np.bincount(labels) / size, means, covariances)


def hide_cells(frame: pd.DataFrame, share: float, seed: int) -> pd.DataFrame:
    """Blank a share of the cells, at random, but leave one in every row."""
    if not 0 <= share <= MOST_HIDDEN:
        raise InputError(f"The share of hidden cells must be from 0 to {MOST_HIDDEN:.0%}.")
    random = np.random.default_rng([seed, 1])
    turns = random.random(frame.shape)
    turns[np.arange(len(frame)), random.integers(frame.shape[1], size=len(frame))] = np.inf
    return frame.mask(turns < np.sort(turns, axis=None)[round(share * frame.size)])


def _check(components: Sequence[Component]) -> None:
    if not 1 <= len(components) <= MAX_K:
        raise InputError(f"Give between 1 and {MAX_K} components.")
    dimensions = len(components[0].mean)
    if not 1 <= dimensions <= len(AXES):
        raise InputError(f"Data can be generated in 1 to {len(AXES)} dimensions.")
    lowest = -1 / max(dimensions - 1, 1)
    for number, component in enumerate(components, 1):
        if not (1 <= component.size <= MAX_GENERATED_ROWS and component.size == int(component.size)):
            problem = f"a size that is a whole number from 1 to {MAX_GENERATED_ROWS:,}"
        elif not len(component.mean) == len(component.spread) == dimensions:
            problem = f"a mean and a spread in each of the {dimensions} dimensions"
        elif not all(abs(mean) <= LARGEST_SCALE for mean in component.mean):
            problem = f"a mean in every dimension, within ±{LARGEST_SCALE:g}"
        elif not all(1 / LARGEST_SCALE <= spread <= LARGEST_SCALE for spread in component.spread):
            problem = f"a positive spread in every dimension, from {1 / LARGEST_SCALE:g} to {LARGEST_SCALE:g}"
        elif not lowest + 1e-9 < component.correlation < 1 - 1e-9:
            problem = f"a correlation above {lowest:.3g} and below 1, or its covariance is not positive definite"
        else:
            continue
        raise InputError(f"Component {number} needs {problem}.")
    if sum(component.size for component in components) > MAX_GENERATED_ROWS:
        raise InputError(f"At most {MAX_GENERATED_ROWS:,} points can be generated in all.")
