"""Which columns show the segments best."""

from itertools import combinations

import numpy as np

from em_core.segments.segmentation import Segmentation

MOST_CANDIDATES = 12


def discriminating_columns(segmentation: Segmentation, count: int) -> list[str]:
    """The Gaussian columns where segments overlap least, in the table's order: the best pair, then one by one."""
    params, names = segmentation.params, segmentation.gaussian_columns
    if len(names) <= count:
        return list(names)
    first, second = np.triu_indices(segmentation.model.k, 1)
    parted = (segmentation.membership[first] != segmentation.membership[second]) | (len(segmentation.groups) == 1)
    first, second = first[parted], second[parted]

    def overlap(columns: tuple[int, ...]) -> float:
        """The log of Σ √(wᵢ wⱼ) exp(−Δ²ᵢⱼ / 8), for the Mahalanobis distances Δ between components."""
        means, covariances = params.means[:, columns], params.covariances[:, columns][:, :, columns]
        steps = (means[first] - means[second])[..., None]
        squares = (steps * np.linalg.solve((covariances[first] + covariances[second]) / 2, steps)).sum(axis=(1, 2))
        return np.logaddexp.reduce(np.log(params.weights[first] * params.weights[second] + 1e-300) / 2 - squares / 8)

    candidates = sorted(range(len(names)), key=lambda column: overlap((column,)))[:MOST_CANDIDATES]
    chosen = min(combinations(candidates, min(count, 2)), key=overlap)
    while len(chosen) < count:
        chosen = min(((*chosen, column) for column in candidates if column not in chosen), key=overlap)
    return [names[column] for column in sorted(chosen)]
