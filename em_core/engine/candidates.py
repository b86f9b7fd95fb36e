"""Starts that iterate together, thinned as they go so that the effort goes to the promising ones."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from em_core.caching import cached_property
from em_core.engine.acceleration import squarem_step
from em_core.engine.few_values import unearned_gains
from em_core.engine.loop import Rules, State, Step, begin, em_step, iterate
from em_core.engine.optima import group_ends
from em_core.kernels.layout import Flags, Floats, Ints, constraints, faults, header_and_theta
from em_core.kernels.steps import DEGENERATE, RUNNING
from em_core.models.estimation import Estimation

RACING_ROUNDS = 2  # of an M-step that iterates: the next EM step carries on where it left off


@dataclass(frozen=True, eq=False)
class Candidates:
    """Members compete with those of the same covariance structure.

    `starts` holds the θ that each began from, `counts` how many starts each stands for, and `settled` whether it has
    converged. `guarded` lists the columns whose own shape earns no credit.
    """

    problem: Estimation
    state: State
    starts: Floats
    counts: Ints
    settled: Flags
    guarded: Sequence[int] = ()

    @classmethod
    def of(cls, problem: Estimation, vectors: Floats, guarded: Sequence[int] = ()) -> "Candidates":
        vectors = vectors[faults(vectors) == 0]
        problem.rounds, count = RACING_ROUNDS, len(vectors)
        state = begin(problem, vectors) if count else State(vectors, np.zeros((0, problem.layout.statistics_size)))
        starts = header_and_theta(problem.layout, vectors).copy()
        return cls(problem, state, starts, np.ones(count, np.int64), np.zeros(count, bool), guarded)

    def __len__(self) -> int:
        return len(self.counts)

    def __getitem__(self, chosen: Any) -> "Candidates":
        members = self.state.take(chosen), self.starts[chosen], self.counts[chosen], self.settled[chosen]
        return Candidates(self.problem, *members, self.guarded)

    def __add__(self, other: "Candidates") -> "Candidates":
        ours, theirs = (
            (*candidates.state, candidates.starts, candidates.counts, candidates.settled)
            for candidates in (self, other)
        )
        both: list[Any] = [np.concatenate(pair) for pair in zip(ours, theirs, strict=True)]
        vectors, statistics, starts, counts, settled = both
        return Candidates(self.problem, State(vectors, statistics), starts, counts, settled, self.guarded)

    @property
    def structures(self) -> Floats:
        """A number for each member that is the same where the structure is."""
        return constraints(self.state.vectors) @ np.array([9.0, 3.0, 1.0])

    @cached_property
    def adjusted_objectives(self) -> Floats:
        objectives = self.problem.objectives(*self.state)
        if not self.guarded:
            return objectives
        return objectives - unearned_gains(self.problem, self.state, list(self.guarded)).sum(axis=1)

    @property
    def earned(self) -> Floats:
        """Each member's L, without any log-prior, less what it gains by following a guarded column."""
        return (
            self.adjusted_objectives
            - self.problem.objectives(*self.state)
            + self.problem.log_likelihoods(self.state.statistics)
        )

    @cached_property
    def admissible(self) -> Flags:
        return self.problem.is_admissible(*self.state)

    def advanced(self, steps: int, tolerance: float, step: Step = em_step) -> "Candidates":
        """After `steps` more steps, or fewer once |ΔQ| < tolerance. Members that collapse leave."""
        running = np.flatnonzero(~self.settled)
        if not len(running):
            return self
        ended = iterate(self.problem, self.state.take(running), Rules(0.0, tolerance, steps), step)
        state, settled, alive = State(*map(np.copy, self.state)), self.settled.copy(), np.ones(len(self), bool)
        state.put(running, ended.state)
        settled[running], alive[running] = ended.statuses != RUNNING, ended.statuses < DEGENERATE
        return replace(self, state=state, settled=settled)[alive]

    def converged(self, steps: int, tolerance: float) -> "Candidates":
        return self.advanced(steps, tolerance, squarem_step)

    def unsettled(self) -> "Candidates":
        """The same members, ready to go on to a tighter tolerance."""
        return replace(self, settled=np.zeros(len(self), bool))

    def leaders(self, count: int, and_settled: bool = False) -> "Candidates":
        """The best `count` of each structure, admissible ones first. Settled ones cost nothing, and may stay too."""
        structures = self.structures
        order = np.lexsort((-self.adjusted_objectives, ~self.admissible, structures))
        structures, exempt = structures[order], self.settled[order] & and_settled
        places: Ints = np.cumsum(~exempt) - ~exempt
        places -= places[np.searchsorted(structures, structures)]
        return self[order[(places < count) | exempt]]

    def distinct(self) -> "Candidates":
        """One member for each optimum, best first, counting all that reached it. For candidates of one structure."""
        ranked = self.leaders(len(self))
        groups = group_ends(self.problem, ranked.state)
        firsts = np.sort(np.unique(groups, return_index=True)[1])
        return replace(ranked[firsts], counts=np.bincount(groups, ranked.counts).astype(np.int64)[groups[firsts]])

    def moved_to(self, problem: Estimation, vectors: Floats) -> "Candidates":
        """The same members, at `vectors`, on other rows."""
        alive = faults(vectors) == 0
        return replace(
            Candidates.of(problem, vectors, self.guarded), starts=self.starts[alive], counts=self.counts[alive]
        )
