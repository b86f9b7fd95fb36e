"""Many runs on the same data, from starts that the methods draw."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from em_core import checks
from em_core.analysis.starts.ends import Ends, iterate_all, require_room
from em_core.engine.given import drawn_starts
from em_core.engine.loop import Rules
from em_core.engine.starts import START_METHODS
from em_core.engine.variants import schedule
from em_core.errors import InputError
from em_core.latent.model import Model
from em_core.models.preparation import prepare_as_given
from em_core.progress import Progress, portion, reporting

MAX_STARTS = 1000
DRAWING_SHARE = 0.1


class Draw(NamedTuple):
    """`run(start=method, seed=seed)`, under the same variant, is this very run."""

    method: str
    seed: int


class MethodRecord(NamedTuple):
    """Of a method's `starts`, how many `reached` the best optimum, and their median number of iterations."""

    method: str
    starts: int
    reached: int
    iterations: float


@dataclass(frozen=True, eq=False)
class ManyStarts:
    draws: tuple[Draw, ...]
    ends: Ends

    def drawn_by(self, method: str) -> np.ndarray:
        return np.array([draw.method == method for draw in self.draws])

    def by_method(self) -> list[MethodRecord]:
        records = []
        for method in dict.fromkeys(draw.method for draw in self.draws):
            own = self.drawn_by(method)
            reached, iterations = self.ends.reached_best[own].sum(), np.median(self.ends.iterations[own])
            records.append(MethodRecord(method, int(own.sum()), int(reached), float(iterations)))
        return records

    def contrasting(self, count: int) -> list[Draw]:
        """Starts that end as differently as any do: the best optimum, then the others that most starts reach."""
        best, *others = self.ends.destinations
        others.sort(key=lambda other: (other.kind != "optimum", other.short - other.count))
        quickest_and_slowest = np.argsort(self.ends.iterations, kind="stable")[[0, -1]].tolist()
        places = [*(found.example for found in (best, *others)), *quickest_and_slowest, *range(len(self.draws))]
        return [self.draws[place] for place in list(dict.fromkeys(places))[:count]]


def many_starts(
    model: Model,
    data: Any,
    count: int = 200,
    methods: Sequence[str] = tuple(START_METHODS),
    seed: int = 0,
    eps1: float = 1e-4,
    eps2: float = 1e-6,
    max_iter: int = 1000,
    weights: Any = None,
    sequences: Any = None,
    accelerate: bool = False,
    progress: Progress | None = None,
    variant: str = "plain",
    rows: int | None = None,
) -> ManyStarts:
    """Run `count` starts as one batch. The methods take turns, and each uses the seeds `seed`, `seed` + 1, …

    With `rows`, the starts are still drawn from all the data, but climb on a sample of about that size.
    """
    rules = Rules.checked(eps1, eps2, max_iter)
    count = checks.whole_number("The number of starts", count, 1, MAX_STARTS)
    seed = checks.whole_number("The seed", seed, 0, 2**62)
    if not methods:
        raise InputError("Choose at least one method to draw the starts.")
    draws = tuple(Draw(methods[at % len(methods)], seed + at // len(methods)) for at in range(count))
    with reporting(progress) as report:
        problem = prepare_as_given(model, data, weights, sequences)
        require_room(problem, count)
        vectors = problem.blank_vectors(count)
        for at, draw in enumerate(draws):
            report(DRAWING_SHARE * at / count, "drawing the starts")
            vectors[at] = drawn_starts(problem, draw.method, 1, checks.random_numbers(draw.seed))[0]
        schedule(problem, vectors, variant, np.array([draw.seed for draw in draws]), accelerate)
        if rows is not None:
            problem = problem.subsample(rows, checks.random_numbers(seed))
        return ManyStarts(draws, iterate_all(problem, vectors, rules, accelerate, portion(report, DRAWING_SHARE, 1.0)))
