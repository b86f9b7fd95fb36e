"""The flat arrays that kernels work on, and the named views through which everything else sees them.

A *parameter vector* is one row of floats: a header, the parameters θ, and what is derived from θ for the E-step. A row
of *statistics* has a header too, then sufficient statistics at the index of the parameter that they estimate, then
counts and further sums. A batch of starts is a matrix of such rows, so one compiled call advances them all.
"""

import math
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.extending import lower_builtin, type_callable
from numpy.typing import NDArray

from em_core.kernels.compiler import allocating_routine, emit_view, intrinsic, routine

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]

BLOCK = 248  # rows a block: a multiple of the lanes' width, but not a power of two, whose columns evict each other

# A vector's header. Those before INHERITED pass from a vector to the next.
VOLUME, SHAPE, ORIENTATION, STEP_LIMIT, POWER, DRAWS_LEFT, SEED = range(7)
INHERITED = 7
FAULT, LOG_PRIOR, Q_BEFORE, Q_AFTER, STEP_NORM, UNFITTED, WHITEN_ONCE = range(INHERITED, 14)
HEADER = 14
# The E-step raises the scores to POWER, unless that is 0, and draws labels by SEED while there are DRAWS_LEFT.
# FAULT is 0, or 1 + the component that collapsed. UNFITTED marks a vector that is no earlier estimate to begin from.
# WHITEN_ONCE marks one whose components share a covariance, so that `axes` apply to rows whitened for the first.

# The header of a row of statistics.
LOG_LIKELIHOOD, NOISE_TERM = range(2)

# The values of VOLUME, SHAPE and ORIENTATION.
IDENTITY, EQUAL, VARIABLE = 0.0, 1.0, 2.0

LOG_OF_ZERO = -745.0  # finite, so that a count of 0 times it is 0


def _entry(index: int | slice) -> Callable[[Floats], Floats]:
    return lambda rows: rows[..., index]


constraints = _entry(slice(STEP_LIMIT))
faults, log_priors, unfitted = map(_entry, (FAULT, LOG_PRIOR, UNFITTED))
powers, draws_left, seeds_of_draws = map(_entry, (POWER, DRAWS_LEFT, SEED))
q_before, q_after, step_norms, log_likelihoods = map(_entry, (Q_BEFORE, Q_AFTER, STEP_NORM, LOG_LIKELIHOOD))


class Layout(NamedTuple):
    """Sizes, and the index at which each part of a vector or a row of statistics begins."""

    k: int
    labels: int  # k, plus one for a noise component
    d: int  # measurements: the columns that are jointly Gaussian, or Student's t
    means: int
    covariances: int
    tails: int  # equal to `end` unless the tails are Student's
    end: int  # of θ. At `end` past a parameter lies what is derived from it; statistics keep the counts here.
    precisions: int
    axes: int
    tail_terms: int
    vector_size: int
    statistics_size: int


def _view(offset: str, *shape: str) -> Callable[[Layout, Any], Any]:
    """A function from a layout and a row to a view of one part, for kernels and, on a batch of rows too, for Python.

    The offset and each size are sums of numbers and fields of the layout. In a kernel the view borrows the memory.
    """
    sums = [[int(term) if term.isdigit() else term for term in text.split(" + ")] for text in (offset, *shape)]

    def of(layout: Layout, rows: np.ndarray) -> np.ndarray:
        first, *sizes = [sum([t if isinstance(t, int) else getattr(layout, t) for t in terms]) for terms in sums]
        return rows[..., first : first + math.prod(sizes)].reshape(*rows.shape[:-1], *sizes)

    @type_callable(of)
    def _(context: Any) -> Any:
        return lambda layout, row: types.Array(row.dtype, len(shape), "C")

    @lower_builtin(of, types.BaseNamedTuple, types.Array)
    def _(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def value(term: int | str) -> Any:
            if isinstance(term, int):
                return context.get_constant(types.intp, term)
            return builder.extract_value(args[0], Layout._fields.index(term))

        first, *sizes = (reduce(builder.add, map(value, terms)) for terms in sums)
        return emit_view(context, builder, signature.args[1], args[1], first, sizes)

    return of


# Of a vector.
header_and_theta = _view("0", "end")
mixing_weights, log_mixing_weights = _view(f"{HEADER}", "labels"), _view(f"end + {HEADER}", "labels")
chain_of = _view(f"{HEADER}", "k + 1", "k")  # the initial distribution, then the transitions
means_of, covariances_of = _view("means", "k", "d"), _view("covariances", "k", "d", "d")
tails_of = _view("tails", "k")
log_constants_of, whiteners_of = _view("end + means", "k"), _view("end + covariances", "k", "d", "d")
precisions_of = _view("precisions", "k", "d", "d")
axes_of = _view("axes", "k", "d", "2")  # where one scale and offset a column give a component's standard units
tail_terms_of = _view("tail_terms", "k", "d + 1", "2")
# Of statistics. A mass is the sum of the weights in a mean, which for Gaussian tails is the count.
counts_of, masses_of = _view("end", "labels"), _view("end + labels", "k")
centres_of, scatters_of, tail_sums_of = means_of, covariances_of, tails_of


@routine
def has_heavy_tails(layout: Layout) -> bool:
    return layout.tails < layout.end


class Slot(NamedTuple):
    """Where one parameter lies in a vector."""

    first: int
    end: int
    shape: tuple[int, ...]

    def of(self, rows: np.ndarray) -> np.ndarray:
        return rows[..., self.first : self.end].reshape(rows.shape[:-1] + self.shape)


class Table(NamedTuple):
    """Sums in the statistics, which Q multiplies by the numbers `derived` further on in the vector.

    For probabilities, the sums lie at the parameter's own index and those numbers are its logarithms.
    """

    offset: int
    height: int
    width: int
    derived: int
    pseudo_count: float = 0.0  # a Dirichlet prior's concentration, less one

    def of(self, rows: np.ndarray) -> np.ndarray:
        cells = rows[..., self.offset : self.offset + self.height * self.width]
        return cells.reshape(*rows.shape[:-1], self.height, self.width)


def pack(
    k: int, labels: int, d: int, heavy_tails: bool, shapes: Sequence[tuple[int, ...]], widths: Sequence[int]
) -> tuple[Layout, list[Slot], list[Table]]:
    """Place parameters of these shapes, the measurements' last, and tables of sums of these widths.

    The tables' own factors are not kept in a vector, but put after it for each E-step.
    """
    slots, end = [], HEADER
    for shape in shapes:
        slots.append(Slot(end, end := end + math.prod(shape), shape))
    tails, squares = end - k * heavy_tails, k * d * d
    axes = 2 * end + squares
    size = axes + 2 * k * d + heavy_tails * 2 * k * (d + 1)
    tables, first = [], (total := end + labels + k)
    for width in widths:
        tables.append(Table(total, k, width, size - first))
        total += k * width
    parts = (tails - squares - k * d, tails - squares, tails, end, 2 * end, axes, axes + 2 * k * d)
    return Layout(k, labels, d, *parts, size, total), slots, tables


def probability_table(layout: Layout, first: Slot, height: int, width: int, pseudo_count: float = 0.0) -> Table:
    """The table of probabilities that begins at a slot."""
    return Table(first.first, height, width, layout.end, pseudo_count)


def blank_vectors(layout: Layout, count: int) -> Floats:
    vectors = np.zeros((count, layout.vector_size))
    vectors[:, STEP_LIMIT] = 1.0
    return vectors


def clear_derived(layout: Layout, vectors: Floats) -> None:
    vectors[:, layout.end :] = vectors[:, LOG_PRIOR] = 0.0


def theta_of(layout: Layout, rows: np.ndarray) -> np.ndarray:
    return rows[..., HEADER : layout.end]


class Rows(NamedTuple):
    """Data in blocks of BLOCK rows, stored by column and sorted by their pattern of gaps.

    Any column but a measurement is a few *features*. With i = index + k × stride, each adds
    `value × vector[i + derived]` to component k's log-density and `value × responsibility` to statistic i.
    """

    n: int
    values: Floats  # (blocks, d, BLOCK), less the columns' centres; gaps hold 0
    weights: Floats  # (blocks, BLOCK), 0 past the last row
    noise: Floats  # (blocks, BLOCK): the noise component's log-density; no blocks without one
    feature_index: NDArray[np.int32]  # (blocks, features, BLOCK)
    feature_value: Floats  # (blocks, features, BLOCK)
    features: Ints  # (features, 3): stride, derived, and whether the index differs from row to row
    block_runs: Ints  # (blocks + 1,): which runs lie in each block
    runs: Ints  # (runs, 4): first and end row in the block of rows with the same gaps; first and end in `missing`
    missing: Ints  # the missing columns of every pattern, end to end


def in_blocks(values: np.ndarray, out: np.ndarray) -> np.ndarray:
    """Write one value a row into (blocks, BLOCK)."""
    whole, rest = divmod(len(values), BLOCK)
    out[:whole] = values[: whole * BLOCK].reshape(whole, BLOCK)
    out[whole:, :rest] = values[whole * BLOCK :]
    return out


def feature_blocks(n: int, features: Sequence[tuple[Table, Any, Floats]]) -> tuple[Any, Floats, Ints]:
    """The three fields of `Rows`, from each feature's table, its column there (or one for each row), and values."""
    indices = np.zeros((-(-n // BLOCK), len(features), BLOCK), np.int32)
    values = np.zeros(indices.shape)
    for feature, (table, position, value) in enumerate(features):
        in_blocks(np.broadcast_to(table.offset + position, n), indices[:, feature])
        in_blocks(value, values[:, feature])
    kinds = [(table.width, table.derived, np.ndim(position)) for table, position, _ in features]
    return indices, values, np.array(kinds, np.int64).reshape(-1, 3)


@allocating_routine
def aligned_lines(count: int) -> Floats:
    """An empty (count, BLOCK) that begins on a cache line. Otherwise every load of eight lanes would straddle two."""
    memory = np.empty(count * BLOCK + 7)
    first = -np.int64(memory.ctypes.data) % 64 // 8
    return memory[first : first + count * BLOCK].reshape(count, BLOCK)


@intrinsic
def view(typing: Any, row: Any, offset: Any, shape: Any) -> Any:
    """row[offset:] seen with the given shape. It borrows the memory, so use it only on a function's arguments."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        sizes = [builder.extract_value(args[2], axis) for axis in range(len(shape))]
        return emit_view(context, builder, row, args[0], args[1], sizes)

    return types.Array(row.dtype, len(shape), "C")(row, types.intp, types.UniTuple(types.intp, len(shape))), generate
