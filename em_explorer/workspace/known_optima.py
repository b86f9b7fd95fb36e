"""The highest ends that a visitor's runs have reached, on any page, for each model of their data."""

from collections.abc import Callable
from dataclasses import dataclass

import streamlit as st

import em_core as em
from em_core import structure_named
from em_core.analysis import SAME_OBJECTIVE, Ends, close_enough, stands_for_groups
from em_core.data import Dataset
from em_explorer.workspace.settings import MODEL, Settings

MOST_MODELS, MOST_ENDS = 12, 6


@dataclass(eq=False)
class KnownEnd:
    """Running `settings` gets here. Whether it is `sound` takes a pass over the data, so it is None until needed."""

    settings: Settings
    fitted: em.Fitted
    objective: float
    sound: bool | None = None


def _remember(dataset: Dataset, end: KnownEnd) -> None:
    ends = _ends(dataset, end.settings)
    if not any(abs(other.objective - end.objective) < SAME_OBJECTIVE for other in ends):
        ends[:] = sorted([*ends, end], key=lambda other: (other.sound is False, -other.objective))[:MOST_ENDS]


def remember_run(dataset: Dataset, settings: Settings, result: em.Result) -> None:
    if result.converged and not result.still_climbing and not settings.fixed:
        _remember(dataset, KnownEnd(settings, result.at(-1), float(result.trace.objective[-1])))


def remember_best(dataset: Dataset, ends: Ends, settings_at: Callable[[int], Settings]) -> None:
    """`settings_at` gives the run of a place in the batch."""
    if ends.reached_best.any():
        best = ends.optima[0]
        if best.objective - ends.objectives[best.example] <= close_enough(len(dataset.data)):  # hard EM stops beside it
            _remember(dataset, KnownEnd(settings_at(best.example), best.fitted, best.objective, sound=True))


def better_than(dataset: Dataset, settings: Settings, result: em.Result) -> KnownEnd | None:
    """The best sound optimum known that lies clearly above the end of a run."""
    bar = result.trace.objective[-1] + close_enough(result.n_rows)
    for end in [] if settings.fixed else _ends(dataset, settings):
        if end.objective > bar:
            if end.sound is None:
                end.sound = stands_for_groups(end.fitted, dataset.data, dataset.weights)
            if end.sound:
                return end
    return None


def is_a_real_fit(result: em.Result, dataset: Dataset) -> bool:
    """Whether a run's L may be compared with others: it has neither collapsed nor a spurious component."""
    return not result.broke_down and stands_for_groups(result, dataset.data, dataset.weights)


def _ends(dataset: Dataset, settings: Settings) -> list[KnownEnd]:
    known = st.session_state.setdefault("known-optima", {})
    model = (dataset.digest, repr(settings.going_to(MODEL) | {"covariance": structure_named(settings.covariance).code}))
    known[model] = known.pop(model, [])
    if len(known) > MOST_MODELS:
        del known[next(iter(known))]
    return known[model]
