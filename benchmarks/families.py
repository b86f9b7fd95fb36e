"""An iteration of each further family, beside the Gaussian's or the Poisson's on the same shape."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

import em_core as em
from benchmarks.measure import compare, groups, seconds_an_iteration

K, COLUMNS = 4, 4
MOST_TIMES_AS_LONG = 3


def columns(n: int) -> dict[str, np.ndarray]:
    """Overlapping groups that suit each family."""
    random, scores = np.random.default_rng(0), groups(n, COLUMNS, K)
    counts = random.poisson(np.exp(1 + scores / 2))
    return {
        "gaussian": scores,
        "gamma": np.exp(scores / 2),
        "von_mises": scores,
        "poisson": counts,
        "negative_binomial": counts,
        "zero_inflated_poisson": counts * (random.random(counts.shape) < 0.7),
        "ordinal": np.clip(scores.round(), -2, 2) + 3,
    }


def an_iteration(family: str, values: np.ndarray, **settings: Any) -> float:
    table = pd.DataFrame(values).add_prefix("x")
    model = em.Mixture(K, families=dict.fromkeys(table, family), **settings)
    start = em.run(model, table, max_iter=0).params
    return seconds_an_iteration(partial(em.run, model, table, start, 0, 0), 40)


def main() -> None:
    print(f"An iteration of a further family, {COLUMNS} columns and K = {K}")
    for n in 1_000, 100_000:
        data = columns(n)
        times = {family: an_iteration(family, values) for family, values in data.items()}
        times["student"] = an_iteration("gaussian", data["gaussian"], tails="student")
        for basis, further in [
            ("gaussian", ["student", "gamma", "von_mises"]),
            ("poisson", ["negative_binomial", "zero_inflated_poisson", "ordinal"]),
        ]:
            for family in further:
                compare(f"{n:,} rows, {family} against {basis}", times[family], times[basis], 1 / MOST_TIMES_AS_LONG)


if __name__ == "__main__":
    main()
