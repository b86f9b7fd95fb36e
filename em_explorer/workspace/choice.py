"""The visitor's choice of K and structure, which Choose K and Segments share."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd
import streamlit as st

import em_core as em
from em_core.data import Dataset
from em_core.progress import Progress
from em_explorer.workspace.dataset import current_dataset
from em_explorer.workspace.work import compute


@dataclass(frozen=True)
class Grid:
    """What `em.select` is to try. No `covariance` means every structure."""

    largest_k: int = 9
    covariance: tuple[str, ...] = ()
    prior: bool = False
    noise: bool = False
    seed: int = 0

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


def current_grid() -> Grid:
    """The settings of Choose K. Other columns may have other structures, so they reset the choice of those."""
    grid, digest = st.session_state.get("grid", (Grid(), None))
    return grid if digest == current_dataset().digest else replace(grid, covariance=())


def change_grid(**changes: Any) -> None:
    st.session_state["grid"] = (replace(current_grid(), **changes), current_dataset().digest)


def bound_to_grid(page: str, name: str) -> dict[str, Any]:
    """A widget's key and callback. The grid lives in the session, not in the widgets, because two pages edit it."""
    key, value = f"{page}-{name}", getattr(current_grid(), name)
    st.session_state[key] = list(value) if isinstance(value, tuple) else value
    return {"key": key, "on_change": lambda: change_grid(**{name: type(value)(st.session_state[key])})}


def choice_inputs() -> tuple[str, Grid]:
    """What tells the current choice from others, for `compute`."""
    return current_dataset().digest, current_grid()


def current_choice(watch: Callable[[pd.DataFrame], None] | None = None) -> em.Choice | None:
    """The selection on the current data, computed if need be. None once an error or a cancellation has been shown."""
    dataset, grid = current_dataset(), current_grid()
    return compute(
        "choice", choice_inputs(), lambda progress: select_on(dataset, grid.arguments, progress, watch), "Choosing K"
    )
