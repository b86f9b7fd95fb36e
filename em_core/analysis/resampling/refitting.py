"""The bootstrap: fitting again, from a fit's own parameters, to rows drawn with replacement."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from em_core import checks
from em_core.engine.candidates import Candidates
from em_core.engine.starts import Starter
from em_core.errors import InputError
from em_core.families.observations import Observations
from em_core.families.params import Params
from em_core.kernels.layout import Floats, Ints
from em_core.models.fitted import Fitted
from em_core.models.preparation import problem_of
from em_core.progress import Progress, reporting

MOST_DRAWS = 10_000
FEWEST_SQUAREM_STEPS, MOST_SQUAREM_STEPS = 6, 100
HEAVY_OVERLAP = 0.25  # of a component's rows, that belong to others
TOLERANCE = 1e-5  # in |ΔQ|; where components overlap, refits that stop sooner give too narrow intervals
SOFTENING = 1e-3  # EM never leaves a probability of 0

Part = tuple[Ints, Floats | None, Ints | None]
"""The arguments of `Observations.part`."""


@dataclass(frozen=True, eq=False)
class Refits:
    """`params` has a leading axis of resamples, without the `failed` ones, in which a component collapsed.

    Where resamples are smaller than the data, their spread times `narrowing` is that of resamples of full size.
    """

    params: Params
    failed: int
    narrowing: float
    resamples: list[tuple[Ints, Floats | None]]
    """For each, its rows of the data, and how many times each was drawn."""


def refit_resamples(
    fitted: Fitted,
    data: Any,
    draws: int = 200,
    seed: int = 0,
    weights: Any = None,
    sequences: Any = None,
    most_rows: int = 20_000,
    progress: Progress | None = None,
) -> Refits:
    """Refit `fitted` to `draws` resamples of the data that it came from. Components keep their numbers."""
    draws, random = checks.whole_number("The number of resamples", draws, 1, MOST_DRAWS), checks.random_numbers(seed)
    with reporting(progress) as report:
        problem = problem_of(fitted, data, weights, sequences)
        observations = problem.observations
        start = Starter(problem, random).softened(problem.vector_of(fitted.params)[None], SOFTENING)
        steps = _steps_to_settle(problem.responsibilities(start[0]))
        resample = _rows if problem.model.independent_rows else _stretches
        size = round(observations.total_weight) if observations.n <= most_rows else most_rows
        rows = np.arange(problem.rows_passed) if problem.rows_counted is None else problem.rows_counted
        rows, vectors, resamples = rows if observations.rows is None else rows[observations.rows], [], []
        for draw in range(draws):
            report(draw / draws, f"resample {draw + 1} of {draws}")
            positions, counts, bounds = resample(observations, max(size, 1), random)
            candidates = Candidates.of(problem.on(observations.part(positions, counts, bounds)), start.copy())
            for vector in candidates.converged(steps, TOLERANCE).state.vectors:
                vectors.append(vector)
                resamples.append((rows[positions], counts))
    if not vectors:
        raise InputError(f"A {problem.model.noun} collapsed in every resample. Try a smaller K, or a prior.")
    narrowing = (size / observations.total_weight) ** 0.5
    return Refits(problem.read(np.array(vectors)), draws - len(vectors), narrowing, resamples)


def _steps_to_settle(responsibilities: Floats) -> int:
    """EM is slow where components overlap. Elsewhere, later steps only move a parameter toward the end of its range."""
    sizes = responsibilities.sum(axis=0) + 1e-300
    overlap = ((responsibilities * (1 - responsibilities)).sum(axis=0) / sizes).max()
    return round(np.interp(overlap, [0, HEAVY_OVERLAP], [FEWEST_SQUAREM_STEPS, MOST_SQUAREM_STEPS]))


def _rows(observations: Observations, size: int, random: np.random.Generator) -> Part:
    weights, n = observations.weights, observations.n
    if size < n:
        drawn = random.choice(n, size, p=None if weights is None else weights / weights.sum())
        positions, counts = np.unique(drawn, return_counts=True)
        return positions, counts.astype(float), None
    counts = random.multinomial(size, np.full(n, 1 / n) if weights is None else weights / weights.sum())
    return np.flatnonzero(counts), counts[counts > 0].astype(float), None


def _stretches(observations: Observations, size: int, random: np.random.Generator) -> Part:
    """Steps depend on their neighbours, so they are drawn in stretches of about √n, around a circle."""
    length = int(np.ceil(observations.n**0.5))
    firsts = random.integers(observations.n, size=-(-size // length))
    steps = (firsts[:, None] + np.arange(length)).ravel()[:size] % observations.n
    begins = np.isin(steps, observations.bounds) | (np.arange(size) % length == 0)
    return steps, None, np.append(np.flatnonzero(begins), size)
