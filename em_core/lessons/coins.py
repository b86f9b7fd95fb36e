"""The three-coin problem: coin A (heads with probability π) picks coin B (p) or C (q), which is tossed m times."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from em_core.engine.acceleration import squarem_step
from em_core.engine.given import given_starts
from em_core.engine.loop import Rules, State, begin, iterate
from em_core.engine.result import Result
from em_core.engine.run import run
from em_core.errors import InputError
from em_core.families.binomial import Binomial
from em_core.families.params import Params
from em_core.kernels.layout import Floats, Ints
from em_core.latent.mixture import Mixture
from em_core.lessons.typed import parse_numbers
from em_core.models.preparation import prepare
from em_core.progress import Progress

COLUMN = "heads"
MOST_ROUNDS = 10_000
MOST_TOSSES = 50
RULES = Rules(1e-4, 1e-6, 1000)
NO_GAIN = 1e-6
"""Two coins that beat one by less than this in L are no better."""


@dataclass(frozen=True, eq=False)
class Rounds:
    """The number of heads in each round, (n,), out of `tosses`."""

    heads: Ints
    tosses: int

    def __post_init__(self) -> None:
        if np.ptp(self.heads) == 0:
            raise InputError("Every round has the same number of heads, which leaves nothing to share between coins.")

    @property
    def data(self) -> pd.DataFrame:
        return pd.DataFrame({COLUMN: self.heads})

    @property
    def share_of_heads(self) -> float:
        return float(self.heads.mean() / self.tosses)

    def model(self, coins: int = 2) -> Mixture:
        return Mixture(coins, families={COLUMN: Binomial(self.tosses)}, restore_codes=[COLUMN])

    def run(self, start: Sequence[float], progress: Progress | None = None) -> Result:
        """EM from (π, p, q)."""
        return run(self.model(), self.data, _start(start), RULES.eps1, RULES.eps2, RULES.max_iter, progress=progress)


@dataclass(frozen=True, eq=False)
class Survey:
    """`paths`, (iterations, starts, 3), holds (π, p, q), standing still once a run has stopped.

    The maxima form a `shape`: "surface", "curve", "points", or "one_coin" if two coins do no better than one. Except
    for the surface, `maxima` traces them as lines of (π, p, q), (lines, places, 3).
    """

    paths: Floats
    log_likelihood: float
    shape: str
    maxima: Floats


def parse_rounds(text: str, tosses: int) -> Rounds:
    """Counts of heads with any separator. Single tosses may also be H and T, and need no separator."""
    if tosses == 1 and set(text.upper()) <= set("01HT,; \t\r\n"):
        text = " ".join(text.upper().replace("H", "1").replace("T", "0"))
    heads = np.array(parse_numbers(text, "the tosses"))
    if not 2 <= len(heads) <= MOST_ROUNDS:
        raise InputError(f"Give from 2 to {MOST_ROUNDS:,} rounds, not {len(heads):,}.")
    if (unfit := ~np.isin(heads, np.arange(tosses + 1))).any():
        raise InputError(
            f"Round {unfit.argmax() + 1:,} has {heads[unfit.argmax()]:g} heads, but with m = {tosses} "
            f"a round has a whole number from 0 to {tosses}."
        )
    return Rounds(heads.astype(np.int64), tosses)


def parse_coins(text: str, what: str) -> Floats:
    """(π, p, q), each strictly between 0 and 1, since EM never leaves a probability of 0."""
    coins = np.array(parse_numbers(text, what))
    if len(coins) != 3 or not ((coins > 0) & (coins < 1)).all():
        raise InputError(f"For {what}, write π, p and q: three numbers above 0 and below 1, such as 0.4, 0.6, 2/3.")
    return coins


def simulate(coins: Floats, rounds: int, tosses: int, seed: int) -> Rounds:
    random, (pi, p, q) = np.random.default_rng(seed), coins
    return Rounds(random.binomial(tosses, np.where(random.random(rounds) < pi, p, q)), tosses)


def coins_of(params: Params) -> Floats:
    """(π, p, q) along the last axis."""
    return np.concatenate([params.weights[..., :1], params.probabilities[COLUMN]], axis=-1)


def chance_of_heads(coins: Floats) -> Floats:
    """πp + (1 − π)q."""
    pi, p, q = np.moveaxis(coins, -1, 0)
    return pi * p + (1 - pi) * q


def survey(rounds: Rounds, starts: int = 60) -> Survey:
    """Run EM from starts all over the cube, and describe the maxima from the best of them."""
    random = np.random.default_rng(0)
    heads, counts = np.unique(rounds.heads, return_counts=True)
    problem = prepare(rounds.model(), pd.DataFrame({COLUMN: heads}), counts, None)
    points = given_starts(problem, map(_start, random.uniform(0.03, 0.97, (starts, 3))), random)
    paths = [coins_of(problem.read(points))]

    def watch(_: int, running: Ints, state: State) -> None:
        paths.append(paths[-1].copy())
        paths[-1][running] = coins_of(problem.read(state.vectors))

    ended = iterate(problem, begin(problem, points), RULES, watch=watch).state
    polished = iterate(problem, ended, Rules(1e-10, 0.0, 200), squarem_step).state
    heights = problem.log_likelihoods(polished.statistics)
    best = coins_of(problem.read(polished.vectors[heights.argmax()]))
    one_coin = run(rounds.model(coins=1), rounds.data).log_likelihood
    shape, maxima = _maxima(rounds, best, heights.max() - one_coin > NO_GAIN)
    return Survey(np.array(paths), max(float(heights.max()), one_coin), shape, maxima)


def surface(share: float, count: int = 33) -> Floats:
    """A mesh of (π, p, q) with πp + (1 − π)q = share, (count, 9, 3): for each π, a straight line through p = q."""
    pi = np.linspace(1e-9, 1 - 1e-9, count)[:, None]
    ahead, behind = np.minimum((1 - share) / (1 - pi), share / pi), np.minimum(share / (1 - pi), (1 - share) / pi)
    steps = np.linspace(-1, 1, 9)
    apart = steps * np.where(steps > 0, ahead, behind)
    return np.stack(np.broadcast_arrays(pi, share + (1 - pi) * apart, share - pi * apart), axis=-1)


def _maxima(rounds: Rounds, best: Floats, two_are_better: bool) -> tuple[str, Floats]:
    """m tosses reveal the first m moments of the chosen coin's bias, and nothing else."""
    share = rounds.share_of_heads
    if rounds.tosses == 1:
        return "surface", np.zeros((0, 0, 3))
    if not two_are_better:
        ends = [[(0, share, share), (1, share, share)], [(0, 0, share), (0, 1, share)], [(1, share, 0), (1, share, 1)]]
        return "one_coin", np.array(ends, float)
    line = best[None]
    # If the two tosses of a round never differ, one coin always shows heads and the other never: the curve is a point.
    is_curve = rounds.tosses == 2 and (rounds.heads == 1).any()
    if is_curve:
        variance = best[0] * (1 - best[0]) * (best[1] - best[2]) ** 2
        pi = np.linspace(variance / (variance + (1 - share) ** 2), share**2 / (variance + share**2), 60)
        line = np.column_stack(
            [pi, share + np.sqrt(variance * (1 - pi) / pi), share - np.sqrt(variance * pi / (1 - pi))]
        )
    mirror = np.column_stack([1 - line[:, 0], line[:, 2], line[:, 1]])
    return "curve" if is_curve else "points", np.clip([line, mirror], 0, 1)


def _start(coins: Any) -> dict[str, Any]:
    return {"weights": [coins[0], 1 - coins[0]], "probabilities": {COLUMN: coins[1:]}}
