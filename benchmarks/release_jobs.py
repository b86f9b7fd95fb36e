"""Jobs that any release can do. Prints their seconds as JSON, for `release.py`."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from timeit import repeat

import numpy as np
import pandas as pd

import em_core as em
from benchmarks.browser import on_a_table
from benchmarks.driver import chromium, serve
from benchmarks.measure import groups

random = np.random.default_rng(0)


def overlapping(n: int, d: int, k: int) -> np.ndarray:
    return random.normal(size=(n, d)) + random.normal(0, 3 / np.sqrt(d), (k, d))[random.integers(k, size=n)]


def iterating(model: em.Mixture | em.HiddenMarkov, data: object, iterations: int) -> Callable[[], object]:
    start = em.run(model, data, "random_points", max_iter=0).params
    return partial(em.run, model, data, start, 0, 0, iterations)


def jobs() -> dict[str, Callable[[], object]]:
    counts = pd.DataFrame({"count": random.poisson(random.choice([2, 3, 5], 20_000))})
    answers = pd.DataFrame(random.choice(list("abc"), (5_000, 8)), columns=list("12345678"))
    return {
        "iterations, 2,000 × 2, K = 3": iterating(em.Mixture(3), overlapping(2_000, 2, 3), 300),
        "iterations, 200,000 × 2, K = 5": iterating(em.Mixture(5), overlapping(200_000, 2, 5), 50),
        "iterations, 100,000 × 10, K = 8": iterating(em.Mixture(8), overlapping(100_000, 10, 8), 20),
        "iterations, 20,000 × 50, K = 10": iterating(em.Mixture(10), overlapping(20_000, 50, 10), 8),
        "iterations, 20,000 counts, K = 3": iterating(em.Mixture(3, families={"count": "poisson"}), counts, 200),
        "iterations, 5,000 × 8 categories, K = 3": iterating(em.Mixture(3), answers, 200),
        "Baum-Welch, 300,000 steps, 4 states": iterating(em.HiddenMarkov(4), overlapping(300_000, 1, 4), 10),
        "Baum-Welch, 1,000 steps, 3 states": iterating(em.HiddenMarkov(3), overlapping(1_000, 1, 3), 100),
        "fit, 300 × 2, K = 3": partial(em.fit, em.Mixture(3), overlapping(300, 2, 3)),
        "fit, 1,000 × 8, K = 5": partial(em.fit, em.Mixture(5), overlapping(1_000, 8, 5)),
        "fit, 200,000 × 5, K = 6": partial(em.fit, em.Mixture(6), overlapping(200_000, 5, 6)),
    }


def starts_answer() -> float:
    """In the browser, by the release's own driver."""
    with TemporaryDirectory() as folder, serve(Path(folder, "log.txt")) as address, chromium() as browser:
        table = Path(folder, "table.csv")
        pd.DataFrame(groups(10_000, 4, 3, apart=6).round(5)).add_prefix("x").to_csv(table, index=False)
        return on_a_table(browser, address, table, "Starts", 2)[1] / 1000


if __name__ == "__main__":
    first = repeat(partial(em.run, em.Mixture(2), overlapping(300, 2, 2)), repeat=1, number=1)[0]
    seconds = {name: min(repeat(job, repeat=4, number=1)) for name, job in jobs().items()}
    seconds["Starts' answer to a new K, 10,000 × 4"] = starts_answer()
    print(json.dumps({"the first run, with nothing compiled": first} | seconds))
