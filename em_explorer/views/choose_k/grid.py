"""Every K with every covariance structure, fitted to the segments' columns and compared by BIC."""

from dataclasses import dataclass
from typing import Any

import streamlit as st

import em_core as em
from em_core.analysis import steady_order
from em_core.limits import MAX_K
from em_explorer.views.choose_k.growing import growing_chart
from em_explorer.views.fit.current_run import watch_in_fit
from em_explorer.widgets.terms import meaning
from em_explorer.workspace.found import Found
from em_explorer.workspace.overrides import bound, overrides
from em_explorer.workspace.settings import structure_name
from em_explorer.workspace.work import compute

USUAL_LARGEST_K = 9


@dataclass(frozen=True, eq=False)
class Grid:
    """`inputs` tell it from others, for `compute`."""

    inputs: object
    found: Found
    choice: em.Choice

    def fitted(self, k: int, covariance: str) -> em.Fitted:
        """Its components take the numbers and colours of the segments that they share most rows with."""
        fitted, segments = self.choice.fitted(k, covariance), self.found.segments
        plane = segments.plane
        order = steady_order(fitted, segments.data.iloc[plane.rows], plane.labels)
        return em.Fitted(fitted.model, fitted.schema, fitted.params.reordered(order))

    def open_in_fit(self, k: int, covariance: str) -> None:
        """Starting from the fit's own parameters."""
        fitted = self.fitted(k, covariance)
        watch_in_fit(self.found.modelled, fitted.model, fitted.params)


def largest_k(found: Found) -> int:
    return overrides().largest_k or min(max(USUAL_LARGEST_K, found.segments.best_k + 2), MAX_K)


def current_grid(found: Found) -> Grid | None:
    """Draws its controls, and its progress. None once an error or a cancellation has been shown."""
    segments, wanted, largest = found.segments, overrides(), largest_k(found)
    codes = [each.code for each in em.structures_for(len(segments.gaussian_columns)) if segments.gaussian_columns]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        about = meaning("component", "bic")
        st.number_input("Try K from 1 up to", 1, MAX_K, help=about, width=170, **bound("choose", "largest_k", largest))
        st.multiselect(
            "Covariance structures",
            list(dict.fromkeys([*codes, *wanted.structures])),
            format_func=structure_name,
            placeholder=f"All {len(codes)}" if codes else "No column is Gaussian",
            width=380,
            **bound("choose", "structures"),
        )
        st.toggle("Use a weak prior (MAP)", help=meaning("map"), **bound("choose", "prior"))
    model = segments.model
    arguments: dict[str, Any] = {
        "k": range(1, largest + 1),
        "covariance": [code for code in wanted.structures if code in codes] or None,
        "prior": em.Prior() if wanted.prior else None,
        "seed": wanted.seed,
        **{name: getattr(model, name) for name in ("families", "noise", "restore_codes", "tails")},
    }
    inputs = (found.modelled.digest, arguments)
    with st.container(key="choose-grid-status"), growing_chart() as watch:
        choice = compute(
            "choice",
            inputs,
            lambda report: em.select(
                segments.data, weights=segments.weights, progress=report, watch=watch, **arguments
            ),
            "Fitting",
        )
    return None if choice is None else Grid((inputs, found.identity), found, choice)
