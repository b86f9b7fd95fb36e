"""Basins of attraction: where EM ends as starting means sweep a grid, while the rest of the start stays the same."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import entr

from em_core import checks
from em_core.analysis.starts.ends import Ends, iterate_all, require_room
from em_core.analysis.views.projection import Projection
from em_core.engine.given import given_starts
from em_core.engine.loop import Rules
from em_core.engine.variants import schedule
from em_core.errors import InputError
from em_core.families.params import Params
from em_core.latent.model import Model
from em_core.models.preparation import prepare_as_given
from em_core.progress import Progress, reporting

MAX_SIZE = 100


@dataclass(frozen=True, eq=False)
class Sweep:
    """`size` × `size` starts at the centres of equal cells that fill `ranges`, ((left, right), (bottom, top)).

    Mean `component` of `start` moves over the `plane`. With one column it moves across, and the next mean moves up.
    Cells are numbered along each row, from the bottom left.
    """

    start: Params
    component: int
    plane: Projection
    ranges: Any
    size: int = 40

    def __post_init__(self) -> None:
        require_a_mean_to_sweep(self.start)
        checks.whole_number("The component to sweep", self.component, 0, len(self.start.means) - 1)
        checks.whole_number("The size of the grid", self.size, 2, MAX_SIZE)
        checks.finite_array("ranges of the map", self.ranges, (2, 2))

    @property
    def moving(self) -> list[int]:
        k, d = self.start.means.shape
        return [self.component] if d > 1 else [self.component, (self.component + 1) % k]

    @property
    def places(self) -> np.ndarray:
        """Each cell's centre, (size², 2)."""
        across, up = (low + (high - low) * (np.arange(self.size) + 0.5) / self.size for low, high in self.ranges)
        return np.stack(np.meshgrid(across, up), axis=-1).reshape(-1, 2)

    def means(self, cells: Any = slice(None)) -> np.ndarray:
        """The starting means of some cells, (cells, K, d)."""
        places = self.places[cells]
        means = np.tile(self.start.means, (len(places), 1, 1))
        if len(self.moving) == 2:
            means[:, self.moving, 0] = places
        else:
            means[:, self.component] = self.plane.moved(means[:, self.component], places)
        return means

    def start_at(self, cell: int) -> dict[str, Any]:
        """What `run` takes to repeat a cell's run."""
        return self.start.as_dict() | {"means": self.means([cell])[0]}


def require_a_mean_to_sweep(start: Params) -> None:
    k, d = start.means.shape
    if not d:
        raise InputError("A basin map moves a starting mean, so it needs a column that is modelled as Gaussian.")
    if d == k == 1:
        raise InputError("With one column the map moves two starting means, so K must be 2 or more.")


def basin_map(
    model: Model,
    data: Any,
    sweep: Sweep,
    eps1: float = 1e-4,
    eps2: float = 1e-6,
    max_iter: int = 1000,
    weights: Any = None,
    sequences: Any = None,
    accelerate: bool = False,
    progress: Progress | None = None,
    variants: Sequence[str] = ("plain",),
) -> Ends:
    """Run EM from every cell of the sweep, as one batch: all the cells under each of the `variants` in turn.

    A cell's number is the seed of its draws.
    """
    rules = Rules.checked(eps1, eps2, max_iter)
    with reporting(progress) as report:
        problem = prepare_as_given(model, data, weights, sequences)
        require_room(problem, len(variants) * sweep.size**2)
        vectors = np.repeat(given_starts(problem, [sweep.start], checks.random_numbers(0)), sweep.size**2, axis=0)
        problem.means(vectors)[:] = sweep.means() - problem.centres
        maps = np.tile(problem.derive(vectors), (len(variants), 1, 1))
        for starts, variant in zip(maps, variants, strict=True):
            schedule(problem, starts, variant, np.arange(len(starts)), accelerate)
        return iterate_all(problem, np.concatenate(maps), rules, accelerate, report)


def variety(ends: Ends) -> float:
    """How much a map has to show: the entropy of its basins' areas, and 0 if none leads to a sound optimum."""
    shares = np.array([optimum.count for optimum in ends.optima]) / len(ends.heading)
    return float(entr(shares).sum())
