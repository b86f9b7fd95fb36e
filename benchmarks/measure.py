"""Timing, peak memory and made-up data, for the benchmarks of `em_core`."""

import tracemalloc
import warnings
from collections.abc import Callable
from time import perf_counter

import numpy as np
from threadpoolctl import threadpool_limits

from em_core.threads import CORES


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The best of a few runs; of just one if it is slow."""
    times: list[float] = []
    while len(times) < repeats and sum(times) < 5:
        began = perf_counter()
        work()
        times.append(perf_counter() - began)
    return min(times)


def at_best_threads(measure: Callable[[], float]) -> float:
    """A peer's time on one thread or on all, whichever is less."""
    times = []
    for threads in {1, CORES}:
        with threadpool_limits(threads), warnings.catch_warnings(action="ignore"):
            times.append(measure())
    return min(times)


def seconds_an_iteration(run: Callable[[int], object], iterations: int) -> float:
    """The extra time that each further iteration takes, so that neither side's set-up counts."""
    return (seconds(lambda: run(1 + iterations)) - seconds(lambda: run(1))) / iterations


def peak_bytes(work: Callable[[], object]) -> int:
    """Of what Python, NumPy and numba allocate during the work."""
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def groups(n: int, d: int, k: int, apart: float = 3.0, seed: int = 0) -> np.ndarray:
    """Rows from k correlated Gaussians, whose means are typically `apart` standard deviations from each other."""
    random = np.random.default_rng(seed)
    labels, rows = random.integers(k, size=n), random.standard_normal((n, d))
    for label in range(k):
        factor = np.eye(d) + random.normal(0, 0.3 / np.sqrt(d), (d, d))
        rows[labels == label] = rows[labels == label] @ factor + random.normal(0, apart / np.sqrt(2 * d), d)
    return rows


def compare(work: str, ours: float, peers: float, target: float | None = None) -> None:
    """Print how many times faster we are."""
    wanted = "" if target is None else f"  target {target:.3g}×: {'met' if peers / ours >= target else 'NOT MET'}"
    print(
        f"  {work:<52}{1e3 * ours:>10.3f} ms against {1e3 * peers:>10.3f} ms {peers / ours:>7.1f}×{wanted}", flush=True
    )
