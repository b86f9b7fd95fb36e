"""The measurements, which share one multivariate normal in each component.

    E-step   ln f(x | k) = cₖ − ½ (x − μₖ)ᵀ Σₖ⁻¹ (x − μₖ), with cₖ = −½ (d ln 2π + ln det Σₖ)      `write_log_density`
             nₖ = Σᵢ rᵢₖ,   x̄ₖ = Σᵢ rᵢₖ xᵢ / nₖ,   Wₖ = Σᵢ rᵢₖ (xᵢ − x̄ₖ)(xᵢ − x̄ₖ)ᵀ                 `add_statistics`
    M-step   μₖ = x̄ₖ,   Σₖ = Wₖ / nₖ, or the best Σₖ of a constrained structure                  `_maximise`

Between the first two lines, `latent/mixture.py` turns log-densities into responsibilities rᵢₖ.
`engine/loop.py` repeats the two steps.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from em_core import checks
from em_core.caching import cached_property
from em_core.data.columns import Column, as_numbers
from em_core.data.sampling import gaussian_rows
from em_core.errors import InputError
from em_core.families.box_cox import BoxCox
from em_core.families.family import Family, Overlap, Site, normal_overlap
from em_core.families.parameter import Parameter
from em_core.families.params import Params
from em_core.families.prior import Conjugate, log_prior, prior_share
from em_core.families.spurious import Ellipsoids
from em_core.families.structures import checked_covariances
from em_core.kernels.blocks import Scratch, padded_rows
from em_core.kernels.compiler import inline_routine, kernel, routine
from em_core.kernels.covariances import constrain, turns_axes
from em_core.kernels.gaps import LOG_TWO_PI, complete_block, condition_gaps, has_gaps
from em_core.kernels.gaussian_blocks import (
    gather_heavy_rows,
    take_in_rows,
    write_axes,
    write_diagonal_quadratic,
    write_quadratic,
)
from em_core.kernels.layout import (
    BLOCK,
    FAULT,
    IDENTITY,
    LOG_PRIOR,
    ORIENTATION,
    Q_AFTER,
    Q_BEFORE,
    WHITEN_ONCE,
    Flags,
    Floats,
    Ints,
    Layout,
    Rows,
    axes_of,
    centres_of,
    constraints,
    counts_of,
    covariances_of,
    log_constants_of,
    masses_of,
    means_of,
    precisions_of,
    scatters_of,
    whiteners_of,
)
from em_core.kernels.matrices import (
    add_outer,
    add_scaled,
    are_equal,
    copy,
    invert_whitened,
    set_scaled,
    squared_distance,
    trace_of_product,
    whiten,
)
from em_core.progress import pulse
from em_core.threads import parallel_for

RESOLUTION = 1e-14  # a standard deviation under this share of its mean is rounding error
SECONDS_FOR_ROUNDS = 0.1  # by a rough guess, never by the clock, so that results repeat


@inline_routine
def write_exponent(
    rows: Rows,
    block: int,
    layout: Layout,
    vector: Floats,
    k: int,
    constant: float,
    out: Floats,
    line: int,
    scratch: Scratch,
) -> None:
    """out[line] = constant − ½ (x − μₖ)ᵀ Σₖ⁻¹ (x − μₖ), for a block of rows with each gap at its conditional mean."""
    n, x, mean = padded_rows(rows, block), rows.values[block], means_of(layout, vector)[k]
    # Under one covariance for all, the rows are whitened for the first component and only shifted for the others.
    whitened = scratch.completed[: layout.d if vector[WHITEN_ONCE] and not has_gaps(rows, block) else 0]
    if has_gaps(rows, block):
        complete_block(rows, block, layout, vector, k, mean[:0], scratch.lines, scratch)
        x = scratch.completed
    if vector[ORIENTATION] == IDENTITY or (k and len(whitened)):
        write_diagonal_quadratic(whitened if len(whitened) else x, n, axes_of(layout, vector)[k], constant, out, line)
    else:
        write_quadratic(x, n, mean, whiteners_of(layout, vector)[k], constant, out, line, whitened)


@routine
def write_log_density(
    rows: Rows, block: int, layout: Layout, vector: Floats, k: int, log_weight: float, out: Floats, scratch: Scratch
) -> None:
    """out[k] = log_weight + ln f(each row's observed cells | k)."""
    write_exponent(rows, block, layout, vector, k, log_weight + log_constants_of(layout, vector)[k], out, k, scratch)
    for row in range(padded_rows(rows, block) if has_gaps(rows, block) else 0):
        out[k, row] += scratch.picked[0, row]


@inline_routine
def add_statistics(
    rows: Rows,
    block: int,
    layout: Layout,
    vector: Floats,
    k: int,
    r: Floats,
    weights: Floats,
    mass: float,
    out: Floats,
    scratch: Scratch,
) -> None:
    """Merge a block into x̄ₖ and Wₖ. Its rows have `weights`, (1, BLOCK), which sum to `mass`.

    Those are the responsibilities `r`, unless the tails are heavy. A gap adds its conditional covariance to Wₖ.
    """
    n, d, x, diagonal = padded_rows(rows, block), layout.d, rows.values[block], vector[ORIENTATION] == IDENTITY
    centre, scatter, masses = centres_of(layout, out)[k], scatters_of(layout, out)[k], masses_of(layout, out)
    if has_gaps(rows, block):
        complete_block(rows, block, layout, vector, k, r, scatter, scratch)
        x = scratch.completed
    if d >= 8:  # in many columns most rows belong to other components, and it pays to leave them out
        worth_copying = n // 6 if diagonal else n * d // (d + 30)
        heavy = gather_heavy_rows(x, n, weights, mass, worth_copying, scratch.indices, scratch.picked)
        if heavy:
            x, n, weights = scratch.picked[:d], heavy, scratch.picked[d : d + 1]
    take_in_rows(x, n, weights, mass, diagonal, masses[k], centre, scatter, scratch.means, scratch.lines)
    masses[k] += mass


@kernel
def _maximise(
    first: int,
    end: int,
    layout: Layout,
    prior: Conjugate,
    floors: Floats,
    rounds: int,
    may_turn: bool | None,
    fixed: Flags,
    statistics: Floats,
    vectors: Floats,
    updated: Floats,
) -> None:
    """Write new means and covariances into `updated`. A variance at or under its column's floor is a collapse."""
    k, d = layout.k, layout.d
    scatters, counts, work = np.empty((k, d, d)), np.empty(k), np.empty((3 * k + 4, d, d))
    fixed_means, fixed_covariances = means_of(layout, fixed), covariances_of(layout, fixed)
    for start in range(first, end):
        sums, old, new = statistics[start], vectors[start], updated[start]
        if new[FAULT]:
            continue
        diagonal, share = old[ORIENTATION] == IDENTITY, prior_share(old, k)
        centres, masses, means = centres_of(layout, sums), masses_of(layout, sums), means_of(layout, new)
        previous, covariances = covariances_of(layout, old), covariances_of(layout, new)
        any_free = False
        for c in range(k):
            for j in range(d):
                if fixed_means[c, j] or masses[c] + prior.shrinkage == 0:
                    means[c, j] = means_of(layout, old)[c, j]
                else:
                    pull = prior.shrinkage / (masses[c] + prior.shrinkage)
                    means[c, j] = centres[c, j] + pull * (prior.mean[j] - centres[c, j])
            if fixed_covariances[c, 0, 0]:
                counts[c] = 1.0
                set_scaled(scatters[c], 1.0, previous[c], diagonal)
                continue
            any_free, counts[c] = True, counts_of(layout, sums)[c]
            set_scaled(scatters[c], 1.0, scatters_of(layout, sums)[c], diagonal)
            add_outer(scatters[c], masses[c], centres[c], means[c], diagonal)  # now about μₖ
            if prior.shrinkage:
                add_outer(scatters[c], prior.shrinkage, means[c], prior.mean, diagonal)
                add_scaled(scatters[c], share, prior.scale, diagonal)
                counts[c] += share * (prior.dof + d + 1) + 1
            elif not counts[c] > 0:
                new[FAULT] = 1 + c
        if any_free and not new[FAULT]:
            new[FAULT] = constrain(old, scatters, counts, previous, rounds, may_turn, work, covariances)
        for c in range(k):
            if fixed_covariances[c, 0, 0]:
                set_scaled(covariances[c], 1.0, previous[c], diagonal)
            elif not (new[FAULT] or prior.shrinkage):
                for j in range(d):
                    if not covariances[c, j, j] > max(floors[j], (RESOLUTION * means[c, j]) ** 2):
                        new[FAULT] = 1 + c
        if not new[FAULT]:
            new[Q_AFTER] -= new[LOG_PRIOR]  # the weights' part of it is counted already
            _factorise(layout, prior, new)
            new[Q_BEFORE] += _q(layout, sums, old)
            new[Q_AFTER] += _q(layout, sums, new) + new[LOG_PRIOR]


@routine
def _q(layout: Layout, sums: Floats, vector: Floats) -> float:
    """Σₖ nₖ cₖ − ½ nₖ (x̄ₖ − μₖ)ᵀ Σₖ⁻¹ (x̄ₖ − μₖ) − ½ tr(Σₖ⁻¹ Wₖ)."""
    q, diagonal = 0.0, vector[ORIENTATION] == IDENTITY
    for c in range(layout.k):
        precision = precisions_of(layout, vector)[c]
        distance = squared_distance(precision, centres_of(layout, sums)[c], means_of(layout, vector)[c], diagonal)
        q += (
            counts_of(layout, sums)[c] * log_constants_of(layout, vector)[c]
            - 0.5 * masses_of(layout, sums)[c] * distance
        )
        q -= 0.5 * trace_of_product(precision, scatters_of(layout, sums)[c], diagonal)
    return q


@routine
def _factorise(layout: Layout, prior: Conjugate, vector: Floats) -> None:
    """Σₖ⁻¹, its Cholesky factor, cₖ and the log-prior; or a fault, for a covariance that is not positive definite."""
    k, d, diagonal = layout.k, layout.d, vector[ORIENTATION] == IDENTITY
    covariances, constants = covariances_of(layout, vector), log_constants_of(layout, vector)
    whiteners, precisions = whiteners_of(layout, vector), precisions_of(layout, vector)
    tied = prior_share(vector, k) < 1 and not diagonal
    for c in range(k):
        tied = tied and are_equal(covariances[c], covariances[0])
        if tied and c:
            copy(whiteners[c], whiteners[0])
            copy(precisions[c], precisions[0])
            constants[c] = constants[0]
            continue
        constants[c] = -0.5 * (d * LOG_TWO_PI + whiten(covariances[c], d, diagonal, whiteners[c]))
        if math.isnan(constants[c]):
            vector[FAULT] = 1 + c
            return
        invert_whitened(whiteners[c], d, diagonal, precisions[c])
    write_axes(layout, vector, tied)
    if prior.shrinkage:
        vector[LOG_PRIOR] += log_prior(layout, prior, vector)


@kernel
def _derive(layout: Layout, prior: Conjugate, vectors: Floats) -> None:
    for start in range(len(vectors)):
        _factorise(layout, prior, vectors[start])


@dataclass(frozen=True)
class Gaussian(Family):
    """A column with a transform is encoded on that scale, as its parameters are.

    The engine takes `centres` off the columns and means, so that a large offset costs no precision.
    """

    names: tuple[str, ...]
    centres: tuple[float, ...]
    transforms: tuple[BoxCox | None, ...]

    name, title, is_measurement = "gaussian", "Gaussian", True
    tail_parameters: ClassVar[tuple[Parameter, ...]] = ()
    row_weight: ClassVar[str] = ""
    """The formula of `row_weights`, in LaTeX."""
    density_in_one_column: ClassVar[str] = (
        r"f_k(x) = \exp\bigl(-(x - \mu_k)^2 / (2\sigma_k^2)\bigr) \big/ \sqrt{2\pi\sigma_k^2}"
    )
    density = (
        r"f_k(x) = \exp\bigl(-\tfrac12 (x - \mu_k)^\top \Sigma_k^{-1} (x - \mu_k)\bigr) "
        r"\big/ \sqrt{(2\pi)^d \det \Sigma_k}"
    )

    @property
    def columns(self) -> tuple[str, ...]:
        return self.names

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        mean, covariance = r"\frac{\sum_n r_{n@} \, x_n}{N_@}", r"\frac{S_@}{N_@}"
        return (
            Parameter("means", "Mean", r"\mu", update=mean, axes=(self.names,), initial=0.0),
            Parameter(
                "covariances",
                "Covariance",
                r"\Sigma",
                update=covariance,
                axes=(self.names,) * 2,
                symmetric=True,
                diagonal="Variance",
                initial=0.0,
            ),
        )

    def transform(self, name: str) -> BoxCox | None:
        return self.transforms[self.names.index(name)]

    def axis_title(self, name: str) -> str:
        return f"{name}, transformed" if self.transform(name) else name

    def encode(self, name: str, column: Column) -> Floats:
        """Plain numbers are not searched for infinities, which show when they are laid out."""
        if transform := self.transform(name):
            return transform.forward(name, as_numbers(name, column).astype(float, copy=False))
        return column if isinstance(column, np.ndarray) else as_numbers(name, column)

    def decode(self, name: str, values: Floats) -> Any:
        return transform.inverse(values) if (transform := self.transform(name)) else values

    def log_base(self, name: str, values: Floats) -> Floats | None:
        return np.nan_to_num(transform.log_slope(values)) if (transform := self.transform(name)) else None

    def log_noise(self, name: str, values: Floats, side: float) -> Any:
        return -np.log(side)

    def n_free(self, site: Site, parameter: Parameter, among: Flags) -> int:
        if not (parameter.symmetric and among.any()):
            return parameter.n_free(among)
        if not (among.all() or site.structure.shares_nothing):
            raise InputError("These covariances share parts, so fix all of them or none.")
        return site.structure.n_parameters(int(among[:, 0, 0].sum()), len(self.names))

    def read(self, site: Site, parameter: Parameter, vectors: Floats) -> Floats:
        value = super().read(site, parameter, vectors)
        return value + self.centres if parameter.name == "means" else value

    def write(self, site: Site, parameter: Parameter, given: Any, vector: Floats) -> None:
        k, d = site.layout.k, site.layout.d
        if parameter.name == "means":  # with one column or one component, a flat list will do
            means = checks.finite_array("means", given, (k, d), *([(k * d,)] if 1 in (k, d) else []))
            means_of(site.layout, vector)[:] = means.reshape(k, d) - self.centres
        elif parameter.name == "covariances":
            covariances_of(site.layout, vector)[:] = checked_covariances(given, k, d, site.structure.code == "EEE")
        else:
            super().write(site, parameter, given, vector)

    def norm_factors(self, site: Site, parameter: Parameter) -> Any:
        spreads = np.array([facts.spread for facts in site.facts])
        return 1 / (np.outer(spreads, spreads) if parameter.symmetric else spreads) if parameter.axes else 1.0

    def derive(self, site: Site, vectors: Floats) -> None:
        _derive(site.layout, site.prior, vectors)

    def maximise(self, site: Site, rounds: int, statistics: Floats, vectors: Floats, updated: Floats) -> None:
        layout, may_turn = site.layout, True if len(vectors) != 1 or turns_axes(vectors[0]) else None
        seconds = seconds_an_m_step(layout)
        if layout.d > 10:  # any number of rounds raises Q, so a large model takes fewer, and can be cancelled
            a_round = 3e-9 * layout.k * layout.d**3
            rounds = min(rounds, 1 + int(SECONDS_FOR_ROUNDS / a_round))
            seconds += a_round * rounds if may_turn else 0.0
        settings = layout, site.prior, site.floors, rounds, may_turn, site.fixed
        parallel_for(_maximise, len(vectors), seconds, *settings, statistics, vectors, updated)

    def spurious(self, site: Site, vectors: Floats, sizes: Floats, n: float, elsewhere: Overlap) -> Flags:
        means, covariances, precisions = (of(site.layout, vectors) for of in (means_of, covariances_of, precisions_of))
        ellipsoids = Ellipsoids(
            sizes, n, means + self.centres, covariances, precisions, constraints(vectors), site.facts
        )
        return ellipsoids.spurious(elsewhere, regularised=site.prior.shrinkage > 0)

    def overlap(self, site: Site, vectors: Floats, component: Ints) -> Floats:
        variances = covariances_of(site.layout, vectors).diagonal(0, -2, -1)
        return normal_overlap(means_of(site.layout, vectors), variances, component)

    def moments(self, params: Params, name: str) -> tuple[Floats, Floats]:
        j = self.names.index(name)
        return self._in_own_units(
            j, params.means[..., j], params.covariances[..., j, j] * self.variance_factors(params)
        )

    def radii(self, params: Params, shares: Any) -> Floats:
        """(..., k, shares): in any two columns, the Mahalanobis radii that hold these shares of a component."""
        return np.broadcast_to(np.sqrt(-2 * np.log1p(-np.array(shares))), (*params.means.shape[:-1], len(shares)))

    def row_weights(self, params: Params, distances: Floats) -> Floats | None:
        """(n, k): what the M-step multiplies the responsibilities of complete rows at these squared distances by."""
        return None

    def variance_factors(self, params: Params) -> Any:
        return 1.0

    def sample(self, params: Params, labels: Ints, random: np.random.Generator) -> Iterator[Floats]:
        yield from gaussian_rows(params.means, params.covariances, labels, random).T

    def impute(
        self, site: Site, rows: Rows, vector: Floats, gaps: list[Ints], responsibilities: Floats
    ) -> Iterator[tuple[Floats, Floats]]:
        """Each component's conditional moments are merged in turn, so no array of rows × components is made."""
        completed, variances = rows.values.copy(), np.zeros(rows.values.shape)
        merged = [np.zeros((3, len(stored))) for stored in gaps]
        for k in range(site.layout.k):
            pulse()
            condition_gaps(rows, site.layout, vector, k, completed, variances)
            self.widen_gaps(site, vector, k, completed, variances)
            for j, (stored, (mean, spread, seen)) in enumerate(zip(gaps, merged, strict=True)):
                cells, r = (stored // BLOCK, j, stored % BLOCK), responsibilities[stored, k]
                own, variance = self._in_own_units(j, completed[cells] + self.centres[j], variances[cells])
                step, fraction = own - mean, np.divide(r, seen + r, out=np.zeros(len(r)), where=r > 0)
                spread += r * np.where(r > 0, variance, 0) + seen * fraction * step**2
                mean += fraction * step
                seen += r
        yield from ((mean, np.sqrt(spread)) for mean, spread, _ in merged)

    def widen_gaps(self, site: Site, vector: Floats, k: int, completed: Floats, variances: Floats) -> None:
        """A Gaussian's conditional variance does not depend on the observed values."""

    def _in_own_units(self, j: int, means: Floats, variances: Floats) -> tuple[Floats, Floats]:
        return transform.moments(means, variances) if (transform := self.transforms[j]) else (means, variances)


def seconds_an_m_step(layout: Layout) -> float:
    return 1e-9 * layout.k * (300 + 40 * layout.d**2 + layout.d**3)
