"""Mixtures of regressions beside R's flexmix, and covariates beside StepMix, from five random starts each."""

import shutil
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from stepmix.stepmix import StepMix

import em_core as em
from benchmarks.measure import at_best_threads, compare, seconds
from em_core.analysis import many_starts

STARTS, TARGET = 5, 5
FLEXMIX = """
suppressMessages(library(flexmix)); set.seed(1); rows <- read.csv("{path}")
control <- list(tolerance = 1e-8, iter.max = 2000, minprior = 0)
took <- system.time(best <- stepFlexmix(y ~ ., rows, k = {k}, nrep = {starts}, control = control, verbose = FALSE))
cat(took[["elapsed"]], sprintf("%.4f", logLik(best)))
"""


def lines(n: int, inputs: int, k: int) -> pd.DataFrame:
    random = np.random.default_rng(n)
    x, coefficients = random.normal(size=(n, inputs)), random.normal(0, 2, (k, 1 + inputs))[random.integers(k, size=n)]
    y = coefficients[:, 0] + (coefficients[:, 1:] * x).sum(axis=1) + random.normal(size=n)
    return pd.DataFrame(x).add_prefix("x").assign(y=y)


def survey(n: int, items: int, covariates: int, k: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Yes-or-no answers, and the covariates on which their classes depend."""
    random = np.random.default_rng(n)
    z = random.normal(size=(n, covariates))
    labels = (z @ random.normal(0, 0.7, (covariates, k)) + random.gumbel(size=(n, k))).argmax(axis=1)
    answers = random.random((n, items)) < random.uniform(0.1, 0.9, (k, items))[labels]
    return pd.DataFrame(answers.astype(int)).add_prefix("q"), pd.DataFrame(z).add_prefix("z")


def report(work: str, model: em.Mixture, table: pd.DataFrame, peer_seconds: float, peer_l: float) -> None:
    def few_starts() -> float:
        ends = many_starts(model, table, STARTS, ["random_responsibilities"], eps1=0, accelerate=True).ends
        return ends.optima[0].objective

    def whole_search() -> float:
        return em.fit(model, table).log_likelihood

    compare(work, seconds(few_starts), peer_seconds, TARGET)
    compare("  against em.fit's whole search", seconds(whole_search), peer_seconds)
    print(f"    our L is higher by {few_starts() - peer_l:z,.2f}, and em.fit's by {whole_search() - peer_l:z,.2f}")


def time_regressions(n: int, inputs: int, k: int) -> None:
    table = lines(n, inputs, k)
    with tempfile.TemporaryDirectory() as folder:
        table.to_csv(path := Path(folder, "rows.csv"), index=False)
        script = FLEXMIX.format(path=path.as_posix(), k=k, starts=STARTS)
        ran = subprocess.run(["Rscript", "-e", script], capture_output=True, text=True, check=False)
    if ran.returncode:
        print("  flexmix did not run. On Debian, install r-cran-flexmix.")
        return
    model = em.Mixture(k, families={"y": em.Regression(tuple(table.columns[:-1]))})
    report(f"{n:,} rows, {inputs} inputs, K = {k}, flexmix", model, table, *map(float, ran.stdout.split()))


def time_covariates(n: int, items: int, covariates: int, k: int) -> None:
    answers, z = survey(n, items, covariates, k)
    newton = {"method": "newton-raphson", "lr": 1.0, "max_iter": 1, "intercept": True}
    settings = {"n_init": STARTS, "abs_tol": 1e-8, "random_state": 0, "progress_bar": 0, "structural_params": newton}
    peer = StepMix(k, measurement="binary", structural="covariate", **settings)
    peer_seconds = at_best_threads(partial(seconds, partial(peer.fit, answers, z)))
    work = f"{n:,} × {items}, {covariates} covariates, K = {k}, StepMix"
    report(work, em.Mixture(k, covariates=tuple(z.columns)), answers.join(z), peer_seconds, n * peer.score(answers, z))


def main() -> None:
    print(f"Regressions and covariates: the best of {STARTS} random starts")
    for size in [(500, 1, 2), (5_000, 3, 3), (50_000, 5, 4)] if shutil.which("Rscript") else []:
        time_regressions(*size)
    for sizes in (1_000, 8, 1, 3), (10_000, 12, 3, 4), (100_000, 12, 3, 4):
        time_covariates(*sizes)


if __name__ == "__main__":
    main()
