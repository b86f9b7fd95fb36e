"""A model on some rows: its E-step, and the conversions between parameter vectors and `Params`."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from em_core.caching import cached_property
from em_core.errors import InputError
from em_core.families.observations import Observations
from em_core.families.params import Params
from em_core.families.product import Product
from em_core.families.structures import Structure, structure_named
from em_core.kernels import layout as views
from em_core.kernels.layout import Flags, Floats, Ints, constraints, faults, probability_table
from em_core.kernels.probabilities import derive_probabilities
from em_core.latent.model import Model


class Problem(Product):
    """Enough for an E-step and for predictions, which come in stored order. `Estimation` adds the M-step."""

    def __init__(self, model: Model, observations: Observations) -> None:
        structure = structure_named(model.covariance, len(observations.schema.gaussian))
        super().__init__(observations, model.k, model.labels, model.parameters, structure)
        self.model, self.centres = model, np.array(self.schema.centres)
        pseudo_count = model.prior.pseudo_count if model.prior else 0.0
        self.mixing = probability_table(
            self.layout, self.latent_slots[0], model.mixing_rows, model.labels, pseudo_count
        )
        self.emitting = [(each, family, site) for family, site in self.estimated for each in family.parameters]
        self.slots = [
            *zip(model.parameters, self.latent_slots, strict=True),
            *((each, site.slots[each.name]) for each, _, site in self.emitting),
        ]
        """Every parameter, and where it lies in a vector."""
        self.seconds_a_pass += 2.5e-9 * model.k * (model.mixing_rows - 1) * observations.n * (1 + observations.has_gaps)

    @property
    def parameter_names(self) -> list[str]:
        return list(dict.fromkeys(parameter.name for parameter, _ in self.slots))

    @cached_property
    def n_parameters(self) -> int:
        return self.n_free(np.ones(self.layout.end, bool))

    def n_free(self, among: Flags) -> int:
        """The degrees of freedom in the flagged entries of a vector."""
        mixing = np.minimum(self.mixing.of(among).sum(axis=1), self.mixing.width - 1).sum()
        return int(mixing) + sum(
            f.n_free(site, each, site.slots[each.name].of(among)) for each, f, site in self.emitting
        )

    def count_parameters(self, structure: Structure) -> int:
        """Under another covariance structure."""
        k, d = self.layout.k, self.layout.d
        return self.n_parameters - self.structure.n_parameters(k, d) + structure.n_parameters(k, d)

    def means(self, vectors: np.ndarray) -> np.ndarray:
        """A view, (..., k, d), of vectors or statistics. Means are centred."""
        return views.means_of(self.layout, vectors)

    def covariances(self, vectors: np.ndarray) -> np.ndarray:
        """A view, (..., k, d, d), of the covariances in vectors or the scatters in statistics."""
        return views.covariances_of(self.layout, vectors)

    def precisions(self, vectors: Floats) -> Floats:
        return views.precisions_of(self.layout, vectors)

    def counts(self, statistics: Floats) -> Floats:
        """A view of each label's sum of responsibilities, (..., labels)."""
        return views.counts_of(self.layout, statistics)

    def masses(self, statistics: Floats) -> Floats:
        """A view of what each component's mean is divided by, (..., k): its count, unless the tails weigh the rows."""
        return views.masses_of(self.layout, statistics)

    def between(self, first: Floats, second: Floats, fractions: Floats) -> Floats:
        """The vectors (1 − t) first + t second, for each t in `fractions`."""
        vectors = np.tile(first, (len(fractions), 1))
        views.theta_of(self.layout, vectors)[:] += np.outer(fractions, views.theta_of(self.layout, second - first))
        return self.derive(vectors)

    def blank_vectors(self, count: int) -> Floats:
        """Vectors of the model's structure, with equal probabilities and each other parameter's `initial`."""
        vectors = views.blank_vectors(self.layout, count)
        constraints(vectors)[:] = self.structure.constraints
        for each, slot in self.slots:
            slot.of(vectors)[:] = 1 / slot.shape[-1] if each.domain.simplex else each.linked(each.initial)
        self.mixing.of(vectors)[:] = 1 / self.mixing.width
        return vectors

    def derive(self, vectors: Floats) -> Floats:
        """Make vectors whose θ has been written or changed ready for an E-step."""
        views.clear_derived(self.layout, vectors)
        derive_probabilities(self.mixing, vectors)
        for family, site in self.sites:
            family.derive(site, vectors)
        return vectors

    def expect(self, vectors: Floats) -> Floats:
        """The E-step: a row of statistics for each vector."""
        return self.normalised(vectors, self.model.expect(self, self.for_e_step(vectors)))

    def normalised(self, vectors: Floats, statistics: Floats) -> Floats:
        """A kernel's statistics, with L corrected for weights that did not sum to one in each row."""
        for covariates, site in self.covariates:
            views.log_likelihoods(statistics)[:] -= covariates.total_log_normalisers(site, vectors)
        return statistics

    def responsibilities(self, vector: Floats) -> Floats:
        return self.model.responsibilities(self, vector)

    def summarise(self, vector: Floats) -> Floats:
        return self.model.summarise(self, vector)

    def decode(self, vector: Floats) -> Ints:
        return self.model.decode(self, vector)

    def read(self, vectors: Floats) -> Params:
        """The parameters of one vector, or of a batch of them. They share memory with vectors that are read-only."""
        values = [slot.of(vectors) for slot in self.latent_slots]
        values += [family.read(site, each, vectors) for each, family, site in self.emitting]
        copy = vectors.flags.writeable or None
        return Params((each, np.array(value, copy=copy)) for (each, _), value in zip(self.slots, values, strict=True))

    def write(self, given: Mapping[str, Any], vector: Floats) -> None:
        """Check the parameters that are given, and write them over those in the vector."""
        for name, value in given.items():
            if not (columns := [each.column for each, _ in self.slots if each.name == name]):
                raise InputError(f"This model has no “{name}”. Its parameters are {', '.join(self.parameter_names)}.")
            if isinstance(value, Mapping) and (unknown := [column for column in value if column not in columns]):
                raise InputError(f"The model has no {name} for a column “{unknown[0]}”.")
        self.model.write_mixing(given, self.mixing.of(vector))
        for each, family, site in self.emitting:
            value = given.get(each.name, {})
            if not isinstance(value, Mapping) or each.column in value:
                family.write(site, each, value[each.column] if isinstance(value, Mapping) else value, vector)

    def vector_of(self, params: Params) -> Floats:
        vectors = self.blank_vectors(1)
        self.write(params.as_dict(), vectors[0])
        if fault := faults(self.derive(vectors))[0]:
            raise InputError(f"The covariance of {self.model.noun} {fault:.0f} is not positive definite.")
        return vectors[0]
