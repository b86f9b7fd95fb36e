"""Mixtures: each row's hidden label is drawn on its own."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from em_core import checks
from em_core.errors import InputError
from em_core.families.observations import Observations
from em_core.families.parameter import UNIT, Parameter
from em_core.families.params import Params
from em_core.families.product import Product, add_statistics, write_log_densities
from em_core.findings import Finding
from em_core.kernels.blocks import draw_rows, make_scratch, normalise, padded_rows, temper
from em_core.kernels.compiler import kernel
from em_core.kernels.gaussian_blocks import merge_chunks
from em_core.kernels.layout import (
    BLOCK,
    DRAWS_LEFT,
    FAULT,
    LOG_LIKELIHOOD,
    POWER,
    SEED,
    Floats,
    Ints,
    Layout,
    Rows,
    aligned_lines,
    counts_of,
    log_mixing_weights,
    mixing_weights,
)
from em_core.latent.model import Model
from em_core.threads import LEAST_SECONDS_A_THREAD, parallel_for

STARTING_NOISE = 0.05
WEIGHTS = Parameter("weights", "Weight", "w", UNIT, r"\frac{N_@}{N}")
NOISE = Parameter("noise", "Noise", r"w_\text{noise}", UNIT, r"\frac{N_\text{noise}}{N}", component_axes=0)


@kernel
def _expect(first: int, end: int, rows: Rows, layout: Layout, vectors: Floats, out: Floats) -> None:
    """The E-step: rᵢₖ = wₖ f(xᵢ | k) / Σⱼ wⱼ f(xᵢ | j), turned into statistics while each block of rows is in cache.

    `out` has a row of zeros for each chunk of the data, for each vector.
    """
    chunks, blocks = len(out) // len(vectors), len(rows.weights)
    scratch, scores, log_sums = make_scratch(layout), aligned_lines(layout.labels), aligned_lines(2)
    for task in range(first, end):
        vector, chunk, statistics = vectors[task // chunks], task % chunks, out[task]
        if vector[FAULT]:
            continue
        for block in range(blocks * chunk // chunks, blocks * (chunk + 1) // chunks):
            write_log_densities(rows, block, layout, vector, log_mixing_weights(layout, vector), scores, scratch)
            n, power = padded_rows(rows, block), vector[POWER] or 1.0  # see engine/variants.py
            if vector[POWER]:
                temper(scores, n, power)
            statistics[LOG_LIKELIHOOD] += normalise(scores, n, rows.weights, block, log_sums) / power
            if vector[DRAWS_LEFT]:
                draw_rows(scores, n, vector[SEED], (vector[DRAWS_LEFT] * blocks + block) * BLOCK)
            add_statistics(rows, block, layout, vector, scores, statistics, scratch)
        for k in range(layout.labels):
            mixing_weights(layout, statistics)[k] = counts_of(layout, statistics)[k]


@dataclass(frozen=True)
class Mixture(Model):
    """p(x) = Σₖ weightₖ p(x | k). With `noise`, one more component is uniform over the data's bounding box."""

    noun = "component"
    independent_rows = True

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        return (WEIGHTS, NOISE) if self.noise else (WEIGHTS,)

    @property
    def mixing_rows(self) -> int:
        return 1

    def arrange(self, n: int, weights: Any, sequences: Any) -> tuple[None, None]:
        if sequences is not None:
            raise InputError("A mixture's rows are independent, so it takes no `sequences`. Use HiddenMarkov.")
        return None, None

    def subsample(self, observations: Observations, size: int, random: np.random.Generator, rare: Ints) -> Observations:
        weights, total = observations.weights, observations.total_weight
        chances = None if weights is None else weights / total
        drawn = random.choice(observations.n, size, replace=weights is not None, p=chances)
        positions, counts = np.unique(drawn[~np.isin(drawn, rare)], return_counts=True)
        fair_shares = (np.ones(len(rare)) if weights is None else weights[rare]) * size / total
        return observations.part(np.append(positions, rare), np.append(counts, fair_shares))

    def write_mixing(self, given: Mapping[str, Any], table: Floats) -> None:
        all_noise = self.noise and np.array_equal(given.get("noise", 0), 1)
        if "weights" in given and not all_noise:
            table[0, : self.k] = checks.probabilities("weights", given["weights"], (self.k,))
        if self.noise:
            table[0, -1] = noise = checks.finite_array("noise's share", given.get("noise", STARTING_NOISE), ())
            if not 0 <= noise <= 1:
                raise InputError("The noise's share must be from 0 to 1.")
            table[0, :-1] *= (1 - noise) / table[0, :-1].sum()

    def count_mixing(self, product: Product, labels: Ints, choices: Floats, counts: Floats) -> Floats:
        return counts[:, None]

    def perturb_mixing(self, table: Floats, random: np.random.Generator) -> None:
        """Labels give weights of every kind."""

    def expect(self, product: Product, vectors: Floats) -> Floats:
        # Never by the number of threads, which would change the order of the sums.
        chunks = 1 if len(vectors) >= 8 else _chunks(product)
        parts = np.zeros((len(vectors) * chunks, product.layout.statistics_size))
        parallel_for(_expect, len(parts), product.seconds_a_pass / chunks, product.rows, product.layout, vectors, parts)
        if chunks == 1:
            return parts
        statistics = np.zeros((len(vectors), parts.shape[1]))
        merge_chunks(product.layout, vectors, parts, statistics)
        return statistics

    def responsibilities(self, product: Product, vector: Floats) -> Floats:
        return product.scores(vector, weighted=True)

    def summarise(self, product: Product, vector: Floats) -> Floats:
        return product.mixture_summary(vector)

    def decode(self, product: Product, vector: Floats) -> Ints:
        return self.summarise(product, vector)[1].astype(np.int64)

    def draw_labels(self, params: Params, n: int, random: np.random.Generator) -> Ints:
        return random.choice(self.labels, n, p=np.append(params.weights, params.noise if self.noise else []))

    def findings(self, product: Product, mixing_counts: Floats, n_parameters: int) -> list[Finding]:
        schema = product.schema
        free_cells = np.prod([family.domain.high + 1.0 for family in schema.univariate[:32]]) - 1
        is_a_table = all(family.discrete for family in schema.families.values())
        if not is_a_table or schema.covariates or schema.known or n_parameters <= free_cells:
            return []
        message = (
            f"The model has {n_parameters} parameters, but its table of outcomes has only {free_cells:.0f} "
            f"free cell{'' if free_cells == 1 else 's'}. It is not identifiable: other parameters fit just as well."
        )
        return [Finding("not_identifiable", message)]


def _chunks(product: Product) -> int:
    seconds = product.seconds_a_pass
    if seconds < 2 * LEAST_SECONDS_A_THREAD:
        return 1
    wanted = 2 if seconds < 8 * LEAST_SECONDS_A_THREAD else 8 if seconds < 0.02 else 16 if seconds < 2 else 64
    worth_merging = max(2, int(seconds / (5e-8 * product.layout.statistics_size)) // 2 * 2)
    return min(wanted, worth_merging, max(product.observations.blocks // 4, min(product.observations.blocks, 2)))
