"""A field of starts that climb together, thinned as they go so that the effort goes to the promising ones."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from em_core.caching import cached_property
from em_core.engine.acceleration import leap
from em_core.engine.few_values import unearned_gains
from em_core.engine.loop import Rules, State, Step, begin, climb, em_step
from em_core.engine.optima import group_ends
from em_core.engine.soundness import is_sound
from em_core.kernels.layout import FAULT, LEAP_LIMIT, Flags, Floats, Ints
from em_core.kernels.steps import DEGENERATE, RUNNING
from em_core.models.estimation import Estimation

RACING_ROUNDS = 2  # of an M-step that iterates: the next EM step carries on where it left off


@dataclass(frozen=True, eq=False)
class Field:
    """Members compete with those of the same covariance structure.

    `starts` holds the θ that each began from, `counts` how many starts each stands for, and `settled` whether it has
    converged. `guarded` lists the columns whose own shape earns no merit.
    """

    problem: Estimation
    state: State
    starts: Floats
    counts: Ints
    settled: Flags
    guarded: Sequence[int] = ()

    @classmethod
    def of(cls, problem: Estimation, points: Floats, guarded: Sequence[int] = ()) -> "Field":
        points = points[points[:, FAULT] == 0]
        problem.rounds, count = RACING_ROUNDS, len(points)
        state = begin(problem, points) if count else State(points, np.zeros((0, problem.layout.statistics_size)))
        starts = points[:, : problem.layout.end].copy()
        return cls(problem, state, starts, np.ones(count, np.int64), np.zeros(count, bool), guarded)

    def __len__(self) -> int:
        return len(self.counts)

    def __getitem__(self, chosen: Any) -> "Field":
        members = self.state.take(chosen), self.starts[chosen], self.counts[chosen], self.settled[chosen]
        return Field(self.problem, *members, self.guarded)

    def __add__(self, other: "Field") -> "Field":
        ours, theirs = ((*field.state, field.starts, field.counts, field.settled) for field in (self, other))
        both: list[Any] = [np.concatenate(pair) for pair in zip(ours, theirs, strict=True)]
        points, statistics, starts, counts, settled = both
        return Field(self.problem, State(points, statistics), starts, counts, settled, self.guarded)

    @property
    def structures(self) -> Floats:
        """A number for each member that is the same where the structure is."""
        return self.state.points[:, :LEAP_LIMIT] @ np.array([9.0, 3.0, 1.0])

    @cached_property
    def merits(self) -> Floats:
        objectives = self.problem.objectives(*self.state)
        if not self.guarded:
            return objectives
        return objectives - unearned_gains(self.problem, self.state, list(self.guarded)).sum(axis=1)

    @property
    def earned(self) -> Floats:
        """Each member's L, without any log-prior, less what it gains by following a guarded column."""
        return self.merits - self.problem.objectives(*self.state) + self.problem.log_likelihoods(self.state.statistics)

    @cached_property
    def sound(self) -> Flags:
        return is_sound(self.problem, self.state)

    def advanced(self, steps: int, tolerance: float, step: Step = em_step) -> "Field":
        """After `steps` more steps, or fewer once |ΔQ| < tolerance. Members that collapse leave."""
        running = np.flatnonzero(~self.settled)
        if not len(running):
            return self
        ended = climb(self.problem, self.state.take(running), Rules(0.0, tolerance, steps), step)
        state, settled, alive = State(*map(np.copy, self.state)), self.settled.copy(), np.ones(len(self), bool)
        state.put(running, ended.state)
        settled[running], alive[running] = ended.verdicts != RUNNING, ended.verdicts < DEGENERATE
        return replace(self, state=state, settled=settled)[alive]

    def converged(self, leaps: int, tolerance: float) -> "Field":
        return self.advanced(leaps, tolerance, leap)

    def unsettled(self) -> "Field":
        """The same members, ready to go on to a tighter tolerance."""
        return replace(self, settled=np.zeros(len(self), bool))

    def leaders(self, count: int, and_settled: bool = False) -> "Field":
        """The best `count` of each structure, sound ones first. Settled ones cost nothing more, and may stay too."""
        structures = self.structures
        order = np.lexsort((-self.merits, ~self.sound, structures))
        structures, exempt = structures[order], self.settled[order] & and_settled
        places: Ints = np.cumsum(~exempt) - ~exempt
        places -= places[np.searchsorted(structures, structures)]
        return self[order[(places < count) | exempt]]

    def distinct(self) -> "Field":
        """One member for each optimum, best first, counting all that reached it. For a field of one structure."""
        ranked = self.leaders(len(self))
        groups = group_ends(self.problem, ranked.state)
        firsts = np.sort(np.unique(groups, return_index=True)[1])
        return replace(ranked[firsts], counts=np.bincount(groups, ranked.counts).astype(np.int64)[groups[firsts]])

    def moved_to(self, problem: Estimation, points: Floats) -> "Field":
        """The same members, at `points`, on other rows."""
        alive = points[:, FAULT] == 0
        return replace(Field.of(problem, points, self.guarded), starts=self.starts[alive], counts=self.counts[alive])
