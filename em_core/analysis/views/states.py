"""What a fitted chain says about its states, and two ways to read a path from it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from em_core.analysis.views.matching import match_groups
from em_core.models.fitted import Fitted

RULED_OUT_BELOW = 1e-9
SQUARINGS = 50


def expected_stays(transitions: np.ndarray) -> np.ndarray:
    """The mean number of steps in a visit to each state, 1 / (1 − aᵢᵢ). It is infinite for one that is never left."""
    leaving = np.where(np.eye(len(transitions), dtype=bool), 0, transitions).sum(axis=1)
    return np.divide(1, leaving, out=np.full(len(leaving), np.inf), where=leaving >= RULED_OUT_BELOW)


def long_run_shares(transitions: np.ndarray, initial: np.ndarray) -> np.ndarray:
    """The share of an endless sequence spent in each state. `initial` matters only if some states cannot be reached.

    A chain that waits half the time has the same shares and no cycles, so its powers converge.
    """
    power = (np.where(transitions < RULED_OUT_BELOW, 0, transitions) + np.eye(len(transitions))) / 2
    for _ in range(SQUARINGS):
        power = power @ power
        power /= power.sum(axis=1, keepdims=True)
    return initial @ power


@dataclass(frozen=True, eq=False)
class Paths:
    """`viterbi` is the likeliest path as a whole, and `stepwise` the likeliest state at each step. Both are (n,).

    `continues`, (n − 1,), flags the steps that have a next one in their sequence. `matches` gives each true state's
    fitted one, or −1, and `truth` is the true path in those terms.
    """

    posteriors: np.ndarray
    viterbi: np.ndarray
    stepwise: np.ndarray
    continues: np.ndarray
    matches: np.ndarray | None
    truth: np.ndarray | None

    @classmethod
    def of(cls, fitted: Fitted, data: Any, sequences: np.ndarray | None, labels: np.ndarray | None) -> "Paths":
        """The rows of `data` are in the order of their steps. `labels` are their true states, if known."""
        posteriors = fitted.predict_proba(data, sequences)
        continues = np.ones(len(posteriors) - 1, bool) if sequences is None else sequences[1:] == sequences[:-1]
        matches = None if labels is None else match_groups(labels, posteriors)
        truth = None if matches is None else matches[labels]
        return cls(posteriors, fitted.predict(data, sequences), posteriors.argmax(axis=1), continues, matches, truth)

    def accuracy(self, path: np.ndarray) -> float:
        """The share of steps at which a path is in the true state."""
        return float(np.mean(path == self.truth))

    def switches(self, path: np.ndarray) -> int:
        return int(((path[1:] != path[:-1]) & self.continues).sum())

    def forbidden_moves(self, path: np.ndarray, transitions: np.ndarray) -> int:
        """How often a path makes a move that the chain rules out."""
        return int(((transitions[path[:-1], path[1:]] < RULED_OUT_BELOW) & self.continues).sum())
