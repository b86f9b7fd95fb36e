"""Where each of a batch of starts ends, and the optimum that it was heading for."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from em_core.engine.acceleration import squarem_step
from em_core.engine.diagnosis import identical_components
from em_core.engine.loop import Rules, State, Watch, begin, iterate
from em_core.engine.optima import group_ends
from em_core.engine.search import tolerance
from em_core.engine.variants import as_plain, is_hard, step_for, with_likelihoods
from em_core.errors import InputError
from em_core.kernels.layout import Flags, Floats, Ints
from em_core.kernels.steps import DEGENERATE, RUNNING
from em_core.models.estimation import Estimation
from em_core.models.fitted import Fitted
from em_core.progress import Progress

KINDS = ("optimum", "saddle", "spurious", "collapse")
MOST_BYTES = 2**27
SECONDS_AN_ITERATION = 0.03  # of a part of the batch, by the rough guess at a pass's cost
MOST_SQUAREM_STEPS = 400
CURVE_ITERATIONS = np.unique(np.concatenate([np.arange(40), np.geomspace(40, 100_000, 160).round().astype(np.int64)]))


@dataclass(frozen=True, eq=False)
class Destination:
    """Where `count` starts lead. `short` of them were stopped on the way, and `example` is a typical one's place.

    `kind` is "optimum"; "saddle", where components are identical; "spurious", which is high only by chance or
    rounding; or "collapse", which gathers all the collapses and has the example's last sound parameters.
    """

    kind: str
    fitted: Fitted
    log_likelihood: float
    objective: float
    count: int
    short: int
    example: int


@dataclass(frozen=True, eq=False)
class Ends:
    """`destinations` lists the sound optima from the best down, then the other kinds. Arrays have one entry a start.

    `heading` indexes `destinations`, and `short` flags the runs that their rules stopped well below theirs.
    `objectives` is what climbs (L, plus any log-prior) where each run stopped. `curves`, (starts, len(`marks`)), has
    it at the iterations in `marks`, and holds its last value once a run has stopped.
    """

    destinations: tuple[Destination, ...]
    heading: Ints
    short: Flags
    iterations: Ints
    objectives: Floats
    marks: Ints
    curves: Floats

    @property
    def optima(self) -> list[Destination]:
        return [destination for destination in self.destinations if destination.kind == "optimum"]

    @property
    def reached_best(self) -> Flags:
        return (self.heading == 0) & ~self.short & bool(self.optima)


def close_enough(rows: float) -> float:
    """How far below an optimum a run may stop, and still be said to have reached it."""
    return 0.05 + 1e-5 * rows


def require_room(problem: Estimation, count: int) -> None:
    if count > (most := MOST_BYTES // (8 * problem.layout.vector_size)):
        raise InputError(
            f"A model this large has room for {most:,} starts at once, not {count:,}. Use fewer starts, columns or "
            "components."
        )


def iterate_all(problem: Estimation, vectors: Floats, rules: Rules, accelerate: bool, report: Progress) -> Ends:
    """Run every start as `run` would, then follow each on to convergence to see which of them end alike.

    Hard EM settles beside an optimum of L, and counts as reaching the one that plain EM goes on to.
    """
    count = len(vectors)
    marks = CURVE_ITERATIONS[: np.searchsorted(CURVE_ITERATIONS, rules.max_iter) + 1]
    curves, columns = np.full((count, len(marks)), np.nan), {int(mark): at for at, mark in enumerate(marks)}
    limits = State(np.empty_like(vectors), np.empty((count, problem.layout.statistics_size)))
    iterations, objectives, broken = np.zeros(count, np.int64), np.empty(count), np.zeros(count, bool)
    settled = is_hard(vectors)

    def watcher(part: Ints, share: Callable[[float], float], stage: str, records: bool) -> Watch:
        def watch(iteration: int, running: Ints, state: State) -> None:
            if records and iteration in columns:
                curves[part[running], columns[iteration]] = problem.objectives(*with_likelihoods(problem, state))
            report(share((1 - len(running) / len(part) + iteration / (iteration + 30)) / 2), stage)

        return watch

    def finish(part: Ints) -> None:
        def share(done: float) -> float:
            return (part[0] + done * len(part)) / count

        state = begin(problem, vectors[part])
        curves[part, 0] = problem.objectives(*with_likelihoods(problem, state))
        watch = watcher(part, lambda done: share(0.85 * done), f"climbing from {count:,} starts", True)
        ended = iterate(problem, state, rules, step_for(state.vectors, accelerate), watch)
        limits.put(part, as_plain(problem, ended.state))
        iterations[part], objectives[part] = ended.iterations, problem.objectives(*limits.take(part))
        broken[part] = ended.statuses >= DEGENERATE
        settled[part] &= ended.statuses != RUNNING
        if len(alive := part[~broken[part]]):
            watch = watcher(alive, lambda done: share(0.85 + 0.15 * done), "seeing where they lead", False)
            further = iterate(
                problem, limits.take(alive), Rules(0.0, tolerance(problem), MOST_SQUAREM_STEPS), squarem_step, watch
            )
            limits.put(alive, further.state)
            broken[alive] = further.statuses >= DEGENERATE

    at_once = max(int(SECONDS_AN_ITERATION / (problem.seconds_a_pass + problem.seconds_an_m_step)), 2)
    for first in range(0, count, at_once):
        finish(np.arange(first, min(first + at_once, count)))

    short = problem.objectives(*limits) - objectives > close_enough(problem.observations.total_weight)
    short &= ~(broken | settled)
    heading, destinations = _destinations(problem, limits, broken, short, iterations)
    kept = np.searchsorted(marks, iterations.max()) + 1
    curves = np.where(marks >= iterations[:, None], objectives[:, None], curves)[:, :kept]
    return Ends(destinations, heading, short, iterations, objectives, marks[:kept], curves)


def _destinations(
    problem: Estimation, limits: State, broken: Flags, short: Flags, iterations: Ints
) -> tuple[Ints, tuple[Destination, ...]]:
    heights, groups = problem.objectives(*limits), np.full(len(broken), -1)
    groups[~broken] = group_ends(problem, limits.take(~broken))
    found = []
    for group in np.unique(groups):
        members = np.flatnonzero(groups == group)
        arrived = members if short[members].all() else members[~short[members]]
        example = int(arrived[np.argsort(iterations[arrived], kind="stable")[len(arrived) // 2]])
        top = example if group < 0 else members[heights[members].argmax()]
        destination = Destination(
            kind="collapse" if group < 0 else _kind(problem, limits.take([top])),
            fitted=Fitted(problem.model, problem.schema, problem.read(limits.vectors[example])),
            log_likelihood=problem.log_likelihood_at(*limits.take(top)),
            objective=float(heights[top]),
            count=len(members),
            short=int(short[members].sum()),
            example=example,
        )
        found.append((destination, members))
    found.sort(key=lambda pair: KINDS.index(pair[0].kind))
    for place, (_, members) in enumerate(found):
        groups[members] = place
    return groups, tuple(destination for destination, _ in found)


def _kind(problem: Estimation, end: State) -> str:
    if identical_components(problem, end.vectors[0]):
        return "saddle"
    return "optimum" if problem.is_admissible(*end)[0] else "spurious"
