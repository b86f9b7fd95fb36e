"""Which columns have anything to do with the others. One that has not, and has no gap of its own, only adds noise."""

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from em_core.kernels.layout import Flags, Floats
from em_core.limits import MAX_COLUMNS
from em_core.progress import pulse
from em_core.segments.coordinates import principal_axes

FALSE_ALARMS = 0.01  # the chance that a column is taken for related when it is not
FEWEST_IN_A_LEVEL = 5
MANY, PAST_THE_EDGE = 40, 1.1
LENIENT = 0.1  # among many, an unrelated column does less harm than the loss of a related one
_AT_ONCE = 500


def related_columns(sample: pd.DataFrame, nominal: set[str]) -> set[str]:
    """By Lancaster's (1958) partition of χ² for each pair, whole and its first term, with Bonferroni's correction."""
    if (count := sample.shape[1]) < 2:
        return set()
    degree = 3 if count <= MAX_COLUMNS else 1
    bases = [_basis(column, name in nominal, degree) for name, column in sample.items()]
    sizes = np.array([basis.shape[1] for basis in bases])
    firsts, scores = np.cumsum(sizes) - sizes, np.hstack(bases, dtype=np.float32)
    seen = sample.notna().to_numpy(np.float32)
    least = np.ones(count)
    for begin in range(0, count, _AT_ONCE):
        pulse()
        part = slice(begin, begin + _AT_ONCE)
        offsets = firsts[part] - firsts[begin]
        squares = (scores[:, firsts[begin] : firsts[part][-1] + sizes[part][-1]].T @ scores) ** 2
        rows = np.maximum(seen[:, part].T @ seen, 1)
        trend = squares[offsets][:, firsts] / rows
        np.fill_diagonal(trend[:, begin:], 0)
        least[part] = chdtrc(1, trend.max(axis=1))
        if degree > 1:
            whole = np.add.reduceat(np.add.reduceat(squares, offsets), firsts, axis=1) / rows
            np.fill_diagonal(whole[:, begin:], 0)
            least[part] = np.minimum(least[part], chdtrc(np.outer(sizes[part], sizes), whole).min(axis=1))
    related = least * 2 * (count - 1) < FALSE_ALARMS
    return set(sample.columns[related | (count > MANY and _follow_a_component(scores[:, firsts].astype(float)))])


def _follow_a_component(scores: Floats) -> Flags:
    """Among many columns, relations too weak to show in any pair add up to principal components.

    Chance makes none with a variance beyond Marchenko and Pastur's (1967) edge.
    """
    n, count = scores.shape
    variances, axes = principal_axes(scores)
    real = variances > PAST_THE_EDGE * (1 + (count / n) ** 0.5) ** 2
    return real.any() & (chdtrc(real.sum(), n * axes[:, real] ** 2 @ variances[real]) < LENIENT)


def _basis(column: pd.Series, nominal: bool, degree: int) -> Floats:
    """(n, terms): uncorrelated scores of variance 1, and 0 in gaps. They are contrasts, or polynomials in the ranks."""
    seen = column.notna().to_numpy()
    if nominal:
        codes = pd.factorize(column[seen])[0]
        counts = np.bincount(codes)
        common = np.argsort(-counts, kind="stable")[: min((counts >= FEWEST_IN_A_LEVEL).sum(), len(counts) - 1)]
        terms = codes[:, None] == common
    else:
        ranks = column[seen].rank(pct=True).to_numpy()
        # A value that only a few rows have would make χ² a poor guide.
        common_values = (np.unique(ranks, return_counts=True)[1] >= FEWEST_IN_A_LEVEL).sum()
        terms = ranks[:, None] ** np.arange(1, 1 + min(degree, max(common_values - 1, len(set(ranks)) // 5, 1)))
    basis = np.zeros((len(column), max(terms.shape[1], 1)))
    basis[seen, : terms.shape[1]] = np.linalg.qr(terms - terms.mean(axis=0))[0] * np.sqrt(seen.sum())
    return basis
