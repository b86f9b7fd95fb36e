"""Variational Bayes for a Gaussian mixture (Attias, 2000; Bishop, 2006, section 10.2).

The posterior is Dirichlet(α₀ + Nₖ) on the weights, and for each component normal-Wishart with κ₀ + Nₖ and ν₀ + Nₖ. A
vector holds its means: E[w], E[μ] and E[Σ⁻¹]⁻¹. The weights give back the counts Nₖ, so it holds the whole posterior.

Those means are what MAP's M-step gives under a shifted prior, and the E-step is the ordinary one with expected
logarithms for its constants. So only terms in Nₖ are left to add here, which turn L + log-prior into the lower bound.
"""

from typing import Any

import numpy as np
from scipy.special import digamma, gammaln

from em_core.errors import InputError
from em_core.families.observations import Observations
from em_core.families.structures import structure_named
from em_core.kernels import layout as views
from em_core.kernels.layout import Flags, Floats
from em_core.latent.model import Model
from em_core.models.estimation import Estimation
from em_core.models.problem import Problem


class VariationalEstimation(Estimation):
    """Its objective is the lower bound on the log-evidence, with every constant."""

    expects_likelihood = False

    def __init__(self, model: Model, observations: Observations, *context: Any) -> None:
        _require_plain_gaussians(model, observations)
        super().__init__(model, observations, *context)

    def fix(self, fixed: Any) -> int:
        raise InputError("Variational Bayes gives every parameter a distribution, so none can be held fixed.")

    def derive(self, vectors: Floats) -> Floats:
        self._take_expectations(super().derive(vectors))
        return vectors

    def maximise(self, vectors: Floats, statistics: Floats) -> Floats:
        updated = super().maximise(vectors, statistics)
        views.q_after(updated)[:] -= views.log_priors(updated)
        shifts = self._take_expectations(updated)
        views.q_after(updated)[:] += views.log_priors(updated) + (self.counts(statistics) * shifts).sum(axis=1)
        return updated

    def _take_expectations(self, vectors: Floats) -> Floats:
        """Put −KL(posterior ‖ prior) for the log-prior, and shift each component's log-score to its expectation."""
        k, d, n = self.layout.k, self.layout.d, self.observations.total_weight
        alpha0, kappa0, nu0 = self.mixing.pseudo_count, self.prior.shrinkage, self.prior.dof + d + 2
        log_weights = views.log_mixing_weights(self.layout, vectors)
        counts = np.maximum(views.mixing_weights(self.layout, vectors) * (n + k * alpha0) - alpha0, 0)
        alpha, kappa, nu = alpha0 + counts, kappa0 + counts, nu0 + counts
        total, halves, log_nu = alpha.sum(axis=1), np.arange(d) / 2, np.log(nu / 2)
        expected_log_weights = digamma(alpha) - digamma(total)[:, None]
        arguments = nu[..., None] / 2 - halves
        log_det_shifts = digamma(arguments).sum(axis=2) - d * log_nu

        # The divergence, less the terms that the shifted log-prior already has.
        of_weights = counts * expected_log_weights - gammaln(alpha) + alpha0 * log_weights
        of_means = d / 2 * (kappa0 / kappa - 1 + np.log(kappa / kappa0))
        of_precisions = counts / 2 * log_det_shifts + d / 2 * nu * (log_nu - 1) - gammaln(arguments).sum(axis=2)
        constant = k * (gammaln(alpha0) + gammaln(nu0 / 2 - halves).sum() + d / 2 * nu0 * np.log(2))
        divergence = (of_weights + of_means + of_precisions).sum(axis=1) + gammaln(total) - gammaln(k * alpha0)
        views.log_priors(vectors)[:] -= divergence + constant

        shifts = expected_log_weights - log_weights + (log_det_shifts - d / kappa) / 2
        log_weights += shifts
        return shifts

    def log_likelihood_at(self, vector: Floats, statistics: Floats) -> float:
        """Of the posterior means, which takes a pass of its own."""
        plain = Problem.derive(self, vector[None].copy())
        return super().log_likelihood_at(plain[0], self.expect(plain)[0])

    def is_admissible(self, vectors: Floats, statistics: Floats) -> Flags:
        """The bound charges for each component in use, and an empty one is the method's answer, not a fault."""
        return np.ones(len(vectors), bool)


def _require_plain_gaussians(model: Model, observations: Observations) -> None:
    schema = observations.schema
    lacking = {
        "a chain of states": not model.independent_rows,
        "columns that are not Gaussian": schema.univariate,
        "heavy tails": model.tails != "gaussian",
        "a noise component": model.noise,
        "covariates": schema.covariates,
        "known labels": schema.known,
        "gaps in the data": observations.has_gaps,
        "a constrained covariance": structure_named(model.covariance, len(schema.gaussian)).code not in ("VVV", "V"),
    }
    for what, is_present in lacking.items():
        if is_present:
            raise InputError(
                f"Variational Bayes cannot take {what}: its formulas are for a mixture of Gaussians with full "
                "covariances, on complete rows."
            )
