"""How often a model with known labels gives the right one to a row that it has not seen."""

from typing import Any

import numpy as np

from em_core import checks
from em_core.analysis.resampling.refitting import MOST_SQUAREM_STEPS, TOLERANCE
from em_core.engine.candidates import Candidates
from em_core.engine.fit import WEAK_PRIOR
from em_core.errors import InputError
from em_core.families.observations import Observations
from em_core.models.fitted import Fitted
from em_core.models.preparation import problem_of
from em_core.progress import Progress, reporting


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

    Refits start from `fitted`, which the first M-step forgets if every row is labelled.
    """
    folds, random = checks.whole_number("The number of folds", folds, 2, 1000), checks.random_numbers(seed)
    if not (fitted.schema.known and fitted.model.independent_rows):
        raise InputError("Cross-validation needs a mixture that was given known labels.")
    with reporting(progress) as report:
        problem = problem_of(fitted, data, weights, None, labels)
        whole, start = problem.observations, problem.vector_of(fitted.params)[None]
        known, counts = (each[whole.slots] for each in (np.asarray(whole.known), whole.stored_weights))
        shuffled = random.permutation(np.flatnonzero(~np.isnan(known)))
        by_class, right = shuffled[np.argsort(known[shuffled], kind="stable")], 0.0
        for fold in range(min(folds, len(by_class))):
            report(fold / folds, f"fold {fold + 1} of {folds}")
            held = by_class[fold::folds]
            kept = np.delete(np.arange(whole.n), held)
            training = problem.on(whole.part(kept, counts[kept]))
            refit = Candidates.of(training, start.copy()).converged(MOST_SQUAREM_STEPS, TOLERANCE)
            if not len(refit):  # a small class collapsed
                training = training.varied(prior=WEAK_PRIOR)
                refit = Candidates.of(training, training.derive(start.copy())).converged(MOST_SQUAREM_STEPS, TOLERANCE)
            cells = whole.part(held).columns
            del cells[fitted.schema.known.column]
            unseen = problem.on(Observations(whole.schema, cells))
            for vector in refit.state.vectors:
                right += counts[held] @ (unseen.observations.in_source_order(unseen.decode(vector)) == known[held])
    return float(right / counts[by_class].sum())
