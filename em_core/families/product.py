"""What a component emits: the product of its families, laid out on some rows for the kernels."""

from collections.abc import Sequence

import numpy as np

from em_core.caching import cached_property
from em_core.families import gaussian, student
from em_core.families.family import Factor, Family, Site
from em_core.families.known import known_feature, known_log_densities
from em_core.families.observations import Observations
from em_core.families.parameter import Parameter
from em_core.families.prior import no_prior
from em_core.families.structures import Structure
from em_core.families.univariate import Tabulated, Univariate
from em_core.kernels.blocks import (
    Scratch,
    add_feature_log_densities,
    add_feature_sums,
    dot,
    line_sum,
    make_scratch,
    normalise,
    padded_rows,
)
from em_core.kernels.compiler import kernel, routine
from em_core.kernels.gaps import has_gaps
from em_core.kernels.gaussian_blocks import add_pooled_statistics
from em_core.kernels.lanes import WIDTH, load, spread, store
from em_core.kernels.layout import (
    BLOCK,
    NOISE_TERM,
    UNFITTED,
    WHITEN_ONCE,
    Floats,
    Ints,
    Layout,
    Rows,
    aligned_lines,
    counts_of,
    has_heavy_tails,
    log_mixing_weights,
    pack,
    probability_table,
    view,
)
from em_core.threads import parallel_for


@routine
def write_log_densities(
    rows: Rows, block: int, layout: Layout, vector: Floats, log_weights: Floats, out: Floats, scratch: Scratch
) -> None:
    """out[k, row] = log_weights[k] + ln p(the row's observed cells | k), less terms that no parameter touches."""
    n = padded_rows(rows, block)
    for k in range(layout.k):
        if has_heavy_tails(layout):
            student.write_log_density(rows, block, layout, vector, k, log_weights[k], out, scratch)
        elif layout.d:
            gaussian.write_log_density(rows, block, layout, vector, k, log_weights[k], out, scratch)
        else:
            for row in range(0, n, WIDTH):
                store(out, k, row, spread(log_weights[k]))
        if len(rows.features):
            add_feature_log_densities(rows, block, vector, k, out)
    for row in range(0, n if layout.labels > layout.k else 0, WIDTH):
        store(out, layout.k, row, load(rows.noise, block, row) + log_weights[layout.k])


@routine
def add_statistics(
    rows: Rows, block: int, layout: Layout, vector: Floats, responsibilities: Floats, out: Floats, scratch: Scratch
) -> None:
    """Merge the block into `out`: each label's count, and each family's sufficient statistics."""
    n = padded_rows(rows, block)
    for k in range(layout.labels):
        scratch.counts[k] = line_sum(responsibilities, k, n)
        counts_of(layout, out)[k] += scratch.counts[k]
    pooled = vector[WHITEN_ONCE] > 0 and not has_gaps(rows, block)
    pooled = pooled and add_pooled_statistics(rows.values[block], n, layout, responsibilities, out, scratch)
    for k in range(layout.k):
        r, count = view(responsibilities[k], 0, (1, BLOCK)), scratch.counts[k]
        if not count > 0:
            continue
        if has_heavy_tails(layout) and not vector[UNFITTED]:
            student.add_statistics(rows, block, layout, vector, k, r, out, scratch)
        elif layout.d and not pooled:
            gaussian.add_statistics(rows, block, layout, vector, k, r[0], r, count, out, scratch)
        if len(rows.features):
            add_feature_sums(rows, block, k, r[0], out)
    if layout.labels > layout.k:
        out[NOISE_TERM] += dot(responsibilities[layout.k], rows.noise[block], n)


@kernel
def _explain(
    first: int,
    end: int,
    rows: Rows,
    layout: Layout,
    vector: Floats,
    weighted: bool,
    scores_out: Floats,
    summary: Floats,
) -> None:
    scratch, scores, log_sums = make_scratch(layout), aligned_lines(layout.labels), aligned_lines(2)
    ones, log_weights = aligned_lines(1), np.empty(layout.labels)
    for row in range(BLOCK):
        ones[0, row] = 1.0
    for k in range(layout.labels):
        log_weights[k] = log_mixing_weights(layout, vector)[k] if weighted else 0.0
    for block in range(first, end):
        write_log_densities(rows, block, layout, vector, log_weights, scores, scratch)
        if weighted:
            normalise(scores, padded_rows(rows, block), ones, 0, log_sums)
        base, count = block * BLOCK, min(BLOCK, rows.n - block * BLOCK)
        for row in range(count if len(scores_out) else 0):
            line = scores_out[base + row]
            for k in range(layout.labels):
                line[k] = scores[k, row]
        for row in range(count if len(summary) else 0):
            best, top = 0, scores[0, row]
            for k in range(1, layout.labels):
                best, top = (k, scores[k, row]) if scores[k, row] > top else (best, top)
            summary[0, base + row], summary[1, base + row], summary[2, base + row] = log_sums[0, row], best, top


@kernel
def _accumulate(
    first: int, end: int, rows: Rows, layout: Layout, vector: Floats, labels: Ints, choices: Floats, out: Floats
) -> None:
    scratch, given = make_scratch(layout), aligned_lines(layout.labels)
    for start in range(first, end):
        for block in range(len(rows.weights)):
            for row in range(padded_rows(rows, block)):
                line = choices[labels[start, min(block * BLOCK + row, rows.n - 1)]]
                for k in range(layout.labels):
                    given[k, row] = line[k] * rows.weights[block, row]
            add_statistics(rows, block, layout, vector, given, out[start], scratch)


class Product:
    """The `latent` parameters come first in a vector. `sites` has each family's place, the measurements' first."""

    def __init__(
        self, observations: Observations, k: int, labels: int, latent: Sequence[Parameter], structure: Structure
    ) -> None:
        self.observations, self.schema, self.structure = observations, observations.schema, structure
        schema, supports = self.schema, observations.supports
        weighting = [schema.covariates] if schema.covariates else []
        in_vector: list[Factor] = [*schema.univariate, *weighting, *filter(None, [schema.measurements])]
        shapes = [each.shape(k) for each in (*latent, *(each for family in in_vector for each in family.parameters))]
        widths = [0 if family.compiled else len(supports[family.column]) for family in schema.univariate]
        widths += [1 + len(each.given.terms) for each in weighting]
        d, heavy_tails = len(schema.gaussian), isinstance(schema.measurements, student.Student)
        known = observations.known
        self.layout, slots, tables = pack(k, labels, d, heavy_tails, shapes, [*widths, 0, k * (known is not None)])
        self.latent_slots, others = slots[: len(latent)], iter(slots[len(latent) :])

        sites, flat = [], no_prior(d)
        for factor, table in zip(in_vector, tables, strict=False):
            own = {parameter.name: next(others) for parameter in factor.parameters}
            sites.append(
                Site(self.layout, own, table, flat.mean, structure, flat, terms=observations.terms(factor.given))
            )
        self.univariate: list[tuple[Univariate, Site]] = list(zip(schema.univariate, sites, strict=False))
        self.covariates = list(zip(weighting, sites[len(self.univariate) :], strict=False))
        self.sites: list[tuple[Family, Site]] = [(schema.measurements, sites[-1])] if schema.measurements else []
        self.sites += self.univariate
        self.estimated: list[tuple[Factor, Site]] = [*self.sites, *self.covariates]
        self._in_numpy = [(family, site) for family, site in self.univariate if not family.compiled]

        features = []
        for family, site in self.univariate:
            site.support = supports[family.column]
            if family.compiled:
                site.table = probability_table(self.layout, site.slots["probabilities"], k, len(site.support))
            features += [(site.table, *each) for each in family.features(site, observations.stored(family.column))]
        for covariates, site in self.covariates:
            site.support = covariates.patterns(site, observations.stored_weights)
            features += [(site.table, *each) for each in covariates.features(site)]
        if known is not None:
            features.append((tables[-1], *known_feature(known, k)))
        self.rows = observations.for_kernels(features, labels > k)

        # A rough guess, which decides how work is shared and how much searching is affordable.
        products = (d if structure.diagonal else d * d / 2) * (1 + heavy_tails / 2)
        pairs = sum(isinstance(family, Tabulated) and len(site.support) == 2 for family, site in self.univariate)
        a_row = 1.5 + 0.25 * d + 0.16 * products + 2 * heavy_tails + 1.5 * (len(features) - pairs)
        gaps = self.rows.runs[:, 3] - self.rows.runs[:, 2]
        patterns = (60 + 20 * gaps + (0 if structure.diagonal else 2 * gaps * d + gaps**3)).sum()
        rows = observations.n * a_row * (1 + observations.has_gaps)
        self.seconds_a_pass = float(1e-9 * k * (rows + patterns + 150 + 60 * sum(widths)))

    def for_e_step(self, vectors: Floats) -> Floats:
        """The vectors followed by the natural parameters that are worked out in NumPy, which depend on the rows."""
        k, has_labels = self.layout.k, self.observations.known is not None
        if not (self._in_numpy or self.covariates or has_labels):
            return vectors
        with np.errstate(all="ignore"):
            tables = [
                family.natural_parameters(family.theta_in(site, vectors), site.support)
                for family, site in self._in_numpy
            ]
        tables += [covariates.natural_parameters(site, vectors) for covariates, site in self.covariates]
        tables += [np.broadcast_to(known_log_densities(k), (*vectors.shape[:-1], k, k))] * has_labels
        flat = (table.reshape(*vectors.shape[:-1], table.shape[-2] * table.shape[-1]) for table in tables)
        return np.concatenate([vectors, *flat], axis=-1)

    def scores(self, vector: Floats, weighted: bool = False) -> Floats:
        """(n, labels), as stored: log-densities less their base or, if `weighted`, a mixture's responsibilities."""
        out = np.empty((self.observations.n, self.layout.labels))
        self._explain(vector, weighted, out, np.empty((0, 0)))
        return out

    def mixture_summary(self, vector: Floats) -> Floats:
        """(3, n) in stored order: log-density less its base, likeliest label, and that label's responsibility."""
        out = np.empty((3, self.observations.n))
        self._explain(vector, True, np.empty((0, 0)), out)
        for covariates, site in self.covariates:
            out[0] -= covariates.log_normalisers(site, vector)
        return out

    def _explain(self, vector: Floats, *settings: object) -> None:
        blocks = self.observations.blocks
        parallel_for(
            _explain, blocks, self.seconds_a_pass / blocks, self.rows, self.layout, self.for_e_step(vector), *settings
        )

    def accumulate(self, labels: Ints, choices: Floats, filling: Floats) -> Floats:
        """The statistics of responsibilities choices[labels], for labels (starts, n). `filling` fills the gaps."""
        statistics = np.zeros((len(labels), self.layout.statistics_size))
        arguments = (self.rows, self.layout, filling, np.ascontiguousarray(labels), choices, statistics)
        parallel_for(_accumulate, len(labels), self.seconds_a_pass, *arguments)
        return statistics

    @cached_property
    def score_cells(self) -> Ints:
        """Where each step's first score lies in a flattened (blocks, k, BLOCK)."""
        block, row = np.divmod(self.observations.slots, BLOCK)
        return block * (self.layout.k * BLOCK) + row
