"""Putting a table's rows in the order of their steps, one sequence after another. Every row gets a step."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like

from em_core.data.times import UNEVEN_BEYOND, Times, usual_step
from em_core.errors import InputError
from em_core.findings import Finding

_ALONE = "so each is fitted as a sequence of one step, with a state that rests on its own values"


@dataclass(frozen=True, eq=False)
class Ordering:
    """Step t is row `rows[t]` of the table, and belongs to sequence `sequences[t]`, which never falls.

    `step` is the usual time between steps, in words, where the times are dates.
    """

    rows: np.ndarray
    sequences: np.ndarray
    step: str = ""
    findings: tuple[Finding, ...] = ()

    @property
    def row_sequences(self) -> np.ndarray:
        """Each row's sequence, in the table's order."""
        return self.by_row(self.sequences)

    @property
    def places(self) -> np.ndarray:
        """Each step's place in its own sequence, from 0."""
        return np.arange(len(self.rows)) - np.searchsorted(self.sequences, self.sequences)

    def by_row(self, by_step: np.ndarray) -> np.ndarray:
        """Put values for each step back in the table's order."""
        values = np.empty_like(by_step)
        values[self.rows] = by_step
        return values


def order_rows(table: pd.DataFrame, by: str | Sequence[str] | None = None, within: str | None = None) -> Ordering:
    """Order the rows by the numbers or dates in column `by`, within each value of column `within`.

    `by` may list several columns, such as a date and a time of day. Without it, and among equal times, the table's own
    order holds. A row with no time or no id stays between its neighbours where they leave no doubt, and is otherwise a
    sequence by itself.
    """
    columns = [] if by is None else list(by) if is_list_like(by) else [by]
    if absent := [name for name in (*columns, within) if name is not None and name not in table.columns]:
        raise InputError(f"The data has no column “{absent[0]}”.")
    if within in columns:
        raise InputError(f"Column “{within}” cannot give both the order and the sequence ids.")
    findings: list[Finding] = []
    sequences = np.zeros(len(table), np.int64) if within is None else _sequences(table[within], findings)
    if not columns:
        rows = np.argsort(sequences, kind="stable")
        return Ordering(rows, sequences[rows], "", tuple(findings))

    times, name = Times.of(table[columns]), ", ".join(map(str, columns))
    if np.isnan(times.places).all():
        raise InputError(f"Column “{name}” is empty, so it cannot give the order.")
    places, positions = _sort_keys(times.places, sequences, name, findings)
    sequences = _set_apart(sequences, np.isnan(places))
    rows = np.lexsort((positions, places, sequences))
    sequences = pd.factorize(sequences[rows])[0]
    intervals = np.where(np.diff(sequences) == 0, np.diff(times.places[rows]), np.nan)
    step = usual_step(intervals)
    findings += _spacing(intervals, step, times, rows, name, within)
    return Ordering(rows, sequences, times.in_words(step) if step and times.unit else "", tuple(findings))


def _sequences(ids: pd.Series, findings: list[Finding]) -> np.ndarray:
    codes = pd.factorize(ids)[0]
    missing = codes < 0
    if missing.all():
        raise InputError(f"Column “{ids.name}” is empty, so it cannot name the sequences.")
    if not missing.any():
        return codes
    known = pd.Series(codes).mask(missing)
    above, below = (filled.fillna(-1).to_numpy(np.int64) for filled in (known.ffill(), known.bfill()))
    if not missing[0] and codes.max() + 1 == (~missing).sum():  # each id is written once, as merged cells are saved
        codes, fate = above, "and belong to the id written above them"
    else:
        in_blocks = (np.diff(codes[~missing]) >= 0).all()
        codes = np.where(missing & in_blocks & (above == below), above, codes)
        fate = "and stay in the sequence of the rows on both sides of them"
    _note_missing(findings, "missing_ids", str(ids.name), missing & (codes >= 0), fate)
    _note_missing(findings, "missing_ids", str(ids.name), codes < 0, _ALONE)
    return _set_apart(codes, codes < 0)


def _sort_keys(
    places: np.ndarray, sequences: np.ndarray, name: str, findings: list[Finding]
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's time, and what breaks ties: its position, counted backward in a sequence written newest first.

    In a sequence that is written in order, a row with no time borrows its neighbour's.
    """
    borrowed = pd.Series(places).groupby(sequences).ffill().groupby(sequences).bfill()
    moves = borrowed.groupby(sequences).diff()
    falls, rises = (moved.groupby(sequences).transform("any").to_numpy() for moved in (moves < 0, moves > 0))
    placed = np.where(falls & rises, places, borrowed.fillna(0))
    kept, alone = np.isnan(places) & ~np.isnan(placed), np.isnan(placed)
    _note_missing(findings, "missing_times", name, kept, "and keep their places between their neighbours")
    _note_missing(findings, "missing_times", name, alone, f"and the table is not in order, {_ALONE}")
    return placed, np.where(falls & ~rises, -1, 1) * np.arange(len(places))


def _set_apart(sequences: np.ndarray, alone: np.ndarray) -> np.ndarray:
    return np.where(alone, sequences.max() + np.cumsum(alone), sequences)


def _note_missing(findings: list[Finding], kind: str, name: str, rows: np.ndarray, fate: str) -> None:
    if rows.any():
        findings.append(Finding(kind, f"Some rows have no “{name}” ({_which(np.flatnonzero(rows))}), {fate}.", name))


def _spacing(
    intervals: np.ndarray, step: float | None, times: Times, rows: np.ndarray, name: str, within: str | None
) -> list[Finding]:
    findings = []
    if (repeats := np.flatnonzero(intervals == 0)).size:
        advice = "" if within else " If the table holds several series, choose the column that tells them apart."
        message = (
            f"Some rows repeat a time in “{name}” ({_which(rows[repeats + 1])}). "
            f"Each is a step of its own, and they follow the table's order.{advice}"
        )
        findings.append(Finding("repeated_times", message, name))
    if step and (uneven := np.flatnonzero((intervals > 0) & (np.abs(intervals - step) > UNEVEN_BEYOND * step))).size:
        worst = uneven[np.abs(intervals[uneven] - step).argmax()]
        message = (
            f"The times in “{name}” are unevenly spaced. The usual step is {times.in_words(step)}, but {len(uneven):,} "
            f"{'differs' if len(uneven) == 1 else 'differ'}, such as {times.in_words(intervals[worst])} before row "
            f"{rows[worst + 1] + 1:,}. The model takes each row as one step. To count a skipped time as a step, give "
            "it a row with the time and no values."
        )
        findings.append(Finding("uneven_times", message, name))
    return findings


def _which(rows: np.ndarray) -> str:
    first = f"row {rows.min() + 1:,}"
    return first if len(rows) == 1 else f"{len(rows):,} in all, first {first}"
