"""One Gaussian component on one block of complete rows: its log-densities and its statistics.

`x` is (d, BLOCK), of which the first `n` rows count; `n` is a multiple of the lanes' width.
"""

from em_core.kernels.blocks import Scratch
from em_core.kernels.compiler import kernel, routine
from em_core.kernels.lanes import WIDTH, cell, load, plus, spread, store, total, totals
from em_core.kernels.layout import (
    BLOCK,
    IDENTITY,
    ORIENTATION,
    WHITEN_ONCE,
    Floats,
    Ints,
    Layout,
    axes_of,
    centres_of,
    has_heavy_tails,
    masses_of,
    means_of,
    scatters_of,
    view,
    whiteners_of,
)
from em_core.kernels.matrices import add_outer, add_scaled, clear

NEGLIGIBLE_SHARE = 1e-18  # a row with less of a component's weight than this changes none of its sums
MOST_GROWTH = 4
FARTHEST_TO_WHITEN_ONCE = 1e4  # standard deviations between means; further, and their difference would lose digits
LEAST_SHARE_WITHIN = 1e-3  # of a column's scatter


@routine
def write_quadratic(
    x: Floats, n: int, mean: Floats, whitener: Floats, constant: float, out: Floats, k: int, whitened: Floats
) -> None:
    """out[k] = constant − ½ ‖W (x − μ)‖², for lower-triangular W. `whitened` gets W (x − μ), unless it is empty."""
    d, keep = len(x), len(whitened) > 0
    means = view(mean, 0, (1, d))
    for row in range(0, n, WIDTH):
        distance = spread(0.0)
        for i in range(d % 4):
            z = (load(x, i, row) - cell(means, 0, i)) * cell(whitener, i, i)
            if i > 0:
                z += (load(x, 0, row) - cell(means, 0, 0)) * cell(whitener, i, 0)
            if i > 1:
                z += (load(x, 1, row) - cell(means, 0, 1)) * cell(whitener, i, 1)
            distance += z * z
            if keep:
                store(whitened, i, row, z)
        for i in range(d % 4, d, 4):  # four sums at once fill the registers
            z0 = z1 = z2 = z3 = spread(0.0)
            for j in range(i + 1):
                deviation = load(x, j, row) - cell(means, 0, j)
                z0 += deviation * cell(whitener, i, j)
                z1 += deviation * cell(whitener, i + 1, j)
                z2 += deviation * cell(whitener, i + 2, j)
                z3 += deviation * cell(whitener, i + 3, j)
            deviation = load(x, i + 1, row) - cell(means, 0, i + 1)
            z1 += deviation * cell(whitener, i + 1, i + 1)
            z2 += deviation * cell(whitener, i + 2, i + 1)
            z3 += deviation * cell(whitener, i + 3, i + 1)
            deviation = load(x, i + 2, row) - cell(means, 0, i + 2)
            z2 += deviation * cell(whitener, i + 2, i + 2)
            z3 += deviation * cell(whitener, i + 3, i + 2)
            z3 += (load(x, i + 3, row) - cell(means, 0, i + 3)) * cell(whitener, i + 3, i + 3)
            distance += z0 * z0 + z1 * z1 + (z2 * z2 + z3 * z3)
            if keep:
                store(whitened, i, row, z0)
                store(whitened, i + 1, row, z1)
                store(whitened, i + 2, row, z2)
                store(whitened, i + 3, row, z3)
        store(out, k, row, distance * -0.5 + constant)


@routine
def write_diagonal_quadratic(x: Floats, n: int, axes: Floats, constant: float, out: Floats, k: int) -> None:
    """out[k] = constant − ½ Σⱼ (axes[j, 0] xⱼ + axes[j, 1])². It may write past `n`, within the block."""
    for first in range(0, n, 4 * WIDTH):
        row = min(first, BLOCK - 4 * WIDTH)
        d0 = d1 = d2 = d3 = spread(0.0)
        for j in range(len(x)):
            scale, offset = cell(axes, j, 0), cell(axes, j, 1)
            z0, z1 = load(x, j, row) * scale + offset, load(x, j, row + WIDTH) * scale + offset
            z2, z3 = load(x, j, row + 2 * WIDTH) * scale + offset, load(x, j, row + 3 * WIDTH) * scale + offset
            d0, d1, d2, d3 = d0 + z0 * z0, d1 + z1 * z1, d2 + z2 * z2, d3 + z3 * z3
        store(out, k, row, d0 * -0.5 + constant)
        store(out, k, row + WIDTH, d1 * -0.5 + constant)
        store(out, k, row + 2 * WIDTH, d2 * -0.5 + constant)
        store(out, k, row + 3 * WIDTH, d3 * -0.5 + constant)


@routine
def write_axes(layout: Layout, vector: Floats, tied: bool) -> None:
    """The `axes` of diagonal covariances or, if they are `tied`, of rows that were whitened for the first component."""
    means, whiteners, axes = means_of(layout, vector), whiteners_of(layout, vector), axes_of(layout, vector)
    farthest = 0.0
    for c in range(layout.k):
        for i in range(layout.d if vector[ORIENTATION] == IDENTITY else 0):
            axes[c, i, 0], axes[c, i, 1] = whiteners[c, i, i], -whiteners[c, i, i] * means[c, i]
        for i in range(layout.d if tied else 0):
            offset = 0.0
            for j in range(i + 1):
                offset += whiteners[0, i, j] * (means[0, j] - means[c, j])
            axes[c, i, 0], axes[c, i, 1], farthest = 1.0, offset, max(farthest, abs(offset))
    vector[WHITEN_ONCE] = tied and layout.d >= 4 and farthest < FARTHEST_TO_WHITEN_ONCE and not has_heavy_tails(layout)


@routine
def gather_heavy_rows(
    x: Floats, n: int, weights: Floats, count: float, most: int, indices: Ints, picked: Floats
) -> int:
    """If at `most` rows matter, copy them into `picked`, their weights in its last line, and count them; else 0."""
    found = 0
    for row in range(n):
        found += weights[0, row] > NEGLIGIBLE_SHARE * count
    if found > most:
        return 0
    found = 0
    for row in range(n):
        indices[found] = row
        found += weights[0, row] > NEGLIGIBLE_SHARE * count
    padded = (found + WIDTH - 1) // WIDTH * WIDTH
    for j in range(len(x) + 1):
        source = x[j] if j < len(x) else weights[0]
        line = view(source, 0, (1, n))
        for row in range(found):
            picked[j, row] = cell(line, 0, indices[row])
        for row in range(found, padded):
            picked[j, row] = 0.0
    return padded


@routine
def pool_mean(count: float, mean: Floats, scatter: Floats, more: float, their_mean: Floats, diagonal: bool) -> None:
    """Move `mean` to take in `more` rows, and add to `scatter` what lies between the two means."""
    share = more / (count + more)
    add_outer(scatter, count * share, their_mean, mean, diagonal)
    for j in range(len(mean)):
        mean[j] += share * (their_mean[j] - mean[j])


@routine
def write_means(x: Floats, n: int, weights: Floats, count: float, means: Floats) -> None:
    """`weights` is (1, BLOCK) and sums to `count`."""
    for first in range(0, len(x), 2):
        second = min(first + 1, len(x) - 1)
        sum0 = sum1 = spread(0.0)
        for row in range(0, n, WIDTH):
            weight = load(weights, 0, row)
            sum0 += weight * load(x, first, row)
            sum1 += weight * load(x, second, row)
        means[first], means[second] = total(sum0) / count, total(sum1) / count


@routine
def add_scatter(
    x: Floats, n: int, weights: Floats, diagonal: bool, centre: Floats, sums: Floats, scatter: Floats, lines: Floats
) -> None:
    """Add the weighted scatter about `centre`, and write the weighted sums of the deviations from it.

    `lines` is (2, BLOCK) of scratch.
    """
    d = len(x)
    # Columns go in pairs, for four sums at once; an odd first column is paired with itself.
    for second in range(1 - d % 2, d, 2):
        first = max(second - 1, 0)
        centre0, centre1 = centre[first], centre[second]
        sum0 = sum1 = s00 = s10 = s11 = spread(0.0)
        for row in range(0, n, WIDTH):
            weight = load(weights, 0, row)
            deviation0, deviation1 = load(x, first, row) - centre0, load(x, second, row) - centre1
            weighted0, weighted1 = weight * deviation0, weight * deviation1
            sum0, sum1 = plus(sum0, weighted0), plus(sum1, weighted1)
            s00 += weighted0 * deviation0
            s11 += weighted1 * deviation1
            if diagonal:
                continue
            s10 += weighted1 * deviation0
            if first:
                store(lines, 0, row, weighted0)
                store(lines, 1, row, weighted1)
        sums[first], sums[second], t00, t11 = totals(sum0, sum1, s00, s11)
        scatter[first, first] += t00
        if first == second:
            continue
        scatter[second, second] += t11
        if diagonal:
            continue
        scatter[second, first] += total(s10)

        for right in range(1 - d % 2, first, 2):
            left = max(right - 1, 0)
            centre0, centre1 = centre[left], centre[right]
            s00 = s01 = s10 = s11 = spread(0.0)
            for row in range(0, n, WIDTH):
                weighted0, weighted1 = load(lines, 0, row), load(lines, 1, row)
                deviation0, deviation1 = load(x, left, row) - centre0, load(x, right, row) - centre1
                s00 += weighted0 * deviation0
                s01 += weighted0 * deviation1
                s10 += weighted1 * deviation0
                s11 += weighted1 * deviation1
            t00, t01, t10, t11 = totals(s00, s01, s10, s11)
            scatter[first, left] += t00
            scatter[second, left] += t10
            if left != right:
                scatter[first, right] += t01
                scatter[second, right] += t11


@routine
def take_in_rows(
    x: Floats,
    n: int,
    weights: Floats,
    more: float,
    diagonal: bool,
    count: float,
    mean: Floats,
    scatter: Floats,
    spare: Floats,
    lines: Floats,
) -> None:
    """Merge rows whose weights sum to `more` into the mean and scatter of `count` others. `spare` is (2, d).

    The scatter is taken about the mean so far, and corrected for how far that then moves. The correction is at most
    more / (count + more) of it, so large terms could cancel only for rows that outweigh the others. Those take their
    own mean.
    """
    sums, centre = spare[0], spare[1]
    if more > MOST_GROWTH * count:
        write_means(x, n, weights, more, centre)
        add_scatter(x, n, weights, diagonal, centre, sums, scatter, lines)
        pool_mean(count, mean, scatter, more, centre, diagonal)
        return
    add_scatter(x, n, weights, diagonal, mean, sums, scatter, lines)
    inverse = 1 / (count + more)
    for j in range(len(mean)):
        mean[j] += inverse * sums[j]
        centre[j] = 0.0
    add_outer(scatter, -inverse, sums, centre, diagonal)


@routine
def add_pooled_statistics(
    x: Floats, n: int, layout: Layout, responsibilities: Floats, out: Floats, scratch: Scratch
) -> bool:
    """One covariance needs only the sum of the scatters: the block's own, less that between the components' means.

    The sum goes to the first component. If the subtraction would lose digits, nothing is added and False returned.
    """
    k, d, means, counts = layout.k, layout.d, scratch.means, scratch.counts
    weights, within, least = scratch.picked[:1], scratch.squares[0], scratch.squares[1, 0]
    for row in range(0, n, WIDTH):
        weight = load(responsibilities, 0, row)
        for c in range(1, k):
            weight += load(responsibilities, c, row)
        store(weights, 0, row, weight)
    count = 0.0
    for c in range(k):
        count += counts[c]
    clear(within)
    write_means(x, n, weights, count, means[k])
    add_scatter(x, n, weights, False, means[k], least, within, scratch.lines)
    for j in range(d):
        least[j] = LEAST_SHARE_WITHIN * within[j, j]
    for c in range(k):
        if counts[c] > 0:
            write_means(x, n, responsibilities[c : c + 1], counts[c], means[c])
            add_outer(within, -counts[c], means[c], means[k], False)
    for j in range(d):
        if not within[j, j] >= least[j]:
            return False
    scatter = scatters_of(layout, out)[0]
    add_scaled(scatter, 1.0, within, False)
    for c in range(k):
        if counts[c] > 0:
            pool_mean(masses_of(layout, out)[c], centres_of(layout, out)[c], scatter, counts[c], means[c], False)
            masses_of(layout, out)[c] += counts[c]
    return True


@kernel
def merge_chunks(layout: Layout, vectors: Floats, chunks: Floats, out: Floats) -> None:
    """Merge the statistics of each vector's chunks into its row of `out`, in one order, whatever threads made them."""
    each = len(chunks) // len(out)
    for task in range(len(chunks)):
        part, whole, diagonal = chunks[task], out[task // each], vectors[task // each, ORIENTATION] == IDENTITY
        for k in range(layout.k):
            scatter, more = scatters_of(layout, whole)[k], masses_of(layout, part)[k]
            add_scaled(scatter, 1.0, scatters_of(layout, part)[k], diagonal)
            if more > 0:
                ours, theirs = centres_of(layout, whole)[k], centres_of(layout, part)[k]
                pool_mean(masses_of(layout, whole)[k], ours, scatter, more, theirs, diagonal)
        for index in range(layout.means):
            whole[index] += part[index]
        for index in range(layout.tails, len(whole)):
            whole[index] += part[index]
