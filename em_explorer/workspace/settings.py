"""Everything that decides one EM run besides the data, as a value that JSON can carry."""

# ruff: noqa: RUF009 (`_setting` makes a field)

from collections.abc import Callable, Collection
from dataclasses import asdict, dataclass, field, fields
from typing import Any, NamedTuple

import numpy as np

import em_core as em
from em_core import START_METHODS, structure_named
from em_core.analysis import in_steady_order
from em_core.data import MAX_SEED, Dataset
from em_core.errors import InputError
from em_core.limits import MAX_ITERATIONS, MAX_K
from em_core.progress import Progress
from em_core.wording import capitalised

MODEL, CLIMB = "model", "climb"


class Check(NamedTuple):
    admits: Callable[[Any], Any]
    requirement: str


def _whole(low: int, high: int, what: str) -> Check:
    requirement = f"{what} must be a whole number from {low} to {high:,}."
    return Check(lambda value: type(value) is int and low <= value <= high, requirement)


def _threshold(symbol: str) -> Check:
    requirement = f"{symbol} must be a number, zero or more. Zero switches its rule off."
    return Check(lambda value: type(value) in (int, float) and 0 <= value < 1e300, requirement)


def _switch(what: str) -> Check:
    return Check(lambda value: type(value) is bool, f"{what} must be on or off.")


def _one_of(names: Collection[str], what: str) -> Check:
    return Check(lambda value: type(value) is str and value in names, f"{what} must be one of {', '.join(names)}.")


def _is_fixed(value: Any) -> bool:
    return isinstance(value, dict) and all(
        name.isidentifier() and all(type(flag) is bool for flag in (flags if type(flags) is list else [flags]))
        for name, flags in value.items()
    )


def structure_name(code: str) -> str:
    structure = structure_named(code)
    words = f"{structure.alias}: {structure.words}" if structure.alias else structure.words
    return f"{capitalised(words)} ({structure.code})"


def _setting(default: Any, check: Check, to: str = "", told: str | Callable[[Any], str] = "") -> Any:
    """One that goes `to` the MODEL or to the CLIMB is passed on as the keyword of its name.

    A folded setting is `told` in these words while it is not at its default.
    """
    given: dict[str, Any] = {"default_factory": default} if callable(default) else {"default": default}
    return field(**given, metadata={"check": check, "to": to, "told": told})


@dataclass(frozen=True)
class Settings:
    """The arguments of a model and of `em.run`. Values out of range raise `InputError`.

    `start` is a key of `START_METHODS`, a label in `dataset.starts`, or parameters: a dict or a `Params`, which is
    kept as a dict of lists. `prior` is MAP with the default prior. `fixed` is {name: True, or one flag a component}.
    Links and projects carry every field, so a default that has been released must stay.
    """

    k: int = _setting(2, _whole(1, MAX_K, "K"), MODEL)
    covariance: str = _setting(
        "full",
        Check(structure_named, "There is no such covariance structure."),
        MODEL,
        lambda code: "" if structure_named(code).code in ("VVV", "V") else structure_name(code),
    )
    start: Any = _setting("kmeans++", Check(bool, "The start is missing."))
    seed: int = _setting(0, _whole(0, MAX_SEED, "The seed"))
    eps1: float = _setting(1e-4, _threshold("ε₁"), CLIMB)
    eps2: float = _setting(1e-6, _threshold("ε₂"), CLIMB)
    max_iter: int = _setting(
        1000, _whole(0, MAX_ITERATIONS, "The cap on iterations"), CLIMB, "Most iterations: {:,}".format
    )
    prior: bool = _setting(False, _switch("MAP"), MODEL, "MAP")
    accelerate: bool = _setting(False, _switch("Acceleration"), CLIMB, "Accelerated")
    noise: bool = _setting(False, _switch("The noise component"), MODEL, "A noise component")
    fixed: dict[str, bool | list[bool]] = _setting(
        dict,
        Check(_is_fixed, "What is held fixed must be names of parameters, each with one flag or one a component."),
        told=lambda fixed: f"Held: {', '.join(fixed).replace('_', ' ')}",
    )
    tails: str = _setting("gaussian", _one_of(em.TAILS, "The tails"), MODEL, lambda name: em.TAILS[name].title)
    variant: str = _setting("plain", _one_of(em.VARIANTS, "The variant"), told=lambda name: em.VARIANTS[name].title)
    variational: bool = _setting(False, _switch("Variational Bayes"), MODEL, "Variational Bayes")

    def __post_init__(self) -> None:
        for setting in fields(self):
            value, check = _plain(getattr(self, setting.name)), setting.metadata["check"]
            if setting.name == "start" and not isinstance(value, str):
                value = _parameters(value)
            if not check.admits(value):
                raise InputError(check.requirement)
            object.__setattr__(self, setting.name, value)

    @classmethod
    def from_json(cls, value: Any) -> "Settings":
        """Read what `to_json` wrote. Anything else raises `InputError`."""
        if not isinstance(value, dict) or not set(value) <= {entry.name for entry in fields(cls)}:
            raise InputError("The settings are damaged.")
        return cls(**value)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    def going_to(self, target: str) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self) if each.metadata["to"] == target}

    def model(self, dataset: Dataset, kind: Callable[..., Any] = em.Mixture) -> Any:
        """An `em.Mixture`, or an `em.HiddenMarkov` if that is `kind`."""
        arguments = self.going_to(MODEL)
        if arguments.pop("variational") and self.prior:
            raise InputError("Variational Bayes has a prior of its own, so switch MAP off.")
        prior = em.Variational() if self.variational else em.Prior() if self.prior else None
        return kind(**dataset.modelling, **arguments | {"prior": prior})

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
            "variant": self.variant,
            **self.climbing(dataset),
        }
        result = em.run(self.model(dataset, kind), progress=progress, **arguments | more)
        if not self.draws_its_start or any(flags is not True for flags in self.fixed.values()):
            return result
        labels = dataset.truth.labels if dataset.truth and kind is em.Mixture and "data" not in more else None
        return in_steady_order(result, dataset.data, labels)

    def climbing(self, dataset: Dataset) -> dict[str, Any]:
        """The arguments that `em.run` shares with the functions that run many starts."""
        return {"weights": dataset.weights, **self.going_to(CLIMB)}

    @property
    def draws_its_start(self) -> bool:
        return isinstance(self.start, str) and self.start in START_METHODS

    @property
    def unusual(self) -> list[str]:
        """Words for each folded setting that is not at its default."""
        usual, told = Settings().to_json(), {each.name: each.metadata["told"] for each in fields(self)}
        changed = [(told[name], value) for name, value in vars(self).items() if value != usual[name]]
        return list(filter(None, (words(value) if callable(words) else words for words, value in changed)))

    def without(self, parameters: Collection[str]) -> dict[str, Any]:
        """`start` and `fixed` for a model that lacks these parameters."""

        def kept(entries: dict[str, Any]) -> dict[str, Any]:
            return {name: entry for name, entry in entries.items() if name not in parameters}

        start = self.start if isinstance(self.start, str) else kept(self.start) or Settings.start
        return {"start": start, "fixed": kept(self.fixed)}


def _plain(value: Any) -> Any:
    """NumPy's values as Python's, so that settings compare with == and print in full."""
    if isinstance(value, dict):
        return {name: _plain(entry) for name, entry in value.items()}
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


def _parameters(start: Any) -> dict[str, Any]:
    """Whether the model has parameters of these names and shapes shows when it is run."""

    def numbers(values: Any) -> Any:
        return np.asarray_chkfinite(values, float).tolist()

    given = start.as_dict() if isinstance(start, em.Params) else start
    try:
        return {
            name: {column: numbers(each) for column, each in value.items()} if type(value) is dict else numbers(value)
            for name, value in given.items()
            if value is not None
        }
    except (AttributeError, TypeError, ValueError, OverflowError):
        raise InputError("The starting parameters must be tables of finite numbers.") from None
