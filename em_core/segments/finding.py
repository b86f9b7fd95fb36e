"""From a table as it was read to its segments, with no settings."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from em_core import checks
from em_core.analysis.choosing.choice import Choice
from em_core.analysis.choosing.separation import APART, how_separated
from em_core.analysis.choosing.verdict import Verdict, in_words
from em_core.caching import cached_property
from em_core.data.columns import checked_weights, named_columns
from em_core.engine.result import Result
from em_core.engine.run import run
from em_core.engine.selection import table_of
from em_core.errors import InputError
from em_core.families.params import Params
from em_core.findings import Finding
from em_core.kernels.layout import Floats, Ints
from em_core.latent.mixture import Mixture
from em_core.limits import MAX_K
from em_core.models.preparation import prepare
from em_core.progress import Progress, portion, reporting
from em_core.segments.coordinates import coordinates_of
from em_core.segments.one_group import has_groups
from em_core.segments.partitions import agreements
from em_core.segments.plane import Plane, separating_plane
from em_core.segments.preparation import Prepared, prepare_table
from em_core.segments.ranking import ranked_columns
from em_core.segments.search import Ranked, Search
from em_core.segments.segmentation import Segmentation
from em_core.segments.treatments import Treatment
from em_core.wording import counted, percent, quoted

# Steinley's (2004) steps for the adjusted Rand index.
FIRMNESS = ((0.8, "firm"), (0.65, "fairly firm"), (-np.inf, "loose"))
THE_SAME = 0.9
FEW_ROWS = 8
MUCH_NOISE = 0.25


@dataclass(frozen=True, eq=False)
class _Work:
    """What every K of one table shares. `ranked` holds the fits of the Ks that are tried unasked."""

    prepared: Prepared
    search: Search
    ranked: list[Ranked]
    has_groups: bool

    @property
    def best_k(self) -> int:
        return next((one.k for one in self.ranked if one.k > 1 and one.fit.sound), 1) if self.has_groups else 1


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class FoundSegments(Segmentation):
    """One mixture, with a component a segment, largest first, and all that is known about it.

    `ranked_columns` gives each column's share of variation between the segments. `choice.table` has the fits that
    were tried, and `choice.best` is this one. `em.run(found.model, found.data, found.start, weights=found.weights)`
    finds it again, step by step.
    """

    choice: Choice
    findings: tuple[Finding, ...]
    ranked_columns: pd.Series
    start: Params
    _work: _Work
    _chosen: Ranked

    @property
    def verdict(self) -> Verdict:
        return self.choice.verdict

    @property
    def treatments(self) -> dict[str, Treatment]:
        """For every column of the table, in its order."""
        return self._work.prepared.treatments

    @property
    def data(self) -> pd.DataFrame:
        """The model's own columns, for every row of the table."""
        return self._work.prepared.data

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
        prepared = self._work.prepared
        sample = prepared.sample[[treatment.column for treatment in prepared.modelled]]
        return separating_plane(self._chosen.partition, sample, _labels(prepared, self.choice.best))

    def with_k(self, k: int | None, progress: Progress | None = None) -> "FoundSegments":
        """What `find_segments` gives for this `k`, without searching again."""
        with reporting(progress) as report:
            return _conclude(self._work, _checked_k(k), report)

    def __repr__(self) -> str:
        return f"FoundSegments({self.verdict.headline!r}, {counted(len(self.findings), 'finding')})"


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
) -> FoundSegments:
    """Find the segments of a table, ids and dates included. Without `k`, their number is found too.

    `treat` overrides what columns are taken to be, as in {"region": "describe only"}. In the columns of
    `restore_codes`, 9999 and its like are real values.
    """
    k, random, frame = _checked_k(k), checks.random_numbers(seed), _as_frame(table)
    wanted = {str(name): how for name, how in (treat or {}).items()}
    restored = [restore_codes] if isinstance(restore_codes, str) else list(map(str, restore_codes))
    if unknown := [name for name in (*wanted, *restored) if name not in frame]:
        raise InputError(f"The table has no column {quoted(unknown[0])}.")
    with reporting(progress) as report:
        report(0.0, "looking at the columns")
        prepared = prepare_table(frame, wanted, restored, checked_weights(weights, len(frame)), random)
        # Codes are gaps already, so whatever looks like one now is real.
        model = Mixture(1, "full", prepared.families, noise=noise, restore_codes=tuple(prepared.families))
        whole = prepare(model, prepared.data.iloc[prepared.rows.order], None, None, drop_dependent=False)
        space = coordinates_of(prepared.sample, prepared.modelled)
        search = Search(whole.on(whole.observations.part(prepared.rows.sample)), space, covariance, seed)
        ranked = search.ranked(search.ks, portion(report, 0.1, 0.8))
        report(0.8, "testing for one group")
        work = _Work(prepared, search, ranked, has_groups(prepared, ranked, random))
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
    prepared, search, k = work.prepared, work.search, asked or work.best_k
    ranked = work.ranked if k in search.ks else search.ranked([*search.ks, k], portion(report, 0.0, 0.5))
    chosen, result, start = _converged(prepared, [one for one in ranked if one.k == k], portion(report, 0.5, 1.0))
    verdict = _verdict(work, chosen, ranked, result)
    cells = [replace(one.fit.cell, score=-one.score) for one in ranked]
    codes = {name: treatment.codes for name, treatment in prepared.treatments.items() if treatment.codes}
    described = [treatment for name, treatment in prepared.treatments.items() if name in prepared.values]
    return FoundSegments(
        result.model,
        replace(result.schema, codes={name: codes[name] for name in result.columns if name in codes}),
        result.params,
        names=tuple(f"Segment {number + 1}" for number in range(k)),
        groups=verdict.groups,
        derived=prepared.derived,
        source_codes={name: codes[name] for recipe in prepared.derived for name in recipe.sources if name in codes},
        choice=Choice(result, _table(ranked, chosen), verdict, tuple(cells)),
        findings=(*prepared.findings, *_findings(prepared, chosen, result)),
        ranked_columns=ranked_columns(prepared.sample, described, _labels(prepared, result)),
        start=start,
        _work=work,
        _chosen=chosen,
    )


def _labels(prepared: Prepared, result: Result) -> Ints:
    return result.predict(prepared.data.iloc[prepared.sample.index])


def _converged(prepared: Prepared, candidates: list[Ranked], report: Progress) -> tuple[Ranked, Result, Params]:
    """The best candidate that holds on all the rows, and its start, with the largest component first."""
    order, weights = prepared.rows.order, prepared.rows.weights
    data, weights = prepared.data.iloc[order], None if weights is None else weights[order]
    for one in candidates:
        params = one.fit.params
        by_size = np.argsort(-params.weights.round(6), kind="stable")
        stage = portion(report, 0.0, 1.0, "converging on all rows")
        result = run(
            one.fit.model,
            data,
            params.reordered(by_size),
            1e-3,
            1e-6 * len(data),
            50,
            weights=weights,
            accelerate=True,
            progress=stage,
        )
        if not result.broke_down:
            return one, result, one.fit.start.reordered(by_size)
    raise InputError("The rows are too few or too alike for this many segments. Ask for fewer.")


def _table(ranked: list[Ranked], chosen: Ranked) -> pd.DataFrame:
    """This fit first, then the others, best first."""
    ranked = sorted(ranked, key=lambda one: one is not chosen)
    table = table_of([replace(one.fit.cell, score=at) for at, one in enumerate(ranked)])
    measures = {name: [getattr(one, name) for one in ranked] for name in ("agreement", "evidence", "balance", "score")}
    return table.drop(columns="guarded_bic").assign(note="", **measures)


def _verdict(work: _Work, chosen: Ranked, ranked: list[Ranked], result: Result) -> Verdict:
    k, sizes = chosen.k, np.array(result.sizes[: chosen.k])
    rival = next((one for one in ranked if one.k not in (1, k)), None)
    separation = float(chosen.partition.separations.min()) if len(chosen.partition.sizes) > 1 else None
    kind = "one group" if not work.has_groups else "separate" if round(separation or 0, 1) >= APART else "overlapping"
    doubts = [
        f"Segment {at + 1} rests on only {counted(round(size), 'row')}."
        for at, size in enumerate(sizes)
        if size < FEW_ROWS and k > 1
    ]
    if k != work.best_k and work.has_groups:
        doubts.append(f"The data is better described by {counted(work.best_k, 'segment')}.")
    why = "Apart from the shapes of single columns and their correlations, nothing in the rows points to groups."
    if k > 1:
        words = next(words for least, words in FIRMNESS if round(chosen.firmness, 2) >= least)
        why = (
            f"The segments are {words}: other ways of cutting the rows in {k} agree with this one by "
            f"{chosen.firmness:.2f}, where 1 is exactly and 0 is chance."
        )
    if k == 1:
        headline = "One segment, as asked." if work.has_groups else "No evidence of more than one group."
    else:
        headline = {
            "one group": f"{in_words(k)} slices of what looks like one group.",
            "overlapping": f"{in_words(k)} overlapping types.",
            "separate": f"{in_words(k)} separate groups.",
        }[kind]
    return Verdict(
        kind=kind,
        groups=tuple((component,) for component in range(k)),
        shares=tuple((sizes / result.n_rows).tolist()),
        runner_up=(rival.k, rival.fit.cell.structure.code) if rival else None,
        lead=None,
        firmness=float(chosen.firmness) if k > 1 else None,
        certainty=chosen.fit.certainty if k > 1 else None,
        separation=separation,
        headline=headline,
        why_this_fit=why if k > 1 or not work.has_groups else "The rows are described as a whole.",
        why_joined=(),
        how_separated=(how_separated("segments", separation, chosen.fit.certainty),) if k > 1 else (),
        doubts=tuple(doubts),
    )


def _findings(prepared: Prepared, chosen: Ranked, result: Result) -> Iterator[Finding]:
    sample = prepared.sample
    for name in (treatment.column for treatment in prepared.modelled if treatment.nominal and chosen.k > 1):
        codes = pd.factorize(sample[name])[0]
        if (
            len(prepared.modelled) > 1
            and agreements(np.array([codes, chosen.fit.labels])[:, codes >= 0])[0, 1] > THE_SAME
        ):
            message = (
                f"The segments nearly repeat column {quoted(name)}. To see what else divides the rows, use that "
                "column only to describe."
            )
            yield Finding("repeats_category", message, name)
    if result.model.noise and result.params.noise > MUCH_NOISE:
        message = f"Noise takes {percent(result.params.noise)} of the rows, which is too many to be outliers."
        yield Finding("much_noise", f"{message} Try more segments, or no noise.")
