"""Quick fits of a few covariance structures for one K, whose partitions compete."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from em_core.caching import cached_property
from em_core.engine.candidates import Candidates
from em_core.engine.grid import Cell
from em_core.engine.result import bic
from em_core.engine.selection import checked_structures
from em_core.engine.starts import Starter
from em_core.families.params import Params
from em_core.kernels.layout import Floats, Ints, constraints, header_and_theta
from em_core.latent.model import Model
from em_core.models.estimation import Estimation

TOLERANCE = 1e-4  # in |ΔQ| a row
RACING_STEPS, MOST_LEAPS = 5, 12


@dataclass(frozen=True, eq=False)
class Fit:
    """It is `sound` if no component is spurious. `certainty` is the mean probability of a row's own label."""

    problem: Estimation
    cell: Cell
    params: Params
    first_vector: Floats
    labels: Ints
    certainty: float
    sound: bool

    @property
    def model(self) -> Model:
        return replace(self.problem.model, covariance=self.cell.structure.code)

    @cached_property
    def start(self) -> Params:
        return self.problem.read(self.first_vector)


def quick_fits(
    problem: Estimation, k: int, codes: Sequence[str], labellings: Ints, random: np.random.Generator
) -> list[Fit]:
    """For each structure, the fit from the labelling that leads after a few steps, unless all of them collapse."""
    structures = checked_structures(codes, problem.layout.d)
    starter = Starter(problem.varied(k=k, covariance=structures[-1].code), random)
    problem, observations = starter.problem, starter.problem.observations
    enough, source = TOLERANCE * observations.n, observations.source
    vectors = starter.from_labels(labellings if source is None else labellings[:, source], structures=structures)
    candidates = Candidates.of(problem, vectors).advanced(RACING_STEPS, enough).leaders(1).converged(MOST_LEAPS, enough)
    fits = []
    for vector, statistics, start, sound in zip(
        *candidates.state, candidates.starts, candidates.admissible, strict=True
    ):
        structure = next(each for each in structures if each.constraints == tuple(constraints(vector)))
        chances = observations.in_source_order(problem.responsibilities(vector))
        certainties, params, first = chances.max(axis=1), problem.read(vector), vector.copy()
        header_and_theta(problem.layout, first)[:] = start
        log_likelihood, count = float(problem.log_likelihoods(statistics)), problem.count_parameters(structure)
        criterion, uncertainty = bic(log_likelihood, count, observations.n), -float(np.log(certainties).sum())
        cell = Cell(k, structure, count, params, log_likelihood, criterion, criterion, uncertainty)
        fits.append(Fit(problem, cell, params, first, chances[:, :k].argmax(axis=1), certainties.mean(), bool(sound)))
    return fits
