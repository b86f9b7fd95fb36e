"""Missing Gaussian cells, given the observed ones.

With precision P = Σ⁻¹ and missing columns M, the gaps have covariance C = (P_MM)⁻¹ and mean μ_M − C P_MO (x_O − μ_O).
A row completed with that mean has the Mahalanobis distance of its observed part, so the kernels for complete rows
serve, and only a matrix as large as the number of gaps is factorised.
"""

import math

from em_core.kernels.blocks import Scratch, make_scratch, padded_rows
from em_core.kernels.compiler import inline_routine, kernel, routine
from em_core.kernels.gaussian_blocks import NEGLIGIBLE_SHARE
from em_core.kernels.lanes import WIDTH, cell, load, spread, store
from em_core.kernels.layout import BLOCK, IDENTITY, ORIENTATION, Floats, Layout, Rows, means_of, precisions_of, view
from em_core.kernels.matrices import invert_whitened, whiten

LOG_TWO_PI = math.log(2 * math.pi)


@routine
def has_gaps(rows: Rows, block: int) -> bool:
    return rows.block_runs[block] < rows.block_runs[block + 1]


@inline_routine
def _copy_with_gaps_at(rows: Rows, block: int, mean: Floats, completed: Floats) -> None:
    for j in range(len(mean)):
        for row in range(0, padded_rows(rows, block), WIDTH):
            store(completed, j, row, load(rows.values[block], j, row))
    for run in range(rows.block_runs[block], rows.block_runs[block + 1]):
        for at in range(rows.runs[run, 2], rows.runs[run, 3]):
            line = completed[rows.missing[at], rows.runs[run, 0] : rows.runs[run, 1]]
            for row in range(len(line)):
                line[row] = mean[rows.missing[at]]


@inline_routine
def _complete_run(
    rows: Rows, run: int, mean: Floats, precision: Floats, diagonal: bool, completed: Floats, scratch: Scratch
) -> float:
    """Move one run's gaps in `completed` from μ to their conditional means, and leave C in scratch.squares[0].

    Returns what turns a completed row's log-density into that of its observed cells.
    """
    first, end = rows.runs[run, 0], rows.runs[run, 1]
    missing = rows.missing[rows.runs[run, 2] : rows.runs[run, 3]]
    covariance, whitener, pulls = scratch.squares[0], scratch.squares[1], scratch.picked[1:]
    m, means = len(missing), view(mean, 0, (1, len(mean)))
    for a in range(m):
        for b in range(a if diagonal else 0, a + 1):
            covariance[a, b] = precision[missing[a], missing[b]]
    log_det = whiten(covariance, m, diagonal, whitener)
    invert_whitened(whitener, m, diagonal, covariance)
    if not diagonal:
        # P_MO (x_O − μ_O), for two gaps at once. Whole lanes spill past the run, which does no harm in scratch.
        for a in range(0, m, 2):
            b = min(a + 1, m - 1)
            for row in range(first // WIDTH * WIDTH, end, WIDTH):
                pull_a = pull_b = spread(0.0)
                for j in range(len(mean)):
                    deviation = load(completed, j, row) - cell(means, 0, j)
                    pull_a += deviation * cell(precision, missing[a], j)
                    pull_b += deviation * cell(precision, missing[b], j)
                store(pulls, a, row, pull_a)
                store(pulls, b, row, pull_b)
        for a in range(m):
            line = completed[missing[a], first:end]
            for b in range(m):
                pull, factor = pulls[b, first:end], covariance[a, b]
                for row in range(len(line)):
                    line[row] -= factor * pull[row]
    return 0.5 * (m * LOG_TWO_PI - log_det)


@routine
def complete_block(
    rows: Rows, block: int, layout: Layout, vector: Floats, k: int, weights: Floats, scatter: Floats, scratch: Scratch
) -> None:
    """Leave the block in scratch.completed, with each gap at its conditional mean under component k.

    With `weights`, (BLOCK,), their sum times the gaps' conditional covariance is added to `scatter`. With none,
    scratch.picked[0] gets what turns each completed row's log-density into that of its observed cells.
    """
    mean, precision, corrections = means_of(layout, vector)[k], precisions_of(layout, vector)[k], scratch.picked
    diagonal = vector[ORIENTATION] == IDENTITY
    _copy_with_gaps_at(rows, block, mean, scratch.completed)
    for row in range(0, padded_rows(rows, block), WIDTH):
        store(corrections, 0, row, spread(0.0))
    for run in range(rows.block_runs[block], rows.block_runs[block + 1]):
        first, end, weight = rows.runs[run, 0], rows.runs[run, 1], 0.0
        stretch = weights[first:end] if len(weights) else corrections[0, first:end]
        for row in range(len(stretch) if len(weights) else 0):
            weight += stretch[row]
        if len(weights) and weight < NEGLIGIBLE_SHARE * scratch.counts[k]:
            continue
        correction = _complete_run(rows, run, mean, precision, diagonal, scratch.completed, scratch)
        for row in range(0 if len(weights) else len(stretch)):
            stretch[row] = correction
        missing = rows.missing[rows.runs[run, 2] : rows.runs[run, 3]]
        for a in range(len(missing) if len(weights) else 0):
            for b in range(a if diagonal else 0, a + 1):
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
        _copy_with_gaps_at(rows, block, mean, means[block])
        for run in range(rows.block_runs[block], rows.block_runs[block + 1]):
            _complete_run(rows, run, mean, precision, vector[ORIENTATION] == IDENTITY, means[block], scratch)
            for a, column in enumerate(rows.missing[rows.runs[run, 2] : rows.runs[run, 3]]):
                for row in range(rows.runs[run, 0], rows.runs[run, 1]):
                    variances[block, column, row] = scratch.squares[0, a, a]
