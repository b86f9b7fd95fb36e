"""Choosing K and the covariance structure."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from em_core import checks
from em_core.analysis.choosing.verdict import Verdict, judge
from em_core.display import notebook_html
from em_core.engine.grid import Cell
from em_core.engine.result import Result
from em_core.engine.selection import checked_ks, checked_structures, choose, table_of
from em_core.errors import InputError
from em_core.families.prior import Prior, Variational
from em_core.latent.mixture import Mixture
from em_core.latent.model import Model
from em_core.models.fitted import Fitted
from em_core.models.preparation import prepare
from em_core.progress import Progress, reporting
from em_core.wording import counted


@dataclass(frozen=True, eq=False, repr=False)
class Choice:
    """`table` has a row for each K and structure, best first. Lower criteria are better."""

    best: Result
    table: pd.DataFrame
    verdict: Verdict
    cells: tuple[Cell, ...]

    def fitted(self, k: int, covariance: str) -> Fitted:
        """The fit behind a row of the table, with its components in order of their first means, as the best's are."""
        for cell in self.cells:
            if (cell.k, cell.structure.code) == (k, covariance) and cell.params is not None:
                return Fitted(replace(self.best.model, k=k, covariance=covariance), self.best.schema, cell.params)
        raise InputError(f"There is no sound fit with K = {k} and covariance {covariance}.")

    def __repr__(self) -> str:
        return f"Choice({self.verdict.headline!r}, best={self.best!r}, {counted(len(self.table), 'fit')})"

    def _repr_html_(self) -> str:
        """The best fit of each K."""
        return notebook_html(self.verdict, self.table.drop_duplicates("k").set_index("k"), self.best.findings)


def select(
    data: Any,
    model: type[Model] = Mixture,
    k: int | Iterable[int] = range(1, 10),
    covariance: str | Iterable[str] | None = None,
    families: Mapping[Any, Any] | None = None,
    prior: Prior | None = None,
    noise: bool = False,
    restore_codes: Sequence[str] = (),
    seed: int = 0,
    weights: Any = None,
    sequences: Any = None,
    progress: Progress | None = None,
    watch: Callable[[pd.DataFrame], None] | None = None,
    tails: str = "gaussian",
    covariates: Sequence[str] = (),
    labels: Any = None,
) -> Choice:
    """Fit every `k` with every `covariance` (by default, all structures), and choose by BIC.

    `watch` is called with the table so far each time a K is done. A K too small for the `labels` is not tried.
    """
    if not (isinstance(model, type) and issubclass(model, Model)):
        raise InputError("`model` must be em.Mixture or em.HiddenMarkov itself, since `select` chooses K.")
    if isinstance(prior, Variational):
        raise InputError("Variational Bayes chooses K itself, and BIC does not apply. Give `fit` a generous K.")
    ks, random = checked_ks(k), checks.random_numbers(seed)
    with reporting(progress) as report:
        problem = prepare(
            model(ks[-1], "full", families, prior, noise, restore_codes, tails, covariates),
            data,
            weights,
            sequences,
            labels=labels,
        )
        if (known := problem.observations.known) is not None:
            ks = [each for each in ks if each > np.nanmax(known)]
        problem = problem.varied(k=ks[0])
        best, cells = choose(problem, ks, checked_structures(covariance, problem.layout.d), random, report, watch)
        verdict, findings = judge(problem, best, cells)
    return Choice(replace(best, findings=(*best.findings, *findings)), table_of(cells), verdict, tuple(cells))
