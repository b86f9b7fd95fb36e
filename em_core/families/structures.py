"""The 14 covariance structures: Σₖ = λₖ Dₖ Aₖ Dₖᵀ, with volume λ, shape A and orientation D each constrained."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from em_core import checks
from em_core.caching import cached_property
from em_core.errors import InputError
from em_core.kernels.layout import EQUAL, IDENTITY, VARIABLE, Floats

_CONSTRAINTS = {"I": IDENTITY, "E": EQUAL, "V": VARIABLE}


@dataclass(frozen=True)
class Structure:
    """`code` is mclust's: volume, shape and orientation are each Equal, Variable or the Identity."""

    code: str
    words: str
    alias: str | None = None

    @property
    def letters(self) -> str:
        return self.code.ljust(3, "I")

    @cached_property
    def constraints(self) -> tuple[float, ...]:
        """What a vector's header holds."""
        return tuple(_CONSTRAINTS[letter] for letter in self.letters)

    @property
    def diagonal(self) -> bool:
        return self.letters[2] == "I"

    @property
    def shares_nothing(self) -> bool:
        return "E" not in self.code

    def n_parameters(self, k: int, d: int) -> int:
        copies = {"I": 0, "E": 1, "V": k}
        sizes = (1, d - 1, d * (d - 1) // 2)
        return sum(copies[letter] * size for letter, size in zip(self.letters, sizes, strict=True)) if d else 0


STRUCTURES = {
    structure.code: structure
    for structure in [
        Structure("EII", "round, same size"),
        Structure("VII", "round, free size", "spherical"),
        Structure("EEI", "along the axes, same size and shape"),
        Structure("VEI", "along the axes, same shape, free size"),
        Structure("EVI", "along the axes, same size, free shape"),
        Structure("VVI", "along the axes, free size and shape", "diag"),
        Structure("EEE", "same size, shape and direction", "tied"),
        Structure("VEE", "same shape and direction, free size"),
        Structure("EVE", "same size and direction, free shape"),
        Structure("VVE", "same direction, free size and shape"),
        Structure("EEV", "same size and shape, free direction"),
        Structure("VEV", "same shape, free size and direction"),
        Structure("EVV", "same size, free shape and direction"),
        Structure("VVV", "free size, shape and direction", "full"),
        Structure("E", "same variance", "tied"),
        Structure("V", "free variance", "full"),
    ]
}
_NAMED = {s.alias.upper(): s for s in STRUCTURES.values() if s.alias and len(s.code) == 3} | STRUCTURES


def structures_for(d: int) -> list[Structure]:
    """The structures that differ from each other with `d` Gaussian columns."""
    if d == 0:
        return [STRUCTURES["V"]]
    return [structure for structure in STRUCTURES.values() if (len(structure.code) == 1) == (d == 1)]


def structure_named(name: str, d: int | None = None) -> Structure:
    """The structure with this code or alias, or the one that it comes to with `d` Gaussian columns."""
    structure = _NAMED.get(name.upper()) if isinstance(name, str) else None
    if structure is None:
        raise InputError(f"The covariance must be full, tied, diag, spherical or one of {', '.join(STRUCTURES)}.")
    if d is not None and d <= 1:
        return STRUCTURES[structure.code[0] if d else "V"]
    if d is not None and len(structure.code) == 1:
        raise InputError(f"Covariance “{name}” is for one Gaussian column, and there are {d}. Try “{structure.alias}”.")
    return structure


def checked_covariances(given: Any, k: int, d: int, one_matrix: bool = False) -> Floats:
    """Covariances as (k, d, d), from those, variances (k, d) or (k,), one matrix (d, d), or one variance.

    Where k = d, a square is read as one matrix if `one_matrix`, and as each component's variances if not.
    """
    array = checks.finite_array("covariances", given, (k, d, d), (k, d), (k,), (d, d), ())
    if array.shape == (d, d) and (one_matrix or k != d):
        array = np.tile(array, (k, 1, 1))
    elif array.ndim < 3:
        array = np.broadcast_to(array.reshape(k, -1) if array.ndim else array, (k, d))[:, :, None] * np.eye(d)
    for number, matrix in enumerate(array, 1):
        require_positive_definite(f"The covariance of component {number}", matrix)
    return array / 2 + array.swapaxes(1, 2) / 2


def require_positive_definite(name: str, matrix: Floats) -> None:
    if (matrix.diagonal() <= 0).any():
        raise InputError(f"{name} is not positive definite: every variance must be above 0.")
    if not (matrix.diagonal() > 1e-300).all() or np.abs(matrix).max() > 1e300:
        raise InputError(f"{name} is too extreme to compute with.")
    spreads = np.sqrt(matrix.diagonal())
    with np.errstate(over="ignore"):
        correlations = np.clip(matrix / spreads / spreads[:, None], -2, 2)
    if np.abs(correlations - correlations.T).max() > 1e-8:
        raise InputError(f"{name} is not symmetric.")
    if np.linalg.eigvalsh(correlations)[0] <= 1e-15:
        raise InputError(f"{name} is not positive definite: its correlations are too strong to be possible.")
