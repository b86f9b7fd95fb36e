"""An iteration of variational Bayes, beside scikit-learn's `BayesianGaussianMixture`."""

from functools import partial

import numpy as np
from sklearn.mixture import BayesianGaussianMixture

import em_core as em
from benchmarks.measure import at_best_threads, compare, groups, seconds_an_iteration

SHAPES = [(300, 2, 200), (2_000, 2, 100), (200_000, 2, 6), (100_000, 10, 5), (20_000, 50, 4)]
K = 10


def ours(rows: np.ndarray, iterations: int) -> None:
    result = em.run(em.Mixture(K, prior=em.Variational()), rows, "random_points", 0, 0, iterations)
    if result.n_iter < iterations:
        raise RuntimeError(f"The run stopped early, as {result.stop_reason}.")


def peers(rows: np.ndarray, iterations: int) -> None:
    BayesianGaussianMixture(
        n_components=K,
        weight_concentration_prior_type="dirichlet_distribution",
        weight_concentration_prior=em.Variational.concentration,
        tol=0,
        reg_covar=0,
        max_iter=iterations,
        init_params="random_from_data",
        random_state=0,
    ).fit(rows)


def time_shape(n: int, d: int, iterations: int) -> None:
    rows = groups(n, d, 4)
    their_time = at_best_threads(partial(seconds_an_iteration, partial(peers, rows), iterations))
    compare(f"{n:,} × {d}, K = {K}", seconds_an_iteration(partial(ours, rows), 5 * iterations), their_time, 5)


def main() -> None:
    print("An iteration of variational Bayes, beside scikit-learn")
    for shape in SHAPES:
        time_shape(*shape)


if __name__ == "__main__":
    main()
