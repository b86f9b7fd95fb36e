"""The sentence and the panels that set k-means beside EM."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import cast

import numpy as np

import em_core as em
from em_core.lessons.k_means import KMeansRun, agreement, clusters, em_after_k_means, em_from_means, k_means
from em_core.wording import counted
from em_explorer import pictures
from em_explorer.pictures.palette import NEUTRAL
from em_explorer.text import markdown_text
from em_explorer.workspace.entries import keep

STARTS = keep("k-means-starts", dict[str, list[list[float]]])
FREE, FIXED, AFTER = "Learns shapes and sizes", "Has one fixed variance", "Starts where k-means ends"


@dataclass(frozen=True)
class Contest:
    """`kind` is a key of `CLUSTERS`, and `spread` goes with the variant `FIXED`."""

    kind: str
    means: Sequence[Sequence[float]]
    variant: str
    spread: float | None


def contest_view(contest: Contest, on_means: Callable[[np.ndarray], None]) -> tuple[str, pictures.Layout]:
    dataset, means = clusters(contest.kind), np.array(contest.means)
    rows, k = dataset.data.to_numpy(), dataset.k
    assert dataset.truth is not None
    hard = k_means(rows, means)
    result = em_from_means(dataset, means, contest.spread)
    soft = em_after_k_means(dataset, hard) if contest.variant == AFTER else result
    soft_labels = np.array([soft.at(i).predict(dataset.data) for i in range(soft.n_iter + 1)])
    hard_scores, soft_scores = (
        np.array([100 * agreement(dataset.truth.labels, labels, k) for labels in history])
        for history in (hard.labels, soft_labels)
    )

    reach = np.vstack([rows, means])
    shared = {
        "kind": "boundaries",
        "sameScale": True,
        "ranges": np.column_stack([reach.min(0) - 0.3, reach.max(0) + 0.3]).tolist(),
    }
    left = pictures.mixture_panel(
        result,
        dataset,
        title="k-means",
        on_means=on_means,
        note="Hard labels. Drag a numbered start to run both again.",
        rings="none",
        agreements=hard_scores,
        means=pictures.track(hard.centres),
        responsibilities=pictures.track(np.eye(k, dtype=np.uint8)[hard.labels]),
        # Equal weights and unit circles put the boundaries halfway between the centres.
        weights=pictures.track(np.ones((1, k))),
        factors=pictures.track(np.tile(np.eye(2), (1, k, 1, 1))),
        **shared,
    )
    right = pictures.mixture_panel(
        soft,
        dataset,
        title="EM",
        on_means=None if contest.variant == AFTER else on_means,
        note="Soft labels. Each ellipse holds 95% of its component. The lines are boundaries.",
        rings="95",
        agreements=soft_scores,
        **shared,
    )
    lines = [pictures.Line(hard_scores, "k-means", NEUTRAL, "dash"), pictures.Line(soft_scores, "EM")]
    curves = pictures.curve_panel(lines, "Agreement with the truth", "Points in their true group, %", decimals=1)
    layout = pictures.beside(replace(cast(pictures.Panel, left), last=hard.n_iter), right, curves, sizes=(5, 5, 3.3))
    differing = int((hard.labels[-1] != soft_labels[-1]).sum())
    scores = (
        f"**k-means puts {hard_scores[-1]:.1f}% of the points in their true group, and EM {soft_scores[-1]:.1f}%.**"
    )
    return f"{scores} {_remark(contest, hard, soft, result, differing)}", layout


def _remark(contest: Contest, hard: KMeansRun, soft: em.Result, from_means: em.Result, differing: int) -> str:
    if soft.stop_reason == "degenerate":
        return " ".join(markdown_text(finding) for finding in soft.findings if finding.kind == "collapse")
    took = counted(soft.n_iter, "iteration") if soft.converged else f"over {soft.n_iter} iterations"
    if contest.variant == FIXED:
        apart = np.linalg.norm(hard.centres[-1] - soft.params.means, axis=1).max()
        labels = f"they label {counted(differing, 'point')} differently" if differing else "every label is the same"
        return f"At σ = {contest.spread:g} {labels}, and their centres end at most {apart:.3f} apart."
    if contest.variant == AFTER:
        against = f", against {from_means.n_iter} from k-means' own start" if from_means.converged else ""
        return f"From k-means' groups EM takes {took}{against}."
    return f"From the same start, k-means takes {counted(hard.n_iter, 'iteration')} and EM takes {took}."
