"""What a caller may give as a start."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from em_core.engine.starts import START_METHODS, Starter, first_m_step
from em_core.errors import InputError
from em_core.families.params import Params
from em_core.kernels.layout import Floats, faults
from em_core.models.estimation import Estimation


def starting_vector(problem: Estimation, start: Any, random: np.random.Generator) -> Floats:
    """A batch of one, from a method's name, parameters or labels."""
    if isinstance(start, str):
        return drawn_starts(problem, start, 1, random)
    if isinstance(start, Mapping | Params):
        return given_starts(problem, [start], random)
    return _from_labels(problem, start)


def drawn_starts(problem: Estimation, method: str, count: int, random: np.random.Generator) -> Floats:
    name = method.lower().replace("-", "").replace(" ", "_")
    if name not in START_METHODS:
        raise InputError(f"The start must be one of {', '.join(START_METHODS)}; or labels; or a dict of parameters.")
    require_enough_rows(problem)
    starter = Starter(problem, random)
    at_once = max(1, 2**20 // starter.n)
    vectors = np.concatenate(
        [START_METHODS[name](starter, min(at_once, count - at)) for at in range(0, count, at_once)]
    )
    if (singular := faults(vectors) > 0).any():  # fewer rows than columns, say: the run will show the collapse
        vectors[singular] = starter.around_rows(starter.random_rows(singular.sum()))
    return vectors


def given_starts(
    problem: Estimation, starts: Iterable[Mapping[str, Any] | Params], random: np.random.Generator
) -> Floats:
    """What is left out is as in a start from random points: equal weights, and a share of the data's variances."""
    if problem.layout.d:
        require_enough_rows(problem)
    given = [start.as_dict() if isinstance(start, Params) else start for start in starts]
    vectors = problem.blank_vectors(len(given))
    emissions = {parameter.name for parameter, _, _ in problem.emitting}
    if problem.univariate or any(
        not emissions <= {name for name in start if start[name] is not None} for start in given
    ):
        starter = Starter(problem, random)
        vectors[:] = starter.around_rows(starter.best_spread_rows(1))
    for start, vector in zip(given, vectors, strict=True):
        try:
            problem.write({name: value for name, value in start.items() if value is not None}, vector)
        except InputError as error:  # a start for every column no longer fits once one is left out
            left_out = [str(finding) for finding in problem.findings if finding.kind.endswith("_column")]
            raise InputError(" ".join([str(error), *left_out])) from None
    if (
        problem.model.independent_rows
        and not (positive := problem.mixing.of(vectors)[:, 0, : problem.layout.k] > 0).all()
    ):
        raise InputError(
            f"Component {positive.all(axis=0).argmin() + 1} starts with a weight of 0, which EM never leaves."
        )
    vectors = problem.project(vectors)
    if fault := faults(vectors).max():
        raise InputError(f"The covariance of {problem.model.noun} {fault:.0f} is too near singular to start from.")
    return vectors


def _from_labels(problem: Estimation, start: Any) -> Floats:
    require_enough_rows(problem)
    model, labels = problem.model, np.asarray(start)
    if labels.shape != (problem.rows_passed,):
        raise InputError(f"A start from labels needs one label for each of the {problem.rows_passed:,} rows.")
    if labels.dtype.kind not in "biuf" or not np.isin(labels, np.arange(model.labels)).all():
        raise InputError(f"Starting labels must be whole numbers from 0 to {model.labels - 1}.")
    for rows in problem.rows_counted, problem.observations.source:
        labels = labels if rows is None else labels[rows]
    labels = labels.astype(np.int64)
    if not (sizes := np.bincount(labels, minlength=model.labels))[: model.k].all():
        raise InputError(
            f"No row has the starting label {sizes.argmin()}, so {model.noun} {sizes.argmin() + 1} is empty."
        )
    choices = np.eye(model.labels)
    if not sizes[-1]:  # nothing is labelled as noise, which could then never gain a row
        choices = 0.99 * choices + 0.01 * choices[-1]
    vectors = first_m_step(problem, problem.statistics_of(labels[None], choices))
    if fault := int(faults(vectors)[0]):
        raise InputError(
            f"The rows with the starting label {fault - 1} are too few or too alike to give {model.noun} {fault} "
            "a spread. Label more rows, or use a prior."
        )
    return vectors


def most_components(problem: Estimation, wanted: int) -> int:
    """`wanted`, or the number of distinct rows if that is less. A chain can tell more states apart than categories."""
    return problem.distinct_rows(wanted) if problem.layout.d or problem.model.independent_rows else wanted


def require_enough_rows(problem: Estimation) -> None:
    k, known = problem.layout.k, problem.observations.known
    if known is not None and not np.isnan(known).any() and len(empty := np.setdiff1d(np.arange(k), known)):
        raise InputError(f"Every row's label is known, and none is left for {problem.model.noun} {empty[0] + 1}.")
    if (distinct := most_components(problem, k)) < k:
        raise InputError(f"K is {k}, but the data has only {distinct} distinct rows. Choose a K of {distinct} or less.")
