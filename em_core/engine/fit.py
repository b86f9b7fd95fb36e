"""The best answer for one model."""

from dataclasses import replace
from typing import Any

from em_core import checks
from em_core.engine.acceleration import squarem_step
from em_core.engine.candidates import Candidates
from em_core.engine.given import require_enough_rows
from em_core.engine.loop import Rules
from em_core.engine.optima import Optimum, canonical_order
from em_core.engine.result import Result
from em_core.engine.run import follow
from em_core.engine.search import search, tolerance
from em_core.errors import InputError
from em_core.families.prior import Prior
from em_core.findings import Finding
from em_core.latent.model import Model
from em_core.models.estimation import EXACT_ROUNDS
from em_core.models.preparation import prepare
from em_core.progress import Progress, portion, reporting

WEAK_PRIOR = Prior(scale=0.1)
MOST_OPTIMA = 20
MOST_SQUAREM_STEPS = 3000


def fit(
    model: Model,
    data: Any,
    seed: int = 0,
    weights: Any = None,
    sequences: Any = None,
    progress: Progress | None = None,
    labels: Any = None,
) -> Result:
    """Search many starts, and return the best admissible optimum with the others met in `optima`.

    Components come in order of their first column's mean, except those that `labels` name. The trace holds only the
    last few steps; to see a whole climb, `run` from `optima[0].start`.
    """
    random = checks.random_numbers(seed)
    with reporting(progress) as report:
        problem = prepare(model, data, weights, sequences, labels=labels)
        require_enough_rows(problem)
        candidates, findings = search(problem, random, portion(report, 0.0, 0.9)), []
        if not (candidates.admissible.any() or model.prior):
            candidates = search(
                problem.varied(prior=WEAK_PRIOR), random, portion(report, 0.5, 0.9, "using a weak prior")
            )
            message = (
                f"Every start ended with a {model.noun} on a few rows or on one repeated value, so this fit uses "
                "a weak prior (MAP) that prevents such a collapse. A smaller K may suit the data better."
            )
            findings.append(Finding("weak_prior", message))
        if not len(candidates):
            raise InputError("Every start broke down, even with a prior. Try a smaller K or a simpler covariance.")
        return conclude(candidates, findings, portion(report, 0.9, 1.0, "converging"))


def conclude(candidates: Candidates, findings: list[Finding], report: Progress) -> Result:
    """The result of a search whose best member comes first."""
    problem, admissible = candidates.problem, candidates.admissible
    if not admissible[0]:
        message = f"A {problem.model.noun} sits on one value of a rounded column, so it may not be a real group."
        findings = [*findings, Finding("rounded_component", message)]
    candidates = candidates[admissible | ~admissible[0]][:MOST_OPTIMA]
    optima = [_optimum(candidates, member) for member in range(len(candidates))]
    problem.rounds = EXACT_ROUNDS
    vectors = problem.vector_of(optima[0].params)[None]
    result = follow(
        problem, vectors, Rules(0.0, tolerance(problem), MOST_SQUAREM_STEPS), squarem_step, report, look_ahead=False
    )
    objective = float(result.trace.objective[-1])
    optima[0] = replace(optima[0], params=result.params, log_likelihood=result.log_likelihood, objective=objective)
    if optima[0].count == 1 and problem.layout.k > 1:
        message = "The best optimum was found only once, so a better one may exist. Try another seed to check."
        findings = [*findings, Finding("found_once", message)]
    return replace(result, findings=(*result.findings, *findings), optima=tuple(optima))


def _optimum(candidates: Candidates, member: int) -> Optimum:
    problem, (vector, statistics) = candidates.problem, candidates.state.take(member)
    order = canonical_order(params := problem.read(vector), problem.observations.known)
    return Optimum(
        log_likelihood=problem.log_likelihood_at(vector, statistics),
        objective=float(problem.objectives(vector, statistics)),
        count=int(candidates.counts[member]),
        params=params.reordered(order),
        start=problem.read(candidates.starts[member]).reordered(order),
    )
