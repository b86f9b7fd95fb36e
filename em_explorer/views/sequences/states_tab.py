"""How long each state lasts, how common it is, and what it emits."""

import numpy as np
import pandas as pd
import streamlit as st

import em_core as em
from em_core.analysis import expected_stays, long_run_shares
from em_explorer.pictures.palette import colour
from em_explorer.pictures.parameters import level_name
from em_explorer.text import number
from em_explorer.views.sequences.answer import Answer
from em_explorer.widgets.terms import meaning

MOST_COLUMNS_DESCRIBED = 12


def states_tab(answer: Answer) -> None:
    result, series, matches = answer.result, answer.series, answer.paths.matches
    params, k = result.params, result.model.k
    stays, shares = expected_stays(params.transitions), long_run_shares(params.transitions, params.initial)
    longest, commonest = int(stays.argmax()), int(shares.argmax())
    lasts = "is never left" if np.isinf(stays[longest]) else f"lasts longest, {stays[longest]:,.1f} steps on average"
    step = f" A step is usually {series.ordering.step}." if series.ordering.step else ""
    st.markdown(
        f"State {longest + 1} {lasts}. In the long run the chain is most often in state {commonest + 1}, "
        f"{shares[commonest]:.0%} of the time.{step}",
        help=meaning("stay", "long_run"),
    )
    table = {
        "State": [f"State {state + 1}" for state in range(k)],
        "Expected stay, in steps": _stays_in_words(stays),
        "Long-run share": [f"{share:.1%}" for share in shares],
        "Share of these steps": [f"{share:.1%}" for share in answer.paths.posteriors.mean(axis=0)],
    }
    if series.transitions is not None and matches is not None:
        true_stays = _stays_in_words(expected_stays(series.transitions))
        true_shares = long_run_shares(series.transitions, np.full(len(series.transitions), 1 / len(series.transitions)))
        true_of = {match: true for true, match in enumerate(matches)}
        table["True stay"] = [true_stays[true_of[state]] if state in true_of else "" for state in range(k)]
        table["True share"] = [f"{true_shares[true_of[state]]:.1%}" if state in true_of else "" for state in range(k)]
    for column in result.columns[:MOST_COLUMNS_DESCRIBED]:
        name, words = emissions_in_words(result, params, column)
        table[name] = words
    tinted = pd.DataFrame(table).style.apply(
        lambda _: [f"background-color: {colour(state, 0.35)}" for state in range(k)], subset=["State"]
    )
    st.dataframe(tinted, hide_index=True)


def _stays_in_words(stays: np.ndarray) -> list[str]:
    return ["for ever" if np.isinf(stay) else f"{stay:,.1f}" for stay in stays]


def emissions_in_words(fitted: em.Fitted, params: em.Params, column: str) -> tuple[str, list[str]]:
    """A heading, and a few words for each state."""
    means, variances = fitted.moments(column, params)
    if levels := fitted.levels.get(column):
        return f"Likeliest {column}", [f"{level_name(levels[line.argmax()])} ({line.max():.0%})" for line in means]
    spreads = np.sqrt(variances)
    decimals = int(np.clip(2 - np.floor(np.log10(spreads.min() or spreads.max() or 1)), 0, 8))
    pairs = zip(means, spreads, strict=True)
    return f"Mean ± spread of {column}", [" ± ".join(number(value, decimals) for value in pair) for pair in pairs]
