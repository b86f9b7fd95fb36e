"""The shape of one column: a histogram and a kernel estimate, which take frequency weights."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

GRID = 1024
FEWEST_BINS, MOST_BINS = 10, 80
MOST_STEPS_A_BIN = 1000
MOST_VALUES_JITTERED = 30


def bandwidth(values: np.ndarray, weights: np.ndarray | None = None) -> float:
    """Silverman's rule, 0.9 min(s, IQR / 1.34) n^(−1/5), with n the sum of the weights."""
    n = len(values) if weights is None else max(weights.sum(), len(values))
    spread = np.sqrt(np.average((values - np.average(values, weights=weights)) ** 2, weights=weights))
    lower, upper = np.quantile(values, [0.25, 0.75], weights=weights, method="inverted_cdf")
    return float(0.9 * (min(spread, (upper - lower) / 1.34) or spread or 1) * n**-0.2)


def whole_step_edges(values: np.ndarray, bins: float) -> np.ndarray:
    """The edges of about `bins` bins. On rounded values each spans as many steps, or they would draw a comb."""
    distinct = np.unique(values)
    low, high = distinct[0], distinct[-1]
    width = (high - low) / bins or 1.0
    step = max(np.diff(distinct).min(), width / MOST_STEPS_A_BIN) if len(distinct) > 1 else width
    steps = (distinct - low) / step
    if np.allclose(steps, steps.round(), rtol=0, atol=0.01):
        width = step * max(round(width / step), 1)
        low -= step / 2
    return low + width * np.arange(int((high - low) / width) + 2)


def histogram(values: np.ndarray, weights: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Edges (bins + 1,) and densities (bins,)."""
    edges = whole_step_edges(values, np.clip(1.4 * np.sqrt(len(values)), FEWEST_BINS, MOST_BINS))
    return edges, np.histogram(values, edges, weights=weights, density=True)[0]


def kernel_density(values: np.ndarray, weights: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Places (GRID,) and the Gaussian kernel estimate there. Values are binned first, so the cost is linear."""
    width = bandwidth(values, weights)
    edges = np.linspace(values.min() - 4 * width, values.max() + 4 * width, GRID + 1)
    binned = np.histogram(values, edges, weights=weights, density=True)[0]
    return (edges[:-1] + edges[1:]) / 2, gaussian_filter1d(binned, width / (edges[1] - edges[0]), mode="constant")


def jittered(values: np.ndarray, seed: int) -> np.ndarray:
    """Ratings and the like, each moved by under half a step, so that equal rows do not hide each other in a chart."""
    distinct = np.unique(values[np.isfinite(values)])
    if not 2 <= len(distinct) <= min(MOST_VALUES_JITTERED, len(values) / 4):
        return values
    return values + np.diff(distinct).min() * np.random.default_rng(seed).uniform(-0.35, 0.35, len(values))
