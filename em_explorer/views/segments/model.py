"""Which fit the Segments page describes: the selection's best, one with the visitor's own K, or the Fit page's run."""

import hashlib
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

import em_core as em
from em_core.data import Dataset
from em_core.progress import Progress, reporting
from em_core.segments import Profiles, Scores
from em_explorer.views.fit.current_run import Run, current_run
from em_explorer.views.segments.overrides import overrides
from em_explorer.workspace.choice import current_choice, current_grid, select_on
from em_explorer.workspace.dataset import current_dataset
from em_explorer.workspace.work import compute


@dataclass(frozen=True, eq=False)
class Segments:
    """`em.<verb>(…, **arguments)` gave `result`. `counts` are the rows of each label, with their weights."""

    identity: str
    dataset: Dataset
    result: em.Result
    choice: em.Choice | None
    verb: str
    arguments: dict[str, Any]
    scores: Scores
    profiles: Profiles
    counts: np.ndarray

    @property
    def segmentation(self) -> em.Segmentation:
        return self.scores.segmentation


def current_segments() -> Segments | None:
    """None once an error or a cancellation has been shown."""
    dataset, wanted = current_dataset(), overrides()
    if wanted.from_fit:
        if (run := current_run()) is None:
            return None
        return _segments(dataset, run.result, None, "run", run_arguments(run), merge=False)
    arguments = current_grid().arguments | wanted.arguments
    if wanted.arguments:
        choice = compute(
            "segments-choice", (dataset.digest, arguments), partial(select_on, dataset, arguments), "Fitting"
        )
    else:
        choice = current_choice()
    if choice is None:
        return None
    return _segments(dataset, choice.best, choice, "select", arguments, merge=not (wanted.apart or wanted.k))


def run_arguments(run: Run) -> dict[str, Any]:
    """The start is given in full, because the Fit page renumbers the components of one that a method drew."""
    settings, usual = replace(run.settings, start=run.result.trace.params[0]), type(run.settings)()
    names = ("start", "eps1", "eps2", "max_iter", "accelerate", "fixed")
    return {name: getattr(settings, name) for name in names if getattr(settings, name) != getattr(usual, name)}


def _segments(
    dataset: Dataset, result: em.Result, choice: em.Choice | None, verb: str, arguments: dict[str, Any], merge: bool
) -> Segments | None:
    groups = choice.verdict.groups if choice and merge and choice.verdict.n_groups < result.model.k else None
    identity = hashlib.sha256(repr((dataset.digest, result.model, verb, arguments, groups)).encode()).hexdigest()[:16]

    def describe(progress: Progress) -> Segments:
        with reporting(progress):
            segmentation = em.segment(result, groups=groups, logged=dataset.log_sources)
            scores = segmentation.score(dataset.contents.values)
        counts = scores.counts(dataset.weights)
        return Segments(identity, dataset, result, choice, verb, arguments, scores, em.profile(segmentation), counts)

    return compute("segments", identity, describe, "Placing the rows")
