"""Work on one block of rows that is the same for every family: responsibilities, counts and features."""

from typing import NamedTuple

import numpy as np

from em_core.kernels import lanes
from em_core.kernels.compiler import allocating_routine, routine
from em_core.kernels.lanes import WIDTH, cell, load, spread, store
from em_core.kernels.layout import BLOCK, Floats, Ints, Layout, Rows, aligned_lines, view


class Scratch(NamedTuple):
    completed: Floats  # (d, BLOCK)
    picked: Floats  # (d + 1, BLOCK)
    lines: Floats  # (2, BLOCK)
    tails: Floats  # (4, BLOCK)
    squares: Floats  # (2, d, d)
    means: Floats  # (k + 1, d)
    counts: Floats  # (labels,)
    indices: Ints  # (BLOCK,)


@allocating_routine
def make_scratch(layout: Layout) -> Scratch:
    d = layout.d
    lines, means, indices = aligned_lines(2 * d + 7), np.empty((layout.k + 1, d)), np.empty(BLOCK, np.int64)
    for line in range(len(lines)):
        for row in range(0, BLOCK, WIDTH):
            store(lines, line, row, spread(0.0))
    squares, counts = np.empty((2, d, d)), np.empty(layout.labels)
    return Scratch(lines[:d], lines[d:-6], lines[-6:-4], lines[-4:], squares, means, counts, indices)


@routine
def padded_rows(rows: Rows, block: int) -> int:
    """The block's rows, rounded up to whole lanes."""
    return min(BLOCK, (rows.n - block * BLOCK + WIDTH - 1) // WIDTH * WIDTH)


@routine
def normalise(scores: Floats, n: int, weights: Floats, block: int, log_sums: Floats) -> float:
    """Turn log-scores (labels, BLOCK) into responsibilities times row weights, and return Σ weight × ln Σₖ eˢᶜᵒʳᵉ.

    Each row's own ln Σₖ eˢᶜᵒʳᵉ is left in log_sums[0]; log_sums[1] is scratch.
    """
    # Short loops let the processor overlap the long chain of one row's arithmetic with the next one's.
    for row in range(0, n, WIDTH):
        store(log_sums, 0, row, load(scores, 0, row))
        store(log_sums, 1, row, spread(0.0))
    for k in range(1, len(scores)):
        for row in range(0, n, WIDTH):
            store(log_sums, 0, row, lanes.larger(load(log_sums, 0, row), load(scores, k, row)))
    for k in range(len(scores)):
        for row in range(0, n, WIDTH):
            relative = lanes.exp(load(scores, k, row) - load(log_sums, 0, row))
            store(scores, k, row, relative)
            store(log_sums, 1, row, load(log_sums, 1, row) + relative)
    log_likelihood = spread(0.0)
    for row in range(0, n, WIDTH):
        weight, relative_sum = load(weights, block, row), load(log_sums, 1, row)
        log_sum = load(log_sums, 0, row) + lanes.log(relative_sum)
        store(log_sums, 0, row, log_sum)
        store(log_sums, 1, row, weight / relative_sum)
        log_likelihood += weight * log_sum
    for k in range(len(scores)):
        for row in range(0, n, WIDTH):
            store(scores, k, row, load(scores, k, row) * load(log_sums, 1, row))
    return lanes.total(log_likelihood)


@routine
def temper(scores: Floats, n: int, power: float) -> None:
    for k in range(len(scores)):
        for row in range(0, n, WIDTH):
            store(scores, k, row, load(scores, k, row) * power)


@routine
def draw_rows(responsibilities: Floats, n: int, seed: float, place: float) -> None:
    """Give each row whole to a label drawn from its responsibilities.

    The random numbers are SplitMix64's from that `place` in its sequence, so threads and batches do not change them.
    """
    for row in range(n):
        bits = (np.uint64(place + row) + np.uint64(seed) * np.uint64(0xD1342543DE82EF95)) * np.uint64(
            0x9E3779B97F4A7C15
        )
        bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
        bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
        left = (np.int64(bits >> np.uint64(24)) + 0.5) / 2.0**40
        for k in range(len(responsibilities)):
            share = responsibilities[k, row]
            responsibilities[k, row] = (left > 0) & (left <= share)
            left -= share


@routine
def line_sum(lines: Floats, line: int, n: int) -> float:
    sums = spread(0.0)
    for row in range(0, n, WIDTH):
        sums += load(lines, line, row)
    return lanes.total(sums)


@routine
def dot(first: Floats, second: Floats, n: int) -> float:
    total = 0.0
    for row in range(n):
        total += first[row] * second[row]
    return total


@routine
def add_feature_log_densities(rows: Rows, block: int, vector: Floats, k: int, out: Floats) -> None:
    """Add each feature times component k's natural parameter for it to out[k]."""
    n = padded_rows(rows, block)
    for feature in range(len(rows.features)):
        natural = view(vector, k * rows.features[feature, 0] + rows.features[feature, 1], (1, len(vector)))
        index, value = rows.feature_index[block, feature], rows.feature_value[block, feature]
        if rows.features[feature, 2]:
            for row in range(n):
                out[k, row] += value[row] * cell(natural, 0, index[row])
        else:
            factor = cell(natural, 0, index[0])
            for row in range(0, n, WIDTH):
                store(out, k, row, load(rows.feature_value[block], feature, row) * factor + load(out, k, row))


@routine
def add_feature_sums(rows: Rows, block: int, k: int, responsibilities: Floats, statistics: Floats) -> None:
    """Add each feature times the responsibilities of component k, (BLOCK,), to its sum."""
    n = padded_rows(rows, block)
    for feature in range(len(rows.features)):
        sums = statistics[k * rows.features[feature, 0] :]
        index, value = rows.feature_index[block, feature], rows.feature_value[block, feature]
        if rows.features[feature, 2]:
            for row in range(n):
                sums[np.uint32(index[row])] += value[row] * responsibilities[row]
        else:
            sums[index[0]] += dot(value, responsibilities, n)
