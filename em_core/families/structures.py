"""The 14 covariance structures: Σₖ = λₖ Dₖ Aₖ Dₖᵀ, with volume λ, shape A and orientation D each constrained."""

from dataclasses import dataclass

from em_core.caching import cached_property
from em_core.errors import InputError
from em_core.kernels.layout import EQUAL, IDENTITY, VARIABLE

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
        """What a point's header holds."""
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
