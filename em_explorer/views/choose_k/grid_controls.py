"""The widgets that say what the selection is to try."""

import streamlit as st

from em_core.data import MAX_SEED, Dataset
from em_core.limits import MAX_K
from em_explorer.widgets.modelled import show_columns, structure_codes
from em_explorer.widgets.terms import meaning
from em_explorer.workspace.choice import bound_to_grid, current_grid
from em_explorer.workspace.settings import structure_name


def grid_controls(dataset: Dataset) -> None:
    show_columns(dataset)
    st.number_input(
        "Try K from 1 up to", 1, MAX_K, help=meaning("component", "bic"), **bound_to_grid("choose", "largest_k")
    )
    with st.expander("More settings", key="choose-more"):
        codes = structure_codes(dataset)
        st.multiselect(
            "Covariance structures",
            list(dict.fromkeys([*codes, *current_grid().covariance])),
            format_func=structure_name,
            placeholder=f"All {len(codes)}" if codes else "No column is Gaussian",
            **bound_to_grid("choose", "covariance"),
        )
        st.toggle("Use a weak prior (MAP)", help=meaning("map"), **bound_to_grid("choose", "prior"))
        about = "An even scatter takes the outliers, so they need no components of their own."
        st.toggle("Set outliers aside as noise", help=about, **bound_to_grid("choose", "noise"))
        st.number_input("Seed of the search", 0, MAX_SEED, **bound_to_grid("choose", "seed"))
