"""Densities and an EM step written straight from the formulas, row by row, to hold the engine against."""

import numpy as np
import pandas as pd
from scipy import special, stats


def ordinal(y, tilt, baseline):
    chances = baseline * np.exp(tilt * np.arange(5))
    return np.log(chances / chances.sum())[np.int64(y) - 1]


# Of each column of `further_table`, in the order in which its family declares its parameters.
DENSITIES = {
    "claims": lambda y, rate, dispersion: stats.nbinom.logpmf(y, 1 / dispersion, 1 / (1 + rate * dispersion)),
    "returns": lambda y, rate, extra: np.log(extra * (y == 0) + (1 - extra) * stats.poisson.pmf(y, rate)),
    "wait": lambda y, mean, shape: stats.gamma.logpdf(y, shape, scale=mean / shape),
    "bearing": lambda y, direction, kappa: stats.vonmises.logpdf(y, kappa, direction),
    "hour": lambda y, at, kappa: stats.vonmises.logpdf(y * np.pi / 12, kappa, at * np.pi / 12) + np.log(np.pi / 12),
    "stars": ordinal,
    "spend": lambda y, mean, variance: (
        stats.norm.logpdf(special.boxcox(y + 1, 0.25), mean[0], np.sqrt(variance[0, 0])) - 0.75 * np.log(y + 1)
    ),
}


def log_densities(fitted, table):
    """ln p(observed cells | component), (n, K)."""
    params, table = fitted.params, pd.DataFrame(table, columns=getattr(table, "columns", fitted.columns))
    out = np.zeros((len(table), fitted.model.k))
    for i, (_, row) in enumerate(table.iterrows()):
        x = row[list(fitted.gaussian_columns)].to_numpy(float)
        seen = ~np.isnan(x)
        for k in range(fitted.model.k):
            if fitted.schema.known and pd.notna(row["known"]) and row["known"] != "ab"[k : k + 1]:
                out[i, k] = -1e100
            if "spend" in fitted.columns:
                out[i, k] += np.nan_to_num(DENSITIES["spend"](row["spend"], params.means[k], params.covariances[k]))
            elif seen.any() and fitted.model.tails == "student":
                scale, degrees = params.covariances[k][np.ix_(seen, seen)], params.degrees_of_freedom[k]
                out[i, k] += stats.multivariate_t.logpdf(x[seen], params.means[k][seen], scale, degrees)
            elif seen.any():
                covariance = params.covariances[k][np.ix_(seen, seen)]
                out[i, k] += stats.multivariate_normal.logpdf(x[seen], params.means[k][seen], covariance)
            for name in set(fitted.columns) - set(fitted.gaussian_columns):
                if pd.isna(row[name]):
                    continue
                if name in DENSITIES:
                    own = [
                        array[k] if each.component_axes else array
                        for each, array in params.items()
                        if each.column == name
                    ]
                    out[i, k] += DENSITIES[name](row[name], *own)
                elif name == "y" and fitted.schema.inputs:
                    region = [np.nan] * 2 if pd.isna(row.region) else [row.region == "north", row.region == "west"]
                    mean = params.coefficients["y"][k] @ [1, row.x, *region]
                    out[i, k] += np.nan_to_num(stats.norm.logpdf(row.y, mean, params.deviations["y"][k]))
                elif name in params.rates:
                    out[i, k] += stats.poisson.logpmf(row[name], params.rates[name][k])
                elif name in fitted.levels:
                    out[i, k] += np.log(params.probabilities[name][k, fitted.levels[name].index(row[name])])
                else:
                    trials = fitted.model.families[name].trials
                    out[i, k] += stats.binom.logpmf(row[name], trials, params.probabilities[name][k])
    return out


def completed(x, mean, covariance):
    """A row with its gaps at their conditional mean, and their conditional covariance in place."""
    gaps, seen = np.isnan(x), ~np.isnan(x)
    slopes = covariance[np.ix_(gaps, seen)] @ np.linalg.inv(covariance[np.ix_(seen, seen)])
    filled, spread = x.copy(), np.zeros_like(covariance)
    filled[gaps] = mean[gaps] + slopes @ (x[seen] - mean[seen])
    spread[np.ix_(gaps, gaps)] = covariance[np.ix_(gaps, gaps)] - slopes @ covariance[np.ix_(seen, gaps)]
    return filled, spread


def gaussian_step(rows, responsibilities, params):
    """The next means and full covariances."""
    means, covariances = [], []
    for k, shares in enumerate(responsibilities.T):
        filled, spreads = zip(*(completed(x, params.means[k], params.covariances[k]) for x in rows), strict=True)
        means.append(np.average(filled, axis=0, weights=shares))
        scatter = np.cov(np.transpose(filled), aweights=shares, bias=True)
        covariances.append(scatter + np.average(spreads, axis=0, weights=shares))
    return np.array(means), np.array(covariances)
