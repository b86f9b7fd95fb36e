"""The search for the best optimum of one model: race varied starts, rearrange the winner, and finish on all rows."""

from collections.abc import Sequence

import numpy as np

from em_core.engine.candidates import Candidates
from em_core.engine.proposals import Partition, varied_labels
from em_core.engine.starts import Starter
from em_core.families.params import Params
from em_core.kernels.layout import Floats
from em_core.models.estimation import Estimation
from em_core.progress import Progress, portion

MOST_STARTS, FEWEST_STARTS = 600, 12
HALVING_SCHEDULE = ((10, 3), (20, 4), (40, 5))  # iterations, then one in how many go on
PASSES_A_START = 25  # what the schedule comes to
SECONDS_TO_RACE = 0.3  # by the rough guess at a pass's cost, never by the clock, so that results repeat
MOST_BYTES = 2**26  # of a batch's vectors, or of its labels
WIDENING_SOFTENS = 0.01  # a sample may lack an outcome that the whole has


def tolerance(problem: Estimation) -> float:
    """The |ΔQ| at which an optimum is reached. Even at a rate of 0.9999, L is then within 0.01 of its limit."""
    return max(1e-7, 1e-11 * problem.observations.total_weight)


def exploring_rows(k: int, d: int) -> int:
    return max(1500, k * max(150, 12 * d))


def search(
    problem: Estimation,
    random: np.random.Generator,
    report: Progress,
    guarded: Sequence[int] = (),
    known: Params | None = None,
    effort: float = 1.0,
) -> Candidates:
    """The distinct optima found, converged on all rows, the best admissible one first. Empty if every start collapses.

    A fit that is `known` already joins the others at the end. `effort` is a factor on the number of starts.
    """
    rows = exploring_rows(problem.layout.k, problem.layout.d)
    starter = Starter(problem, random, rows)
    seconds = SECONDS_TO_RACE + 10 * problem.seconds_a_pass
    count = max(int(effort * _affordable(starter.problem, seconds)), 2)
    candidates = _race(starter, _varied_starts(starter, count), guarded, portion(report, 0.0, 0.5, "racing starts"))
    candidates = _rearrange(starter, candidates, seconds / 4, portion(report, 0.5, 0.7, "rearranging the best"))
    if starter.problem is not problem and len(candidates):
        report(0.7, "trying more rows")
        wider = Starter(problem.subsample(8 * rows, random, candidates.state.vectors[0]), random, 8 * rows)
        candidates = (
            widened(candidates.leaders(4), starter, wider.problem).converged(100, 100 * tolerance(problem)).distinct()
        )
        candidates = _rearrange(wider, candidates, seconds / 4, portion(report, 0.75, 0.85, "trying more rows"))
        if wider.problem is not problem and len(candidates):
            candidates = candidates[candidates.adjusted_objectives > candidates.adjusted_objectives[0] - 20].leaders(2)
        starter, candidates = wider, candidates.unsettled()
    report(0.85, "finishing on all rows")
    candidates = widened(candidates, starter, problem)
    if known is not None:
        candidates += Candidates.of(problem, problem.vector_of(known)[None], guarded)
    return candidates.converged(300, tolerance(problem)).distinct()


def widened(candidates: Candidates, starter: Starter, problem: Estimation) -> Candidates:
    """Candidates from the starter's rows, on more of them."""
    if problem is candidates.problem:
        return candidates
    return candidates.moved_to(problem, starter.softened(candidates.state.vectors.copy(), WIDENING_SOFTENS))


def _affordable(problem: Estimation, seconds: float) -> int:
    by_time = seconds / (PASSES_A_START * (problem.seconds_a_pass + problem.seconds_an_m_step))
    return max(int(min(max(by_time, FEWEST_STARTS), MOST_STARTS, MOST_BYTES / (8 * problem.layout.vector_size))), 2)


def _varied_starts(starter: Starter, count: int) -> Floats:
    count, at_once = 1 if starter.k == 1 else count, max(MOST_BYTES // (32 * starter.n), 12)
    batches = (varied_labels(starter, min(at_once, count - first)) for first in range(0, count, at_once))
    vectors = np.concatenate([starter.from_labels(labels) for labels in batches])
    return varied(starter, vectors)


def varied(starter: Starter, vectors: Floats) -> Floats:
    """Add what labels cannot vary: transitions, and the discrete parameters that random labels leave all alike."""
    problem = starter.problem
    if problem.model.independent_rows and problem.layout.d:
        return vectors
    problem.model.perturb_mixing(problem.mixing.of(vectors), starter.random)
    for parameter, family, site in problem.emitting:
        if family.discrete and not problem.layout.d:
            stored = site.slots[parameter.name].of(vectors[1::2])
            stored[:] = parameter.linked(parameter.perturbed(parameter.unlinked(stored), starter.random))
    return problem.derive(vectors)


def _race(
    starter: Starter,
    vectors: Floats,
    guarded: Sequence[int],
    report: Progress,
) -> Candidates:
    candidates, places, enough = (
        Candidates.of(starter.problem, vectors, guarded),
        len(vectors),
        tolerance(starter.problem),
    )
    for stage, (iterations, one_in) in enumerate(HALVING_SCHEDULE):
        report(stage / (len(HALVING_SCHEDULE) + 1), "")
        places = max(places // one_in, 3)
        candidates = candidates.advanced(iterations, enough).leaders(places, and_settled=True)
    report(len(HALVING_SCHEDULE) / (len(HALVING_SCHEDULE) + 1), "")
    return candidates.converged(300, enough).distinct()


def _rearrange(starter: Starter, candidates: Candidates, seconds: float, report: Progress) -> Candidates:
    """Move one component at a time while that helps. With many components, no fresh start places them all well."""
    count = min(_affordable(starter.problem, seconds), 8 * starter.k)
    for attempt in range(starter.k if starter.k > 1 and len(candidates) else 0):
        report(attempt / starter.k, "")
        labels = Partition(starter, *candidates.state.take(0)).rearranged(count)
        moved = Candidates.of(starter.problem, starter.from_labels(labels), candidates.guarded)
        moved = moved.advanced(4, 0.0).leaders(max(count // 4, 2)).converged(6, tolerance(starter.problem)).leaders(2)
        bar = candidates.adjusted_objectives[0] + 0.01 if candidates.admissible[0] else -np.inf
        moved = moved[moved.adjusted_objectives > bar - 2].converged(300, tolerance(starter.problem))
        if not len(moved := moved[moved.admissible & (moved.adjusted_objectives > bar)]):
            break
        candidates = (candidates + moved).distinct()
    return candidates
