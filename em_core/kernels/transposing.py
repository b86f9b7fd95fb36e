"""Copying columns, wherever they lie in memory, into blocks."""

import math

from em_core.kernels.compiler import kernel
from em_core.kernels.lanes import float_at
from em_core.kernels.layout import BLOCK, Floats, Ints


@kernel
def fill_blocks(
    first: int, end: int, places: Ints, rows: Ints, n: int, centres: Floats, blocks: Floats, reaches: Floats
) -> None:
    """Write `rows` (if empty, the first n) of float64 columns, less their centres, with 0 for gaps and past the end.

    `places` holds each column's address and stride, because the columns of a row-major matrix are read far faster
    block by block than one at a time. reaches[block] gets each column's sum of sizes, and its count of gaps.
    """
    for block in range(first, end):
        base, count = block * BLOCK, min(BLOCK, n - block * BLOCK)
        for j in range(len(places)):
            address, stride, centre, line = places[j, 0], places[j, 1], centres[j], blocks[block, j]
            for row in range(count):
                line[row] = float_at(address + stride * (rows[base + row] if len(rows) else base + row)) - centre
            for row in range(count, BLOCK):
                line[row] = 0.0
            size, gaps = 0.0, 0
            for row in range(BLOCK):
                gap = math.isnan(line[row])
                line[row] = 0.0 if gap else line[row]
                size, gaps = size + abs(line[row]), gaps + gap
            reaches[block, 0, j], reaches[block, 1, j] = size, gaps
