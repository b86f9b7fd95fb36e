"""Which columns a model describes, and with which families: the product that a component emits."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from em_core.caching import cached_property
from em_core.data.codes import without_codes
from em_core.data.columns import Column, as_numbers, has_names, named_columns
from em_core.errors import InputError
from em_core.families.family import Family
from em_core.families.gaussian import Gaussian
from em_core.families.univariate import Univariate


@dataclass(frozen=True)
class Schema:
    """All that is needed, beside the parameters, to read new rows as the fitted ones were read."""

    passed: tuple[str, ...]
    """Every column given to the fit, the unused ones too."""
    named: bool
    measurements: Gaussian | None
    univariate: tuple[Univariate, ...]
    codes: dict[str, tuple[float, ...]]
    """The numbers that mean "missing" in each column that has some."""
    bounds: dict[str, tuple[float, float]]
    """Each column's lowest and highest value as encoded: the noise component's box."""

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """The modelled columns, in the data's order."""
        return tuple(name for name in self.passed if name in self.bounds)

    @property
    def gaussian(self) -> tuple[str, ...]:
        return self.measurements.columns if self.measurements else ()

    @property
    def centres(self) -> tuple[float, ...]:
        return self.measurements.centres if self.measurements else ()

    @property
    def factors(self) -> tuple[Family, ...]:
        """Of a component's density: the measurements' family, then each other column's."""
        return (self.measurements, *self.univariate) if self.measurements else self.univariate

    @cached_property
    def families(self) -> dict[str, Family]:
        """Each modelled column's, the measurements first."""
        return {name: family for family in self.factors for name in family.columns}

    def box_side(self, name: str) -> float:
        """The length of the box along a column, or for a discrete column how many values lie in it."""
        low, high = self.bounds[name]
        return high - low + self.families[name].discrete

    def find(self, data: Any) -> dict[str, Column]:
        """The modelled columns of new data: by name, or by position where either side has no names."""
        columns = named_columns(data, self.bounds) if has_names(data) else {}
        if not (has_names(data) and self.named) and len(columns) < len(self.columns):
            columns = named_columns(data)
            names = self.passed if len(columns) == len(self.passed) else self.columns
            if len(columns) != len(names):
                raise InputError(f"The model has {len(names)} columns, and the data has {len(columns)}.")
            columns = dict(zip(names, columns.values(), strict=True))
        if absent := [name for name in self.columns if name not in columns]:
            listed = ", ".join(f"“{name}”" for name in absent)
            raise InputError(f"The data has no column {listed}, which the model needs.")
        return {name: columns[name] for name in self.columns}

    def encode(self, columns: dict[str, Column]) -> dict[str, np.ndarray]:
        """Each modelled column as numbers, with NaN for gaps."""
        cells = {
            name: without_codes(as_numbers(name, column), self.codes[name]) if name in self.codes else column
            for name, column in columns.items()
        }
        return {name: family.encode(name, cells[name]) for name, family in self.families.items()}
