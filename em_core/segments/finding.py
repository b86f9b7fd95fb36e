"""From a table as it was read to its segments, with no settings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from em_core import checks
from em_core.analysis.choosing.choice import Choice
from em_core.analysis.choosing.verdict import Verdict
from em_core.caching import cached_property
from em_core.data.columns import checked_weights, named_columns
from em_core.display import notebook_html
from em_core.engine.result import Result
from em_core.engine.run import run
from em_core.engine.selection import table_of
from em_core.errors import InputError
from em_core.families.params import Params
from em_core.findings import Finding
from em_core.kernels.layout import Floats, Ints
from em_core.latent.model import Model
from em_core.limits import MAX_K
from em_core.progress import Progress, portion, reporting, silent
from em_core.segments.judgement import findings_on, verdict_on
from em_core.segments.labelled import LabelledSearch, without_labels
from em_core.segments.one_group import has_groups
from em_core.segments.plane import Plane, separating_plane
from em_core.segments.preparation import Prepared, prepare_table
from em_core.segments.ranking import ranked_columns
from em_core.segments.search import Ranked, Search
from em_core.segments.segmentation import Segmentation
from em_core.segments.treatments import Treatment
from em_core.segments.views import OWN, View
from em_core.wording import counted, quoted


@dataclass(frozen=True, eq=False)
class _Work:
    """What every K of one table shares. `ranked` holds the fits of the Ks that are tried unasked."""

    prepared: Prepared
    search: Search
    ranked: list[Ranked]
    has_groups: bool

    @property
    def best_k(self) -> int:
        several = (one.k for one in self.ranked if self.has_groups and one.k > 1 and one.fit.sound)
        return next(several, self.search.ks[0])


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class FoundSegments(Segmentation):
    """One mixture, with a component a segment, largest first, and all that is known about it.

    `ranked_columns` gives each column's share of variation between the segments. `choice.table` has the fits that
    were tried, and `choice.best` is this one. `em.run(found.model, found.data, found.start, weights=found.weights)`
    finds it again, step by step, for `data` has the model's own columns of every row of the table.
    """

    choice: Choice
    findings: tuple[Finding, ...]
    ranked_columns: pd.Series
    start: Params
    data: pd.DataFrame
    _work: _Work
    _chosen: Ranked
    _labels: Ints

    @property
    def verdict(self) -> Verdict:
        return self.choice.verdict

    @cached_property
    def treatments(self) -> dict[str, Treatment]:
        """For every column of the table, in its order."""
        used = self._chosen.view.sources
        return {
            name: one.set_aside("The segments are clearer without it.") if one.modelled and name not in used else one
            for name, one in self._work.prepared.treatments.items()
        }

    @property
    def values(self) -> pd.DataFrame:
        """The table's columns that are not left out, with missing-value codes as gaps."""
        return self._work.prepared.values

    @property
    def seed(self) -> int:
        return self._work.search.seed

    @property
    def weights(self) -> Floats | None:
        """What each row counted for in the fit. A copy made by a join has 0."""
        return self._work.prepared.rows.weights

    @property
    def best_k(self) -> int:
        """The number of segments that is chosen when none is asked for."""
        return self._work.best_k

    @property
    def next_k(self) -> int | None:
        """The best number of segments other than this one, and than 1."""
        return self.verdict.runner_up[0] if self.verdict.runner_up else None

    @cached_property
    def plane(self) -> Plane:
        """The rows that were searched, in the plane that separates the segments best."""
        return separating_plane(self._chosen.partition, self._work.prepared.sample, self._labels)

    def own_view(self) -> tuple[Model, pd.DataFrame]:
        """This K's best model of the table's own columns, and those columns, unless they are too many to model."""
        work, k = self._work, self.model.k
        rivals = (one for one in work.search.ranked(k, silent) if one.k == k)
        if own := next((one for one in (self._chosen, *rivals) if one.view.title == OWN), None):
            return own.fit.model, own.view.columns_of(work.prepared.values)
        return self._chosen.fit.model, self.data

    def with_k(self, k: int | None, progress: Progress | None = None) -> "FoundSegments":
        """What `find_segments` gives for this `k`, without searching again."""
        with reporting(progress) as report:
            return _conclude(self._work, _checked_k(k), report)

    def __repr__(self) -> str:
        return f"FoundSegments({self.verdict.headline!r}, {counted(len(self.findings), 'finding')})"

    def _repr_html_(self) -> str:
        return notebook_html(self.verdict, self._in_sentences(), self.findings)


def find_segments(
    table: Any,
    k: int | None = None,
    treat: Mapping[str, str] | None = None,
    restore_codes: Sequence[str] = (),
    covariance: str | None = None,
    noise: bool = False,
    seed: int = 0,
    weights: Any = None,
    progress: Progress | None = None,
    labels: str | None = None,
) -> FoundSegments:
    """Find the segments of a table, ids and dates included. Without `k`, their number is found too.

    `treat` overrides what columns are taken to be, as in {"region": "describe only"}. In the columns of
    `restore_codes`, 9999 and its like are real values. `labels` names a column whose filled cells pin their rows to
    segments of those names.
    """
    k, random, frame = _checked_k(k), checks.random_numbers(seed), _as_frame(table)
    if not isinstance(labels, str | None):
        raise InputError("Here `labels` is the name of a column of the table, with gaps where no label is known.")
    wanted = {str(name): how for name, how in (treat or {}).items()} | ({labels: "category"} if labels else {})
    restored = [restore_codes] if isinstance(restore_codes, str) else list(map(str, restore_codes))
    if unknown := [name for name in (*wanted, *restored) if name not in frame]:
        raise InputError(f"The table has no column {quoted(unknown[0])}.")
    with reporting(progress) as report:
        report(0.0, "looking at the columns")
        prepared = prepare_table(frame, wanted, restored, checked_weights(weights, len(frame)), random, labels)
        if labels:
            prepared = without_labels(prepared, labels)
        settings = covariance, noise, seed
        search = LabelledSearch(prepared, labels, *settings) if labels else Search(prepared, *settings)
        ranked = search.ranked(None, portion(report, 0.1, 0.8))
        report(0.8, "testing for one group")
        work = _Work(prepared, search, ranked, bool(labels) or has_groups(prepared, ranked, random))
        return _conclude(work, k, portion(report, 0.85, 1.0))


def _checked_k(k: int | None) -> int | None:
    return None if k is None else checks.whole_number("K", k, 1, MAX_K)


def _as_frame(table: Any) -> pd.DataFrame:
    frame = pd.DataFrame(table if isinstance(table, pd.DataFrame) else named_columns(table))
    frame = frame.rename(columns=str).reset_index(drop=True).infer_objects()
    if frame.empty:
        raise InputError("The data is empty.")
    if not frame.columns.is_unique:
        raise InputError(f"Two columns are called {quoted(frame.columns[frame.columns.duplicated()][0])}.")
    return frame


def _conclude(work: _Work, asked: int | None, report: Progress) -> FoundSegments:
    prepared, k = work.prepared, asked or work.best_k
    if k > (distinct := len(prepared.sample.drop_duplicates())):
        raise InputError(f"There are only {counted(distinct, 'different row')}, too few for {k} segments.")
    ranked = work.search.ranked(k, portion(report, 0.0, 0.4))
    chosen, data, result, start = _converged(work, ranked, k, portion(report, 0.4, 1.0))
    verdict, view = verdict_on(chosen, ranked, result, work.has_groups, work.best_k), chosen.view
    if isinstance(work.search, LabelledSearch):
        verdict = work.search.judged(verdict, result, data, prepared.rows.weights)
    codes = {name: treatment.codes for name, treatment in prepared.treatments.items() if treatment.codes}
    telling = set(prepared.values) - {result.schema.known and result.schema.known.column}
    described = [treatment for name, treatment in prepared.treatments.items() if name in telling]
    labels = result.predict(data.iloc[prepared.rows.searched])
    cells = tuple(replace(one.fit.cell, score=-one.score) for one in ranked if one.view is view)
    return FoundSegments(
        result.model,
        replace(result.schema, codes={name: codes[name] for name in result.columns if name in codes}),
        result.params,
        names=work.search.names(k),
        groups=verdict.groups,
        derived=view.derived,
        source_codes={name: codes[name] for recipe in view.derived for name in recipe.sources if name in codes},
        table_columns=tuple(prepared.treatments),
        choice=Choice(result, _table(ranked, chosen), verdict, cells),
        findings=(*prepared.findings, *findings_on(prepared, chosen, result)),
        ranked_columns=ranked_columns(prepared.values.iloc[prepared.rows.searched], described, labels),
        start=start,
        data=data,
        _work=work,
        _chosen=chosen,
        _labels=labels,
    )


def _converged(
    work: _Work, ranked: list[Ranked], k: int, report: Progress
) -> tuple[Ranked, pd.DataFrame, Result, Params]:
    """The best candidate that holds on all the rows, and its start, in the segments' order."""
    order, weights = work.prepared.rows.order, work.prepared.rows.weights
    settings: dict[str, Any] = {"eps1": 1e-3, "eps2": 1e-6 * len(order), "max_iter": 25, "accelerate": True}
    settings |= {"weights": None if weights is None else weights[order]}
    for one in (work.search.refined(one, ranked) for one in ranked if one.k == k):
        data, fit = one.view.columns_of(work.prepared.values), one.fit
        stage = portion(report, 0.0, 1.0, "converging on all rows")
        numbering = work.search.numbering(fit)
        result = run(fit.model, data.iloc[order], fit.params.reordered(numbering), progress=stage, **settings)
        if not result.broke_down:
            return one, data, result, fit.start.reordered(numbering)
    raise InputError("The rows are too few or too alike for this many segments. Ask for fewer.")


def _kind(one: Ranked) -> tuple[View, int, str]:
    return one.view, one.k, one.fit.cell.structure.code


def _table(ranked: list[Ranked], chosen: Ranked) -> pd.DataFrame:
    """This fit first, then the others, best first. Only fits to the same `columns` have BICs that compare."""
    ranked = [chosen, *(one for one in ranked if _kind(one) != _kind(chosen))]
    table = table_of([replace(one.fit.cell, score=at) for at, one in enumerate(ranked)])
    measures = {name: [getattr(one, name) for one in ranked] for name in ("agreement", "evidence", "balance", "score")}
    return table.drop(columns=["guarded_bic", "note"]).assign(columns=[one.view.title for one in ranked], **measures)
