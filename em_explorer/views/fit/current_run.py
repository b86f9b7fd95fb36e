"""The visitor's run on the Fit page, which other pages may read or replace."""

from dataclasses import dataclass
from typing import Any

import streamlit as st

import em_core as em
from em_core.data import DEFAULT_PRESET, Dataset
from em_core.wording import first_few
from em_explorer.text import markdown_text
from em_explorer.widgets.controls import Controls
from em_explorer.widgets.reveal import go_to
from em_explorer.widgets.share import adopt_data
from em_explorer.workspace.dataset import current_dataset, named_apart, set_dataset
from em_explorer.workspace.links import Link
from em_explorer.workspace.settings import Settings
from em_explorer.workspace.work import compute, remembered

PLAYER = "fit"
"""The key of the Fit page's player, for `follow` and `resting_iteration`."""
_WATCHED = "fit-watched"


@dataclass(frozen=True, eq=False)
class Run:
    dataset: Dataset
    settings: Settings
    result: em.Result
    player: str = PLAYER

    @property
    def inputs(self) -> tuple[str, Settings]:
        """What tells this run from others, for `compute` and `play`."""
        return self.dataset.digest, self.settings


def _dataset() -> Dataset:
    """The table in use or, after `watch_in_fit` and while that table stays as it is, its columns as modelled."""
    dataset = current_dataset()
    digest, modelled = st.session_state.get(_WATCHED, (None, None))
    return modelled if digest == dataset.digest else dataset


def say_if_as_modelled() -> None:
    if (dataset := _dataset()).digest != current_dataset().digest:
        st.caption(markdown_text(f"As Segments models it: {first_few(dataset.columns, 6)}."))
        st.button(
            "Use the table's own columns", on_click=st.session_state.pop, args=(_WATCHED,), icon=":material/undo:"
        )


def fit_controls() -> Controls:
    """The Fit page's settings. A first visit with the default preset opens on its poor start."""
    dataset = _dataset()
    opens_poorly = (dataset.recipe or {}).get("preset") == DEFAULT_PRESET and dataset.starts
    return Controls(PLAYER, dataset, Settings(k=dataset.k, start=next(iter(dataset.starts))) if opens_poorly else None)


def current_run() -> Run | None:
    """The run that the Fit page shows, computed if need be. None once an error or a cancellation has been shown."""
    controls = fit_controls()
    dataset, settings = controls.dataset, controls.settings
    result = compute(
        "fit-run", (dataset.digest, settings), lambda progress: settings.run(dataset, progress), "Running EM"
    )
    return None if result is None else Run(dataset, settings, result)


def is_computed(controls: Controls) -> bool:
    return remembered("fit-run", (controls.dataset.digest, controls.settings)) is not None


def set_fit(settings: Settings, dataset: Dataset | None = None) -> None:
    """Make this the Fit page's run, on `dataset` if one is given. It may be called from a callback."""
    st.session_state.pop(_WATCHED, None)
    if dataset is not None:
        set_dataset(named_apart(dataset) if dataset.recipe else dataset)
    fit_controls().set(settings)


def adopt_link(link: Link) -> None:
    adopt_data(link)
    if link.settings:
        set_fit(link.settings)


def open_in_fit(settings: Settings, dataset: Dataset | None = None) -> None:
    """Go to the Fit page and play this run. Call it from the body of a page, as in `if st.button(...)`."""
    set_fit(settings, dataset)
    go_to("fit")


def watch_in_fit(modelled: Dataset, model: Any, start: em.Params) -> None:
    """As `open_in_fit`, for a model of columns that are made from the table in use, which stays in use."""
    st.session_state[_WATCHED] = (current_dataset().digest, modelled)
    own = {name: getattr(model, name) for name in ("k", "covariance", "noise", "tails")}
    fit_controls().set(Settings(**own, prior=model.prior is not None, start=start))
    go_to("fit")
