"""Hidden Markov chains: the forward-backward pass, Viterbi's path and sampling.

`chain` is (k + 1, k): the initial distribution, then the transition matrix. Scores are (blocks, k, BLOCK), and step t
of the series finds state j's score at the flat index `cells[t] + j × BLOCK`. Sequence s is steps bounds[s:s + 2].
"""

import math

import numpy as np

from em_core.kernels.compiler import kernel, routine
from em_core.kernels.lanes import WIDTH, cell, load, spread, store
from em_core.kernels.layout import BLOCK, Floats, Ints, view
from em_core.kernels.matrices import clear

# The scaled pass raises smaller probabilities to this, so that no step's total can underflow.
FLOOR = 1e-100
RESCALE_BELOW = 1e-30


@routine
def scaled_pass(
    chain: Floats, cells: Ints, bounds: Ints, scores: Floats, forward: Floats, work: Floats, counts: Floats
) -> float:
    """Turn emission probabilities into posteriors, write each move's expected count ÷ its probability, and return L.

    `work` is (4, k + 1, k rounded up to whole lanes) of scratch. A lane holds a state.
    """
    k = chain.shape[1]
    flat = view(scores, 0, (1, scores.size))
    line = flat[0]
    leaving, entering, moves, carried = work[0], work[1], work[2], work[3]
    for part in range(4):
        clear(work[part])
    for j in range(k):
        for i in range(k):
            leaving[i, j] = entering[j, i] = chain[1 + i, j]
    log_likelihood = 0.0
    for sequence in range(len(bounds) - 1):
        first, end, total = bounds[sequence], bounds[sequence + 1], 1.0
        for j in range(k):
            carried[0, j] = chain[0, j]
        for t in range(first, end):
            now, total, at = forward[np.uint64(t)], 0.0, cells[np.uint64(t)]
            for j in range(k):
                now[j] = value = cell(carried, 0, j) * cell(flat, 0, at + j * BLOCK)
                total += value
            now[k] = 1.0
            if total < RESCALE_BELOW:  # seldom, so that no division holds up the next step
                now[k] = 1 / total
                for j in range(k):
                    now[j] /= total
                log_likelihood, total = log_likelihood + math.log(total), 1.0
            for lane in range(0, k, WIDTH):
                arriving = spread(0.0)
                for i in range(k):
                    arriving += load(leaving, i, lane) * cell(forward, t, i)
                store(carried, 0, lane, arriving)
        log_likelihood += math.log(total)
        for j in range(k):
            carried[0, j] = 1 / total
        for t in range(end - 1, first - 1, -1):
            at, scale = cells[np.uint64(t)], cell(forward, t, k)
            for j in range(k):
                index, backward = np.uint64(at + j * BLOCK), cell(carried, 0, j)
                carried[1, j] = line[index] * backward * scale
                line[index] = cell(forward, t, j) * backward
            for lane in range(0, k if t > first else 0, WIDTH):
                before, behind = load(forward, t - 1, lane), spread(0.0)  # lanes past k hold other steps, unused
                for j in range(k):
                    ahead = cell(carried, 1, j)
                    behind += load(entering, j, lane) * ahead
                    store(moves, j, lane, load(moves, j, lane) + before * ahead)
                store(carried, 0, lane, behind)
        for j in range(k):
            counts[0, j] += carried[1, j]
    for j in range(k):
        for i in range(k):
            counts[1 + i, j] = moves[j, i]
    return log_likelihood


@routine
def _log_add(first: float, second: float) -> float:
    top = max(first, second)
    return top if top == -math.inf else top + math.log1p(math.exp(min(first, second) - top))


@routine
def log_pass(chain: Floats, cells: Ints, bounds: Ints, scores: Floats, forward: Floats, counts: Floats) -> float:
    """Turn log-densities into posteriors, add each move's expected count, and return L, for a chain in logs."""
    k = chain.shape[1]
    line = view(scores, 0, (scores.size,))
    backward, ahead = forward[len(cells)], forward[len(cells) + 1]
    log_likelihood = 0.0
    for sequence in range(len(bounds) - 1):
        first, end = bounds[sequence], bounds[sequence + 1]
        for t in range(first, end):
            total = -math.inf
            for j in range(k):
                arriving = chain[0, j] if t == first else -math.inf
                for i in range(k if t > first else 0):
                    arriving = _log_add(arriving, forward[t - 1, i] + chain[1 + i, j])
                forward[t, j] = arriving + line[cells[t] + j * BLOCK]
                total = _log_add(total, forward[t, j])
            for j in range(k):
                forward[t, j] -= total
                backward[j] = 0.0
            forward[t, k] = total
            log_likelihood += total
        for t in range(end - 1, first - 1, -1):
            for j in range(k):
                ahead[j] = line[cells[t] + j * BLOCK] - forward[t, k] + backward[j]
                line[cells[t] + j * BLOCK] = posterior = math.exp(forward[t, j] + backward[j])
                counts[0, j] += posterior if t == first else 0.0
            for i in range(k if t > first else 0):
                backward[i] = -math.inf
                for j in range(k):
                    counts[1 + i, j] += math.exp(forward[t - 1, i] + chain[1 + i, j] + ahead[j])
                    backward[i] = _log_add(backward[i], chain[1 + i, j] + ahead[j])
    return log_likelihood


@kernel
def viterbi(log_chain: Floats, log_densities: Floats, bounds: Ints, path: Ints) -> None:
    """Write the most probable states, from log-densities (steps, k) in time order."""
    k = log_chain.shape[1]
    best, origins = np.empty((2, k)), np.empty((len(path), k), np.int8)
    for sequence in range(len(bounds) - 1):
        first, end = bounds[sequence], bounds[sequence + 1]
        state = 0
        for t in range(first, end):
            now, before, state = best[t % 2], best[1 - t % 2], 0
            for j in range(k):
                now[j], origins[t, j] = (log_chain[0, j] if t == first else -math.inf), 0
                for i in range(k if t > first else 0):
                    if before[i] + log_chain[1 + i, j] > now[j]:
                        now[j], origins[t, j] = before[i] + log_chain[1 + i, j], i
                now[j] += log_densities[t, j]
                if now[j] > now[state]:
                    state = j
        for t in range(end - 1, first - 1, -1):
            path[t], state = state, origins[t, state]


@kernel
def walk(cumulative_chain: Floats, uniforms: Floats, states: Ints) -> None:
    """Draw one sequence of states."""
    line = 0
    for t in range(len(states)):
        state = 0
        while state < cumulative_chain.shape[1] - 1 and uniforms[t] >= cumulative_chain[line, state]:
            state += 1
        states[t], line = state, 1 + state
