"""Rows laid out for the kernels: in blocks, by column, and sorted by their pattern of gaps."""

from typing import Any

import numpy as np

from em_core.caching import cached_property
from em_core.families.design import Design
from em_core.families.known import IMPOSSIBLE
from em_core.families.schema import Schema
from em_core.kernels.layout import BLOCK, Floats, Ints, Rows, Table, aligned_lines, feature_blocks, in_blocks
from em_core.kernels.transposing import fill_blocks
from em_core.threads import parallel_for


class Observations:
    """Some rows of encoded columns.

    `rows` picks them and gives their order (for sequences, that of time), `weights` goes with `rows`, and sequence s
    is rows bounds[s] to bounds[s + 1]. The *stored* order is the kernels'.
    """

    def __init__(
        self,
        schema: Schema,
        columns: dict[str, np.ndarray],
        rows: Ints | None = None,
        weights: Floats | None = None,
        bounds: Ints | None = None,
    ) -> None:
        self.schema, self.columns, self.rows, self.weights = schema, columns, rows, weights
        self.n = len(next(iter(columns.values())) if rows is None else rows)
        self.total_weight = float(self.n if weights is None else weights.sum())
        self.bounds = np.array([0, self.n]) if bounds is None else bounds
        self.blocks = -(-self.n // BLOCK)

        self.values = aligned_lines(self.blocks * len(schema.gaussian)).reshape(
            self.blocks, len(schema.gaussian), BLOCK
        )
        self.reaches, gap_counts = self._lay_out(rows)
        """For each Gaussian column, a bound on how far its values lie from its centre."""
        gaps = {j: _pick(np.isnan(columns[schema.gaussian[j]]), rows) for j in gap_counts.nonzero()[0].tolist()}
        self._sorted, self._runs = _sort_by_gaps(gaps, self.n, self.blocks)
        self.source = self._sorted if rows is None else _pick(rows, self._sorted)
        """Which row of the columns each stored row is, or None if they are the same."""
        if gaps:
            self._lay_out(self.source)
        self.block_weights = aligned_lines(self.blocks)
        self.block_weights[-1:] = 0.0
        self.block_weights.ravel()[: self.n] = 1.0 if weights is None else self.stored_weights

    def _lay_out(self, rows: Ints | None) -> Floats:
        columns = [np.asarray(self.columns[name], float) for name in self.schema.gaussian]
        places = np.array([(column.ctypes.data, *column.strides) for column in columns], np.int64).reshape(-1, 2)
        picked = np.empty(0, np.int64) if rows is None else np.array(rows, np.int64)
        reaches = np.empty((self.blocks, 2, len(columns)))
        arguments = (places, picked, self.n, np.array(self.schema.centres), self.values, reaches)
        parallel_for(fill_blocks, self.blocks, 1e-9 * BLOCK * len(columns), *arguments)
        return reaches.sum(axis=0)

    @property
    def has_gaps(self) -> bool:
        return len(self._runs[1]) > 0

    @property
    def stored_weights(self) -> Floats:
        return np.ones(self.n) if self.weights is None else _pick(self.weights, self._sorted)

    @cached_property
    def slots(self) -> Ints:
        """Where each of `rows` is stored."""
        slots = np.arange(self.n)
        if self._sorted is not None:
            slots[self._sorted] = slots.copy()
        return slots

    def stored(self, name: str) -> np.ndarray:
        return _pick(self.columns[name], self.source)

    def terms(self, design: Design) -> Floats:
        return design.standardised(self.stored, self.n)

    @cached_property
    def known(self) -> Floats | None:
        """Each stored row's known component, or NaN; None if the rows come without labels."""
        known = self.schema.known
        return self.stored(known.column) if known and known.column in self.columns else None

    def in_source_order(self, stored: np.ndarray) -> np.ndarray:
        """Values for each stored row, put back in the columns' order. Every row must be among the observations."""
        if self.source is None:
            return stored
        restored = np.empty_like(stored)
        restored[self.source] = stored
        return restored

    def unblocked(self, blocks: Floats) -> Floats:
        """(blocks, m, BLOCK) as (n, m), in stored order."""
        return blocks.transpose(0, 2, 1).reshape(self.blocks * BLOCK, blocks.shape[1])[: self.n]

    def part(self, positions: Ints, weights: Floats | None = None, bounds: Ints | None = None) -> "Observations":
        """Some of `rows`, with weights or sequence bounds of their own."""
        rows = positions if self.rows is None else self.rows[positions]
        columns = {name: values[rows] for name, values in self.columns.items()}
        return Observations(self.schema, columns, None, weights, bounds)

    @cached_property
    def log_bases(self) -> Floats | None:
        """Each stored row's part of the log-density that no parameter touches, and that the kernels leave out."""
        terms = [family.log_base(name, self.columns[name]) for name, family in self.schema.families.items()]
        present = [term for term in terms if term is not None]
        return _pick(np.sum(present, axis=0), self.source) if present else None

    @cached_property
    def log_base(self) -> float:
        return 0.0 if self.log_bases is None else float((self.log_bases * self.stored_weights).sum())

    @cached_property
    def supports(self) -> dict[str, Floats]:
        return {family.column: family.support(self.stored(family.column)) for family in self.schema.univariate}

    def for_kernels(self, features: list[tuple[Table, Any, Floats]], noise: bool) -> Rows:
        log_noise = in_blocks(self._log_noise(), np.zeros((self.blocks, BLOCK))) if noise else np.zeros((0, BLOCK))
        return Rows(self.n, self.values, self.block_weights, log_noise, *feature_blocks(self.n, features), *self._runs)

    def _log_noise(self) -> Floats:
        log_density = np.zeros(self.n)
        for name, family in self.schema.families.items():
            values = self.stored(name)
            seen = ~(np.isnan(values) | np.isnan(self.terms(family.given)).any(axis=0))
            log_density += family.log_noise(name, values, self.schema.box_side(name)) * seen
        return log_density if self.known is None else np.where(np.isnan(self.known), log_density, IMPOSSIBLE)


def _pick(values: np.ndarray, positions: Ints | None) -> np.ndarray:
    return values if positions is None else values[positions]


def _sort_by_gaps(gaps: dict[int, np.ndarray], n: int, blocks: int) -> tuple[Ints | None, tuple[Ints, Ints, Ints]]:
    """The order that brings like patterns together, and the `block_runs`, `runs` and `missing` of `Rows`."""
    if not gaps:
        return None, (np.zeros(blocks + 1, np.int64), np.zeros((0, 4), np.int64), np.zeros(0, np.int64))
    patterns = np.packbits(list(gaps.values()), axis=0)
    order = np.lexsort(patterns)
    patterns = patterns[:, order]
    begins = np.append(True, (patterns[:, 1:] != patterns[:, :-1]).any(axis=0))
    begins[::BLOCK] = True
    firsts = np.flatnonzero(begins)
    lengths = np.diff(firsts, append=n)
    masks = np.unpackbits(patterns[:, firsts], axis=0, count=len(gaps)).T
    sizes = masks.sum(axis=1, dtype=np.int64)
    ends = np.cumsum(sizes)
    runs = np.column_stack([firsts % BLOCK, firsts % BLOCK + lengths, ends - sizes, ends])[sizes > 0]
    block_runs = np.searchsorted(firsts[sizes > 0], np.arange(blocks + 1) * BLOCK)
    return order, (block_runs, runs, np.array(list(gaps))[np.nonzero(masks)[1]])
