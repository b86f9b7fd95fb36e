"""Hidden Markov models: each row's hidden label depends on the one before it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from em_core import checks
from em_core.errors import InputError
from em_core.families.observations import Observations
from em_core.families.parameter import SIMPLEX, Parameter
from em_core.families.params import Params
from em_core.families.product import Product, add_statistics, write_log_densities
from em_core.findings import Finding
from em_core.kernels.blocks import make_scratch, normalise, padded_rows
from em_core.kernels.chain import FLOOR, log_pass, scaled_pass, viterbi, walk
from em_core.kernels.compiler import kernel
from em_core.kernels.lanes import WIDTH
from em_core.kernels.layout import BLOCK, FAULT, LOG_LIKELIHOOD, Floats, Ints, Layout, Rows, chain_of
from em_core.kernels.matrices import clear
from em_core.latent.model import Model
from em_core.threads import parallel_for

STRETCHES_IN_A_SUBSAMPLE = 24
INITIAL = Parameter("initial", "Initial", r"\pi", SIMPLEX, r"\frac{\text{expected first states}}{\text{their sum}}")
TRANSITIONS = Parameter(
    "transitions",
    "Transition",
    "a",
    SIMPLEX,
    r"\frac{\text{expected moves from } @}{\text{their sum}}",
    component_axes=2,
)


@kernel
def _expect(
    first: int,
    end: int,
    rows: Rows,
    layout: Layout,
    cells: Ints,
    bounds: Ints,
    only_logs: bool,
    vectors: Floats,
    out: Floats,
) -> tuple[Floats, Floats]:
    """The E-step of a chain, into the zeros of `out`.

    Returns the last vector's posteriors, (blocks, k, BLOCK), and its forward table. With `only_logs`, that table's last
    column is each step's log-density given the steps before it.
    """
    k, blocks = layout.k, len(rows.weights)
    scratch, scores, log_sums = make_scratch(layout), np.empty((blocks, k, BLOCK)), np.empty((2, BLOCK))
    forward, adapted, no_weights = np.empty((rows.n + 2, k + 1)), np.empty((k + 1, k)), np.empty(k)
    work = np.empty((4, k + 1, (k + WIDTH - 1) // WIDTH * WIDTH))
    for j in range(k):
        no_weights[j] = 0.0
    for start in range(first, end):
        vector, statistics = vectors[start], out[start]
        if vector[FAULT]:
            continue
        chain, counts = chain_of(layout, vector), chain_of(layout, statistics)
        # Scaling is exact unless the data insist on a move of (nearly) zero probability. Only logs can price that.
        for in_logs in (only_logs, True):
            for i in range(k + 1):
                for j in range(k):
                    adapted[i, j] = np.log(chain[i, j]) if in_logs else max(chain[i, j], FLOOR)
            log_likelihood = forbidden = 0.0
            for block in range(blocks):
                write_log_densities(rows, block, layout, vector, no_weights, scores[block], scratch)
                if not in_logs:
                    log_likelihood += normalise(scores[block], padded_rows(rows, block), rows.weights, block, log_sums)
            clear(counts)
            if in_logs:
                statistics[LOG_LIKELIHOOD] = log_pass(adapted, cells, bounds, scores, forward, counts)
                break
            log_likelihood += scaled_pass(adapted, cells, bounds, scores, forward, work, counts)
            statistics[LOG_LIKELIHOOD] = log_likelihood
            for i in range(k + 1):
                for j in range(k):
                    forbidden += counts[i, j] * (adapted[i, j] - chain[i, j])
                    counts[i, j] *= chain[i, j]
            if forbidden < 1e-14:
                break
        for j in range(k):
            for row in range(rows.n - (blocks - 1) * BLOCK, BLOCK):
                scores[blocks - 1, j, row] = 0.0
        for block in range(blocks):
            add_statistics(rows, block, layout, vector, scores[block], statistics, scratch)
    return scores, forward


@dataclass(frozen=True)
class HiddenMarkov(Model):
    """A sequence begins in state i with probability initialᵢ, and moves from i to j with probability transitionsᵢⱼ."""

    noun = "state"
    independent_rows = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.noise:
            raise InputError("Only a mixture can have a noise component.")

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        return INITIAL, TRANSITIONS

    @property
    def mixing_rows(self) -> int:
        return self.k + 1

    def arrange(self, n: int, weights: Any, sequences: Any) -> tuple[Ints | None, Ints | None]:
        if weights is not None:
            raise InputError("A sequence's steps cannot be repeated, so a hidden Markov model takes no `weights`.")
        if sequences is None:
            return None, None
        if np.shape(sequences) != (n,):
            raise InputError(f"There must be one sequence id for each of the {n:,} rows.")
        codes, _ = pd.factorize(pd.Series(sequences))
        if codes.min() < 0:
            raise InputError(f"Row {codes.argmin() + 1:,} has no sequence id.")
        rows = np.argsort(codes, kind="stable") if (np.diff(codes) < 0).any() else None
        return rows, np.append(0, np.cumsum(np.bincount(codes)))

    def subsample(self, observations: Observations, size: int, random: np.random.Generator, rare: Ints) -> Observations:
        length = max(size // STRETCHES_IN_A_SUBSAMPLE, 2)
        spacing = observations.n // STRETCHES_IN_A_SUBSAMPLE
        firsts = np.arange(STRETCHES_IN_A_SUBSAMPLE) * spacing
        firsts += random.integers(0, max(spacing - length, 0) + 1, len(firsts))
        steps = (firsts[:, None] + np.arange(min(length, spacing))).ravel()
        begins = np.isin(steps, observations.bounds) | (np.diff(steps, prepend=-2) > 1)
        return observations.part(steps, bounds=np.append(np.flatnonzero(begins), len(steps)))

    def write_mixing(self, given: Mapping[str, Any], table: Floats) -> None:
        if "initial" in given:
            table[0] = checks.probabilities("initial probabilities", given["initial"], (self.k,))
        if "transitions" in given:
            table[1:] = checks.probabilities("transition probabilities", given["transitions"], (self.k, self.k))

    def count_mixing(self, product: Product, labels: Ints, choices: Floats, counts: Floats) -> Floats:
        slots, firsts = product.observations.slots, product.observations.bounds[:-1]
        counted = np.empty((len(labels), self.k + 1, self.k))
        for start, stored in enumerate(labels):
            steps = choices.take(stored[slots], axis=0)
            counted[start, 0] = steps[firsts].sum(axis=0)
            counted[start, 1:] = steps[:-1].T @ steps[1:] - steps[firsts[1:] - 1].T @ steps[firsts[1:]]
        return np.maximum(counted, 0)

    def perturb_mixing(self, table: Floats, random: np.random.Generator) -> None:
        """Labels drawn without regard to time hide slow states, so two starts in three get transitions at random."""
        stickiness = random.choice([0.0, 0.7, 0.95], (len(table), 1, 1))
        drawn = stickiness * np.eye(self.k) + (1 - stickiness) * random.dirichlet(np.ones(self.k), (len(table), self.k))
        table[:, 1:] = np.where(random.random((len(table), 1, 1)) < 2 / 3, drawn, table[:, 1:])
        table[:, 0] = 1 / self.k

    def expect(self, product: Product, vectors: Floats) -> Floats:
        statistics = np.zeros((len(vectors), product.layout.statistics_size))
        parallel_for(_expect, len(vectors), product.seconds_a_pass, *_arguments(product), False, vectors, statistics)
        return statistics

    def responsibilities(self, product: Product, vector: Floats) -> Floats:
        return _smooth(product, vector, only_logs=False)[0]

    def summarise(self, product: Product, vector: Floats) -> Floats:
        posteriors, forward = _smooth(product, vector, only_logs=True)
        log_densities = np.empty(len(posteriors))
        log_densities[product.observations.slots] = forward[: len(posteriors), -1]
        return np.array([log_densities, posteriors.argmax(axis=1), posteriors.max(axis=1)])

    def certainties(self, product: Product, vector: Floats) -> Floats:
        return self.responsibilities(product, vector).max(axis=1)

    def decode(self, product: Product, vector: Floats) -> Ints:
        """Viterbi's path."""
        slots = product.observations.slots
        path, stored = np.empty(len(slots), np.int64), np.empty(len(slots), np.int64)
        with np.errstate(divide="ignore"):
            log_chain = np.log(chain_of(product.layout, vector))
        viterbi(log_chain, product.scores(vector)[slots], product.observations.bounds, path)
        stored[slots] = path
        return stored

    def draw_labels(self, params: Params, n: int, random: np.random.Generator) -> Ints:
        states = np.empty(n, np.int64)
        walk(np.vstack([params.initial, params.transitions]).cumsum(axis=1), random.random(n), states)
        return states

    def findings(self, product: Product, mixing_counts: Floats, n_parameters: int) -> list[Finding]:
        moves = mixing_counts[1:]
        found = []
        for state in np.flatnonzero(moves.sum(axis=1) - moves.diagonal() < 0.01) if self.k > 1 else ():
            why = (
                "it only comes last in a sequence, so the data says nothing about its row of transitions"
                if moves[state, state] < 0.01
                else "once a sequence enters it, it stays to the end"
            )
            found.append(Finding("never_left", f"State {state + 1} is never left: {why}.", component=int(state)))
        return found


def _arguments(product: Product) -> tuple[Any, ...]:
    return product.rows, product.layout, product.score_cells, product.observations.bounds


def _smooth(product: Product, vector: Floats, only_logs: bool) -> tuple[Floats, Floats]:
    statistics = np.zeros((1, product.layout.statistics_size))
    posteriors, forward = _expect(0, 1, *_arguments(product), only_logs, product.for_e_step(vector[None]), statistics)
    return product.observations.unblocked(posteriors), forward
