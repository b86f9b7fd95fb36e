"""L and EM's lower bound on it, B(θ, θ⁽ⁱ⁾) = L(θ⁽ⁱ⁾) + Q(θ, θ⁽ⁱ⁾) − Q(θ⁽ⁱ⁾, θ⁽ⁱ⁾), at any parameters.

With a prior, L and Q both include the log-prior.
"""

from typing import Any

import numpy as np

from em_core.engine.result import Result
from em_core.kernels.layout import FAULT, HEADER, Q_BEFORE, Floats
from em_core.models.params import Params
from em_core.models.posing import pose_as_given
from em_core.progress import pulse

POINTS_AT_ONCE = 8
SECONDS_AT_ONCE = 0.1


class Landscape:
    """The model of `result` on the data that it was fitted to. Where a point is no distribution, answers are NaN."""

    def __init__(self, result: Result, data: Any, weights: Any = None, sequences: Any = None) -> None:
        self.problem = pose_as_given(result.model, data, weights, sequences)
        # Q is a by-product of the M-step, which with everything held has no other work to do.
        self.problem.held[:] = True

    def line(self, first: Params, second: Params, shares: Floats) -> Floats:
        """The points (1 − t) first + t second, for each t in `shares`. It may lie outside 0 to 1."""
        one, other = self.problem.point_of(first), self.problem.point_of(second)
        points, theta = np.tile(one, (len(shares), 1)), slice(HEADER, self.problem.layout.end)
        points[:, theta] += np.outer(shares, other[theta] - one[theta])
        return self.problem.derive(points)

    def with_means(self, params: Params, means: Floats) -> Floats:
        """Points that are `params` but for their means, (points, K, d)."""
        points = np.tile(self.problem.point_of(params), (len(means), 1))
        self.problem.means(points)[:] = means - self.problem.centres
        return self.problem.derive(points)

    def heights(self, points: Floats) -> Floats:
        """L at each point."""
        heights, sound = np.full(len(points), np.nan), np.flatnonzero(self._sound(points))
        at_once = max(POINTS_AT_ONCE, int(SECONDS_AT_ONCE / self.problem.seconds_a_pass))
        for first in range(0, len(sound), at_once):
            pulse()
            chosen = sound[first : first + at_once]
            heights[chosen] = self.problem.objectives(points[chosen], self.problem.expect(points[chosen]))
        return heights

    def bound(self, points: Floats, touching: Params) -> Floats:
        """B(θ, touching) at each point θ."""
        problem, sound = self.problem, self._sound(points)
        anchor = problem.point_of(touching)[None]
        statistics = problem.expect(anchor)
        tried = np.concatenate([anchor, points[sound]])
        q = problem.maximise(tried, np.repeat(statistics, len(tried), axis=0))[:, Q_BEFORE]
        bound = np.full(len(points), np.nan)
        bound[sound] = problem.objectives(anchor, statistics) + (q[1:] - q[0])
        return bound

    def _sound(self, points: Floats) -> np.ndarray:
        shares = points[:, np.flatnonzero(self.problem.positive)[HEADER:]]
        return (points[:, FAULT] == 0) & (shares >= 0).all(axis=1)


def along_step(landscape: Landscape, result: Result, iteration: int, shares: Floats) -> tuple[Floats, Floats]:
    """L and B, less L at the step's beginning, on the line through the step that ends at `iteration`."""
    before, after = result.trace.params[iteration - 1], result.trace.params[iteration]
    points, base = landscape.line(before, after, shares), result.trace.objective[iteration - 1]
    return landscape.heights(points) - base, landscape.bound(points, before) - base


def split_gains(result: Result) -> tuple[Floats, Floats, Floats]:
    """Each plain iteration's ΔL, and its two parts: ΔQ, and the KL divergence of the old posterior from the new.

    All are NaN at iteration 0.
    """
    trace = result.trace
    whole, of_q = np.diff(trace.objective, prepend=np.nan), trace.q_after - trace.q_before
    return whole, of_q, whole - of_q
