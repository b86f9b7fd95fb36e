"""The found segments with every row placed, under the names that the visitor gave them."""

import json
from dataclasses import dataclass, replace

import streamlit as st

import em_core as em
from em_core.data import Dataset
from em_core.progress import Progress, reporting
from em_core.segments import Profiles, Scores
from em_core.writing import sizes_in_words
from em_explorer.workspace.dataset import source_key
from em_explorer.workspace.entries import keep
from em_explorer.workspace.found import Found, current_found
from em_explorer.workspace.work import compute

NAMES = keep("segments-names", dict[str, dict[str, tuple[str, ...]]])


@dataclass(frozen=True, eq=False)
class Segments:
    """`sizes` says how many rows each label has."""

    found: Found
    scores: Scores
    profiles: Profiles
    sizes: list[str]

    @property
    def identity(self) -> str:
        return self.found.identity

    @property
    def dataset(self) -> Dataset:
        return self.found.dataset

    @property
    def segmentation(self) -> em.FoundSegments:
        assert isinstance(self.scores.segmentation, em.FoundSegments)
        return self.scores.segmentation

    @property
    def given_names(self) -> tuple[str, ...]:
        """Names belong to one fit. They come back when the visitor returns to it."""
        return self._all_names().get(self._subject(), self.found.segments.names)

    def give_names(self, names: tuple[str, ...]) -> None:
        self._all_names()[self._subject()] = replace(self.segmentation, names=names).names

    def _all_names(self) -> dict[str, tuple[str, ...]]:
        return st.session_state.setdefault(NAMES, {}).setdefault(source_key(self.dataset), {})

    def _subject(self) -> str:
        """Tells these segments from others by what a person could see, so that names find them on any machine."""
        return json.dumps([sorted(self.segmentation.columns), self.scores.counts().tolist()])


def current_segments() -> Segments | None:
    """None once an error or a cancellation has been shown."""
    if (found := current_found()) is None:
        return None

    def place(progress: Progress) -> Segments:
        with reporting(progress):
            scores = found.segments.score(found.dataset.contents.values)
            return Segments(found, scores, em.profile(found.segments), sizes_in_words(found.segments, scores))

    if (placed := compute("segments", found.identity, place, "Placing the rows")) is None:
        return None

    def renamed(_: Progress) -> Segments:
        scores = placed.scores.renamed(placed.given_names)
        return replace(placed, scores=scores, profiles=replace(placed.profiles, segmentation=scores.segmentation))

    # Kept, because scores remember what has been worked out from their rows.
    return compute("segments-named", (found.identity, placed.given_names), renamed)
