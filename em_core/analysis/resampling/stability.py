"""How well each component keeps its rows when the model is fitted again to resamples."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from em_core import checks
from em_core.analysis.resampling.refitting import refit_resamples
from em_core.models.fitted import Fitted
from em_core.models.preparation import problem_of
from em_core.progress import Progress, reporting

ROWS_TO_COMPARE = 5000
STEPS = ((0.85, "stable"), (0.75, "fairly stable"), (0.6, "doubtful"), (-np.inf, "unstable"))


@dataclass(frozen=True, eq=False)
class Stability:
    """`agreements`, (resamples, parts), holds Jaccard's index: rows in the part both times over rows in it either time.

    In `failed` more resamples, a component collapsed.
    """

    parts: tuple[tuple[int, ...], ...]
    agreements: np.ndarray
    failed: int

    @property
    def means(self) -> np.ndarray:
        return self.agreements.mean(axis=0)

    @property
    def words(self) -> tuple[str, ...]:
        return tuple(next(word for least, word in STEPS if mean >= least) for mean in self.means)


def stability(
    fitted: Fitted,
    data: Any,
    groups: Sequence[Sequence[int]] = (),
    draws: int = 100,
    seed: int = 0,
    weights: Any = None,
    sequences: Any = None,
    progress: Progress | None = None,
) -> Stability:
    """Of each component, and then of those `groups` that have several. Each refit starts from `fitted`."""
    k = fitted.model.k
    joined = [tuple(checks.whole_number("A component", each, 0, k - 1) for each in g) for g in groups if len(g) > 1]
    parts = (*((component,) for component in range(k)), *joined)
    members = np.array([[label in part for part in parts] for label in range(fitted.model.labels)], float)
    with reporting(progress) as report:
        refits = refit_resamples(fitted, data, draws, seed, weights, sequences, progress=report)
        whole = problem_of(fitted, data, weights, sequences)
        vector = whole.vector_of(fitted.params)
        problem = whole.subsample(ROWS_TO_COMPARE, checks.random_numbers(seed), vector)
        counts, before = problem.observations.stored_weights, members[problem.decode(vector)]
        agreements = np.empty((len(refits.params.means), len(parts)))
        for draw in range(len(agreements)):
            after = members[problem.decode(problem.vector_of(refits.params[draw]))]
            agreements[draw] = counts @ (before * after) / (counts @ np.maximum(before, after) + 1e-300)
    return Stability(parts, agreements, refits.failed)
