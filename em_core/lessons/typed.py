"""Starting values as people type them: 1/3, −2.5, 1e-4, with or without brackets."""

import math
import re
from collections.abc import Iterable

import numpy as np

from em_core.errors import InputError
from em_core.families.gaussian import checked_covariances
from em_core.wording import counted

MOST_CHARACTERS = 200_000
WEIGHTS_MAY_MISS_ONE_BY = 0.02

_DECIMAL = r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_NUMBER = re.compile(rf"({_DECIMAL})(?:/({_DECIMAL}))?")
_BETWEEN_NUMBERS = re.compile(r"[\s,;()\[\]{}]+")
_BETWEEN_ROWS = re.compile(r"[\n;)\]}]")


def parse_numbers(text: str, what: str) -> list[float]:
    """Every number in `text`. `what` names them in a message, as in "the weights"."""
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"The text for {what} is longer than {MOST_CHARACTERS:,} characters.")
    tidy = "/".join(part.strip() for part in text.replace("−", "-").replace("–", "-").split("/"))
    return [_number(word, what) for word in _BETWEEN_NUMBERS.split(tidy) if word]


def _number(word: str, what: str) -> float:
    if match := _NUMBER.fullmatch(word):
        below = float(match[2] or 1)
        if below and math.isfinite(value := float(match[1]) / below):
            return value
    raise InputError(f"“{word[:30]}” in {what} is not a finite number. Write numbers like 0.25, −3, 1e-4 or 1/3.")


def parse_weights(text: str, k: int) -> np.ndarray:
    """K positive shares. A sum that only rounding keeps from 1, as in 0.33, 0.33, 0.33, is made exact."""
    weights = np.array(parse_numbers(text, "the weights"))
    if len(weights) != k:
        raise InputError(
            f"The weights need one number for each of the {k} components, not {len(weights)}.{_hint(text)}"
        )
    if (weights <= 0).any():
        component = int((weights <= 0).argmax())
        raise InputError(f"Weights must be above zero, but component {component + 1} has {weights[component]:g}.")
    total = sum(weights.tolist())
    if abs(total - 1) > WEIGHTS_MAY_MISS_ONE_BY:
        raise InputError(f"The weights must add up to 1, but they add up to {total:g}.")
    return weights / total


def parse_line(text: str, count: int, what: str) -> np.ndarray:
    if len(numbers := parse_numbers(text, what)) != count:
        raise InputError(f"For {what}, write {counted(count, 'number')}, not {len(numbers)}.{_hint(text)}")
    return np.array(numbers)


def parse_rows(text: str, k: int, width: int, what: str) -> np.ndarray:
    """A (K, width) table, with a line or a pair of brackets for each component, or all on one line."""
    numbers = parse_numbers(text, what)
    lengths = {len(parse_numbers(row, what)) for row in _BETWEEN_ROWS.split(text)} - {0}
    if len(numbers) != k * width or lengths not in ({width}, {k * width}):
        each = "one number" if width == 1 else f"{width} numbers"
        raise InputError(f"For {what}, write {k} lines of {each}: a line for each component.{_hint(text)}")
    return np.reshape(numbers, (k, width))


def parse_points(text: str) -> np.ndarray:
    """(n, d), from a line or a pair of brackets for each point. A single list of numbers is points in one dimension."""
    rows = [row for line in _BETWEEN_ROWS.split(text) if (row := parse_numbers(line, "the points"))]
    if not rows:
        raise InputError("Write the points: numbers such as 1, 2, 4.5, or a line for each point if they have columns.")
    if odd := [at for at, row in enumerate(rows) if len(row) != len(rows[0])]:
        raise InputError(
            f"The first point has {len(rows[0])} columns, but point {odd[0] + 1} has {len(rows[odd[0]])}.{_hint(text)}"
        )
    return np.array(rows).T if len(rows) == 1 else np.array(rows)


def parse_covariances(text: str, k: int, d: int) -> np.ndarray:
    """(K, d, d), from a line for each component or one for all. A line is a variance, d variances or a matrix."""
    numbers = parse_numbers(text, "the covariances")
    lines = [line for row in text.splitlines() if (line := parse_numbers(row, "the covariances"))]
    is_grid = len(lines) != k and {len(line) for line in lines} == {d} and len(lines) in (d, k * d)
    if k == d > 1 and _is_square(lines, d) and min(numbers) <= 0:  # no variance is, so these are a matrix's rows
        is_grid = True
    elif _is_ambiguous(lines, k, d):
        other = "each component's variance" if len(lines) == 1 else "one matrix for all components"
        raise InputError(
            f"The covariances could be a variance for each column, or {other}. Write a line for each of the {k} "
            "components, with one variance or a whole matrix such as 2, 0.5; 0.5, 1."
        )
    if d == 1 or is_grid or (len(lines) == 1 and len(numbers) == k * d * d):
        lines = np.reshape(numbers, (-1, d * d)).tolist()
    if len(lines) not in (1, k) or any(len(line) not in (1, d, d * d) for line in lines):
        forms = "a variance" if d == 1 else f"one variance, {d} variances, or the {d * d} numbers of a matrix"
        raise InputError(
            f"For the covariances, write one line for all {k} components or a line for each, with {forms}.{_hint(text)}"
        )
    matrices = [np.reshape(line, (d, d)) if len(line) == d * d else np.eye(d) * line for line in lines]
    return checked_covariances(np.broadcast_to(matrices, (k, d, d)), k, d)


def _is_square(lines: list[list[float]], d: int) -> bool:
    return [len(line) for line in lines] == [d] * d


def _is_ambiguous(lines: list[list[float]], k: int, d: int) -> bool:
    """With as many components as columns, a line of numbers or a square of them may be meant in two ways."""
    if k != d or d == 1:
        return False
    if len(lines) == 1:
        return len(lines[0]) == d and len(set(lines[0])) > 1
    if not _is_square(lines, d):
        return False
    try:
        checked_covariances(lines, k, d, one_matrix=True)
    except InputError:
        return False
    return True


def _hint(text: str) -> str:
    return " Commas separate numbers, so write decimals with a point." if re.search(r"\d,\d", text) else ""


def write_numbers(values: Iterable[float]) -> str:
    """Text for `parse_numbers`, to six significant digits, or more where a large number's decimals need them."""
    return ", ".join(f"{value + 0.0:.{6 if abs(value) < 1000 else 15}g}" for value in values)


def write_rows(table: np.ndarray) -> str:
    """Text for `parse_rows`."""
    return "\n".join(map(write_numbers, np.reshape(table, (len(table), -1))))


def write_covariances(covariances: np.ndarray) -> str:
    """Text for `parse_covariances`: only the variances if nothing is correlated."""
    variances = np.diagonal(covariances, axis1=1, axis2=2)
    text = write_rows(variances)
    read_back = [[float(word) for word in line.split(",")] for line in text.splitlines()]
    if np.count_nonzero(covariances) == variances.size and not _is_ambiguous(read_back, *variances.shape):
        return text
    return "\n".join("; ".join(map(write_numbers, matrix)) for matrix in covariances)
