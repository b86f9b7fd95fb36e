"""How a saved chain begins a series that it was not fitted to.

One series has one beginning, so its fitted first-state probabilities are certain of one state and rule out the others.
That says little about where another series begins.
"""

import numpy as np

from em_core.analysis.views.states import long_run_shares
from em_core.families.observations import Observations
from em_core.families.params import Params
from em_core.kernels.layout import Floats
from em_core.latent.hidden_markov import INITIAL
from em_core.models.problem import Problem

RULED_OUT_BELOW = 0.01


def with_likely_first_states(problem: Problem, params: Params, vector: Floats) -> Floats:
    """`vector`, or a copy in which the states that were ruled out can come first, unless the rows bear that out.

    The copy has the posterior mean after one beginning, under a Dirichlet prior of weight 1 at the long-run shares.
    Under it the fitted series still favours its own first state, so it keeps `vector`, and its L.
    """
    if not (ruled_out := params.initial < RULED_OUT_BELOW).any():
        return vector
    initial = (params.initial + long_run_shares(params.transitions, params.initial)) / 2
    widened = problem.vector_of(Params((each, initial if each == INITIAL else array) for each, array in params.items()))
    observations = problem.observations
    firsts = problem.responsibilities(widened)[observations.slots[observations.bounds[:-1]]]
    tolerated = 0.5 if _span_the_fitted_ranges(observations) else RULED_OUT_BELOW
    return widened if firsts[:, ruled_out].sum(axis=1).max() > tolerated else vector


def _span_the_fitted_ranges(observations: Observations) -> bool:
    """A saved model holds no rows, so this is all that tells the fitted series from another."""
    ranges = observations.schema.bounds
    return all(
        (np.fmin.reduce(cells), np.fmax.reduce(cells)) == ranges[name] for name, cells in observations.columns.items()
    )
