"""A table together with the choices made about it: what every page works on."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from em_core.caching import cached_property
from em_core.data.codes import missing_codes
from em_core.data.contents import Contents
from em_core.errors import InputError
from em_core.family_names import FOR_NUMBERS, described, family_class, family_from
from em_core.limits import MAX_K

PINNED, MOST_PINS = "pinned to", 200


@dataclass(frozen=True, eq=False)
class Truth:
    """The groups that the rows really came from.

    `labels` is (n,) and counts from 0. Where the groups are Gaussian, `weights` (K,), `means` (K, d) and
    `covariances` (K, d, d) describe them over `columns`; otherwise they are None.
    """

    labels: np.ndarray
    columns: tuple[str, ...] = ()
    weights: np.ndarray | None = None
    means: np.ndarray | None = None
    covariances: np.ndarray | None = None

    def over(self, columns: Sequence[str]) -> "Truth":
        """The same groups, seen in `columns` alone."""
        if self.means is None or self.covariances is None or not set(columns) <= set(self.columns):
            return Truth(self.labels)
        kept = [self.columns.index(column) for column in columns]
        covariances = self.covariances[:, kept][:, :, kept]
        return Truth(self.labels, tuple(columns), self.weights, self.means[:, kept], covariances)


@dataclass(frozen=True, eq=False)
class NamedStart:
    """A start for `run` over `columns`, with these `families`."""

    start: dict[str, Any]
    columns: tuple[str, ...]
    families: dict[str, Any] = field(default_factory=dict)

    @property
    def k(self) -> int:
        return len(next(self.start[name] for name in ("means", "weights", "transitions") if name in self.start))


@dataclass(frozen=True, eq=False)
class Dataset:
    """Data and the choices made about it. `choose` and `with_log` give changed copies.

    `families` and `covariates` are as a model's. `pins` gives some rows, by position, their component, from 0.
    `logged` lists the columns that have a logarithm beside them. `recipe` names the preset or sample, and is None
    for a visitor's own data. For an uploaded file, `read_table(file_name, **read_options)` gives `contents.values`;
    pasted and clicked data have no `file_name`. `complete` holds the values from before a preset hid some cells.
    """

    name: str
    contents: Contents
    columns: tuple[str, ...]
    families: dict[str, Any] = field(default_factory=dict)
    weight_column: str | None = None
    restore_codes: tuple[str, ...] = ()
    logged: tuple[str, ...] = ()
    k: int = 2
    credit: str = ""
    groups: Truth | None = None
    offered_starts: dict[str, NamedStart] = field(default_factory=dict)
    recipe: dict[str, Any] | None = None
    file_name: str | None = None
    read_options: dict[str, Any] = field(default_factory=dict)
    complete: pd.DataFrame | None = None
    covariates: tuple[str, ...] = ()
    pins: dict[int, int] = field(default_factory=dict)

    @classmethod
    def from_frame(cls, name: str, frame: pd.DataFrame, columns: Sequence[str] = (), **details: Any) -> "Dataset":
        """A data set from a frame that needs no reading. All its columns are used unless some are named."""
        return cls(name, Contents(frame, frame), tuple(columns or frame.columns), **details)

    @property
    def table(self) -> pd.DataFrame:
        """Every original row and column, with each cell as its source wrote it."""
        return self.contents.written

    @cached_property
    def values(self) -> pd.DataFrame:
        """`table` as numbers, dates and text, with NaN for gaps and stray words, followed by the logarithms."""
        values = self.contents.values
        return values.assign(**{self.log_name(column): self._log(column) for column in self.logged})

    @cached_property
    def data(self) -> pd.DataFrame:
        """The chosen columns, and one for any pins, ready for a model that is given `modelling`."""
        data = self.values[list(self.columns)]
        return data.assign(**{PINNED: pd.Series(self.pins).reindex(range(len(data))).array}) if self.pins else data

    @property
    def modelling(self) -> dict[str, Any]:
        """The arguments of a model that these choices decide."""
        families = dict(self.families)
        if self.pins:
            families[PINNED] = family_from({"family": "known", "levels": list(range(max(self.pins.values()) + 1))})
        return {"families": families or None, "restore_codes": self.restore_codes, "covariates": self.covariates}

    @cached_property
    def weights(self) -> np.ndarray | None:
        """Each row's frequency, (n,), if a column holds them."""
        return None if self.weight_column is None else self.values[self.weight_column].to_numpy(float)

    @cached_property
    def truth(self) -> Truth | None:
        """The true groups over the chosen columns, where they are known."""
        return self.groups and self.groups.over(self.columns)

    @property
    def true_labels(self) -> np.ndarray | None:
        return None if self.groups is None else self.groups.labels

    @property
    def starts(self) -> dict[str, NamedStart]:
        """Starts worth showing, by label. The first is the one to open with."""
        chosen = (
            self.columns,
            {name: family for name, family in self.choices["families"].items() if family != FOR_NUMBERS},
        )
        offered = {} if self.covariates else self.offered_starts
        return {label: start for label, start in offered.items() if (start.columns, start.families) == chosen}

    @cached_property
    def digest(self) -> str:
        """Changes with any cell and any choice, so results can be cached under it."""
        return hashlib.sha256(repr((self.contents.digest, self.choices)).encode()).hexdigest()

    @property
    def origin(self) -> dict[str, Any] | None:
        """What `from_origin` needs to build this again, fit for JSON. None for a visitor's own data."""
        return self.recipe and self.recipe | {name: choice for name, choice in self.choices.items() if choice}

    @property
    def choices(self) -> dict[str, Any]:
        """What `with_choices` needs to make them again, fit for JSON."""
        return {
            "logged": list(self.logged),
            "columns": list(self.columns),
            "families": {column: described(self.families[column]) for column in sorted(self.families)},
            "weight_column": self.weight_column,
            "restore_codes": sorted(self.restore_codes),
            "covariates": list(self.covariates),
            "pins": [list(pin) for pin in sorted(self.pins.items())],
        }

    def choose(self, columns: Sequence[str] | None = None, **choices: Any) -> "Dataset":
        """A checked copy with other `columns`, `families`, `weight_column`, `restore_codes`, `covariates` or `pins`."""
        draft = replace(self, **choices)
        wanted = dict.fromkeys(self.columns if columns is None else columns)
        used = tuple(column for column in wanted if column != draft.weight_column)
        if not used:
            raise InputError("Choose at least one column to model.")
        for column in used:
            if pd.api.types.is_datetime64_any_dtype(self._column(column)):
                raise InputError(f"Column “{column}” holds dates, which cannot be modelled.")
        families = {
            column: family
            for column, family in draft.families.items()
            if {column, *getattr(family, "on", ())} <= set(used)  # a regression goes with any of its inputs
        }
        for column, family in families.items():
            _check_family(self._column(column), family)
        if draft.weight_column is not None:
            _check_weights(self._column(draft.weight_column))
        restored = tuple(column for column in used if column in draft.restore_codes)
        if len(draft.pins) > MOST_PINS or (draft.pins and PINNED in used):
            raise InputError(f"At most {MOST_PINS} rows can be pinned, and no column may then be called “{PINNED}”.")
        if not all(0 <= row < len(self.values) and 0 <= label < MAX_K for row, label in draft.pins.items()):
            raise InputError("A pin must name one of the rows, and a component.")
        covariates = tuple(column for column in used if column in draft.covariates)
        return replace(draft, columns=used, families=families, restore_codes=restored, covariates=covariates)

    def log_name(self, column: str) -> str:
        """What the logarithm of `column` is called."""
        name = f"log({column})"
        while name in self.contents.values.columns:
            name += "′"
        return name

    @property
    def log_sources(self) -> dict[str, str]:
        """Each chosen column that is a logarithm, and the column that it is the logarithm of."""
        return {name: column for column in self.logged if (name := self.log_name(column)) in self.columns}

    def with_log(self, column: str) -> "Dataset":
        """Model the natural logarithm of `column` in its place. `table` keeps the original."""
        if column not in self.contents.values.columns or not is_numeric_dtype(self._column(column)):
            raise InputError(f"Column “{column}” is not one of the table's columns of numbers, so it has no logarithm.")
        if ((values := self._column(column)) <= 0)[~values.isin(self.codes_past_log(column))].any():
            raise InputError(f"Column “{column}” has values of zero or less, which have no logarithm.")
        restored = tuple(self.log_name(name) if name == column else name for name in self.restore_codes)
        logged = replace(self, logged=tuple(dict.fromkeys((*self.logged, column))), restore_codes=restored)
        return logged.choose([self.log_name(name) if name == column else name for name in self.columns])

    def codes_past_log(self, column: str) -> tuple[float, ...]:
        """The codes for "missing" that the column's logarithm keeps as they are, so that they still read as gaps."""
        if {column, self.log_name(column)} & set(self.restore_codes):
            return ()
        return missing_codes(self.contents.values[column].to_numpy(float))

    def _log(self, column: str) -> pd.Series:
        values = self.contents.values[column]
        return np.log(values.where(values > 0)).mask(values.isin(self.codes_past_log(column)), values)

    def _column(self, name: str) -> pd.Series:
        if name not in self.values.columns:
            raise InputError(f"The data has no column “{name}”.")
        return self.values[name]


def _check_family(column: pd.Series, family: Any) -> None:
    if not ((kind := family_class(family)).takes_words or is_numeric_dtype(column)):
        raise InputError(f"Column “{column.name}” holds text, and the family “{kind.title}” needs numbers.")


def _check_weights(column: pd.Series) -> None:
    if not is_numeric_dtype(column):
        raise InputError(f"Column “{column.name}” does not hold numbers, so it cannot give the rows' weights.")
    unusable = ~(np.isfinite(column) & (column >= 0)).to_numpy(bool)
    if unusable.any():
        row = int(unusable.argmax())
        found = "a gap" if pd.isna(column.iloc[row]) else f"{column.iloc[row]:g}"
        raise InputError(f"Weights must be zero or more, but column “{column.name}” has {found} in row {row + 1:,}.")
