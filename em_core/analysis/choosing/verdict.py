"""What a selection comes to, in plain words."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from em_core.analysis.choosing.grouping import Group, ellipses_of, groups_of, least_distance
from em_core.analysis.choosing.separation import FEW_ROWS, how_separated, kind_of
from em_core.analysis.choosing.skew import skew_findings
from em_core.engine.grid import Cell
from em_core.engine.result import Result
from em_core.findings import Finding
from em_core.kernels.layout import Floats
from em_core.models.estimation import Estimation
from em_core.wording import counted, listed

# Kass and Raftery's (1995) steps for a difference in BIC.
LEADS = ((10.0, "a decisive lead"), (6.0, "a strong lead"), (2.0, "a modest lead"), (-np.inf, "next to no lead"))
CLOSE_RIVAL, MOST_RIVALS = 6.0, 2
DOUBTING_FINDINGS = ("largest_k", "few_values", "rounded_component")
MOST_NAMED = 4
_FEW_VALUES = "take only a few values each. Fits whose BIC is lower only because they follow those were passed over."
WORDS = ("One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine")


@dataclass(frozen=True)
class Verdict:
    """`kind` is "separate", "overlapping" or "one group".

    `groups` holds each group's components, counted from 0, and `shares` each group's share of the rows.

    `runner_up` is the K and covariance of the best fit with another K, and `lead` how far behind it is in BIC.
    `certainty` is the share of rows that the fit expects to place in their own group, and `separation` the
    standard deviations between the nearest two groups. Each is None where it has no meaning.
    """

    kind: str
    groups: tuple[Group, ...]
    shares: tuple[float, ...]
    runner_up: tuple[int, str] | None
    lead: float | None
    firmness: float | None
    certainty: float | None
    separation: float | None
    headline: str
    why_this_fit: str
    why_joined: tuple[str, ...]
    how_separated: tuple[str, ...]
    doubts: tuple[str, ...]

    @property
    def reasons(self) -> tuple[str, ...]:
        return (self.why_this_fit, *self.why_joined, *self.how_separated)

    @property
    def n_groups(self) -> int:
        return len(self.groups)

    def __str__(self) -> str:
        return " ".join((self.headline, *self.reasons, *self.doubts))


def judge(problem: Estimation, best: Result, cells: Sequence[Cell]) -> tuple[Verdict, list[Finding]]:
    """The verdict on `best`, the winner among `cells`, and the findings made on the way."""

    def fit_of(cell: Cell) -> tuple[Estimation, Floats]:
        own = problem.varied(k=cell.k, covariance=cell.structure.code)
        assert cell.params is not None
        return own, own.vector_of(cell.params)

    sound = sorted((cell for cell in cells if cell.params is not None), key=lambda cell: round(cell.score, 3))
    winner = next(cell for cell in sound if cell.params is best.params)
    rivals = [next(c for c in sound if c.k == k) for k in dict.fromkeys(c.k for c in sound) if k != winner.k]
    fit, noun = fit_of(winner), best.model.noun
    unit = "group" if best.model.independent_rows else "regime"
    groups = groups_of(*fit)
    memberships = _memberships(*fit, groups)
    findings = skew_findings(problem, memberships)
    sizes = np.array([sum(best.sizes[component] for component in group) for group in groups])

    joins, doubts = _joins(groups, best, unit)
    counts = {len(sizes)}
    for rival in rivals[:MOST_RIVALS]:
        if rival.score - winner.score < CLOSE_RIVAL and (count := len(groups_of(*fit_of(rival)))) not in counts:
            counts.add(count)
            doubts.append(f"K = {rival.k} fits nearly as well, and would make {counted(count, unit)}.")
    for group, size in zip(groups, sizes, strict=True):
        if size < FEW_ROWS and len(sizes) > 1:
            doubts.append(f"The {unit} of {_named(noun, group)} rests on only {counted(round(size), 'row')}.")
    if (smallest := min(cell.k for cell in cells)) == winner.k > 1 and not problem.schema.known:
        doubts.append(f"No K below {smallest} was tried.")
    for kind in DOUBTING_FINDINGS:
        doubts += _together([finding for finding in best.findings if finding.kind == kind], _FEW_VALUES)
    doubts += _together(findings, "are skewed, which Gaussians follow badly.")

    certainty = float(memberships.max(axis=1).sum() / memberships.sum()) if len(groups) > 1 else None
    # A distance would leave out what the categories or the order of the rows say.
    is_measured = certainty and not best.levels and best.model.independent_rows
    separation = least_distance(ellipses_of(*fit), groups) if is_measured else None
    lead = max(rivals[0].score - winner.score, 0.0) if rivals else None
    verdict = Verdict(
        kind=kind_of(separation, certainty),
        groups=groups,
        firmness=None,
        shares=tuple((sizes / best.n_rows).tolist()),
        runner_up=(rivals[0].k, rivals[0].structure.code) if rivals else None,
        lead=lead,
        certainty=certainty,
        separation=separation,
        headline=_headline(len(sizes), unit, max(cell.k for cell in cells)),
        why_this_fit=_ranking(best, winner, rivals, lead),
        why_joined=tuple(joins),
        how_separated=(how_separated(f"{unit}s", separation, certainty),) if certainty else (),
        doubts=tuple(doubts),
    )
    return verdict, findings


def in_words(count: int) -> str:
    return WORDS[count - 1] if count <= len(WORDS) else str(count)


def _headline(count: int, unit: str, largest_k: int) -> str:
    if count > 1:
        return f"{in_words(count)} {unit}s."
    return f"No evidence of more than one {unit}." if largest_k > 1 else f"Only one {unit} was tried."


def _ranking(best: Result, winner: Cell, rivals: Sequence[Cell], lead: float | None) -> str:
    shape = f" ({winner.structure.words})" if best.gaussian_columns and winner.k > 1 else ""
    fit = f"The best fit has {counted(winner.k, best.model.noun)}{shape}"
    fit += f", and sets {best.params.noise:.0%} of the rows aside as noise." if best.model.noise else "."
    if lead is None:
        return f"{fit} There is no sound fit with another K to compare it with."
    words = next(words for least, words in LEADS if lead >= least)
    return f"{fit} It beats the runner-up, K = {rivals[0].k}, by {lead:,.1f} in BIC: {words}."


def _memberships(problem: Estimation, vector: Floats, groups: tuple[Group, ...]) -> Floats:
    """(n, groups): the stored rows' responsibilities times their weights."""
    chances = problem.responsibilities(vector) * problem.observations.stored_weights[:, None]
    return np.column_stack([chances[:, group].sum(axis=1) for group in groups])


def _joins(groups: tuple[Group, ...], best: Result, unit: str) -> tuple[list[str], list[str]]:
    """Why each group of several components is one, and the doubts about that."""
    reasons, doubtful = [], []
    for group in (group for group in groups if len(group) > 1):
        named, why = _named(best.model.noun, group).capitalize(), "all but the largest hold only a few outlying rows"
        if sorted(best.sizes[component] for component in group)[-2] >= FEW_ROWS:
            why = "the density has no clear dip between them"
            doubtful.append(named)
        alike = "" if best.model.independent_rows else ", and what comes next does not depend on which it is"
        reasons.append(f"{named} count as one {unit}: {why}{alike}.")
    subject = doubtful[0] if len(doubtful) == 1 else f"Joined {best.model.noun}s"
    return reasons, [f"{subject} may follow one {unit}'s skew or tails, or be types that overlap."] * bool(doubtful)


def _together(findings: Sequence[Finding], predicate: str) -> list[str]:
    """One sentence for the same finding about several columns."""
    if len(findings) < 2 or findings[0].column is None:
        return [str(finding) for finding in findings]
    names = [f"“{finding.column}”" for finding in findings[:MOST_NAMED]]
    names += [f"{len(findings) - MOST_NAMED} more"] if len(findings) > MOST_NAMED else []
    return [f"Columns {listed(names)} {predicate}"]


def _named(noun: str, group: Group) -> str:
    if len(group) > 3 and group[-1] - group[0] == len(group) - 1:
        return f"{noun}s {group[0] + 1} to {group[-1] + 1}"
    return f"{noun}{'s' * (len(group) > 1)} {listed(str(component + 1) for component in group)}"
