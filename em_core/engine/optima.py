"""Telling apart the places where starts end."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from em_core.engine.loop import State
from em_core.families.params import Params
from em_core.kernels.layout import Floats, Ints, header_and_theta
from em_core.models.estimation import Estimation

SAME_OBJECTIVE = 2e-3  # ends this close in L are one optimum, or one ridge
NEAR_OBJECTIVE = 0.5  # ends this close are one optimum if their parameters are close too
NEAR_PARAMETERS = 0.05


@dataclass(frozen=True, eq=False)
class Optimum:
    """`count` starts ended here, of those that the search followed to the end. `start` is one of them."""

    log_likelihood: float
    objective: float
    count: int
    params: Params
    start: Params


def component_parameters(problem: Estimation, vector: Floats) -> Floats:
    """Each component's own parameters in the units of ‖Δθ‖, (k, m), the measurements' first."""
    scaled = header_and_theta(problem.layout, vector) * problem.norm_factors
    parts = [site.slots[each.name].of(scaled) for each, _, site in problem.emitting if each.component_axes]
    return np.hstack([part.reshape(problem.layout.k, -1) for part in parts])


def canonical_order(params: Params, known: Floats | None = None) -> Ints:
    """Components by their mean in the first measurement, or else by their first parameter. `known` labels stay put."""
    own = [values for parameter, values in params.items() if parameter.column is not None and parameter.component_axes]
    rounded = [np.round(values / (np.abs(values).max() or 1), 9).reshape(len(values), -1) for values in own]
    order = np.lexsort(np.hstack([params.means, *rounded]).T[::-1])
    if known is None:
        return order
    places = np.arange(len(order))
    free = ~np.isin(places, known)
    places[free] = order[free[order]]
    return places


def group_ends(problem: Estimation, state: State) -> Ints:
    """Number the distinct optima from the best down, and say which each end is. Relabelled copies are one."""
    objectives = problem.objectives(*state)
    groups = np.empty(len(objectives), np.int64)
    leaders: list[int] = []
    for end in np.argsort(-objectives, kind="stable"):
        groups[end] = len(leaders)
        for leader in reversed(leaders[-20:]):
            gap = objectives[leader] - objectives[end]
            if gap < SAME_OBJECTIVE or (gap < NEAR_OBJECTIVE and _alike(problem, *state.vectors[[leader, end]])):
                groups[end] = groups[leader]
                break
        else:
            leaders.append(end)
    return groups


def _alike(problem: Estimation, first: Floats, second: Floats) -> bool:
    lines, others = component_parameters(problem, first), component_parameters(problem, second)
    distances = np.array([np.abs(others - line).max(axis=1) for line in lines])
    return distances[linear_sum_assignment(distances)].max() < NEAR_PARAMETERS
