"""Seeded data for the engine's tests."""

from pathlib import Path

import numpy as np
import pandas as pd

import em_core as em

CODES = ["EII", "VII", "EEI", "VEI", "EVI", "VVI", "EEE", "VEE", "EVE", "VVE", "EEV", "VEV", "EVV", "VVV"]


def reference(name):
    return pd.read_csv(Path(__file__).parent / "data" / f"{name}.csv")


def groups(n=300, d=3, k=3, apart=3.0, seed=0):
    """Rows from k Gaussians of different shapes, and their labels."""
    random = np.random.default_rng(seed)
    labels = random.integers(k, size=n)
    factors = np.eye(d) + random.normal(0, 0.4 / np.sqrt(d), (k, d, d))
    means = random.normal(0, apart, (k, d))
    return means[labels] + np.einsum("nij,nj->ni", factors[labels], random.normal(size=(n, d))), labels


def with_gaps(rows, share=0.15, seed=0):
    hidden = np.random.default_rng(seed).random(rows.shape) < share
    return rows.mask(hidden) if isinstance(rows, pd.DataFrame) else np.where(hidden, np.nan, rows)


def mixed_table(n=300, seed=0):
    """Two measurements, a count, a category and a number of heads, all depending on one of two groups."""
    random = np.random.default_rng(seed)
    rows, labels = groups(n, 2, 2, 1.5, seed)
    colours = np.array(["red", "green", "blue"])[(random.random(n) * 2 + labels).astype(int)]
    counts, heads = random.poisson(2 + 4 * labels), random.binomial(5, 0.3 + 0.4 * labels)
    return pd.DataFrame({"a": rows[:, 0], "visits": counts, "b": rows[:, 1], "colour": colours, "heads": heads})


def conditional_table(n=300, seed=0):
    """Two groups, whose shares depend on age and region. In each, y is a line in x. A tenth of the groups are known."""
    random = np.random.default_rng(seed)
    age, region, x = random.normal(40, 10, n), random.choice(["east", "north", "west"], n), random.uniform(0, 10, n)
    second = random.random(n) < 1 / (1 + np.exp(0.5 - 0.1 * (age - 40) - (region == "west")))
    y = np.where(second, 9 - 0.8 * x, 1 + x) + random.normal(0, 0.8, n)
    known = pd.Series(np.where(second, "b", "a")).where(random.random(n) < 0.1)
    columns = {"x": x, "y": y, "a": random.normal(2.5 * second), "age": age, "region": region, "known": known}
    return pd.DataFrame(columns), second.astype(int)


FURTHER_FAMILIES = {
    "claims": "negative_binomial",
    "returns": "zero_inflated_poisson",
    "wait": "gamma",
    "bearing": "von_mises",
    "hour": em.VonMises(24),
    "stars": "ordinal",
    "spend": em.BoxCox(0.25, shift=1),
}


def further_table(n=300, seed=0):
    """A column for each of `FURTHER_FAMILIES`, all depending on one of two groups."""
    random = np.random.default_rng(seed)
    second = random.random(n) < 0.4
    columns = [
        random.negative_binomial(3, np.where(second, 0.1, 0.6)),
        random.poisson(3 + 8 * second) * (random.random(n) > 0.3),
        random.gamma(4 + 16 * second, 0.5),
        random.vonmises(np.where(second, 3.0, 0.5), 4),
        (23.5 + 10 * second + random.normal(0, 2, n)) % 24,
        np.clip(np.round(2.3 + 1.7 * second + random.normal(0, 0.9, n)), 1, 5).astype(int),
        random.lognormal(2 + 2 * second, 0.6),
    ]
    return pd.DataFrame(dict(zip(FURTHER_FAMILIES, columns, strict=True)))
