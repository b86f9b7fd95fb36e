"""Quick fits of a few covariance structures for each K, whose partitions compete."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from em_core.engine.candidates import Candidates
from em_core.engine.grid import Cell, best_cells
from em_core.engine.selection import checked_structures
from em_core.engine.starts import Starter
from em_core.families.params import Params
from em_core.kernels.layout import Ints
from em_core.latent.model import Model
from em_core.models.estimation import Estimation


@dataclass(frozen=True, eq=False)
class Fit:
    cell: Cell
    params: Params
    labels: Ints
    start: Params
    sound: bool
    model: Model
    certainty: float


def quick_fits(
    problem: Estimation, k: int, codes: Sequence[str], labellings: Ints, random: np.random.Generator
) -> list[Fit]:
    structures = checked_structures(codes, problem.layout.d)
    starter = Starter(problem.varied(k=k, covariance=structures[-1].code), random)
    problem, enough = starter.problem, 1e-5 * problem.observations.total_weight
    source = problem.observations.source
    points = starter.from_labels(labellings if source is None else labellings[:, source], structures=structures)
    candidates = Candidates.of(problem, points).advanced(5, enough).leaders(1).converged(12, enough)
    fits = []
    for member in range(len(candidates)):
        point = candidates.state.vectors[member]
        structure = next(s for s in structures if s.constraints == tuple(point[:3]))
        one = candidates[[member]]
        sound = bool(candidates.admissible[member])
        one.__dict__["sound"] = np.array([True])
        start = point.copy()
        start[: problem.layout.end] = candidates.starts[member]
        shares = problem.observations.in_source_order(problem.model.responsibilities(problem, point))
        labels, model = shares[:, :k].argmax(axis=1), replace(problem.model, covariance=structure.code)
        fits.append(
            Fit(
                best_cells(one, [structure])[0],
                problem.read(point),
                labels,
                problem.read(start),
                sound,
                model,
                float(shares.max(axis=1).mean()),
            )
        )
    return fits
