"""SQUAREM (Varadhan and Roland, 2008) around the EM map, made monotone."""

import numpy as np

from em_core.engine.loop import State, begin, em_step
from em_core.kernels.steps import extrapolate, keep_better
from em_core.models.estimation import Estimation

PASSES_A_SQUAREM_STEP = 3


def squarem_step(problem: Estimation, state: State) -> State:
    """Extrapolate from two EM steps and take one more from there; where that did worse, keep the first plain step."""
    first = em_step(problem, state)
    second = problem.maximise(*first)
    guesses, lengths = np.zeros(second.shape), np.empty(len(second))
    extrapolate(state.vectors, first.vectors, second, problem.norm_factors, problem.squarem_bounds, lengths, guesses)
    landed = em_step(problem, begin(problem, problem.derive(guesses)))
    keep_better(*first, *landed, lengths)
    return landed
