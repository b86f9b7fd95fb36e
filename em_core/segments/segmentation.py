"""A fitted model whose components are gathered into named segments."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from em_core.data.columns import has_names, named_columns
from em_core.display import notebook_html
from em_core.errors import InputError
from em_core.kernels.layout import Floats, Ints
from em_core.models.fitted import Fitted
from em_core.models.problem import Problem
from em_core.segments.cells import as_table, modelled_cells, with_derived
from em_core.segments.derived import Recipe
from em_core.segments.first_states import with_likely_first_states
from em_core.segments.scores import Scores, score
from em_core.wording import first_few, percent, quoted

NOISE = "Noise"
LONGEST_NAME = 60


@dataclass(frozen=True, eq=False, repr=False)
class Segmentation(Fitted):
    """Segment s is called names[s] and is made of the components groups[s]. Noise, if any, is one more label.

    `logged` maps each modelled column that is a logarithm to the table's column. `derived` makes other modelled
    columns from the table's, in which `source_codes` mean "missing". `predict` and the other methods of `Fitted`
    still speak of components; `score` speaks of segments. A chain that `keeps_initial` begins any series with its
    fitted first-state probabilities.
    """

    names: tuple[str, ...] = ()
    groups: tuple[tuple[int, ...], ...] = ()
    logged: dict[str, str] = field(default_factory=dict)
    derived: tuple[Recipe, ...] = ()
    source_codes: dict[str, tuple[float, ...]] = field(default_factory=dict)
    table_columns: tuple[str, ...] = ()
    """Those of the table that the segments were found in, which an array as wide is taken to have."""
    keeps_initial: bool = False

    def __post_init__(self) -> None:
        k, noun = self.model.k, self.noun
        members = [member for group in self.groups for member in group]
        whole = all(type(member) is int for member in members)
        if not (whole and all(self.groups) and sorted(members) == list(range(k))):
            raise InputError(f"The groups must hold each of the components 0 to {k - 1} exactly once.")
        if not self.model.independent_rows and self.groups != _singly(k):
            raise InputError("The states of a hidden Markov model cannot be merged or reordered.")
        if len(self.names) != len(self.groups):
            raise InputError(f"There must be one name for each {noun}: {len(self.groups)} in all.")
        for position, name in enumerate(self.label_names):
            if not (isinstance(name, str) and name.strip() and len(name) <= LONGEST_NAME):
                raise InputError(f"A {noun}'s name must be text of 1 to {LONGEST_NAME} characters.")
            if name.casefold() in (earlier.casefold() for earlier in self.label_names[:position]):
                raise InputError(f"Two {noun}s cannot both be called {quoted(name, LONGEST_NAME)}.")
        if not all(name in self.schema.needed and isinstance(source, str) for name, source in self.logged.items()):
            raise InputError("`logged` must map modelled columns to the columns whose logarithms they are.")

    @property
    def noun(self) -> str:
        return _noun(self)

    @property
    def label_names(self) -> tuple[str, ...]:
        return (*self.names, NOISE) if self.model.noise else self.names

    @property
    def membership(self) -> Ints:
        """The segment of each component, and of noise."""
        segments = np.full(self.model.labels, len(self.groups))
        for position, group in enumerate(self.groups):
            segments[list(group)] = position
        return segments

    def merged(self, by_component: Floats) -> Floats:
        """Sum a last axis of components into one of segments."""
        if self.groups == _singly(self.model.k):
            return by_component
        return by_component @ np.eye(len(self.label_names))[self.membership]

    def as_table(self, data: Any) -> pd.DataFrame:
        if not has_names(data) and len(columns := named_columns(data)) == len(self.table_columns):
            return pd.DataFrame(dict(zip(self.table_columns, columns.values(), strict=True)), copy=False)
        return as_table(data, self.schema)

    def score(self, table: Any, sequences: Any = None, order: Any = None) -> Scores:
        """Place every row of a table that has the model's columns among others.

        For a hidden Markov model, `sequences` has an id for each row and `order` lists the rows' positions in time
        order. The answers are in the table's own order.
        """
        return score(self, self.as_table(table), sequences, order)

    def on(self, data: Any, sequences: Any = None) -> tuple[Problem, Floats]:
        if self.derived or self.table_columns:
            data = with_derived(self.as_table(data), self.derived, self.source_codes, [])
        if self.logged and not set(self.logged) <= set((table := self.as_table(data)).columns):
            cells = modelled_cells(self, table)
            for unfit in cells.set_aside:
                raise InputError(f"In row {unfit.rows[0] + 1:,}, {quoted(unfit.column)} {unfit.reason}.")
            data = cells.data
        problem, vector = super().on(data, sequences)
        if self.model.independent_rows or self.keeps_initial:
            return problem, vector
        return problem, with_likely_first_states(problem, self.params, vector)

    def __repr__(self) -> str:
        return f"Segmentation({self._model_in_brief}, names=[{first_few([*map(repr, self.names)], 6)}])"

    def _repr_html_(self) -> str:
        return notebook_html(self, self._in_sentences() if self.model.independent_rows else self.to_frame())

    def _in_sentences(self) -> pd.DataFrame:
        # Both are built on this module.
        from em_core.segments.profiles import profile
        from em_core.segments.sentences import describe

        shares = map(percent, (profiles := profile(self)).values[0])
        return pd.DataFrame({"Share": list(shares), "Beside the others": describe(profiles)}, list(self.names))


def segment(
    fitted: Fitted,
    names: Sequence[str] | None = None,
    groups: Sequence[Sequence[int]] | None = None,
    logged: Mapping[str, str] | None = None,
) -> Segmentation:
    """Name a fit's segments. Unless `groups` says otherwise, each component is one.

    `logged={"log(income)": "income"}` lets the model score tables that have only the original column.
    """
    if not isinstance(fitted, Fitted):
        raise InputError("This needs a fitted model, such as the result of `em.fit` or `choice.best`.")
    if isinstance(fitted, Segmentation):
        names = fitted.names if names is None and groups is None else names
        groups, logged = groups or fitted.groups, fitted.logged if logged is None else logged
    if groups is None:
        groups = _singly(fitted.model.k)
    if names is None:
        names = [f"{_noun(fitted).capitalize()} {number}" for number in range(1, len(groups) + 1)]
    members = tuple(tuple(int(one) if isinstance(one, np.integer) else one for one in group) for group in groups)
    # A column that the fit left out needs no logarithm.
    unused = set(fitted.schema.passed) - set(fitted.schema.needed)
    logs = {name: source for name, source in (logged or {}).items() if name not in unused}
    if isinstance(fitted, Segmentation):
        return replace(fitted, names=tuple(names), groups=members, logged=logs)
    return Segmentation(fitted.model, fitted.schema, fitted.params, tuple(names), members, logs)


def _noun(fitted: Fitted) -> str:
    return "segment" if fitted.model.independent_rows else fitted.model.noun


def _singly(k: int) -> tuple[tuple[int, ...], ...]:
    return tuple((component,) for component in range(k))
