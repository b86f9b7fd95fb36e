"""Tables of what a model's given columns do: a regression's coefficients, and the covariates' odds ratios."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import streamlit as st

import em_core as em
from em_core.analysis import coefficients, odds_ratios
from em_explorer.pictures.shares import covariate_names, shares_figure
from em_explorer.text import markdown_text, p_value
from em_explorer.widgets.figures import show_figure


def show_coefficients(errors: em.StandardErrors, names: Sequence[str]) -> None:
    table = coefficients(errors)
    terms = table.term if table.column.nunique() == 1 else table.column + ": " + table.term
    heads = {"Line": np.take(names, table.component), "Term": terms}
    st.dataframe(pd.DataFrame(heads | _numbers(table, "Coefficient")), hide_index=True, width="content")
    st.caption(_method(errors))


def show_odds_ratios(
    key: str, fitted: em.Fitted, errors: em.StandardErrors, data: pd.DataFrame, names: Sequence[str]
) -> None:
    """The plot of the shares along a covariate, and the table. `names` are the components'."""
    if len(names) == 1:
        st.markdown("With one component, every row has the same weight. Choose a larger K.")
        return
    left, right = st.columns(2)
    covariates = covariate_names(fitted)
    with left:
        along = st.selectbox("Shares along", covariates, key=f"{key}-along-{covariates}")
        show_figure(shares_figure(fitted, errors, data, along, names), f"{key}-shares", 300)
        st.caption("With 95% intervals" + (", and the other covariates at their averages." if covariates[1:] else "."))
    with right:
        reference = st.selectbox(
            "Odds against", range(len(names)), format_func=names.__getitem__, key=f"{key}-{len(names)}"
        )
        table = odds_ratios(fitted, errors, reference)
        heads = {"Covariate": table.term, "Odds of": np.take(names, table.component)}
        st.dataframe(pd.DataFrame(heads | _numbers(table, "Odds ratio")), hide_index=True)
        meaning = (
            f"One unit more of a covariate multiplies those odds against {names[reference]} by the ratio; "
            "a category is compared with its first level."
        )
        st.caption(f"{markdown_text(meaning)} {_method(errors)}")
        if not np.isfinite(table.high).all():
            st.caption("Where a covariate rules a component out, the odds have no limit, and no ratio is given.")


def _numbers(table: pd.DataFrame, heading: str) -> dict[str, list[str]]:
    ends = list(zip(table.low, table.high, strict=True))
    return {
        heading: [
            _written(value, high - low) if np.isfinite(high - low) else "–"
            for value, (low, high) in zip(table.estimate, ends, strict=True)
        ],
        "95% interval": [
            f"{_written(low, high - low)} to {_written(high, high - low)}" if np.isfinite(high - low) else "–"
            for low, high in ends
        ],
        "p": list(map(p_value, table.p)),
    }


def _written(value: float, width: float) -> str:
    """To two digits of the interval's width."""
    decimals = int(np.clip(1 - np.floor(np.log10(width)), 0, 12)) if 0 < width < np.inf else 2
    return (f"{value:z,.{decimals}f}" if abs(value) < 1e9 else f"{value:.2g}").replace("-", "−")


def _method(errors: em.StandardErrors) -> str:
    return f"The intervals are Wald's, from the {errors.information} information."
