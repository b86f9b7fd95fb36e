"""Whether order matters: the best chain against the best plain mixture, by BIC."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from em_core.analysis.choosing.choice import Choice, select
from em_core.engine.result import bic
from em_core.latent.hidden_markov import HiddenMarkov
from em_core.latent.mixture import Mixture
from em_core.progress import Progress, silent

CLEAR_LEAD = 6.0  # in BIC: odds of about 20 to 1


@dataclass(frozen=True, eq=False)
class OrderTest:
    """Both criteria count every step in n, the empty ones too, so that the two models compare. Lower is better."""

    chain: Choice
    mixture: Choice

    @property
    def table(self) -> pd.DataFrame:
        """By K: the BIC of each model, with NaN where there is no sound fit."""
        return pd.DataFrame({"chain": self._bics(self.chain), "mixture": self._bics(self.mixture)}).sort_index()

    @property
    def lead(self) -> float:
        """How far the best chain's BIC is below the best mixture's."""
        return float(self.table["mixture"][self.mixture.best.model.k] - self.table["chain"][self.chain.best.model.k])

    def _bics(self, choice: Choice) -> pd.Series:
        cells, n = choice.table, self.chain.best.n_rows
        criteria = pd.Series(map(bic, cells["log_likelihood"], cells["n_parameters"], [n] * len(cells)))
        return criteria.where(cells["note"] == "").groupby(cells["k"]).min()

    def __str__(self) -> str:
        states, components, lead = self.chain.best.model.k, self.mixture.best.model.k, self.lead
        chain, mixture = f"the best chain (K = {states})", f"the best plain mixture (K = {components})"
        if states == 1 and components == 1:
            return "There is no sign of hidden states: one state describes the series best, so order adds nothing."
        if states > 1 and lead >= CLEAR_LEAD:
            return f"Order matters: the BIC of {chain} is {lead:,.1f} lower than that of {mixture}."
        if states == 1 or lead <= -CLEAR_LEAD:
            return (
                f"There is no sign that order matters: the BIC of {mixture} is {-lead:,.1f} lower than that of {chain}."
            )
        return f"It is unclear whether order matters: {chain} and {mixture} are only {abs(lead):.1f} apart in BIC."


def does_order_matter(
    data: Any, k: Iterable[int] = range(1, 7), sequences: Any = None, progress: Progress = silent, **options: Any
) -> OrderTest:
    """`options` are those of `select`, such as `covariance` and `families`, and apply to both models."""
    ks = list(k)
    chain = select(
        data,
        HiddenMarkov,
        ks,
        sequences=sequences,
        progress=lambda s, at: progress(0.7 * s, f"chains, {at}"),
        **options,
    )
    mixture = select(data, Mixture, ks, progress=lambda s, at: progress(0.7 + 0.3 * s, f"mixtures, {at}"), **options)
    return OrderTest(chain, mixture)
