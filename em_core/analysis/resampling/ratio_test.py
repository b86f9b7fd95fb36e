"""The parametric bootstrap likelihood-ratio test of K components against K + 1 (McLachlan, 1987)."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from em_core import checks
from em_core.analysis.resampling.refitting import MOST_DRAWS
from em_core.data.facts import Facts, column_facts
from em_core.engine.candidates import Candidates
from em_core.engine.few_values import few_valued_columns
from em_core.engine.proposals import Partition, varied_labels
from em_core.engine.search import exploring_rows, varied, widened
from em_core.engine.starts import Starter
from em_core.errors import InputError
from em_core.families.observations import Observations
from em_core.families.params import Params
from em_core.models.estimation import Estimation
from em_core.models.fitted import Fitted
from em_core.models.preparation import problem_of
from em_core.progress import Progress, reporting

LEVEL = 0.05
FRESH_STARTS, SPLITS, FINALISTS = 5, 5, 3
TOLERANCE, MOST_SQUAREM_STEPS = 2e-3, 40
SOFTENING = 1e-3


@dataclass(frozen=True, eq=False)
class RatioTest:
    """`statistic` is 2 (L with k + 1 − L with k), and `simulated` holds the same on data drawn from the fit with k."""

    k: int
    statistic: float
    simulated: np.ndarray

    @property
    def p_value(self) -> float:
        return float((1 + (self.simulated >= self.statistic).sum()) / (1 + len(self.simulated)))

    def __str__(self) -> str:
        reached = int((self.simulated >= self.statistic).sum())
        finding = (
            f"K = {self.k + 1} fits better than K = {self.k} by more than chance explains"
            if self.p_value <= LEVEL
            else f"No evidence that K = {self.k + 1} fits better than K = {self.k}"
        )
        return (
            f"{finding} (p = {self.p_value:.2g}). One more component raises 2L by {self.statistic:,.1f}, and by as "
            f"much in {reached:,} of {len(self.simulated):,} data sets drawn from the fit with K = {self.k}."
        )


def likelihood_ratio_test(
    fitted: Fitted, data: Any, draws: int = 99, seed: int = 0, weights: Any = None, progress: Progress | None = None
) -> RatioTest:
    """Test a mixture against one with another component and the same structure, on the data it was fitted to.

    The real and the simulated data get the same light search, so a missed optimum favours neither.
    """
    draws, random = checks.whole_number("The number of draws", draws, 1, MOST_DRAWS), checks.random_numbers(seed)
    if not fitted.model.independent_rows:
        raise InputError("The likelihood-ratio test is for mixtures only.")
    if fitted.schema.inputs or fitted.schema.known:
        raise InputError("The likelihood-ratio test draws new rows, which have no inputs, covariates or known labels.")
    with reporting(progress) as report:
        problem = problem_of(fitted, data, weights, None)
        guarded = few_valued_columns(problem)
        statistic, simulated = _statistic(problem, fitted.params, guarded, random), np.empty(draws)
        for draw in range(draws):
            report(draw / draws, f"data set {draw + 1} of {draws}")
            simulated[draw] = _statistic(_simulate(problem, fitted, random), fitted.params, guarded, random)
    return RatioTest(fitted.model.k, statistic, simulated)


def _statistic(problem: Estimation, params: Params, guarded: list[int], random: np.random.Generator) -> float:
    """It is 0 where no sound fit with one more component does better."""
    k, rows = problem.layout.k, exploring_rows(problem.layout.k + 1, problem.layout.d)
    larger = problem.varied(k=k + 1)
    starter = Starter(larger, random, rows)
    parent = Starter(starter.problem.varied(k=k), random, starter.n)
    start = Candidates.of(parent.problem, parent.softened(problem.vector_of(params)[None], SOFTENING))
    null = Candidates.of(problem, start.state.vectors, guarded).converged(MOST_SQUAREM_STEPS, TOLERANCE)
    if not len(null):
        return 0.0
    labels = np.concatenate(
        [varied_labels(starter, FRESH_STARTS), Partition(parent, *start.state.take(0)).grown(SPLITS)]
    )
    candidates = Candidates.of(starter.problem, varied(starter, starter.from_labels(labels)), guarded)
    candidates = candidates.advanced(6, TOLERANCE).leaders(FINALISTS).converged(5, TOLERANCE).leaders(1)
    candidates = widened(candidates, starter, larger).converged(MOST_SQUAREM_STEPS, TOLERANCE)
    return max(2 * float(candidates.earned[0] - null.earned[0]), 0.0) if candidates.admissible.any() else 0.0


def _simulate(problem: Estimation, fitted: Fitted, random: np.random.Generator) -> Estimation:
    """Rows from the fit, with the data's rounding and gaps. Past some thousands, their number hardly matters."""
    observations, schema = problem.observations, problem.schema
    n = max(min(round(observations.total_weight), exploring_rows(problem.layout.k + 1, problem.layout.d)), 2)
    columns = schema.encode(schema.find(fitted.sample(n, int(random.integers(2**32)))))
    weights = None if observations.weights is None else observations.stored_weights / observations.total_weight
    like = random.choice(observations.n, n, p=weights) if any(f.has_gaps for f in problem.facts.values()) else None
    facts = {}
    for name, fact in problem.facts.items():
        if name in schema.gaussian:
            columns[name] = _rounded(columns[name], fact)
        if like is not None and fact.has_gaps:
            columns[name] = np.where(np.isnan(observations.stored(name)[like]), np.nan, columns[name])
        drawn = None if schema.families[name].discrete else column_facts(name, columns[name], None)
        facts[name] = drawn if drawn and drawn.low < drawn.high else fact
    return Estimation(problem.model, Observations(schema, columns), facts)


def _rounded(values: np.ndarray, fact: Facts) -> np.ndarray:
    """To the step of most of the column's values, if they have one."""
    order = np.argsort(fact.recording_steps)
    step = fact.recording_steps[order[np.searchsorted(np.cumsum(fact.counts[order]), fact.counts.sum() / 2)]]
    return fact.centre + np.round((values - fact.centre) / step) * step if step else values
