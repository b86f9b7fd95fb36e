"""How often `find_segments` is right on made-up business tables, and its time beside scikit-learn's plain grid.

python -m benchmarks.finding [--tables 100] [--first-seed 1000] [--folder tables/]

A folder holds CSV files of real tables, whose `truth` column is not shown to either side. `make bench TABLES=…`
names it too.
"""

import argparse
import os
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

import em_core as em
from benchmarks.business import customers
from benchmarks.measure import at_best_threads, compare, groups, peak_bytes, seconds
from benchmarks.verdicts import peer_k

SHAPES = (1000, 60, 0.0, 0.5), (1000, 200, 0.0, 0.5), (64, 200, 0.0, 0.5), (1000, 30, 0.1, 0.25), (50_000, 8, 0.0, 2.0)
"""Rows, columns, the share of gaps, and how many times as fast as the grid we mean to be."""
PLANTED = 0.8  # an adjusted Rand index; the rows that lie between segments keep it under 1


def accuracy(seeds: range) -> None:
    right = one = 0
    for seed in seeds:
        table, labels = customers(seed)
        found = em.find_segments(table)
        agreement = adjusted_rand_score(labels, found.score(table).labels)
        right += len(found.names) == labels.max() + 1 and agreement >= PLANTED
        one += len(em.find_segments(customers(seed, planted=False)[0]).names) == 1
    print(f"Of {len(seeds)} business tables, {right} get their planted segments; of as many with none, {one} get one")


def peers_seconds(table: pd.DataFrame) -> float:
    """On standardised columns, with categories as dummies and gaps at the mean."""
    numbers = pd.get_dummies(table, dtype=float).select_dtypes("number")
    rows = ((numbers - numbers.mean()) / numbers.std()).fillna(0).to_numpy()
    return at_best_threads(lambda: seconds(partial(peer_k, rows)))


def speed(folder: Path | None) -> None:
    print("find_segments against scikit-learn's grid of K = 1 to 9 and four covariance types")
    for rows, columns, gaps, target in SHAPES:
        table = pd.DataFrame(groups(rows, columns, 4, apart=5))
        table = table.mask(np.random.default_rng(0).random(table.shape) < gaps)
        ours = partial(em.find_segments, table)
        title = f"{rows:,} × {columns}, {gaps:.0%} gaps ({peak_bytes(ours) / 2**20:.0f} MB)"
        compare(title, seconds(ours), peers_seconds(table), target)
    if tables := [em.read_table(path).drop(columns="truth") for path in folder.glob("*.csv")] if folder else []:
        total = sum(seconds(partial(em.find_segments, table)) for table in tables)
        compare(f"{len(tables)} real tables together", total, sum(map(peers_seconds, tables)), 0.5)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=100)
    parser.add_argument("--first-seed", type=int, default=1000)  # the rules were set on lower seeds
    parser.add_argument("--folder", type=Path, default=os.environ.get("TABLES"))
    options = parser.parse_known_args()[0]
    accuracy(range(options.first_seed, options.first_seed + options.tables))
    speed(options.folder)


if __name__ == "__main__":
    main()
