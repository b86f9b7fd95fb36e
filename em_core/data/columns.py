"""Whatever table or array a caller passes, as named columns."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from em_core.errors import InputError
from em_core.limits import MAX_ROWS

Column = np.ndarray | pd.Series
"""An array of numbers, or a Series of anything else."""


def position_name(position: int) -> str:
    """What an array's column is called."""
    return f"x{position + 1}"


def has_names(data: Any) -> bool:
    return isinstance(data, pd.DataFrame | dict) or (isinstance(data, pd.Series) and data.name is not None)


def named_columns(data: Any, wanted: Collection[str] | None = None) -> dict[str, Column]:
    """The columns of a DataFrame, Series, dict or array, uncopied. Of one with names, only those `wanted`."""
    try:
        table = data if isinstance(data, pd.DataFrame) else pd.DataFrame(data) if has_names(data) else _as_matrix(data)
    except (TypeError, ValueError) as error:
        raise InputError("The data must be a table, with the same number of cells in every row.") from error
    if 0 in table.shape:
        raise InputError("The data is empty.")
    if len(table) > MAX_ROWS:
        raise InputError(f"The data has {len(table):,} rows, and at most {MAX_ROWS:,} can be modelled.")
    if isinstance(table, np.ndarray):
        return {position_name(position): column for position, column in enumerate(table.T)}
    columns: dict[str, Column] = {}
    for position, (label, column) in enumerate(table.items()):
        name = str(label) if has_names(data) else position_name(position)
        if wanted is not None and has_names(data) and name not in wanted:
            continue
        if name in columns:
            raise InputError(f"Two columns are called “{name}”. Rename one of them.")
        columns[name] = _simplified(name, column)
    return columns


def _as_matrix(data: Any) -> np.ndarray | pd.DataFrame:
    matrix = np.ma.filled(data.astype(float), np.nan) if np.ma.isMaskedArray(data) else np.asarray(data)
    if matrix.ndim not in (1, 2):
        raise ValueError
    if matrix.dtype.kind not in "fiu":
        return pd.DataFrame(data)
    return matrix[:, None] if matrix.ndim == 1 else matrix


def _simplified(name: str, column: pd.Series) -> Column:
    if column.dtype == object:
        column = column.infer_objects()
    if column.dtype.kind in "Mmc":
        held = "complex numbers" if column.dtype.kind == "c" else "dates or times"
        raise InputError(f"Column “{name}” holds {held}, which cannot be modelled. Leave it out.")
    if column.dtype.kind not in "fiu":
        return column
    return column.to_numpy() if isinstance(column.dtype, np.dtype) else column.to_numpy(float, na_value=np.nan)


def numbers_and_words(column: Column) -> tuple[np.ndarray, pd.Series]:
    """A column as numbers, with NaN for each cell that is not one, and how often each such word occurs."""
    if isinstance(column, np.ndarray):
        return column, _NO_WORDS
    codes, distinct = pd.factorize(column)
    cells = pd.Series(np.asarray(distinct, dtype=object))
    numbers = pd.to_numeric(cells, errors="coerce").to_numpy(float, na_value=np.nan)
    counts = pd.Series(np.bincount(codes[codes >= 0], minlength=len(cells)), index=cells.astype(str))
    return np.append(numbers, np.nan)[codes], counts[np.isnan(numbers)]


def as_numbers(name: str, column: Column) -> np.ndarray:
    """A column that must hold finite numbers. A stray word is a gap."""
    return checked_numbers(name, *numbers_and_words(column))


def checked_numbers(name: str, numbers: np.ndarray, words: pd.Series) -> np.ndarray:
    """The numbers of `numbers_and_words`, unless the column is all words or holds an infinity."""
    if len(words) and np.isnan(numbers).all():
        raise InputError(f"Column “{name}” holds text, such as “{words.index[0]}”, where numbers are needed.")
    if (infinite := np.isinf(numbers)).any():
        raise InputError(
            f"Column “{name}” has an infinite value in row {infinite.argmax() + 1:,}. Correct or clear it."
        )
    return numbers


def checked_weights(weights: Any, rows: int) -> np.ndarray | None:
    """How many rows each row counts for.

    Whole numbers are frequencies. Others are sampling weights, which say whom a row stands for and add no evidence, so
    they are scaled to sum to Kish's (1965) effective sample size, (Σw)² / Σw².
    """
    if weights is None:
        return None
    try:
        checked = np.array(weights, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError("The rows' weights must be numbers.") from error
    if checked.shape != (rows,):
        raise InputError(f"There must be one weight for each of the {rows:,} rows.")
    if (unusable := ~((checked >= 0) & (checked <= 1e15))).any():
        row = unusable.argmax()
        raise InputError(f"A row's weight must be from 0 to 1e15, but row {row + 1:,} has {checked[row]:g}.")
    if not checked.any():
        raise InputError("Every row's weight is zero, so there is nothing to fit.")
    if np.allclose(checked, whole := checked.round(), rtol=1e-12, atol=0):
        return whole
    checked /= checked.max()
    return checked * (checked.sum() / (checked @ checked))


_NO_WORDS = pd.Series([], dtype=int)
