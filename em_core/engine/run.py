"""One run of EM from one start."""

from dataclasses import replace
from typing import Any

import numpy as np

from em_core import checks
from em_core.engine.diagnosis import diagnose
from em_core.engine.given import starting_vector
from em_core.engine.loop import STOP_REASONS, Rules, State, Step, begin, iterate
from em_core.engine.result import Result
from em_core.engine.trace import Recorder
from em_core.engine.variants import as_plain, schedule, step_for
from em_core.errors import InputError
from em_core.findings import Finding
from em_core.kernels.layout import Floats, Ints
from em_core.latent.model import Model
from em_core.limits import MAX_TRACE_BYTES
from em_core.models.estimation import Estimation
from em_core.models.preparation import prepare_as_given
from em_core.progress import Progress, reporting


def run(
    model: Model,
    data: Any,
    start: Any = "kmeans++",
    eps1: float = 1e-4,
    eps2: float = 1e-6,
    max_iter: int = 1000,
    seed: int = 0,
    fixed: Any = None,
    weights: Any = None,
    sequences: Any = None,
    accelerate: bool = False,
    progress: Progress | None = None,
    labels: Any = None,
    variant: str = "plain",
) -> Result:
    """Run textbook EM, keeping every iteration, until ‖Δθ‖ < eps1 or |ΔQ| < eps2. A threshold of 0 is off.

    `start` is a method's name, a label for each row, or parameters (a dict or `Params`). `fixed` names the parameters
    that keep their starting values, or maps each name to a flag a component. `accelerate` makes each iteration a
    SQUAREM step. `labels` has each row's known component, from 0, or −1. `variant` is a key of `VARIANTS`.
    """
    rules, random = Rules.checked(eps1, eps2, max_iter), checks.random_numbers(seed)
    with reporting(progress) as report:
        problem = prepare_as_given(model, data, weights, sequences, labels)
        vectors = starting_vector(problem, start, random)
        n_fixed = 0 if fixed is None else problem.fix(fixed)
        schedule(problem, vectors, variant, seed, accelerate)
        result = follow(problem, vectors, rules, step_for(vectors, accelerate), report, look_ahead=True)
    return replace(result, n_parameters=result.n_parameters - n_fixed, variant=variant)


def follow(
    problem: Estimation, vectors: Floats, rules: Rules, step: Step, report: Progress, look_ahead: bool
) -> Result:
    """Iterate from a batch of one, and record the way."""
    state, recorder = begin(problem, vectors), Recorder(problem)
    if not np.isfinite(problem.objectives(*state)[0]):
        raise InputError("The start is too far from the data, or too narrow, for its likelihood to be computed.")
    recorder.add(state)
    cap = min(rules.max_iter, MAX_TRACE_BYTES // (8 * problem.layout.end))

    def watch(iteration: int, _: Ints, state: State) -> None:
        recorder.add(state)
        report(max(iteration / cap, iteration / (iteration + 50)), f"iteration {iteration}")

    ended = iterate(problem, state, replace(rules, max_iter=cap), step, watch)
    trace, (vector, statistics) = recorder.trace(), as_plain(problem, ended.state).take(0)
    findings = [*problem.findings, *diagnose(problem, ended, trace, look_ahead)]
    findings += problem.model.findings(problem, problem.mixing.of(statistics), problem.n_parameters)
    if ended.iterations[0] == cap < rules.max_iter:
        message = f"A model this large can keep only {cap:,} iterations. To go on, start a run from these parameters."
        findings.append(Finding("trace_full", message))
    n_rows = problem.observations.total_weight
    return Result(
        model=problem.model,
        schema=problem.schema,
        params=trace.params[-1],
        log_likelihood=float(trace.log_likelihood[-1]),
        n_parameters=problem.n_parameters,
        n_rows=int(n_rows) if n_rows.is_integer() else n_rows,
        sizes=tuple(problem.counts(statistics).tolist()),
        uncertainty=uncertainty(problem, vector),
        stop_reason=STOP_REASONS[ended.statuses[0]],
        trace=trace,
        findings=tuple(findings),
    )


def uncertainty(problem: Estimation, vector: Floats) -> float:
    logs = np.log(problem.model.certainties(problem, vector))
    return -float((logs if problem.observations.weights is None else logs * problem.observations.stored_weights).sum())
