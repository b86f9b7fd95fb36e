"""The Starts page's plan and settings in the visitor's session, and the controls that edit one start."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from em_core.data import Dataset
from em_explorer.views.starts.plan import Lane, Plan
from em_explorer.widgets.controls import Controls
from em_explorer.widgets.share import adopt_data
from em_explorer.workspace.chosen_settings import modelled
from em_explorer.workspace.dataset import current_dataset, source_key
from em_explorer.workspace.entries import keep
from em_explorer.workspace.links import Link
from em_explorer.workspace.settings import Settings

PLAN, PLANNED_FOR = keep("starts-plan", Plan), keep("starts-planned-for", list[Any])


class Desk(Controls):
    """The settings that all the page's runs share, and its plan."""

    def __init__(self, dataset: Dataset) -> None:
        super().__init__("starts", dataset)
        if st.session_state.get(PLANNED_FOR) != self._subject:
            self.set_plan(current_plan().for_new_data())

    @property
    def plan(self) -> Plan:
        return current_plan()

    @property
    def _subject(self) -> list[Any]:
        """What the plan's numbers and named starts depend on."""
        dataset = self.dataset
        return [source_key(dataset), modelled(dataset), list(dataset.starts), self.settings.k]

    def set_plan(self, plan: Plan) -> None:
        st.session_state.update({PLAN: plan, PLANNED_FOR: self._subject})

    def planned(self, name: str, value: Any, choose: Callable[[Any], None] | None = None) -> dict[str, Any]:
        """The key and callback of a widget that shows `value` and edits the plan's entry `name`."""
        return self._bound(name, value, choose or (lambda chosen: replan(**{name: chosen})))

    def link(self, **resolved: Any) -> Link:
        """`resolved` holds the choices that the plan left to the page."""
        return Link(self.dataset, Lane(Settings().start).under(self.settings), replace(self.plan, **resolved).entries())


class LaneControls(Controls):
    """The controls of one start. `store` takes a changed one; any other change goes to the shared settings."""

    def __init__(self, key: str, desk: Desk, lane: Lane, store: Callable[[Lane], None]) -> None:
        self.key, self.dataset = key, desk.dataset
        self._desk, self._lane, self._store = desk, lane, store

    @property
    def settings(self) -> Settings:
        return self._lane.under(self._desk.settings)

    def set(self, settings: Settings) -> None:
        shared = self._desk.settings
        self._desk.set(Lane(shared.start, shared.seed).under(settings))
        if settings.k != shared.k:
            self._desk.set_plan(self._desk.plan.for_new_data())
        self._lane = Lane(settings.start, settings.seed)
        self._store(self._lane)


def current_plan() -> Plan:
    return st.session_state.setdefault(PLAN, Plan())


def replan(**changes: Any) -> None:
    st.session_state[PLAN] = replace(current_plan(), **changes)


def adopt_link(link: Link) -> None:
    plan = Plan.from_link(link)
    adopt_data(link)
    desk = Desk(current_dataset())
    if link.settings:
        desk.set(link.settings)
    desk.set_plan(plan)
