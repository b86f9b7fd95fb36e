"""Reading a CSV file, beside `pandas.read_csv`. The aim is half of pandas' speed, a ratio of 0.5."""

import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import em_core as em
from benchmarks.measure import seconds
from em_core.data.own import own_dataset
from em_core.data.reading.reader import read_file

TURNS = 5


def tables(rows: int) -> dict[str, tuple[pd.DataFrame, dict[str, Any]]]:
    """Each table, with the options that pandas needs to write it and to read it back."""
    random = np.random.default_rng(0)
    numbers = pd.DataFrame(random.normal(10, 5, (rows, 10))).add_prefix("x")
    mixed = numbers.round(2).assign(
        x0=np.arange(rows),
        x1=random.choice(["north", "south", "east", "west"], rows),
        x2=random.poisson(3, rows),
        x3=pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(0, 2000, rows), "D"),
    )
    return {
        "17 digits": (numbers, {}),
        "4 decimals": (numbers.round(4), {}),
        "whole numbers": ((100 * numbers).astype(int), {}),
        "a tenth missing": (numbers.round(4).mask(random.random(numbers.shape) < 0.1), {}),
        "always 3 decimals": (numbers.abs().add(1).map("{:.3f}".format), {}),
        "ids, text and dates": (mixed, {}),
        "decimal commas": (numbers.round(4), {"sep": ";", "decimal": ","}),
    }


def as_the_app_does(content: bytes) -> object:
    dataset = own_dataset("upload", read_file(content).contents)
    return dataset.digest, dataset.data


def main(rows: int = 1_000_000) -> None:
    print(f"Reading {rows:,} × 10 from CSV: pandas' median time over ours")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        for name, (table, options) in tables(rows).items():
            table.to_csv(path, index=False, **options)
            ways = (
                partial(pd.read_csv, path, **options),
                partial(em.read_table, path),
                partial(as_the_app_does, path.read_bytes()),
            )
            # In turns, because the sides are close and the machine's speed drifts.
            pandas, ours, upload = np.median([[seconds(way, 1) for way in ways] for _ in range(TURNS)], axis=0)
            print(f"  {name:22}read_table {pandas / ours:5.2f}×   upload {pandas / upload:5.2f}×   ({pandas:.2f} s)")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
