"""Each part of the engine at a usual size and at ten times that. Time and memory should grow tenfold at most."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

import em_core as em
from benchmarks.chains import series
from benchmarks.measure import groups, peak_bytes, seconds, seconds_an_iteration
from em_core.families.structures import structures_for
from em_core.lessons.bound import Landscape, along_step
from em_core.lessons.worked import worked_step

USUAL_ROWS = 20_000


def with_gaps(rows: np.ndarray) -> np.ndarray:
    return np.where(np.random.default_rng(0).random(rows.shape) < 0.1, np.nan, rows)


def steps(model: Any, data: Any, iterations: int = 20, **options: Any) -> em.Result:
    return em.run(model, data, "kmeans++", 0, 0, iterations, **options)


def jobs(n: int) -> dict[str, Callable[[], object]]:
    rows, signal = groups(n, 6, 4, 5, seed=3), series(n, 3)
    counts = np.abs(rows * 2).astype(int).clip(max=9)
    families: dict[str, Any] = {"categorical": "categorical", "Poisson": "poisson", "binomial": em.Binomial(9)}
    mixture, chain = steps(em.Mixture(4), rows), steps(em.HiddenMarkov(3), signal)
    return {
        **{f"20 iterations, {s.code}": partial(steps, em.Mixture(4, s.code), rows) for s in structures_for(6)},
        **{
            f"20 iterations, {name}": partial(steps, em.Mixture(4, families=dict.fromkeys(range(6), family)), counts)
            for name, family in families.items()
        },
        "20 iterations, gaps": partial(steps, em.Mixture(4), with_gaps(rows)),
        "20 iterations, weights": partial(steps, em.Mixture(4), rows, weights=1 + counts[:, 0]),
        "20 iterations, noise": partial(steps, em.Mixture(4, noise=True), rows),
        "20 iterations, MAP": partial(steps, em.Mixture(4, prior=em.Prior()), rows),
        "20 iterations, hidden Markov": partial(steps, em.HiddenMarkov(3), signal),
        "fit": partial(em.fit, em.Mixture(4), rows),
        "fit, gaps": partial(em.fit, em.Mixture(4), with_gaps(rows)),
        "fit, hidden Markov": partial(em.fit, em.HiddenMarkov(3), signal),
        "select": partial(em.select, rows),
        "select, hidden Markov, 1 to 5 states": partial(em.select, signal, em.HiddenMarkov, range(1, 6)),
        "predict_proba": partial(mixture.predict_proba, rows),
        "impute": partial(mixture.impute, with_gaps(rows)),
        "sample": partial(mixture.sample, n),
        "a worked step": partial(worked_step, mixture, pd.DataFrame(rows, columns=mixture.columns), 1, 0, 10),
        "L and B along a step": lambda: along_step(Landscape(mixture, rows), mixture, 1, np.linspace(0, 2, 44)),
        "Viterbi": partial(chain.predict, signal),
    }


def main() -> None:
    print(f"The engine at {USUAL_ROWS:,} rows and at ten times that")
    usual, large = jobs(USUAL_ROWS), jobs(10 * USUAL_ROWS)
    for name in usual:
        times = [seconds(job[name], 2) for job in (usual, large)]
        peaks = [peak_bytes(job[name]) / 2**20 for job in (usual, large)]
        print(
            f"  {name:<40}{1e3 * times[0]:>9.1f} → {1e3 * times[1]:>9.1f} ms ({times[1] / times[0]:4.1f}×)"
            f"{peaks[0]:>8.1f} → {peaks[1]:>6.1f} MB ({peaks[1] / peaks[0]:4.1f}×)",
            flush=True,
        )
    rows = groups(100_000, 10, 8)
    complete, gappy = (
        seconds_an_iteration(partial(steps, em.Mixture(8), data), 20) for data in (rows, with_gaps(rows))
    )
    print(
        f"  A tenth of the cells missing at 100,000 × 10 costs {gappy / complete:.2f}× a complete iteration (target 4×)"
    )


if __name__ == "__main__":
    main()
