"""Made-up customer tables, as untidy as real ones, with planted segments or with none."""

import numpy as np
import pandas as pd
from scipy import stats


def customers(seed: int, planted: bool = True, rows: int | None = None) -> tuple[pd.DataFrame, np.ndarray]:
    """A table and each row's segment, of which there are 2 to 5, or 1.

    Spend is skewed, counts are heavy with zeros, and there are a rating, a region, gaps, an id and three unrelated
    columns. In two tables of three, the columns are also correlated within a segment.
    """
    random = np.random.default_rng([seed, planted])
    n = rows or int(random.choice([300, 600, 1200, 3000]))
    k = int(random.integers(2, 6)) if planted else 1
    labels = random.choice(k, n, p=random.dirichlet(np.full(k, 8.0)))
    correlation, common = random.choice([0, 0.3, 0.5]), random.normal(size=n)

    def noise() -> np.ndarray:
        return correlation**0.5 * common + (1 - correlation) ** 0.5 * random.normal(size=n)

    def level() -> np.ndarray:
        return random.permutation(k)[labels]

    spread = random.uniform(0.3, 0.45) if planted else random.uniform(0.4, 1.2)
    ever_returns = random.random(n) < random.uniform(0.2, 0.6, k)[labels]
    regions = random.dirichlet(np.full(4, 5.0), k).cumsum(axis=1)[labels, :3]
    table = pd.DataFrame(
        {
            "customer_id": np.arange(n) + 1000,
            "spend": np.exp(3 + level() * random.uniform(1.1, 1.6) + spread * noise()).round(2),
            "basket": np.exp(2 + level() * random.uniform(0.5, 1.0) + 0.3 * noise()).round(1),
            "orders": stats.nbinom.ppf(stats.norm.cdf(noise()), 4, 4 / (4 + 2 * 2.0 ** level())).astype(int),
            "returns": (stats.poisson.ppf(stats.norm.cdf(noise()), 1.0 + level()) * ever_returns).astype(int),
            "rating": np.clip(np.round(random.uniform(2, 4.5, k)[labels] + 0.9 * noise()), 1, 5),
            "region": np.array(list("NESW"))[(random.random((n, 1)) > regions).sum(axis=1)],
            "age": random.integers(18, 80, n),
            "score": random.standard_t(4, n).round(2),
            "store": random.choice([f"s{at}" for at in range(random.choice([5, 20, 50]))], n),
        }
    )
    if random.random() < 0.5:
        table["discount"] = (np.exp(2 + 0.6 * noise()) * (random.random(n) < 0.5)).round(2)
    gaps = random.choice([0, 0.03, 0.08])
    for name in "spend", "rating", "age", "region":
        table[name] = table[name].mask(random.random(n) < gaps)
    return table, labels
