"""L and EM's lower bound on it, B(θ, θ⁽ⁱ⁾) = L(θ⁽ⁱ⁾) + Q(θ, θ⁽ⁱ⁾) − Q(θ⁽ⁱ⁾, θ⁽ⁱ⁾), at any parameters.

With a prior, L and Q both include the log-prior.
"""

from typing import Any

import numpy as np

from em_core.engine.result import Result
from em_core.families.params import Params
from em_core.kernels.layout import Floats
from em_core.models.preparation import prepare_as_given
from em_core.progress import pulse

VECTORS_AT_ONCE = 8
SECONDS_AT_ONCE = 0.1


class Landscape:
    """The model of `result` on the data that it was fitted to. Where a vector is no distribution, answers are NaN."""

    def __init__(self, result: Result, data: Any, weights: Any = None, sequences: Any = None) -> None:
        self.problem = prepare_as_given(result.model, data, weights, sequences)
        # Q is a by-product of the M-step, which with everything fixed has no other work to do.
        self.problem.fixed[:] = True

    def line(self, first: Params, second: Params, fractions: Floats) -> Floats:
        """The vectors (1 − t) first + t second, for each t in `fractions`. It may lie outside 0 to 1."""
        return self.problem.between(self.problem.vector_of(first), self.problem.vector_of(second), fractions)

    def with_means(self, params: Params, means: Floats) -> Floats:
        """Vectors that are `params` but for their means, (vectors, K, d)."""
        vectors = np.tile(self.problem.vector_of(params), (len(means), 1))
        self.problem.means(vectors)[:] = means - self.problem.centres
        return self.problem.derive(vectors)

    def heights(self, vectors: Floats) -> Floats:
        """L at each vector."""
        heights, valid = np.full(len(vectors), np.nan), np.flatnonzero(self.problem.in_domain(vectors))
        at_once = max(VECTORS_AT_ONCE, int(SECONDS_AT_ONCE / self.problem.seconds_a_pass))
        for first in range(0, len(valid), at_once):
            pulse()
            chosen = valid[first : first + at_once]
            heights[chosen] = self.problem.objectives(vectors[chosen], self.problem.expect(vectors[chosen]))
        return heights

    def bound(self, vectors: Floats, touching: Params) -> Floats:
        """B(θ, touching) at each vector θ."""
        problem, valid = self.problem, self.problem.in_domain(vectors)
        anchor = problem.vector_of(touching)[None]
        statistics = problem.expect(anchor)
        q = problem.q(np.concatenate([anchor, vectors[valid]]), statistics)
        bound = np.full(len(vectors), np.nan)
        bound[valid] = problem.objectives(anchor, statistics) + (q[1:] - q[0])
        return bound


def along_step(landscape: Landscape, result: Result, iteration: int, fractions: Floats) -> tuple[Floats, Floats]:
    """L and B, less L at the step's beginning, on the line through the step that ends at `iteration`."""
    before, after = result.trace.params[iteration - 1], result.trace.params[iteration]
    vectors, base = landscape.line(before, after, fractions), result.trace.objective[iteration - 1]
    return landscape.heights(vectors) - base, landscape.bound(vectors, before) - base


def split_gains(result: Result) -> tuple[Floats, Floats, Floats]:
    """Each plain iteration's ΔL, and its two parts: ΔQ, and the KL divergence of the old posterior from the new.

    All are NaN at iteration 0.
    """
    trace = result.trace
    whole, of_q = np.diff(trace.objective, prepend=np.nan), trace.q_after - trace.q_before
    return whole, of_q, whole - of_q
