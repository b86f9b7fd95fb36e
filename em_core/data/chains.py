"""Seeded series drawn from a Markov chain, whose true states are known."""

from bisect import bisect
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
import pandas as pd

from em_core import checks
from em_core.data.contents import Contents
from em_core.data.dataset import Dataset, NamedStart, Truth
from em_core.data.generators import AXES, LARGEST_SCALE
from em_core.data.series import Series
from em_core.errors import InputError
from em_core.limits import MAX_GENERATED_ROWS

MOST_STATES = 6
Table = tuple[tuple[float, ...], ...]

# The example of Durbin, Eddy, Krogh and Mitchison, Biological Sequence Analysis (1998).
CASINO_TRANSITIONS = np.array([[0.95, 0.05], [0.1, 0.9]])
CASINO_DICE = np.array([[1 / 6] * 6, [0.1] * 5 + [0.5]])


@dataclass(frozen=True)
class Chain:
    """K states with Gaussian emissions: `transitions` is K × K. A row of `emissions` is d means, then d spreads."""

    transitions: Table
    emissions: Table

    @classmethod
    def usual(cls, k: int = 3, d: int = 1) -> "Chain":
        """States that last 20 steps on average, and overlap enough for their order to help."""
        transitions = np.where(np.eye(k, dtype=bool), 0.95, round(0.05 / (k - 1), 4))
        means = np.column_stack([2.5 * np.arange(k), 3.0 * (np.arange(k) % 2)])[:, :d]
        return cls(as_table(transitions), as_table(np.hstack([means, np.ones((k, d))])))

    def resized(self, k: int, d: int) -> "Chain":
        """The usual chain of that size, with whatever of this one still has a place. Other states need other moves."""
        usual, (old_k, old_d) = Chain.usual(k, d), self.shape
        emissions, shared = np.reshape(usual.emissions, (k, 2, d)), np.s_[: min(k, old_k), :, : min(d, old_d)]
        emissions[shared] = np.reshape(self.emissions, (old_k, 2, old_d))[shared]
        return Chain(self.transitions if k == old_k else usual.transitions, as_table(emissions.reshape(k, -1)))

    @property
    def shape(self) -> tuple[int, int]:
        """K and d."""
        return len(self.emissions), len(self.emissions[0]) // 2


def as_table(array: np.ndarray) -> Table:
    return tuple(map(tuple, array.tolist()))


def generated(chain: Chain, steps: int = 400, seed: int = 0) -> Series:
    """Each row of the transitions is scaled to add up to 1. Every state is as likely as the others to come first."""
    k, d = chain.shape
    transitions = checks.probabilities("transition probabilities", chain.transitions, (k, k))
    means, spreads = np.hsplit(checks.finite_array("means and spreads", chain.emissions, (k, 2 * d)), 2)
    if np.abs(means).max() > LARGEST_SCALE:
        raise InputError(f"The means must be within ±{LARGEST_SCALE:g}.")
    if spreads.min() < 1 / LARGEST_SCALE or spreads.max() > LARGEST_SCALE:
        raise InputError(f"The spreads must be positive, from {1 / LARGEST_SCALE:g} to {LARGEST_SCALE:g}.")
    random = checks.random_numbers(seed)
    states = _states(transitions, steps, random)
    frame = pd.DataFrame(random.normal(means[states], spreads[states]), columns=AXES[:d])
    shares = np.bincount(states, minlength=k) / steps
    truth = Truth(states, AXES[:d], shares, means, spreads[:, :, None] ** 2 * np.eye(d))
    huddled = frame.quantile(np.linspace(0.02, 0.3, k)).to_numpy()
    poor = NamedStart({"means": huddled, "transitions": np.full((k, k), 1 / k)}, AXES[:d])
    dataset = Dataset.from_frame("Generated chain", frame, k=k, groups=truth, offered_starts={"A poor start": poor})
    return Series(dataset, transitions=transitions)


def casino(steps: int = 1000, seed: int = 0) -> Series:
    """Rolls of a fair die, now and then swapped for one that shows a six half the time."""
    random = checks.random_numbers(seed)
    states = _states(CASINO_TRANSITIONS, steps, random)
    faces = 1 + (random.random(steps)[:, None] >= CASINO_DICE.cumsum(axis=1)[states, :-1]).sum(axis=1)
    rolls = pd.DataFrame({"roll": faces})
    seen = np.unique(faces)
    guess = {
        "transitions": np.array([[0.8, 0.2], [0.2, 0.8]]),
        "probabilities": {"roll": np.array([np.ones(len(seen)), np.where(seen == 6, 2.0, 1.0)])},
    }
    dataset = Dataset(
        "Dishonest casino",
        Contents(rolls, rolls.astype("category")),
        ("roll",),
        credit="After Durbin, Eddy, Krogh and Mitchison (1998).",
        groups=Truth(states),
        offered_starts={"A rough guess": NamedStart(guess, ("roll",))},
    )
    return Series(dataset, transitions=CASINO_TRANSITIONS, state_names=("fair", "loaded"))


def _states(transitions: np.ndarray, steps: int, random: np.random.Generator) -> np.ndarray:
    uniforms = random.random(checks.whole_number("The number of steps", steps, 2, MAX_GENERATED_ROWS)).tolist()
    k = len(transitions)
    first, *rows = np.vstack([np.full(k, 1 / k), transitions]).cumsum(axis=1)[:, :-1].tolist()
    states = accumulate(uniforms[1:], lambda state, u: bisect(rows[state], u), initial=bisect(first, uniforms[0]))
    return np.fromiter(states, np.int64)
