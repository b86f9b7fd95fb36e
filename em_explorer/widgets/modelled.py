"""What Choose K and Segments say of the modelled columns before there is a fit."""

import streamlit as st

from em_core import structures_for
from em_core.data import Dataset, likely_gaussian
from em_core.wording import counted, first_few
from em_explorer.text import markdown_text

MOST_NAMES_LISTED = 8


def show_columns(dataset: Dataset) -> None:
    rows = counted(len(dataset.table), "row")
    weighted = f" “{dataset.weight_column}” says how many times each row occurs." * bool(dataset.weight_column)
    st.caption(markdown_text(f"{rows}, by {first_few(dataset.columns, MOST_NAMES_LISTED)}.{weighted}"))


def structure_codes(dataset: Dataset) -> list[str]:
    """The covariance structures to offer, simplest first. There are none without a Gaussian column."""
    d = len(likely_gaussian(dataset))
    return [structure.code for structure in structures_for(d) if d]
