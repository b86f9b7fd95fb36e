"""The visitor's choice of K and structure, which Choose K and Segments share."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Annotated, Any

import pandas as pd
import streamlit as st
from pydantic import AfterValidator, Field

import em_core as em
from em_core.data import MAX_SEED, Dataset
from em_core.limits import MAX_K
from em_core.progress import Progress
from em_explorer.workspace.chosen_settings import modelled
from em_explorer.workspace.dataset import current_dataset
from em_explorer.workspace.entries import keep
from em_explorer.workspace.widget_state import showing
from em_explorer.workspace.work import compute

Structure = Annotated[str, AfterValidator(lambda name: em.structure_named(name) and name)]


@dataclass(frozen=True)
class Grid:
    """What `em.select` is to try. No `covariance` means every structure."""

    largest_k: Annotated[int, Field(ge=1, le=MAX_K)] = 9
    covariance: tuple[Structure, ...] = ()
    prior: bool = False
    noise: bool = False
    seed: Annotated[int, Field(ge=0, le=MAX_SEED)] = 0

    @property
    def arguments(self) -> dict[str, Any]:
        """The keywords of `em.select` that differ from its defaults."""
        arguments = {
            "k": None if self.largest_k == Grid.largest_k else range(1, self.largest_k + 1),
            "covariance": list(self.covariance),
            "prior": em.Prior() if self.prior else None,
            "noise": self.noise,
            "seed": self.seed,
        }
        return {name: value for name, value in arguments.items() if value}


def select_on(
    dataset: Dataset, arguments: dict[str, Any], progress: Progress, watch: Callable[[pd.DataFrame], None] | None = None
) -> em.Choice:
    columns: dict[str, Any] = {"families": dataset.families or None, "restore_codes": dataset.restore_codes}
    return em.select(dataset.data, weights=dataset.weights, progress=progress, watch=watch, **columns, **arguments)


GRID = keep("grid", tuple[Grid, dict[str, Any]])


def current_grid() -> Grid:
    """The settings of Choose K. Other columns may have other structures, so they reset the choice of those."""
    grid, columns = st.session_state.get(GRID, (Grid(), None))
    return grid if columns == modelled(current_dataset()) else replace(grid, covariance=())


def change_grid(**changes: Any) -> None:
    st.session_state[GRID] = (replace(current_grid(), **changes), modelled(current_dataset()))


def bound_to_grid(page: str, name: str) -> dict[str, Any]:
    """A widget's key and callback. The grid lives in the workspace, not in the widgets, because two pages edit it."""
    key, value = f"{page}-{name}", getattr(current_grid(), name)
    shown = showing(key, list(value) if isinstance(value, tuple) else value)
    return shown | {"on_change": lambda: change_grid(**{name: type(value)(st.session_state[key])})}


def choice_inputs() -> tuple[str, Grid]:
    """What tells the current choice from others, for `compute`."""
    return current_dataset().digest, current_grid()


def current_choice(watch: Callable[[pd.DataFrame], None] | None = None) -> em.Choice | None:
    """The selection on the current data, computed if need be. None once an error or a cancellation has been shown."""
    dataset, grid = current_dataset(), current_grid()
    return compute(
        "choice", choice_inputs(), lambda progress: select_on(dataset, grid.arguments, progress, watch), "Choosing K"
    )
