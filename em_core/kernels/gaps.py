"""Missing Gaussian cells, given the observed ones.

With precision P = Σ⁻¹ and missing columns M, the gaps have covariance C = (P_MM)⁻¹ and mean μ_M − C P_MO (x_O − μ_O).
A row completed with that mean has the Mahalanobis distance of its observed part, so the kernels for complete rows
serve, and only a matrix as large as the number of gaps is factorised.
"""

import math

from em_core.kernels.blocks import Scratch, make_scratch, padded_rows
from em_core.kernels.compiler import kernel, routine
from em_core.kernels.lanes import WIDTH, cell, load, spread, store
from em_core.kernels.layout import BLOCK, Floats, Layout, Rows, means_of, precisions_of
from em_core.kernels.matrices import invert_whitened, whiten

LOG_TWO_PI = math.log(2 * math.pi)


@routine
def _complete_run(
    rows: Rows, block: int, run: int, mean: Floats, precision: Floats, completed: Floats, squares: Floats, line: Floats
) -> float:
    """Fill one run's gaps in `completed`, and leave their covariance C in squares[0].

    Returns what turns a completed row's log-density into that of its observed cells.
    """
    first, end = rows.runs[run, 0], rows.runs[run, 1]
    missing = rows.missing[rows.runs[run, 2] : rows.runs[run, 3]]
    x, covariance, slopes = rows.values[block], squares[0], squares[1]
    m, d = len(missing), len(mean)
    for a in range(m):
        for b in range(a + 1):
            covariance[a, b] = precision[missing[a], missing[b]]
    log_det = whiten(covariance, m, False, slopes)
    invert_whitened(slopes, m, False, covariance)
    for a in range(m):
        for j in range(d):
            slopes[0, j] = 0.0
        for b in range(m):
            for j in range(d):
                slopes[0, j] -= covariance[a, b] * precision[missing[b], j]
        for b in range(m):
            slopes[0, missing[b]] = 0.0
        # Whole lanes spill past the run, so they go to a spare line first.
        for row in range(first, end, WIDTH):
            start = min(row, BLOCK - WIDTH)
            expected = spread(0.0)
            for j in range(d):
                expected += (load(x, j, start) - mean[j]) * cell(slopes, 0, j)
            store(line, 0, start, expected + mean[missing[a]])
        target, source = completed[missing[a], first:end], line[0, first:end]
        for row in range(end - first):
            target[row] = source[row]
    return 0.5 * (m * LOG_TWO_PI - log_det)


@routine
def has_gaps(rows: Rows, block: int) -> bool:
    return rows.block_runs[block] < rows.block_runs[block + 1]


@routine
def complete_block(
    rows: Rows, block: int, mean: Floats, precision: Floats, weights: Floats, scatter: Floats, scratch: Scratch
) -> None:
    """Leave the block in scratch.completed, with each gap at its conditional mean.

    With `weights`, (BLOCK,), their sum times the gaps' conditional covariance is added to `scatter`. With none,
    scratch.picked[0] gets what turns each completed row's log-density into that of its observed cells.
    """
    x, n, corrections = rows.values[block], padded_rows(rows, block), scratch.picked
    for j in range(len(x)):
        for row in range(0, n, WIDTH):
            store(scratch.completed, j, row, load(x, j, row))
    for row in range(0, n, WIDTH):
        store(corrections, 0, row, spread(0.0))
    for run in range(rows.block_runs[block], rows.block_runs[block + 1]):
        correction = _complete_run(rows, block, run, mean, precision, scratch.completed, scratch.squares, scratch.lines)
        first, end, weight = rows.runs[run, 0], rows.runs[run, 1], 0.0
        stretch = weights[first:end] if len(weights) else corrections[0, first:end]
        if not len(weights):
            for row in range(len(stretch)):
                stretch[row] = correction
            continue
        for row in range(len(stretch)):
            weight += stretch[row]
        missing = rows.missing[rows.runs[run, 2] : rows.runs[run, 3]]
        for a in range(len(missing)):
            for b in range(a + 1):
                scatter[missing[a], missing[b]] += weight * scratch.squares[0, a, b]


@routine
def spread_by_gaps(rows: Rows, block: int, by_gaps: Floats, term: int, out: Floats) -> None:
    """out[0, row] = by_gaps[the row's number of gaps, term], and out[1, row] is that number."""
    for row in range(BLOCK):
        out[0, row], out[1, row] = by_gaps[0, term], 0.0
    for run in range(rows.block_runs[block], rows.block_runs[block + 1]):
        gaps = rows.runs[run, 3] - rows.runs[run, 2]
        for row in range(rows.runs[run, 0], rows.runs[run, 1]):
            out[0, row], out[1, row] = by_gaps[gaps, term], gaps


@kernel
def condition_gaps(rows: Rows, layout: Layout, vector: Floats, k: int, means: Floats, variances: Floats) -> None:
    """Write each gap's mean and variance under component k into arrays shaped like `rows.values`."""
    scratch, mean, precision = make_scratch(layout), means_of(layout, vector)[k], precisions_of(layout, vector)[k]
    for block in range(len(rows.weights)):
        for run in range(rows.block_runs[block], rows.block_runs[block + 1]):
            _complete_run(rows, block, run, mean, precision, means[block], scratch.squares, scratch.lines)
            for a, column in enumerate(rows.missing[rows.runs[run, 2] : rows.runs[run, 3]]):
                for row in range(rows.runs[run, 0], rows.runs[run, 1]):
                    variances[block, column, row] = scratch.squares[0, a, a]
