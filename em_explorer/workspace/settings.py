"""Everything that decides one EM run besides the data, as a value that JSON can carry."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field, fields
from typing import Any

import numpy as np

import em_core as em
from em_core import START_METHODS, structure_named
from em_core.analysis import in_steady_order
from em_core.data import MAX_SEED, Dataset
from em_core.errors import InputError
from em_core.limits import MAX_ITERATIONS, MAX_K
from em_core.progress import Progress

BY_COLUMN = ("probabilities", "rates")
PARAMETERS = ("weights", "means", "covariances", *BY_COLUMN, "initial", "transitions", "noise")


@dataclass(frozen=True)
class Settings:
    """The arguments of a model and of `em.run`. Values out of range raise `InputError`.

    `start` is a key of `START_METHODS`, a label in `dataset.starts`, or parameters: a dict or a `Params`, which is
    kept as a dict of lists. `prior` is MAP with the default prior. `fixed` is {name: True, or one flag a component}.
    """

    k: int = 2
    covariance: str = "full"
    start: Any = "kmeans++"
    seed: int = 0
    eps1: float = 1e-4
    eps2: float = 1e-6
    max_iter: int = 1000
    prior: bool = False
    accelerate: bool = False
    noise: bool = False
    fixed: dict[str, bool | list[bool]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name in _CHECKS:
            value = _plain(getattr(self, name))
            if name == "start" and not isinstance(value, str):
                value = _parameters(value)
            is_admissible, requirement = _CHECKS[name]
            if not is_admissible(value):
                raise InputError(requirement)
            object.__setattr__(self, name, value)

    @classmethod
    def from_json(cls, value: Any) -> "Settings":
        """Read what `to_json` wrote. Anything else raises `InputError`."""
        if not isinstance(value, dict) or not set(value) <= {entry.name for entry in fields(cls)}:
            raise InputError("The settings are damaged.")
        return cls(**value)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    def model(self, dataset: Dataset, kind: Callable[..., Any] = em.Mixture) -> Any:
        """An `em.Mixture`, or an `em.HiddenMarkov` if that is `kind`."""
        return kind(
            self.k,
            covariance=self.covariance,
            families=dataset.families or None,
            prior=em.Prior() if self.prior else None,
            restore_codes=dataset.restore_codes,
            noise=self.noise,
        )

    def run(
        self, dataset: Dataset, progress: Progress | None = None, kind: Callable[..., Any] = em.Mixture, **more: Any
    ) -> em.Result:
        """Run EM. `more` adds to or replaces the arguments of `em.run`, such as `sequences` or `data`.

        The components of a start that a method drew are renumbered, so that their colours hold from run to run.
        """
        named = dataset.starts.get(self.start) if isinstance(self.start, str) else None
        arguments = {
            "data": dataset.data,
            "start": named.start if named else self.start,
            "fixed": self.fixed or None,
            "seed": self.seed,
            **self.climbing(dataset),
        }
        result = em.run(self.model(dataset, kind), progress=progress, **arguments | more)
        if not self.draws_its_start or any(flags is not True for flags in self.fixed.values()):
            return result
        labels = dataset.truth.labels if dataset.truth and kind is em.Mixture and "data" not in more else None
        return in_steady_order(result, dataset.data, labels)

    def climbing(self, dataset: Dataset) -> dict[str, Any]:
        """The arguments that `em.run` shares with the functions that run many starts."""
        rules = {name: getattr(self, name) for name in ("eps1", "eps2", "max_iter", "accelerate")}
        return {"weights": dataset.weights, **rules}

    @property
    def draws_its_start(self) -> bool:
        return isinstance(self.start, str) and self.start in START_METHODS


def _plain(value: Any) -> Any:
    """NumPy's values as Python's, so that settings compare with == and print in full."""
    if isinstance(value, dict):
        return {name: _plain(entry) for name, entry in value.items()}
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


def _parameters(start: Any) -> dict[str, Any]:
    given = start.as_dict() if isinstance(start, em.Params) else start
    try:
        lists = {
            name: {column: _numbers(entry) for column, entry in value.items()} if name in BY_COLUMN else _numbers(value)
            for name, value in given.items()
            if value is not None
        }
    except (AttributeError, TypeError, ValueError, OverflowError):
        raise InputError("The starting parameters must be tables of finite numbers.") from None
    if not lists or not set(lists) <= set(PARAMETERS):
        raise InputError(f"A start is a method's name, or any of these parameters: {', '.join(PARAMETERS)}.")
    return lists


def _numbers(values: Any) -> Any:
    return np.asarray_chkfinite(values, float).tolist()


def _whole(low: int, high: int, what: str) -> tuple[Callable[[Any], bool], str]:
    requirement = f"{what} must be a whole number from {low} to {high:,}."
    return lambda value: type(value) is int and low <= value <= high, requirement


def _threshold(symbol: str) -> tuple[Callable[[Any], bool], str]:
    requirement = f"{symbol} must be a number, zero or more. Zero switches its rule off."
    return lambda value: type(value) in (int, float) and 0 <= value < 1e300, requirement


def _is_fixed(value: Any) -> bool:
    return isinstance(value, dict) and all(
        name in PARAMETERS and all(type(flag) is bool for flag in (flags if type(flags) is list else [flags]))
        for name, flags in value.items()
    )


_SWITCH = (lambda value: type(value) is bool, "MAP, acceleration and noise must each be on or off.")
_CHECKS: dict[str, tuple[Callable[[Any], bool], str]] = {
    "k": _whole(1, MAX_K, "K"),
    "covariance": (lambda value: bool(structure_named(value)), "There is no such covariance structure."),
    "start": (bool, "The start is missing."),
    "seed": _whole(0, MAX_SEED, "The seed"),
    "eps1": _threshold("ε₁"),
    "eps2": _threshold("ε₂"),
    "max_iter": _whole(0, MAX_ITERATIONS, "The cap on iterations"),
    "prior": _SWITCH,
    "accelerate": _SWITCH,
    "noise": _SWITCH,
    "fixed": (_is_fixed, "What is held fixed must be names of parameters, each with one flag or one a component."),
}
