"""A start from which an ordinary run climbs to the best optimum that a search can find."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from em_core import checks
from em_core.analysis.starts.ends import close_enough
from em_core.engine.acceleration import squarem_step
from em_core.engine.fit import conclude
from em_core.engine.given import given_starts, require_enough_rows
from em_core.engine.loop import Rules, begin, em_step, iterate
from em_core.engine.optima import Optimum
from em_core.engine.result import Result
from em_core.engine.search import search
from em_core.errors import InputError
from em_core.families.params import Params
from em_core.kernels.steps import DEGENERATE
from em_core.latent.model import Model
from em_core.models.estimation import Estimation
from em_core.models.fitted import Fitted
from em_core.models.preparation import prepare_as_given
from em_core.progress import Progress, portion, reporting

PULLS = (0.0, 0.5, 0.9)


@dataclass(frozen=True, eq=False)
class BestStart:
    """`run` from `start`, under the rules that were given, reaches `fit`, whose components are in the same order."""

    start: Params
    fit: Result


def best_start(
    model: Model,
    data: Any,
    seed: int = 0,
    eps1: float = 1e-4,
    eps2: float = 1e-6,
    max_iter: int = 1000,
    weights: Any = None,
    sequences: Any = None,
    accelerate: bool = False,
    progress: Progress | None = None,
) -> BestStart:
    """Search as `fit` does, and check the winner's start with a plain run.

    The search is accelerated, and may explore on a sample, so a run from its start can end elsewhere. The start is
    then pulled toward the optimum until the run gets there, at worst all the way.
    """
    rules, random = Rules.checked(eps1, eps2, max_iter), checks.random_numbers(seed)
    with reporting(progress) as report:
        problem = prepare_as_given(model, data, weights, sequences)
        require_enough_rows(problem)
        candidates = search(problem, random, portion(report, 0.0, 0.7))
        if not candidates.admissible.any():
            raise InputError(
                f"Every start ended with a {model.noun} on a few rows or on one repeated value. Try a smaller K"
                f"{'' if model.prior else ', or MAP'}."
            )
        fit = conclude(candidates, [], portion(report, 0.7, 0.8, "converging"))
        checking = portion(report, 0.8, 1.0, "checking the start")
        return BestStart(_reaching(problem, fit.optima[0], rules, accelerate, random, checking, or_better=True), fit)


def start_toward(
    optimum: Optimum,
    model: Model,
    data: Any,
    eps1: float = 1e-4,
    eps2: float = 1e-6,
    max_iter: int = 1000,
    weights: Any = None,
    sequences: Any = None,
    accelerate: bool = False,
    progress: Progress | None = None,
) -> Params:
    """A start from which `run`, under these rules, reaches one of the optima that a search met."""
    with reporting(progress) as report:
        problem, rules = prepare_as_given(model, data, weights, sequences), Rules.checked(eps1, eps2, max_iter)
        return _reaching(problem, optimum, rules, accelerate, checks.random_numbers(0), report)


def _reaching(
    problem: Estimation,
    optimum: Optimum,
    rules: Rules,
    accelerate: bool,
    random: np.random.Generator,
    report: Progress,
    or_better: bool = False,
) -> Params:
    near = close_enough(problem.observations.total_weight)
    first, last = given_starts(problem, [optimum.start], random)[0], problem.vector_of(optimum.params)
    for attempt, pull in enumerate(PULLS):
        report(attempt / len(PULLS), "")
        start = problem.read(first + pull * (last - first))
        state = begin(problem, given_starts(problem, [start], random))
        ended = iterate(problem, state, rules, squarem_step if accelerate else em_step, lambda *_: report(0, ""))
        short = optimum.objective - problem.objectives(*ended.state)[0]
        arrived = ended.statuses[0] < DEGENERATE and (short if or_better else abs(short)) <= near
        if arrived and problem.is_admissible(*ended.state)[0]:
            return start
    return optimum.params


def stands_for_groups(fitted: Fitted, data: Any, weights: Any = None, sequences: Any = None) -> bool:
    """Whether no component of a fit to `data` is spurious, so that its L may be compared with others."""
    problem = prepare_as_given(fitted.model, data, weights, sequences)
    return bool(problem.is_admissible(*begin(problem, problem.vector_of(fitted.params)[np.newaxis]))[0])
