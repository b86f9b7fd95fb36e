"""What a report says of segments or of states, in the order of an analyst's memo."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from em_core.analysis.choosing.verdict import in_words
from em_core.analysis.standard_errors import standard_errors
from em_core.analysis.views.states import expected_stays
from em_core.engine.result import Result
from em_core.errors import InputError
from em_core.progress import Progress
from em_core.segments.finding import FoundSegments
from em_core.segments.judgement import firmness_in_words
from em_core.segments.profiles import Profiles, profile
from em_core.segments.scores import Scores
from em_core.segments.segmentation import segment
from em_core.segments.sentences import describe
from em_core.segments.states import state_profiles
from em_core.wording import counted, first_few, listed, percent, quoted
from em_core.writing.methods import segment_methods, state_methods

SURE = 0.8
NAMED = 3
# Cohen's (1988) large and small shares of variance.
MATTERS, HARDLY_MATTERS = 0.14, 0.01
DOUBTING = ("repeats_category", "much_noise")
BORDERS = {
    "firm": "Other ways of dividing the rows give much the same segments.",
    "fairly firm": "Other ways of dividing the rows give similar segments.",
    "loose": "Other ways of dividing the rows draw other borders, so take this as one useful division among several.",
}
MEANINGS = {
    "separate": "The rows fall into groups with clear gaps between them.",
    "overlapping": (
        "The types differ, but there is no gap between them. Rows shade from one into the next, so a row near a "
        "border could belong on either side."
    ),
    "one group": "The rows vary, but they do not fall into groups. Any cut through them is only a convenience.",
}


@dataclass(frozen=True, eq=False)
class Memo:
    """`sizes` and `sentences` have an entry for each segment or state, and the other lists a sentence or two each."""

    scores: Scores
    profiles: Profiles
    headline: str
    lead: str
    sizes: list[str]
    sentences: list[str]
    which_matter: str
    firmness: list[str]
    doubts: list[str]
    preparation: list[str]
    methods: str


def segment_memo(found: FoundSegments, table: Any, progress: Progress) -> Memo:
    scores, verdict, k = found.score(table), found.verdict, len(found.names)
    if len(scores.labels) != len(found.values):
        raise InputError(f"A report needs the table of {counted(len(found.values), 'row')} that was segmented.")
    profiles, methods, intervals_fault = profile(found), segment_methods(found), []
    try:
        profiles = profiles.with_intervals(seed=found.seed, progress=progress)
        methods += f" Intervals are percentiles of {profiles.resamples} bootstrap refits, with the model held."
    except InputError as error:
        intervals_fault = [f"There are no intervals. {error}"]
    leading = [quoted(name) for name, share in found.ranked_columns.head(NAMED).items() if share >= MATTERS]
    lead = [
        MEANINGS[verdict.kind],
        leading and f"The segments differ most in {listed(leading)}.",
        verdict.firmness is not None and BORDERS[firmness_in_words(verdict.firmness)],
    ]
    rival = f"The next best number of segments is {found.next_k}." if found.next_k and 1 < k == found.best_k else ""
    return Memo(
        scores,
        profiles,
        verdict.headline,
        " ".join(sentence for sentence in lead if isinstance(sentence, str)),
        sizes_in_words(found, scores),
        describe(profiles),
        _which_matter(found.ranked_columns) if k > 1 else "",
        [text for text in (*verdict.reasons, _close_calls(scores, "row"), rival) if text],
        [*doubts_about(found), *map(str, scores.findings), *intervals_fault],
        [*(str(finding) for finding in found.findings if finding.kind not in DOUBTING), *_placing(scores, "row")],
        methods,
    )


def doubts_about(found: FoundSegments) -> list[str]:
    return [*found.verdict.doubts, *(str(finding) for finding in found.findings if finding.kind in DOUBTING)]


def sizes_in_words(found: FoundSegments, scores: Scores) -> list[str]:
    """For each label. Frequencies count as rows, sampling weights only in the share, and a join's copies as rows."""
    has_copies = any(finding.kind == "repeated_rows" for finding in found.findings)
    weights = None if has_copies else found.weights
    is_sampled, weighed = weights is not None and bool((weights % 1).any()), scores.counts(weights)
    return [
        f"{counted(round(rows), 'row')}, {percent(weight / weighed.sum())}{' by weight' * is_sampled}"
        for rows, weight in zip(scores.counts() if is_sampled else weighed, weighed, strict=True)
    ]


def _which_matter(shares: pd.Series) -> str:
    best, idle = shares.head(NAMED), [quoted(name) for name in shares.index[shares < HARDLY_MATTERS]]
    parts = [
        f"{percent(share)}{' of the variation' * (not at)} in {quoted(name)}"
        for at, (name, share) in enumerate(best.items())
    ]
    rest = f" They hardly differ in {first_few(idle, 6) if len(idle) > 6 else listed(idle)}." if idle else ""
    return f"The segments account for {listed(parts)}.{rest}"


def _close_calls(scores: Scores, row: str) -> str:
    if scores.probabilities.shape[1] == 1:
        return ""
    close, noun = int((scores.certainties[scores.placed] < SURE).sum()), scores.segmentation.noun
    if not close:
        return f"Every {row} is at least {SURE:.0%} likely to be in its {noun}."
    calls, share = counted(close, f"{row} is a close call", f"{row}s are close calls"), close / scores.placed.sum()
    return f"{calls} ({percent(share)}): less than {SURE:.0%} likely to be in the {noun} given."


def _placing(scores: Scores, row: str) -> list[str]:
    notes, n = pd.Series(scores.notes).dropna().astype(str), len(scores.labels)
    placed, noun = int(scores.placed.sum()), scores.segmentation.noun
    lines = [f"{'All' if placed == n else f'{placed:,} of the'} {counted(n, row)} got a {noun}."]
    for note, rows in notes.groupby(notes, sort=False).groups.items():
        numbers = first_few([f"{position + 1:,}" for position in rows], 5)
        lines.append(f"{'Row' if len(rows) == 1 else 'Rows'} {numbers}. {note}")
    return lines


def state_memo(result: Result, table: Any, progress: Progress, sequences: Any, order: Any, seed: int | None) -> Memo:
    states = replace(segment(result), keeps_initial=True)
    scores, k = states.score(table, sequences, order), result.model.k
    steps = np.arange(len(scores.labels)) if scores.order is None else scores.order
    ids = None if sequences is None else pd.factorize(np.asarray(sequences)[steps])[0]
    errors, intervals_fault = None, []
    try:
        errors = standard_errors(result, scores.cells.data.iloc[steps], sequences=ids, progress=progress)
    except InputError as error:
        intervals_fault = [f"There are no intervals. {error}"]
    profiles = state_profiles(states, scores.probabilities.mean(axis=0), errors)
    stays, counts = expected_stays(result.params.transitions), scores.counts()
    lasting = [
        "It is never left." if np.isinf(stay) else f"A visit lasts {stay:,.1f} steps on average." for stay in stays
    ]
    switches = int(((np.diff(scores.labels[steps]) != 0) & (True if ids is None else np.diff(ids) == 0)).sum())
    has_gaps, chains = bool(scores.cells.data.isna().any(axis=None)), 1 if ids is None else int(ids.max()) + 1
    methods = state_methods(result, chains, has_gaps, seed)
    return Memo(
        scores,
        profiles,
        f"{in_words(k)} state{'s' * (k > 1)} over {counted(len(steps), 'step')}.",
        "The series is read as moving between states that are not seen directly, each with its own typical values. "
        f"Its likeliest path changes state {counted(switches, 'time')}.",
        [f"{counted(int(count), 'step')}, {percent(count / counts.sum())}" for count in counts],
        [f"{sentence} {lasts}" for sentence, lasts in zip(describe(profiles), lasting, strict=True)]
        if k > 1
        else lasting,
        "",
        [text for text in (_close_calls(scores, "step"), "The number of states was chosen, and not tested.") if text],
        [*map(str, (*result.findings, *scores.findings)), *intervals_fault],
        _placing(scores, "step"),
        methods + (f" Intervals are Wald's, from the {errors.information} information." if errors else ""),
    )
