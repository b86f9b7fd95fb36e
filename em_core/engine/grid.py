"""Fitting every cell of a grid of K and covariance structures.

The structures of one K climb as one batch. They start from fresh labellings, from the best fits of the K before with
one component added, and then from each other's answers.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from em_core.engine.candidates import RACING_ROUNDS, Candidates
from em_core.engine.few_values import few_valued_columns
from em_core.engine.given import most_components
from em_core.engine.optima import canonical_order
from em_core.engine.proposals import Partition, varied_labels
from em_core.engine.result import bic
from em_core.engine.run import uncertainty
from em_core.engine.search import exploring_rows, varied, widened
from em_core.engine.starts import Starter
from em_core.families.params import Params
from em_core.families.structures import Structure
from em_core.kernels.layout import Ints, constraints
from em_core.models.estimation import Estimation
from em_core.progress import Progress

FRESH_STARTS = 5
FALLEN_BEHIND = "more parameters than rows, and far behind at a smaller K"
PARENTS, CHILDREN_EACH = 2, 2
WIDE = 25  # columns; with more, a full covariance is costly to fit
OUT_OF_REACH = 50.0  # in BIC: a cell this far behind the leader is not worth converging closely


@dataclass(frozen=True, eq=False)
class Cell:
    """The best admissible fit found for one K and structure. Where there is none, `params` is None and `note` says why.

    `score` is what cells are ranked by: BIC, with no credit for the shape of a few-valued column.
    """

    k: int
    structure: Structure
    n_parameters: int
    params: Params | None = None
    log_likelihood: float = np.nan
    bic: float = np.nan
    score: float = np.inf
    uncertainty: float = np.nan
    note: str = ""


def fit_cells(
    whole: Estimation, ks: Sequence[int], structures: Sequence[Structure], random: np.random.Generator, report: Progress
) -> Iterator[list[Cell]]:
    """The cells of each K in turn. `whole` is the problem for any K, under the costliest structure."""
    sample = whole.subsample(exploring_rows(max(ks), whole.layout.d), random, _one_component(whole))
    guarded, most = few_valued_columns(whole), most_components(whole, max(ks))
    parents: list[Partition] = []
    leader, racing = np.inf, list(structures)
    for at, k in enumerate(ks):
        report(sum(ks[:at]) / sum(ks), f"K = {k}")
        starter = Starter(sample.varied(k=k), random, sample.observations.n)
        problem = starter.problem.whole or starter.problem
        if k > most:
            yield [_empty(problem, structure, "more components than distinct rows") for structure in structures]
            continue
        candidates, parents = _explore(starter, racing, parents if k - 1 in ks else [], guarded)
        candidates = widened(candidates, starter, problem).unsettled().converged(2, loose_tolerance(problem))
        scores = _scores(candidates, racing)
        leader = min(leader, scores[candidates.admissible].min(initial=np.inf))
        near = scores < leader + OUT_OF_REACH + 1e-3 * problem.observations.total_weight
        candidates = candidates[~near] + candidates[near].converged(40, loose_tolerance(problem))
        cells = best_cells(candidates, racing)
        leader = min(leader, *(cell.score for cell in cells))
        dropped = [_empty(problem, each, FALLEN_BEHIND) for each in structures if each not in racing]
        yield sorted(cells + dropped, key=lambda cell: structures.index(cell.structure))
        racing = [cell.structure for cell in cells if not _is_hopeless(cell, problem, leader)] or racing[:1]


def _is_hopeless(cell: Cell, problem: Estimation, leader: float) -> bool:
    """Whether its structure is not worth trying with more components."""
    costly = problem.layout.d > WIDE and not cell.structure.diagonal
    return costly and cell.n_parameters > problem.observations.total_weight and cell.score > leader + OUT_OF_REACH


def loose_tolerance(problem: Estimation) -> float:
    return 1e-6 * problem.observations.total_weight


def _one_component(whole: Estimation) -> np.ndarray:
    """A vector by which the outlying rows are known."""
    return whole.derive(whole.neutral[None].copy())[0]


def _explore(
    starter: Starter, structures: Sequence[Structure], parents: list[Partition], guarded: list[int]
) -> tuple[Candidates, list[Partition]]:
    """The best member of each structure, and the partitions of the best of those."""
    enough, starter.problem.rounds = loose_tolerance(starter.problem), RACING_ROUNDS

    def candidates_from(labels: Ints) -> Candidates:
        vectors = starter.from_labels(labels, structures=structures)
        return Candidates.of(starter.problem, varied(starter, vectors), guarded)

    # With few structures there is time for more starts in each.
    fresh = 1 if starter.k == 1 else FRESH_STARTS * max(1, 8 // len(structures))
    children = [parent.grown(CHILDREN_EACH * max(1, 4 // len(structures))) for parent in parents]
    candidates = candidates_from(np.concatenate([varied_labels(starter, fresh), *children]))
    candidates = (
        candidates.advanced(4, enough).leaders(max(fresh // 3, 2)).converged(3, enough).leaders(1 + fresh // 10)
    )
    if starter.k > 1 and len(structures) > 1 and (partitions := _best_partitions(starter, candidates, structures)):
        candidates += candidates_from(np.array([partition.labels for partition in partitions])).converged(2, enough)
    candidates = candidates.leaders(1 + fresh // 10).converged(10, enough).leaders(1)
    return candidates, _best_partitions(starter, candidates, structures)


def _best_partitions(starter: Starter, candidates: Candidates, structures: Sequence[Structure]) -> list[Partition]:
    """Of the best member and the next best that divides the rows otherwise."""
    sizes = (
        np.sort(candidates.problem.counts(candidates.state.statistics), axis=1)
        / candidates.problem.observations.total_weight
    )
    chosen: list[int] = []
    for member in np.lexsort((_scores(candidates, structures), ~candidates.admissible)):
        if len(chosen) < PARENTS and all(np.abs(sizes[member] - sizes[other]).sum() > 0.05 for other in chosen):
            chosen.append(member)
    return [Partition(starter, *candidates.state.take(member)) for member in chosen]


def _scores(candidates: Candidates, structures: Sequence[Structure]) -> np.ndarray:
    problem = candidates.problem
    counts = {structure.constraints: problem.count_parameters(structure) for structure in structures}
    parameters = np.array([counts[tuple(header)] for header in constraints(candidates.state.vectors).tolist()])
    # BIC takes the likelihood, not the posterior, at a MAP estimate too.
    return -2 * candidates.earned + parameters * np.log(problem.observations.total_weight)


def best_cells(candidates: Candidates, structures: Sequence[Structure]) -> list[Cell]:
    """For each structure, the cell of the first candidate that has it."""
    problem, scores, cells = candidates.problem, _scores(candidates, structures), []
    headers = [tuple(header) for header in constraints(candidates.state.vectors).tolist()]
    for structure in structures:
        if structure.constraints not in headers:
            cells.append(_empty(problem, structure, "every start collapsed"))
            continue
        member = headers.index(structure.constraints)
        if not candidates.admissible[member]:
            cells.append(_empty(problem, structure, "a component on a few rows or on one rounded value"))
            continue
        vector, statistics = candidates.state.take(member)
        log_likelihood, count = float(problem.log_likelihoods(statistics)), problem.count_parameters(structure)
        criteria = bic(log_likelihood, count, problem.observations.total_weight), float(scores[member])
        fitted = (
            (params := problem.read(vector)).reordered(canonical_order(params, problem.observations.known)),
            log_likelihood,
            *criteria,
            uncertainty(problem, vector),
        )
        cells.append(Cell(problem.layout.k, structure, count, *fitted))
    return cells


def _empty(problem: Estimation, structure: Structure, note: str) -> Cell:
    return Cell(problem.layout.k, structure, problem.count_parameters(structure), note=note)
