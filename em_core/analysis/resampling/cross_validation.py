"""How often a model with known labels gives the right one to a row that it has not seen."""

from typing import Any

import numpy as np

from em_core import checks
from em_core.engine.candidates import Candidates
from em_core.engine.fit import WEAK_PRIOR
from em_core.engine.starts import Starter
from em_core.errors import InputError
from em_core.families.observations import Observations
from em_core.kernels.layout import Floats
from em_core.models.estimation import Estimation
from em_core.models.fitted import Fitted
from em_core.models.preparation import problem_of
from em_core.progress import Progress, reporting

MOST_STEPS, TOLERANCE = 4, 1e-4  # of SQUAREM, and in |ΔQ| a row


def cross_validated_accuracy(
    fitted: Fitted,
    data: Any,
    weights: Any = None,
    labels: Any = None,
    folds: int = 10,
    seed: int = 0,
    progress: Progress | None = None,
) -> float:
    """The share of labelled rows that a refit without their fold places right. Each class is spread over the folds.

    A refit starts from labels: the known ones, and for the other rows those that `fitted` gives.
    """
    folds, random = checks.whole_number("The number of folds", folds, 2, 1000), checks.random_numbers(seed)
    if not (fitted.schema.known and fitted.model.independent_rows):
        raise InputError("Cross-validation needs a mixture that was given known labels.")
    with reporting(progress) as report:
        problem = problem_of(fitted, data, weights, None, labels)
        whole, vector = problem.observations, problem.vector_of(fitted.params)
        known, counts = (each[whole.slots] for each in (np.asarray(whole.known), whole.stored_weights))
        shuffled = random.permutation(np.flatnonzero(~np.isnan(known)))
        by_class, right = shuffled[np.argsort(known[shuffled], kind="stable")], 0.0
        for fold in range(min(folds, len(by_class))):
            report(fold / folds, f"fold {fold + 1} of {folds}")
            held = by_class[fold::folds]
            kept = np.delete(np.arange(whole.n), held)
            training = problem.on(whole.part(kept, counts[kept]))
            # Without a prior, a small class may collapse.
            refit = _refit(training, vector, random) or _refit(training.varied(prior=WEAK_PRIOR), vector, random)
            cells = whole.part(held).columns
            del cells[fitted.schema.known.column]
            unseen = problem.on(Observations(whole.schema, cells))
            for own in refit.state.vectors:
                right += counts[held] @ (unseen.observations.in_source_order(unseen.decode(own)) == known[held])
    return float(right / counts[by_class].sum())


def _refit(problem: Estimation, vector: Floats, random: np.random.Generator) -> Candidates:
    n, labels = problem.observations.n, np.minimum(problem.decode(vector), problem.layout.k - 1)
    return Candidates.of(problem, Starter(problem, random, n).from_labels(labels[None])).converged(
        MOST_STEPS, TOLERANCE * n
    )
