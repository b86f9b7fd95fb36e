"""Arithmetic between successive vectors: the stopping tests, and SQUAREM's extrapolation."""

import math

from em_core.kernels.compiler import kernel
from em_core.kernels.layout import (
    DRAWS_LEFT,
    FAULT,
    HEADER,
    INHERITED,
    LOG_LIKELIHOOD,
    LOG_PRIOR,
    NOISE_TERM,
    POWER,
    Q_AFTER,
    Q_BEFORE,
    STEP_LIMIT,
    STEP_NORM,
    Floats,
    Ints,
)

RUNNING, EPS1, EPS2, DEGENERATE, DECREASED = range(5)


@kernel
def inherit(vectors: Floats, statistics: Floats, updated: Floats) -> None:
    """Begin the next vectors: same structure, same fault if any, and the terms of Q that no M-step adds."""
    for start in range(len(vectors)):
        for index in range(INHERITED):
            updated[start, index] = vectors[start, index]
        updated[start, FAULT] = vectors[start, FAULT]
        updated[start, Q_BEFORE] = statistics[start, NOISE_TERM] + vectors[start, LOG_PRIOR]
        updated[start, Q_AFTER] = statistics[start, NOISE_TERM]


@kernel
def check_convergence(
    vectors: Floats,
    statistics: Floats,
    updated: Floats,
    updated_statistics: Floats,
    norm_factors: Floats,
    eps1: float,
    eps2: float,
    rounding: float,
    statuses: Ints,
) -> int:
    """Write ‖Δθ‖ into each updated vector and a status for each step, and return how many have stopped."""
    stopped = 0
    for start in range(len(vectors)):
        old, new = vectors[start], updated[start]
        squares = 0.0
        for index in range(HEADER, len(norm_factors)):
            squares += ((new[index] - old[index]) * norm_factors[index]) ** 2
        new[STEP_NORM] = math.sqrt(squares)
        before = statistics[start, LOG_LIKELIHOOD] + old[LOG_PRIOR]
        gain = updated_statistics[start, LOG_LIKELIHOOD] + new[LOG_PRIOR] - before
        if new[FAULT] or not math.isfinite(gain):
            statuses[start] = DEGENERATE
        elif old[DRAWS_LEFT] or old[POWER] != new[POWER]:  # no objective holds still enough to be judged
            statuses[start] = RUNNING
        elif gain < -rounding:
            statuses[start] = DECREASED
        elif new[STEP_NORM] < eps1:
            statuses[start] = EPS1
        elif abs(new[Q_AFTER] - new[Q_BEFORE]) < eps2:
            statuses[start] = EPS2
        else:
            statuses[start] = RUNNING
        stopped += statuses[start] != RUNNING
    return stopped


@kernel
def extrapolate(
    zeroth: Floats, first: Floats, second: Floats, norm_factors: Floats, bounds: Floats, lengths: Floats, out: Floats
) -> None:
    """out = θ₀ + 2 a r + a² v, with r = θ₁ − θ₀, v = θ₂ − 2 θ₁ + θ₀ and a = ‖r‖ / ‖v‖ between 1 and its limit.

    Each entry stops short of its `bounds`. An M-step follows, so probabilities need not sum to one.
    """
    for start in range(len(out)):
        theta0, theta1, theta2 = zeroth[start], first[start], second[start]
        speed = bend = 0.0
        for index in range(HEADER, len(norm_factors)):
            step = theta1[index] - theta0[index]
            speed += (step * norm_factors[index]) ** 2
            bend += ((theta2[index] - theta1[index] - step) * norm_factors[index]) ** 2
        a = lengths[start] = min(max(math.sqrt(speed / bend), 1.0), theta0[STEP_LIMIT]) if bend > 0 else 1.0
        for index in range(HEADER):
            out[start, index] = theta2[index]
        for index in range(HEADER, len(norm_factors)):
            step, last = theta1[index] - theta0[index], theta2[index]
            value = theta0[index] + 2 * a * step + a * a * (last - theta1[index] - step)
            low, high = 0.99 * bounds[0, index] + 0.01 * last, 0.99 * bounds[1, index] + 0.01 * last
            out[start, index] = min(max(value, low), high)


@kernel
def keep_better(
    plain: Floats, plain_statistics: Floats, extrapolated: Floats, statistics: Floats, lengths: Floats
) -> None:
    """Put the plain step back wherever extrapolation did worse, and adapt how far the next may go."""
    for start in range(len(plain)):
        safe, new = plain[start], extrapolated[start]
        bar = plain_statistics[start, LOG_LIKELIHOOD] + safe[LOG_PRIOR]
        if new[FAULT] or not statistics[start, LOG_LIKELIHOOD] + new[LOG_PRIOR] >= bar:
            for index in range(len(new)):
                new[index] = safe[index]
            for index in range(statistics.shape[1]):
                statistics[start, index] = plain_statistics[start, index]
            new[STEP_LIMIT] = max(1.0, lengths[start] / 4)
        else:
            new[STEP_LIMIT] = max(safe[STEP_LIMIT], 4 * lengths[start])
            new[Q_BEFORE], new[Q_AFTER] = safe[Q_BEFORE], safe[Q_AFTER]
