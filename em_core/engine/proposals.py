"""Labellings to start a search from: varied ones drawn afresh, and ones that rearrange a good fit."""

import numpy as np

from em_core.caching import cached_property
from em_core.engine.starts import Starter, whitened
from em_core.kernels.layout import Flags, Floats, Ints

KINDS_OF_MOVE = 4
ALONG_WIDEST, AROUND_MISFIT, BETWEEN_HUMPS, AT_RANDOM = range(KINDS_OF_MOVE)


def varied_labels(starter: Starter, count: int) -> Ints:
    """(count, n). Variety matters more than number: each kind finds optima that the others miss."""
    kinds = np.bincount(np.array([0, 2, 1, 3, 4, 2, 3, 4, 1, 2, 3, 4])[np.arange(count) % 12], minlength=5)
    plain = starter.standardised
    makers = [
        lambda count: starter.cluster(plain, starter.best_spread_rows(count), rounds=4),
        lambda count: starter.cluster(plain, starter.spread_rows(count, plain)),
        lambda count: starter.cluster(starter.whitened, starter.random_rows(count)),
        lambda count: starter.cluster(plain, starter.random_rows(count)),
        lambda count: starter.random.integers(starter.k, size=(count, starter.n)),
    ]
    return np.concatenate([make(count) for make, count in zip(makers, kinds, strict=True) if count])


class Partition:
    """The rows as one fit divides them."""

    def __init__(self, starter: Starter, vector: Floats, statistics: Floats) -> None:
        problem, self._starter = starter.problem, starter
        self._scores = problem.scores(vector)[:, : starter.k]
        self._scores += np.log(problem.counts(statistics)[: starter.k] + 1e-300)
        self.labels = self._scores.argmax(axis=1)
        self._fits = np.take_along_axis(self._scores, self.labels[:, None], axis=1)[:, 0]

    @cached_property
    def _flattest(self) -> tuple[Ints, Flags]:
        """The rows of the component that most surely has two humps, and which of them lie on one side.

        Two humps have a low kurtosis along the line between them, whatever the units (Peña, Prieto and Viladomat 2010).
        """
        starter, splits = self._starter, []
        for label in np.unique(self.labels):
            members = np.flatnonzero(self.labels == label)
            rows, shares = starter.standardised[:, members], starter.weights[members] / starter.weights[members].sum()
            rows = whitened(rows - rows @ shares[:, None], shares)
            axis = np.linalg.eigh(rows * (shares * (rows**2).sum(axis=0)) @ rows.T)[1][:, 0]
            along = axis @ rows
            splits.append(((along**4 @ shares - 3) * np.sqrt(len(members)), members, along > 0))
        return min(splits, key=lambda split: split[0])[1:]

    def grown(self, count: int) -> Ints:
        """(count, n): labellings with one more component, labelled k."""
        return np.array([self._with_another(self.labels.copy(), self._starter.k, move) for move in range(count)])

    def rearranged(self, count: int) -> Ints:
        """(count, n): a component that is little missed gives up its rows, and begins again somewhere else."""
        starter, others = self._starter, self._scores.copy()
        np.put_along_axis(others, self.labels[:, None], -np.inf, axis=1)
        losses = np.bincount(self.labels, (self._fits - others.max(axis=1)) * starter.weights, starter.k)
        ranks = (starter.random.geometric(max(0.3, 1 / starter.k), count) - 1) % starter.k
        ranks[:KINDS_OF_MOVE] = 0  # the likeliest moves are not left to chance
        spared = np.argsort(losses)[ranks]
        second = others.argmax(axis=1)
        moves = enumerate(spared)
        return np.array([self._with_another(np.where(self.labels == k, second, self.labels), k, at) for at, k in moves])

    def _with_another(self, labels: Ints, label: int, move: int) -> Ints:
        """Give `label` to one side of a component or, one time in four, to the rows around one that fits badly."""
        starter, random = self._starter, self._starter.random
        kind, first_of_kind = move % KINDS_OF_MOVE, move < KINDS_OF_MOVE
        coordinates, weights = starter.standardised, starter.weights
        if move == BETWEEN_HUMPS:
            members, side = self._flattest
            labels[members[side]] = label
            return labels
        if kind == AROUND_MISFIT:
            rank = 0 if first_of_kind else int(random.random() ** 3 * starter.n / 10)
            distances = ((coordinates - coordinates[:, np.argpartition(self._fits, rank)[rank], None]) ** 2).sum(axis=0)
            size = min(2 * len(coordinates) + 2, starter.n // (starter.k + 1))
            labels[np.argpartition(distances, size)[:size]] = label
            return labels
        # Wide components are the likeliest to hold two groups, but each has its chance.
        sizes = np.bincount(labels, weights, starter.k)
        sums = np.array([np.bincount(labels, weights * column, starter.k) for column in coordinates])
        squares = np.bincount(labels, weights * (coordinates**2).sum(axis=0), starter.k)
        widths = sizes if kind == AT_RANDOM else np.maximum(squares - (sums**2).sum(axis=0) / (sizes + 1e-300), 0)
        by_chance = kind == AT_RANDOM or not first_of_kind
        chosen = (widths / random.exponential(size=starter.k) if by_chance else widths).argmax()
        members = np.flatnonzero(labels == chosen)
        deviations = coordinates[:, members] - sums[:, chosen, None] / (sizes[chosen] + 1e-300)
        side = random.normal(size=len(coordinates)) @ deviations > 0
        for _ in range(0 if kind == AT_RANDOM else 3):
            side = (deviations @ (side * weights[members])) @ deviations > 0
        labels[members[side]] = label
        return labels
