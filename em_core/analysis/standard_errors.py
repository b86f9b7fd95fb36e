"""Standard errors of any fit, from the observed information.

Nothing here knows a family. Each declared number is nudged and put back within its constraints, and what that does to
the rows' log-densities gives their scores. Those show in which directions the model can move at all, and give the
empirical information (Meilijson, 1989). The curvature of L along the same directions is the observed information.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from em_core import checks
from em_core.caching import cached_property
from em_core.errors import InputError
from em_core.families.params import Params
from em_core.kernels.layout import Floats, faults, header_and_theta
from em_core.models.estimation import Estimation
from em_core.models.fitted import Fitted
from em_core.models.preparation import problem_of
from em_core.progress import Progress, portion, reporting

NUDGE = 1e-5  # in the units of ‖Δθ‖
STEP = 0.01  # in standard errors
FLAT = 1e-5  # a singular value of the standardised scores
ON_A_BOUND = 0.1  # standard errors from the end of a domain, where the normal approximation has no meaning
ROWS_TO_SCORE = 20_000
MOST_NUMBERS = 2_000
SECONDS_FOR_CURVATURE = 3.0  # by the rough guess at a pass's cost, so that results repeat

Function = Callable[[Params], Any]


@dataclass(frozen=True, eq=False)
class StandardErrors:
    """`information` is "observed" or, where that is too costly or the fit is no maximum, "empirical".

    A parameter at the end of its range is held there. What the data leave open has a standard error of NaN.
    """

    estimates: Params
    information: str
    _steps: Params
    """(2 × directions) leading: `STEP` standard errors ahead along each principal direction, and then behind."""
    _nudges: Params
    """The same along each standardised direction of the scores, the `_flat` ones last."""
    _flat: int

    def of(self, function: Function) -> Floats:
        """The standard error of each entry of `function(params)`, by the delta method."""
        slopes = _differences(function, self._nudges) if self._flat else np.zeros(0)
        is_open = np.linalg.norm(slopes[-self._flat :], axis=0) > 1e-3 * np.linalg.norm(slopes, axis=0)
        return np.where(is_open, np.nan, np.linalg.norm(_differences(function, self._steps), axis=0) / STEP)

    def interval(self, function: Function, coverage: float = 0.95) -> tuple[Floats, Floats]:
        """Wald's interval for each entry of `function(params)`."""
        estimate, reach = np.asarray(function(self.estimates)), ndtri((1 + coverage) / 2) * self.of(function)
        return estimate - reach, estimate + reach

    @cached_property
    def params(self) -> Params:
        """Of the parameters themselves."""
        items = self.estimates.items()
        errors = self.of(lambda params: np.concatenate([array.ravel() for _, array in params.items()]))
        parts = np.split(errors, np.cumsum([array.size for _, array in items]))
        return Params((each, part.reshape(array.shape)) for (each, array), part in zip(items, parts, strict=False))

    def to_frame(self) -> pd.DataFrame:
        """A row for each number. Components count from 1, and `of` is the column, level or term."""
        rows = [
            (
                entry.parameter.label,
                None if entry.component is None else entry.component + 1,
                ", ".join(entry.where),
                float(entry.values),
                float(error.values),
            )
            for entry, error in zip(self.estimates.entries(), self.params.entries(), strict=True)
        ]
        frame = pd.DataFrame(rows, columns=["parameter", "component", "of", "estimate", "standard_error"])
        return frame.astype({"component": "Int64"})


def standard_errors(
    fitted: Fitted,
    data: Any,
    weights: Any = None,
    sequences: Any = None,
    labels: Any = None,
    progress: Progress | None = None,
) -> StandardErrors:
    """For a converged fit, and the arguments that it was made with."""
    with reporting(progress) as report:
        problem = problem_of(fitted, data, weights, sequences, labels)
        vector = problem.vector_of(fitted.params)
        nudges, scores = _scores(problem, vector, portion(report, 0.0, 0.4, "scoring the rows"))
        variances, axes = np.linalg.eigh(scores @ scores.T)
        variances, directions = variances[::-1], axes.T[::-1] @ nudges
        rank = min(int((variances > FLAT**2).sum()), problem.n_parameters)
        whitened = directions[:rank] / np.sqrt(variances[:rank, None])
        observed = _observed(problem, vector, whitened, portion(report, 0.4, 1.0, "measuring the curvature"))
    steps, nudged = (
        problem.read(_either_way(problem, vector, STEP * each))
        for each in (whitened if observed is None else observed, STEP * directions)
    )
    kind = "empirical" if observed is None else "observed"
    return StandardErrors(problem.read(vector), kind, steps, nudged, len(directions) - rank)


def _scores(problem: Estimation, vector: Floats, report: Progress) -> tuple[Floats, Floats]:
    """A change of θ for each number that can move, and the rows' scores along it, (numbers, rows), of length 1."""
    sample = problem.subsample(ROWS_TO_SCORE, checks.random_numbers(0))
    roots = np.sqrt(sample.observations.stored_weights * problem.observations.total_weight)
    roots /= np.sqrt(sample.observations.total_weight)
    theta, (nudges, scores) = header_and_theta(problem.layout, vector), ([], [])
    room = np.abs(problem.bounds - theta).min(axis=0)
    for done, nudge in enumerate(candidates := _nudges(problem, theta, room)):
        report(done / len(candidates), "")
        ahead, behind = (sample.summarise(each)[0] for each in _either_way(problem, vector, nudge[None]))
        length = np.linalg.norm(score := roots * (ahead - behind) / 2)
        if length <= 1e-13 * np.linalg.norm(roots * ahead):
            if np.isinf(room[nudge > 0]).all():  # it is free to move, and no row minds
                nudges.append(nudge / NUDGE)
                scores.append(0 * score)
        elif (ON_A_BOUND * nudge <= length * room).all():
            nudges.append(nudge / length)
            scores.append(score / length)
    if not nudges:
        raise InputError("Every parameter is at the end of its range, so none has a standard error.")
    return np.array(nudges), np.array(scores)


def _nudges(problem: Estimation, theta: Floats, room: Floats) -> Floats:
    """A small change of each number that is inside its domain. A covariance's is in scale with its variances."""
    if problem.n_parameters > MOST_NUMBERS:
        raise InputError(f"The model has {problem.n_parameters:,} parameters, too many for standard errors.")
    sizes, places, pairs = np.minimum(NUDGE / problem.norm_factors, room / 100), np.arange(len(theta)), []
    for parameter, slot in problem.slots:
        own = mirrored = slot.of(places)
        if parameter.symmetric:
            spreads = np.sqrt(slot.of(theta).diagonal(0, -2, -1))
            slot.of(sizes)[:] = NUDGE * spreads[..., None] * spreads[..., None, :]
            mirrored = own.mT
        kept = own == mirrored if problem.structure.diagonal else own <= mirrored
        pairs += [(at, other) for at, other in zip(own[kept], mirrored[kept], strict=True) if room[at] > 1e-9]
    nudges = np.zeros((len(pairs), len(theta)))
    for nudge, (at, other) in zip(nudges, pairs, strict=True):
        nudge[[at, other]] = sizes[at]
    return nudges


def _observed(problem: Estimation, vector: Floats, directions: Floats, report: Progress) -> Floats | None:
    """Combinations of the directions that each have an observed information of 1, and none in common."""
    count = len(directions)
    if count**2 * (problem.seconds_a_pass + problem.seconds_an_m_step) > SECONDS_FOR_CURVATURE:
        return None
    top, curvatures = problem.objectives(vector, problem.expect(vector[None])[0]), np.zeros((count, count))
    for at, direction in enumerate(directions):
        report((at / count) ** 2, "")
        vectors = _either_way(problem, vector, STEP / 2 * (direction + directions[: at + 1]))
        drops = np.where(faults(vectors), np.nan, top - problem.objectives(vectors, problem.expect(vectors)))
        curvatures[at, : at + 1] = drops.reshape(2, -1).sum(axis=0) / STEP**2
    # The curvature along (u + v) / 2 is (Iᵤᵤ + 2 Iᵤᵥ + Iᵥᵥ) / 4.
    information = 2 * curvatures - np.add.outer(curvatures.diagonal(), curvatures.diagonal()) / 2
    if not np.isfinite(information).all() or (principal := np.linalg.eigh(information, "L"))[0][0] <= 0:
        return None
    return principal[1].T @ directions / np.sqrt(principal[0][:, None])


def _either_way(problem: Estimation, vector: Floats, changes: Floats) -> Floats:
    """The vector with each change of θ added, and then with each taken off, put back within the constraints."""
    vectors = np.tile(vector, (2 * len(changes), 1))
    theta = header_and_theta(problem.layout, vectors)
    low, high = np.where(problem.bounds[0] < problem.bounds[1], problem.bounds, [[-np.inf], [np.inf]])
    theta[:] = np.clip(theta + np.concatenate([changes, -changes]), low, high)
    for table in problem.mixing.of(vectors), *(slot.of(vectors) for each, slot in problem.slots if each.domain.simplex):
        table /= table.sum(axis=-1, keepdims=True)
    return problem.project(vectors)


def _differences(function: Function, either_way: Params) -> Floats:
    ahead, behind = np.split(np.array([function(either_way[at]) for at in range(len(either_way.means))], float), 2)
    return (ahead - behind) / 2
