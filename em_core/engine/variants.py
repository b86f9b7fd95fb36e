"""Hard, stochastic and annealed EM, which change a mixture's E-step and leave its M-step as it is.

With the scores raised to a power β, rᵢₖ ∝ (wₖ f(xᵢ | k))^β, and EM climbs (1/β) Σᵢ ln Σₖ (wₖ f(xᵢ | k))^β. Annealing
(Ueda and Nakano, 1998) brings β up to 1. Hard EM (Celeux and Govaert, 1992) is the limit of a large β. Stochastic EM
(Celeux and Diebolt, 1985) draws each row's label from its responsibilities.

A vector's header holds its place in the schedule, so one batch may mix variants.
"""

from typing import Any, NamedTuple

import numpy as np

from em_core.engine.acceleration import squarem_step
from em_core.engine.loop import State, Step, begin, em_step
from em_core.errors import InputError
from em_core.families.prior import Variational
from em_core.kernels.layout import Flags, Floats, draws_left, powers, seeds_of_draws
from em_core.models.estimation import Estimation

FIRST_POWER, ANNEALING_STEPS = 0.2, 10
DRAWS = 100


class Variant(NamedTuple):
    """`power` is the first β, if there is one. `draws` counts the iterations that draw labels."""

    title: str
    power: float = 0.0
    draws: int = 0


VARIANTS = {
    "plain": Variant("Plain EM"),
    "hard": Variant("Hard EM", power=2.0**100),
    "stochastic": Variant("Stochastic EM", draws=DRAWS),
    "annealed": Variant("Annealed EM", power=FIRST_POWER),
}


def schedule(problem: Estimation, vectors: Floats, name: Any, seeds: Any, accelerate: bool) -> None:
    """Set starts to run under a variant. Each draws its labels with its own one of the `seeds`."""
    if not (isinstance(name, str) and name in VARIANTS):
        raise InputError(f"The variant must be one of {', '.join(VARIANTS)}.")
    title, power, draws = VARIANTS[name]
    refusals = {
        "takes each row on its own, and a chain's steps depend on each other": not problem.model.independent_rows,
        "cannot be accelerated, since a leap needs steps that follow one smooth path": accelerate,
        "and variational Bayes each replace the E-step, so choose one": isinstance(problem.model.prior, Variational),
        "draws one label a row, so a row cannot stand for several: leave the weights out": (
            draws and problem.observations.weights is not None
        ),
    }
    for reason, applies in refusals.items():
        if applies and (power or draws):
            raise InputError(f"{title} {reason}.")
    powers(vectors)[:], draws_left(vectors)[:], seeds_of_draws(vectors)[:] = power, draws, seeds % 2**32


def step_for(vectors: Floats, accelerate: bool) -> Step:
    return squarem_step if accelerate else scheduled_step if _is_varied(vectors) else em_step


def scheduled_step(problem: Estimation, state: State) -> State:
    """An EM step that moves one place along each start's schedule. At its end, EM is plain."""
    vectors = problem.maximise(*state)
    power, rise = powers(vectors), (1 - FIRST_POWER) / ANNEALING_STEPS
    power[(power > 0) & (power < 1)] += rise
    power[np.abs(power - 1) < rise / 2] = 0.0
    draws_left(vectors)[:] -= draws_left(vectors) > 0
    return begin(problem, vectors)


def as_plain(problem: Estimation, state: State) -> State:
    """The same parameters with their ordinary E-step."""
    if not _is_varied(state.vectors):
        return state
    vectors = state.vectors.copy()
    powers(vectors)[:] = draws_left(vectors)[:] = 0.0
    return begin(problem, vectors)


def with_likelihoods(problem: Estimation, state: State) -> State:
    """A state whose statistics hold L. Drawing labels leaves that as it is, and costs no second pass."""
    return as_plain(problem, state) if powers(state.vectors).any() else state


def is_hard(vectors: Floats) -> Flags:
    return powers(vectors) > 1


def _is_varied(vectors: Floats) -> bool:
    return bool(powers(vectors).any() or draws_left(vectors).any())
