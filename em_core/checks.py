"""Checks on the arguments that callers pass."""

from numbers import Integral, Real
from typing import Any

import numpy as np

from em_core.errors import InputError


def whole_number(name: str, value: Any, low: int, high: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise InputError(f"{name} must be a whole number from {low:,} to {high:,}.")
    return int(value)


def number_from(name: str, value: Any, low: float) -> float:
    if not isinstance(value, Real) or not low <= float(value) < np.inf:
        raise InputError(f"{name} must be a number of {low:g} or more.")
    return float(value)


def random_numbers(seed: Any) -> np.random.Generator:
    return np.random.default_rng(whole_number("The seed", seed, 0, 2**63 - 1))


def finite_array(name: str, value: Any, *shapes: tuple[int, ...]) -> np.ndarray:
    """`value` as floats, in one of the shapes."""
    try:
        array = np.array(value, dtype=float)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"The {name} must be numbers, in rows of equal length.") from error
    if array.shape not in shapes:
        raise InputError(f"The {name} must be {_in_words(shapes[0])}, not {_in_words(array.shape)}.")
    if not np.isfinite(array).all():
        raise InputError(f"The {name} must be finite numbers.")
    return array


def probabilities(name: str, value: Any, shape: tuple[int, ...]) -> np.ndarray:
    """`value` with each row scaled to sum to 1."""
    array = finite_array(name, value, shape)
    if (array < 0).any():
        raise InputError(f"The {name} cannot be negative.")
    if not (tops := array.max(axis=-1, keepdims=True)).all():
        raise InputError(f"The {name} cannot all be 0{' in a row' if len(shape) > 1 else ''}.")
    array = array / tops if tops.max() > 1e300 else array
    return array / array.sum(axis=-1, keepdims=True)


def _in_words(shape: tuple[int, ...]) -> str:
    return "one number" if shape in ((), (1,)) else f"{' × '.join(map(str, shape))} numbers"
