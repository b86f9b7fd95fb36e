"""What every model is told, and what each way of drawing the hidden labels provides."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from em_core import checks
from em_core.errors import InputError
from em_core.families.design import column_names
from em_core.families.observations import Observations
from em_core.families.parameter import Parameter
from em_core.families.params import Params
from em_core.families.prior import Prior
from em_core.families.product import Product
from em_core.families.screening import TAILS
from em_core.families.structures import structure_named
from em_core.findings import Finding
from em_core.kernels.layout import Floats, Ints
from em_core.limits import MAX_K


@dataclass(frozen=True)
class Model(ABC):
    """`k` components, each a product of `families` over the columns. A `prior` makes the fit MAP.

    `restore_codes` names the columns in which 9999 and its like are real values. A mixture's weights may depend on
    `covariates`. The labels' own parameters, the mixing weights or a chain's transitions, are a table whose rows
    sum to one.
    """

    k: int
    covariance: str = "full"
    families: Mapping[Any, Any] | None = None
    prior: Prior | None = None
    noise: bool = False
    restore_codes: Sequence[str] = ()
    tails: str = "gaussian"
    covariates: Sequence[str] = ()

    noun: ClassVar[str]
    """What one of the k is called."""
    independent_rows: ClassVar[bool]

    def __post_init__(self) -> None:
        object.__setattr__(self, "k", checks.whole_number("K", self.k, 1, MAX_K))
        structure_named(self.covariance)
        if not (isinstance(self.tails, str) and self.tails in TAILS):
            raise InputError(f"The tails must be {' or '.join(TAILS)}.")
        if not isinstance(self.families, Mapping | None):
            raise InputError("`families` must map column names to families, as in {'visits': 'poisson'}.")
        if not isinstance(self.prior, Prior | None):
            raise InputError("`prior` must be a Prior, such as em.Prior(), or None.")
        restored = [self.restore_codes] if isinstance(self.restore_codes, str) else self.restore_codes
        object.__setattr__(self, "restore_codes", tuple(map(str, restored)))
        object.__setattr__(self, "noise", bool(self.noise))
        object.__setattr__(self, "covariates", column_names("covariates", self.covariates or ()))
        if self.covariates and not self.independent_rows:
            raise InputError("Covariates set a mixture's weights. A chain has transitions instead, and takes none.")
        if self.covariates and self.prior and self.prior.concentration != 1:
            raise InputError("With covariates each row has its own weights, so the prior's concentration must be 1.")
        if self.covariates and self.noise:
            raise InputError("Covariates share every row among the components, which leaves no weight for noise.")

    @property
    def labels(self) -> int:
        """The values that a hidden label can take. Noise is the last."""
        return self.k + self.noise

    @property
    @abstractmethod
    def parameters(self) -> tuple[Parameter, ...]:
        """Those of the labels, which end to end are the mixing table."""

    @property
    @abstractmethod
    def mixing_rows(self) -> int: ...

    @abstractmethod
    def arrange(self, n: int, weights: Any, sequences: Any) -> tuple[Ints | None, Ints | None]:
        """Refuse what the model does not take, and return the `rows` and `bounds` of its observations."""

    @abstractmethod
    def subsample(self, observations: Observations, size: int, random: np.random.Generator, rare: Ints) -> Observations:
        """About `size` rows that stand for the whole, with the `rare` ones among them if that can be done fairly."""

    @abstractmethod
    def write_mixing(self, given: Mapping[str, Any], table: Floats) -> None:
        """Check and write those of the parameters that are given."""

    @abstractmethod
    def count_mixing(self, product: Product, labels: Ints, choices: Floats, counts: Floats) -> Floats:
        """(starts, mixing_rows, labels): the statistics of responsibilities choices[labels], which have these sums."""

    @abstractmethod
    def perturb_mixing(self, table: Floats, random: np.random.Generator) -> None:
        """Add, to a batch of starts' mixing tables, the variety that labels alone do not give."""

    @abstractmethod
    def expect(self, product: Product, vectors: Floats) -> Floats:
        """The E-step: a row of statistics for each vector."""

    @abstractmethod
    def responsibilities(self, product: Product, vector: Floats) -> Floats:
        """(n, labels), in stored order."""

    @abstractmethod
    def summarise(self, product: Product, vector: Floats) -> Floats:
        """(3, n), in stored order: log-density less its base, likeliest label, and that label's responsibility."""

    def certainties(self, product: Product, vector: Floats) -> Floats:
        """Each stored row's largest responsibility."""
        return self.summarise(product, vector)[2]

    @abstractmethod
    def decode(self, product: Product, vector: Floats) -> Ints:
        """The most probable labelling of all the rows, in stored order."""

    @abstractmethod
    def draw_labels(self, params: Params, n: int, random: np.random.Generator) -> Ints: ...

    @abstractmethod
    def findings(self, product: Product, mixing_counts: Floats, n_parameters: int) -> list[Finding]:
        """What the user must know about the mixing table of a fit."""
