"""Choosing the best cell of a grid, after giving the leaders the full search."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from em_core import checks
from em_core.engine.candidates import Candidates
from em_core.engine.few_values import few_valued_columns
from em_core.engine.fit import conclude
from em_core.engine.grid import Cell, best_cells, fit_cells
from em_core.engine.result import Result, aic
from em_core.engine.search import search
from em_core.errors import InputError
from em_core.families.structures import Structure, structure_named, structures_for
from em_core.findings import Finding
from em_core.limits import MAX_K
from em_core.models.estimation import Estimation
from em_core.progress import Progress, portion

MOST_LEADERS = 5
CHALLENGERS_EFFORT = 0.12  # of the starts that the best cell gets


def checked_ks(k: Any) -> list[int]:
    listed = [k] if isinstance(k, Integral) or not isinstance(k, Iterable) else k
    if not (ks := sorted({checks.whole_number("K", each, 1, MAX_K) for each in listed})):
        raise InputError("Give at least one K to try.")
    return ks


def checked_structures(covariance: Any, d: int) -> list[Structure]:
    if covariance is None:
        return structures_for(d)
    names = [covariance] if isinstance(covariance, str) or not isinstance(covariance, Iterable) else covariance
    wanted = {structure_named(name, d) for name in names}
    if not wanted:
        raise InputError("Give at least one covariance structure to try.")
    return [structure for structure in structures_for(d) if structure in wanted]


def choose(
    problem: Estimation,
    ks: Sequence[int],
    structures: Sequence[Structure],
    random: np.random.Generator,
    report: Progress,
    watch: Callable[[pd.DataFrame], None] | None,
) -> tuple[Result, list[Cell]]:
    """The best fit and every cell. `watch` is shown the table as it grows."""
    cells: list[Cell] = []
    whole = problem.varied(covariance=structures[-1].code)
    for row in fit_cells(whole, ks, structures, random, portion(report, 0.0, 0.75)):
        cells += row
        if watch:
            watch(table_of(cells))

    searched: dict[int, Candidates] = {}
    while (at := _next_leader(cells, searched)) is not None:
        cell, done = cells[at], 0.75 + 0.2 * len(searched) / (len(searched) + 2)
        leader = problem.varied(k=cell.k, covariance=cell.structure.code)
        stage = portion(report, done, done + 0.03, f"searching K = {cell.k}, {cell.structure.code} in full")
        effort = 1.0 if at == _ranking(cells)[0] else CHALLENGERS_EFFORT
        searched[at] = search(leader, random, stage, few_valued_columns(leader), cell.params, effort)
        cells[at] = best_cells(searched[at], [cell.structure])[0]
    at = _ranking(cells)[0]
    if cells[at].params is None:
        raise InputError(f"No K and structure tried gives a sound fit ({cells[at].note}). Try a smaller K, or a prior.")
    best = conclude(searched[at], _findings(problem, cells, cells[at]), portion(report, 0.95, 1.0, "converging"))
    exact = {name: getattr(best, name) for name in ("params", "log_likelihood", "bic", "uncertainty")}
    cells[at] = replace(cells[at], **exact, score=cells[at].score + best.bic - cells[at].bic)
    return best, cells


def _ranking(cells: Sequence[Cell]) -> list[int]:
    """Best first. Of cells that are the same model, as all full structures are at K = 1, the simplest name wins."""
    return sorted(range(len(cells)), key=lambda at: (round(cells[at].score, 3), at))


def _next_leader(cells: Sequence[Cell], searched: dict[int, Candidates]) -> int | None:
    ranking = [at for at in _ranking(cells) if cells[at].params is not None]
    if ranking and ranking[0] not in searched:
        return ranking[0]
    near = [at for at in ranking if cells[at].k > 1 and _hope(cells[at]) < cells[ranking[0]].score]
    return next((at for at in near if at not in searched), None) if len(searched) < MOST_LEADERS else None


def _hope(cell: Cell) -> float:
    """The score that a fuller search may well reach: the more parameters, the further apart the optima."""
    return cell.score - 4 - 0.5 * cell.n_parameters


def _findings(problem: Estimation, cells: Sequence[Cell], best: Cell) -> list[Finding]:
    findings, ks = [], {cell.k for cell in cells}
    if best.k == max(ks) and len(ks) > 1:
        findings.append(
            Finding("largest_k", f"The best K, {best.k}, is the largest tried, so a larger one may be better.")
        )
    for j in few_valued_columns(problem) if any(cell.bic < best.bic - 0.01 for cell in cells) else ():
        name, count = problem.schema.gaussian[j], len(problem.gaussian_facts[j].grid)
        message = (
            f"Column “{name}” takes only {count} values, a shape that no Gaussian fits. Fits whose BIC is lower only "
            "because they follow those values were passed over."
        )
        findings.append(Finding("few_values", message, name))
    return findings


def table_of(cells: Sequence[Cell]) -> pd.DataFrame:
    """One row a cell, best first. A cell with a `note` could not win, and the note says why."""
    ranked = [cells[at] for at in _ranking(cells)]
    guarded = "its BIC is lower only by following a few-valued column"
    return pd.DataFrame(
        {
            "k": [cell.k for cell in ranked],
            "covariance": [cell.structure.code for cell in ranked],
            "log_likelihood": [cell.log_likelihood for cell in ranked],
            "n_parameters": [cell.n_parameters for cell in ranked],
            "bic": [cell.bic for cell in ranked],
            "aic": [aic(cell.log_likelihood, cell.n_parameters) for cell in ranked],
            "icl": [cell.bic + 2 * cell.uncertainty for cell in ranked],
            "guarded_bic": [np.nan if cell.params is None else cell.score for cell in ranked],
            "note": [guarded if cell.bic < ranked[0].bic - 0.01 else cell.note for cell in ranked],
        }
    )
