"""Small problems on which the whole of L can be seen: two unit-variance Gaussians along one axis."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from em_core.data.dataset import Dataset
from em_core.data.generators import Component, gaussian_groups
from em_core.engine.result import Result
from em_core.engine.run import run
from em_core.kernels.layout import Floats
from em_core.latent.mixture import Mixture
from em_core.lessons.bound import Landscape

WEIGHTS = (0.3, 0.7)
HELD_MEAN = 0.0
REACH = 4.0
"""Means are tried from −REACH to REACH."""
EPS1 = 0.005
"""Loose, so that a run ends when its steps can no longer be seen."""
DISTANCES = (4.0, 3.0, 2.0, 1.5)
SMALLEST_STEP = 1e-8


@dataclass(frozen=True, eq=False)
class Slice:
    """L at each of `means`, (m,), and for each iteration but the last the bound that touches it, (iterations, m)."""

    means: Floats
    heights: Floats
    bounds: Floats


@cache
def two_groups() -> Dataset:
    return _drawn((Component(40, (-1.4,), (1.0,)), Component(70, (1.45,), (1.0,))), seed=7)


def _drawn(components: tuple[Component, ...], seed: int) -> Dataset:
    return Dataset.from_frame("Two groups", gaussian_groups(components, seed)[0])


def climb_means(first: float, second: float | None = None) -> Result:
    """EM on `two_groups` with only the means free, or without `second`, only the first mean."""
    means = np.clip([first, HELD_MEAN if second is None else second], -REACH, REACH)
    start = {"weights": WEIGHTS, "means": means[:, None], "covariances": 1.0}
    fixed = {"weights": True, "covariances": True, "means": [False, second is None]}
    return run(Mixture(2), two_groups().data, start, EPS1, 0.0, fixed=fixed)


def is_on_a_summit(result: Result) -> bool:
    """Whether a run of `climb_means` ended by closing in on a top, and not by creeping off level ground."""
    return result.converged and not any(f.kind in ("still_climbing", "identical_components") for f in result.findings)


def along_first_mean(result: Result, count: int = 241) -> Slice:
    """For a run of `climb_means` with the second mean held."""
    landscape, params = Landscape(result, two_groups().data), result.trace.params
    means = np.union1d(np.linspace(-REACH, REACH, count), params.means[:, 0, 0])
    points = landscape.with_means(params[0], np.stack(np.broadcast_arrays(means, HELD_MEAN), axis=-1)[..., None])
    bounds = [landscape.bound(points, params[i]) for i in range(result.n_iter)]
    return Slice(means, landscape.heights(points), np.array(bounds))


@cache
def over_both_means(count: int = 81) -> tuple[Floats, Floats]:
    """Evenly spaced means, and L with the first mean across and the second up, (count, count)."""
    result, means = climb_means(-1, 1), np.linspace(-REACH, REACH, count)
    landscape = Landscape(result, two_groups().data)
    points = landscape.with_means(result.params, np.stack(np.meshgrid(means, means), axis=-1).reshape(-1, 2, 1))
    return means, landscape.heights(points).reshape(count, count)


def safe_radii(result: Result) -> Floats:
    """For each step of `climb_means`, the half-axes of the ellipse about θ⁽ⁱ⁺¹⁾ in which B ≥ L(θ⁽ⁱ⁾), (steps, 2).

    With unit variances, B lies ½ Σₖ Nₖ (μₖ − μₖ⁽ⁱ⁺¹⁾)² below its top, which is ΔQ above L(θ⁽ⁱ⁾).
    """
    counts = np.array([result.at(i).predict_proba(two_groups().data).sum(axis=0) for i in range(result.n_iter)])
    gains = np.maximum(result.trace.q_after - result.trace.q_before, 0)[1:, None]
    return np.sqrt(2 * gains / counts)


def equal_groups(distance: float) -> Dataset:
    """A thousand rows from each of two unit Gaussians. Only their distance differs between calls, not the noise."""
    return _drawn((Component(1000, (-distance / 2,), (1.0,)), Component(1000, (distance / 2,), (1.0,))), seed=0)


def overlapping_run(distance: float) -> Result:
    """EM for the weights and means of `equal_groups`, always from the same start, until its steps are tiny."""
    start = {"weights": (0.3, 0.7), "means": [[-3.0], [1.0]], "covariances": 1.0}
    return run(Mixture(2), equal_groups(distance).data, start, SMALLEST_STEP, 0.0, 5000, fixed=["covariances"])


def linear_rate(result: Result) -> float:
    """The length of the last step as a share of the one before it."""
    return float(result.trace.step_norm[-1] / result.trace.step_norm[-2])
