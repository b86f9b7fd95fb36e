"""What a component emits over some columns, as the engine sees it. For a family of one column, see `univariate.py`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from em_core.data.columns import Column
from em_core.data.facts import Facts
from em_core.families.design import Design
from em_core.families.parameter import Parameter
from em_core.families.params import Params
from em_core.families.prior import Conjugate
from em_core.families.structures import Structure
from em_core.family_names import FAMILIES
from em_core.kernels.layout import Flags, Floats, Ints, Layout, Rows, Slot, Table

COLLAPSED_BELOW = 1e-3  # a standard deviation, as a share of the least distance between a column's values

Overlap = Callable[[Ints, Ints], Floats]
"""For some vectors and one component of each, its overlap with every component in all the other families."""


@dataclass(eq=False)
class Site:
    """One family in one problem: where its parameters and sums lie and, for an M-step, what it must respect.

    `support` holds the values that the sums are kept for, if they are. `floors` are the variances of a collapse,
    and `fixed` flags the entries of a vector that keep their values.
    """

    layout: Layout
    slots: dict[str, Slot]
    table: Table
    support: Floats
    structure: Structure
    prior: Conjugate
    facts: Sequence[Facts] = ()
    pseudo_sums: Any = 0.0  # what a prior adds to each component's sums
    floors: Any = None
    fixed: Any = None
    terms: Any = None  # of the columns that it is given: standardised, (terms, n), in stored order


@dataclass(frozen=True)
class Factor(ABC):
    """A factor of each component's score that has parameters: a family, or the covariates' part of the weights."""

    discrete: ClassVar[bool] = False
    """Whether encoded cells are whole numbers, each with a probability."""

    @property
    @abstractmethod
    def parameters(self) -> tuple[Parameter, ...]: ...

    @property
    def given(self) -> Design:
        """The columns that it depends on, and does not describe."""
        return Design()

    def n_free(self, site: Site, parameter: Parameter, among: Flags) -> int:
        return parameter.n_free(among)

    def read(self, site: Site, parameter: Parameter, vectors: Floats) -> Floats:
        return parameter.unlinked(site.slots[parameter.name].of(vectors))

    def write(self, site: Site, parameter: Parameter, given: Any, vector: Floats) -> None:
        site.slots[parameter.name].of(vector)[...] = parameter.linked(parameter.checked(given, site.layout.k))

    def norm_factors(self, site: Site, parameter: Parameter) -> Any:
        """What the parameter's steps are multiplied by in ‖Δθ‖."""
        return 1 / (site.facts[0].spread or 1.0) if parameter.in_data_units else 1.0

    @abstractmethod
    def derive(self, site: Site, vectors: Floats) -> None:
        """Write into the vectors whatever the E-step reads beside θ, and add to their log-prior."""

    @abstractmethod
    def maximise(self, site: Site, rounds: int, statistics: Floats, vectors: Floats, updated: Floats) -> None:
        """Write parameters that raise Q into `updated`, add to its Q before and after, and mark any collapse."""


@dataclass(frozen=True)
class Family(Factor):
    """Its fields are what it needs beside the parameters, and are saved with a model.

    Cells are *encoded* as floats, with NaN for gaps. Arrays of vectors or statistics lead with the starts.
    """

    name: ClassVar[str]
    title: ClassVar[str]
    """For menus."""
    density: ClassVar[str] = ""
    """In LaTeX."""
    is_measurement: ClassVar[bool] = False
    """Whether its columns share one multivariate density."""
    takes_words: ClassVar[bool] = False
    asks: ClassVar[Mapping[str, str]] = {}
    """The fields that a page offers, each a number or a list of levels, with their labels, where {} is the column."""

    def __init_subclass__(cls) -> None:
        if "name" in vars(cls):
            FAMILIES[cls.name] = cls

    @property
    @abstractmethod
    def columns(self) -> tuple[str, ...]: ...

    # Cells

    @abstractmethod
    def encode(self, name: str, column: Column) -> Floats: ...

    def decode(self, name: str, values: Floats) -> Any:
        """Encoded cells without gaps, as the user wrote them."""
        return values.astype(np.int64) if self.discrete else values

    def log_base(self, name: str, values: Floats) -> Floats | None:
        """The part of each cell's log-density that no parameter touches, which the kernels leave out."""
        return None

    def log_noise(self, name: str, values: Floats, side: float) -> Any:
        """The log-density, less that base, of cells that are uniform over a range this long."""
        base = self.log_base(name, values)
        return -np.log(side) - (0.0 if base is None else base)

    def coordinates(self, name: str, values: Floats, facts: Facts) -> Floats:
        """Centred coordinates, (m, n), with a spread near 1, in which starts look for neighbours."""
        return np.nan_to_num((values - np.float64(facts.mean)) / facts.spread)[None]

    # Judging a fit

    @abstractmethod
    def spurious(self, site: Site, vectors: Floats, sizes: Floats, n: float, elsewhere: Overlap) -> Flags:
        """(starts, k): components that fit well only by chance or rounding. `sizes` are their counts, of `n` rows."""

    @abstractmethod
    def overlap(self, site: Site, vectors: Floats, component: Ints) -> Floats:
        """(starts, k): Bhattacharyya's coefficient between one component of each vector and all of them."""

    # A fitted model

    @abstractmethod
    def moments(self, params: Params, name: str) -> tuple[Floats, Floats]:
        """Each component's mean and variance in the user's units, (..., k); for levels, (..., k, levels)."""

    @abstractmethod
    def sample(self, params: Params, labels: Ints, random: np.random.Generator) -> Iterator[Floats]:
        """For each column, one encoded cell a label."""

    @abstractmethod
    def impute(
        self, site: Site, rows: Rows, vector: Floats, gaps: list[Ints], responsibilities: Floats
    ) -> Iterator[tuple[Floats, Floats]]:
        """For each column's gaps, given as stored rows, the best guesses and their standard deviations."""


def normal_overlap(means: Floats, variances: Floats, component: Ints) -> Floats:
    """`Family.overlap` for independent normals with these moments, (starts, k, columns)."""
    own = np.arange(len(means)), component, None
    total = variances + variances[own] + 1e-300
    shapes = (2 * np.sqrt(variances) * np.sqrt(variances[own]) + 1e-300) / total
    with np.errstate(over="ignore"):
        return (np.sqrt(shapes) * np.exp(-((means - means[own]) ** 2) / (4 * total))).prod(axis=-1)
