"""Which columns a model describes, and with which families: the product that a component emits."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from em_core.caching import cached_property
from em_core.data.codes import without_codes
from em_core.data.columns import Column, as_numbers, has_names, named_columns
from em_core.errors import InputError
from em_core.families.categorical import Categorical
from em_core.families.covariates import Covariates
from em_core.families.design import Design, Input
from em_core.families.family import Factor, Family
from em_core.families.gaussian import Gaussian
from em_core.families.known import Known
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
    covariates: Covariates | None = None
    known: Known | None = None

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """The modelled columns, in the data's order."""
        return tuple(name for name in self.passed if name in self.bounds)

    @cached_property
    def inputs(self) -> dict[str, Input]:
        """The columns that the model is given: its regressions' inputs, and the covariates."""
        return {each.name: each for factor in self.estimated for each in factor.given.inputs}

    @cached_property
    def needed(self) -> tuple[str, ...]:
        """The columns that new rows must have, in the data's order."""
        return tuple(name for name in self.passed if name in self.bounds or name in self.inputs)

    @property
    def gaussian(self) -> tuple[str, ...]:
        return self.measurements.columns if self.measurements else ()

    @property
    def row_weight(self) -> str:
        return self.measurements.row_weight if self.measurements else ""

    @property
    def centres(self) -> tuple[float, ...]:
        return self.measurements.centres if self.measurements else ()

    @property
    def factors(self) -> tuple[Family, ...]:
        """Of a component's density: the measurements' family, then each other column's."""
        return (self.measurements, *self.univariate) if self.measurements else self.univariate

    @property
    def estimated(self) -> tuple[Factor, ...]:
        """All that has parameters, beside the latent part."""
        return (*self.factors, self.covariates) if self.covariates else self.factors

    @cached_property
    def families(self) -> dict[str, Family]:
        """Each modelled column's, the measurements first."""
        return {name: family for family in self.factors for name in family.columns}

    @cached_property
    def readers(self) -> dict[str, Family | None]:
        """What encodes each column that the model can use. An input of plain numbers needs nothing."""
        inputs = {name: Categorical(each.levels) if each.levels else None for name, each in self.inputs.items()}
        return {**self.families, **inputs, **({self.known.column: self.known} if self.known else {})}

    def box_side(self, name: str) -> float:
        """The length of the box along a column, or for a discrete column how many values lie in it."""
        low, high = self.bounds[name]
        return high - low + self.families[name].discrete

    def find(self, data: Any) -> dict[str, Column]:
        """The columns of new data that the model uses: by name, or by position where either side has no names."""
        columns = named_columns(data, self.readers) if has_names(data) else {}
        if not (has_names(data) and self.named) and len(columns) < len(self.needed):
            columns = named_columns(data)
            names = self.passed if len(columns) == len(self.passed) else self.needed
            if len(columns) != len(names):
                raise InputError(f"The model has {len(names)} columns, and the data has {len(columns)}.")
            columns = dict(zip(names, columns.values(), strict=True))
        if absent := [name for name in self.needed if name not in columns]:
            listed = ", ".join(f"“{name}”" for name in absent)
            raise InputError(f"The data has no column {listed}, which the model needs.")
        return {name: columns[name] for name in self.passed if name in self.readers and name in columns}

    def terms(self, design: Design, data: Any) -> np.ndarray:
        """The standardised terms of new rows, which need only these inputs."""
        names = [each.name for each in design.inputs]
        columns = named_columns(data, names) if has_names(data) else {}
        encoded = self.encode(columns if len(columns) == len(names) else self.find(data))
        return design.standardised(encoded.__getitem__, len(encoded[names[0]]))

    def encode(self, columns: dict[str, Column]) -> dict[str, np.ndarray]:
        """Each of those columns as numbers, with NaN for gaps."""
        codes = self.codes | {name: each.codes for name, each in self.inputs.items() if each.codes}
        cells = {
            name: without_codes(as_numbers(name, column), codes[name]) if name in codes else column
            for name, column in columns.items()
        }
        return {
            name: reader.encode(name, cells[name]) if reader else as_numbers(name, cells[name])
            for name, reader in self.readers.items()
            if name in cells
        }
