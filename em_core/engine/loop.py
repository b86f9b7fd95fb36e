"""The EM loop, for a batch of starts. A single run is a batch of one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from em_core import checks
from em_core.kernels.layout import Floats, Ints, faults
from em_core.kernels.steps import DEGENERATE, RUNNING, check_convergence
from em_core.limits import MAX_ITERATIONS
from em_core.models.estimation import Estimation

STOP_REASONS = ("max_iter", "eps1", "eps2", "degenerate", "decreased")
"""By status. A start that is still running at the end has met the cap."""


class State(NamedTuple):
    """Vectors, and the statistics of their E-steps."""

    vectors: Floats
    statistics: Floats

    def take(self, chosen: Any) -> "State":
        return State(self.vectors[chosen], self.statistics[chosen])

    def put(self, places: Any, other: "State") -> None:
        self.vectors[places], self.statistics[places] = other


@dataclass(frozen=True)
class Rules:
    """Stop when ‖Δθ‖ < eps1 or |ΔQ| < eps2, or after max_iter steps."""

    eps1: float
    eps2: float
    max_iter: int

    @classmethod
    def checked(cls, eps1: Any, eps2: Any, max_iter: Any) -> "Rules":
        cap = checks.whole_number("The iteration cap", max_iter, 0, MAX_ITERATIONS)
        return cls(checks.number_from("ε₁", eps1, 0), checks.number_from("ε₂", eps2, 0), cap)


class Outcome(NamedTuple):
    """Where each start ended: its last admissible state, its status, its steps, and 1 + any collapsed component."""

    state: State
    statuses: Ints
    iterations: Ints
    faults: Ints


Step = Callable[[Estimation, State], State]
Watch = Callable[[int, Ints, State], None]
"""Takes the iteration, which starts have just made an admissible step, and their new state."""


def begin(problem: Estimation, vectors: Floats) -> State:
    return State(vectors, problem.expect(vectors))


def em_step(problem: Estimation, state: State) -> State:
    vectors = problem.maximise(*state)
    return State(vectors, problem.expect(vectors))


def iterate(
    problem: Estimation, state: State, rules: Rules, step: Step = em_step, watch: Watch | None = None
) -> Outcome:
    """Step every start until a rule stops it."""
    count = len(state.vectors)
    ended = Outcome(State(*map(np.copy, state)), *np.zeros((3, count), np.int64))
    running, statuses = np.arange(count), np.zeros(count, np.int64)
    for iteration in range(1, rules.max_iter + 1):
        state, previous = step(problem, state), state
        if not check_convergence(
            *previous, *state, problem.norm_factors, rules.eps1, rules.eps2, problem.rounding, statuses
        ):
            if watch:
                watch(iteration, running, state)
            continue
        broken, stopped = statuses >= DEGENERATE, statuses != RUNNING
        ended.faults[running] = faults(state.vectors)
        if broken.any():
            state.put(broken, previous.take(broken))
        if watch and not broken.all():
            watch(iteration, running[~broken], state.take(~broken))
        ended.state.put(running[stopped], state.take(stopped))
        ended.statuses[running], ended.iterations[running] = statuses, iteration - broken
        state, running, statuses = state.take(~stopped), running[~stopped], statuses[~stopped]
        if not len(running):
            break
    ended.state.put(running, state)
    ended.iterations[running] = rules.max_iter
    return ended
