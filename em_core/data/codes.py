"""Numbers that stand for "missing", such as 9999 and −999."""

import re

import numpy as np

# 99, 999.9, 9998, −77, 8888, 988888, −9 and their like. A plain 9 or −1 is too often a real value.
_LOOKS_LIKE_A_CODE = re.compile(r"-9|-?(9{2,}(\.9+)?|9+[678]|9?(6{2,}|7{2,}|8{2,})|9\.9{2,})")


def missing_codes(values: np.ndarray, weights: np.ndarray | None = None) -> tuple[float, ...]:
    """The values at either end that look like a code, are repeated, and lie far from the rest."""
    if not any(_looks_like_a_code(end.reduce(values)) for end in (np.fmin, np.fmax)):
        return ()
    observed = ~np.isnan(values)
    distinct, inverse = np.unique(values[observed], return_inverse=True)
    counts = np.bincount(inverse, None if weights is None else weights[observed])
    first, end = 0, len(distinct)
    while first < end and _looks_like_a_code(distinct[first]):
        first += 1
    while first < end and _looks_like_a_code(distinct[end - 1]):
        end -= 1
    if end - first < 2:
        return ()
    rest = distinct[first:end].astype(float)
    low, high = np.quantile(rest, [0.01, 0.99], weights=counts[first:end], method="inverted_cdf")
    reach = high - low or rest[-1] - rest[0]
    return tuple(
        float(value)
        for value, count in zip([*distinct[:first], *distinct[end:]], [*counts[:first], *counts[end:]], strict=True)
        if count >= 2 and (max(rest[0] - value, value - rest[-1]) > reach or value <= -66 < 0 <= rest[0])
    )


def _looks_like_a_code(value: float) -> bool:
    return _LOOKS_LIKE_A_CODE.fullmatch(np.format_float_positional(value + 0.0, trim="-")) is not None


def without_codes(values: np.ndarray, codes: tuple[float, ...]) -> np.ndarray:
    # In single precision, so that 999.9 is the same code however it was stored.
    with np.errstate(over="ignore"):
        return np.where(np.isin(values.astype(np.float32), np.array(codes, np.float32)), np.nan, values)
