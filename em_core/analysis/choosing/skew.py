"""The columns that are skewed within the groups. Between groups, skew is no fault."""

import numpy as np

from em_core.data.sampling import spread_rows
from em_core.engine.few_values import few_valued_columns
from em_core.findings import Finding
from em_core.kernels.layout import Floats
from em_core.models.estimation import Estimation

MOST_ROWS = 5000
SKEWED = 0.16  # as a log-normal with σ = 0.25 is
CHANCE_SKEW = 3.0  # over √n: about three standard errors
LOG_LEAVES = 0.7  # of the skew, at most, or the logarithm is not worth offering
QUANTILES = np.array([0.1, 0.5, 0.9])


def skew_findings(problem: Estimation, memberships: Floats) -> list[Finding]:
    """Most skewed first. `memberships` (n, groups) are weighted, and in stored order."""
    rows, ratings, found = spread_rows(len(memberships), MOST_ROWS), few_valued_columns(problem), []
    sizes = memberships.sum(axis=0) + 1e-300
    least = max(SKEWED, CHANCE_SKEW / min(sizes.sum(), MOST_ROWS) ** 0.5)
    for j, (name, fact) in enumerate(zip(problem.schema.gaussian, problem.gaussian_facts, strict=True)):
        values = problem.observations.stored(name)[rows]
        if j in ratings or not (seen := ~np.isnan(values)).any():
            continue
        quantiles = _quantiles(values[seen].astype(float), memberships[rows][seen])
        if abs(skew := _skew(quantiles, sizes)) < least:
            continue
        message = f"Column “{name}” is skewed, with a long tail of {'high' if skew > 0 else 'low'} values"
        if fact.low > 0 and abs(_skew(np.log(quantiles), sizes)) < LOG_LEAVES * skew:
            finding = Finding("skewed_try_log", f"{message}. Its logarithm would suit a Gaussian better.", name)
        else:
            finding = Finding("skewed", f"{message}, which one Gaussian cannot follow.", name)
        found.append((abs(skew), finding))
    return [finding for _, finding in sorted(found, key=lambda pair: -pair[0])]


def _quantiles(values: Floats, memberships: Floats) -> Floats:
    """(3, groups). They are Parzen's (2004) mid-quantiles, which rounding does not make jump."""
    distinct, places = np.unique(values, return_inverse=True)
    counts = [np.bincount(places, weights + 1e-300) for weights in memberships.T]
    return np.array([np.interp(QUANTILES * each.sum(), each.cumsum() - each / 2, distinct) for each in counts]).T


def _skew(quantiles: Floats, sizes: Floats) -> float:
    """Kelley's, from −1 to 1: how much farther the upper tail reaches from the median than the lower."""
    low, median, high = quantiles
    return float(np.average((high + low - 2 * median) / (high - low + 1e-300), weights=sizes))
