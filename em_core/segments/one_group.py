"""Whether the rows are more than one group at all.

One group may have columns of any shape, correlated in any way: a Gaussian copula. So each ordered column is replaced by
its normal scores, and a mixture has to beat one Gaussian on those.
"""

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from em_core.data.sampling import spread_rows
from em_core.families.params import Params
from em_core.families.spurious import TOLD_APART
from em_core.kernels.layout import Floats
from em_core.latent.mixture import Mixture
from em_core.limits import MAX_COLUMNS
from em_core.models.preparation import prepare
from em_core.progress import pulse
from em_core.segments.candidates import quick_fits
from em_core.segments.coordinates import line_of, principal_axes
from em_core.segments.preparation import Prepared
from em_core.segments.search import Ranked

MOST_ROWS = 1000
ROWS_TO_LEARN_A_SHAPE = 150  # with fewer, normal scores would explain away nearly any groups
MOST_AXES, ROWS_AN_AXIS = 8, 10
LEAD, LEAD_A_ROW = 2.0, 0.03  # in BIC. No real group is exactly a copula, as enough rows would show
HALVES = 12**0.5  # standard deviations between a uniform's halves, the most that one hump's can be
CLEAR = 0.15  # the evidence a row for two equal Gaussians a little over four standard deviations apart
SWEEPS = 12


def has_groups(prepared: Prepared, ranked: list[Ranked], random: np.random.Generator) -> bool:
    """A gap settles it. Otherwise the partitions of each small K are tried as starts against one Gaussian."""
    best = next((one for one in ranked if one.k > 1 and one.fit.sound), None)
    if best is None:
        return False
    if prepared.gapped or (best.evidence > CLEAR and best.partition.separations.min() > HALVES):
        return True
    if not prepared.related and len(prepared.sample) > ROWS_TO_LEARN_A_SHAPE:
        return False
    rows = np.arange(len(prepared.sample))[spread_rows(len(prepared.sample), MOST_ROWS)]
    data, categories = _as_a_copula(prepared, rows, random)
    if not (seen := data.notna().any(axis=1).to_numpy()).all():
        data, rows = data[seen], rows[seen]
    problem = prepare(Mixture(1, families=dict.fromkeys(categories, "categorical")), data, None, None, False)
    alone = quick_fits(problem, 1, ["EEE"], np.zeros((1, len(rows)), np.int64), random)
    bar = min((fit.cell.bic for fit in alone), default=np.inf) - LEAD - LEAD_A_ROW * len(rows)
    for k in sorted({2, 3, 4, best.k} & {one.k for one in ranked}):
        starts = np.array([one.fit.labels[rows] for one in ranked if one.k == k])
        for fit in quick_fits(problem, k, ["EEE", "VEE", "VVV"], starts, random):
            if fit.sound and fit.cell.bic < bar and (categories or _differ_in_place(fit.params)):
                return True
    return False


def _as_a_copula(prepared: Prepared, rows: np.ndarray, random: np.random.Generator) -> tuple[pd.DataFrame, list[str]]:
    """The model's categories, and the leading principal components of the other columns' normal scores."""
    sample = prepared.sample.iloc[rows]
    ordered = [one for one in prepared.modelled if not one.nominal]
    categories = [one.column for one in prepared.modelled if one.nominal][: MAX_COLUMNS - MOST_AXES]
    data = sample[categories].reset_index(drop=True)
    if not ordered:
        return data, categories
    scores = normal_scores(sample[[one.column for one in ordered]], random)
    for j, one in enumerate(ordered if len(rows) <= ROWS_TO_LEARN_A_SHAPE else ()):
        if one.how in ("measurement", "skewed") and one.pile is None:
            values = sample[one.column].to_numpy()
            own = line_of(values, one)(values)[0]
            scores[:, j] = np.where(np.isnan(own), scores[:, j], own / np.nanstd(own))
    axes = principal_axes(scores - scores.mean(axis=0))[1][:, : min(MOST_AXES, max(len(rows) // ROWS_AN_AXIS, 2))]
    return data.join(pd.DataFrame(scores @ axes).add_prefix("\0")), categories


def _differ_in_place(params: Params) -> bool:
    """Components around one centre are only the heavy tails of one group."""
    steps, precision = params.means[:, None] - params.means, np.linalg.inv(params.covariances.T @ params.weights)
    return bool(((steps @ precision) * steps).sum(axis=2).max() > TOLD_APART**2)


def normal_scores(sample: pd.DataFrame, random: np.random.Generator) -> Floats:
    """(n, columns). A tie or a gap is drawn, given the rest of its row, from the stretch of the normal it may lie in.

    This is the Gibbs sampler of Hoff's (2007) extended rank likelihood.
    """
    seen = sample.count().to_numpy()
    low = ndtri(np.nan_to_num((sample.rank(method="min").to_numpy() - 0.5) / seen, nan=1e-6))
    high = ndtri(np.nan_to_num((sample.rank(method="max").to_numpy() - 0.5) / seen, nan=1 - 1e-6))
    scores = _between(low, high, np.zeros(low.shape), 1.0, random)
    n, width = scores.shape
    tied = np.flatnonzero((high - low).mean(axis=0) > 0.1)
    for _ in range(SWEEPS if 3 * width < n and len(tied) else 0):
        pulse()
        precision = np.linalg.inv(scores.T @ scores / n + 1e-6 * np.eye(width))
        for j in tied:
            expected = scores[:, j] - scores @ precision[j] / precision[j, j]
            scores[:, j] = _between(low[:, j], high[:, j], expected, precision[j, j] ** -0.5, random)
    return scores


def _between(low: Floats, high: Floats, means: Floats, deviation: float, random: np.random.Generator) -> Floats:
    first, last = ndtr((low - means) / deviation), ndtr((high - means) / deviation)
    return np.clip(means + deviation * ndtri(first + (last - first) * random.random(low.shape)), low, high)
