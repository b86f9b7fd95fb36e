"""The settings of a played run that are folded away. They are drawn only when open, which keeps reruns quick."""

import numpy as np
import streamlit as st

import em_core as em
from em_explorer.widgets.controls import Controls
from em_explorer.widgets.given import given_settings
from em_explorer.widgets.typed_start import typed_start
from em_explorer.workspace.settings import Settings, structure_name


def folded_settings(controls: Controls, result: em.Result | None, mixture: bool = True) -> None:
    """Only a `mixture` is offered other kinds of EM, a noise component, lines, covariates and known labels."""
    if (fold := st.expander("Type a start", key=f"{controls.key}-typing", on_change="rerun")).open:
        with fold:
            typed_start(controls, result)
            if result:
                _say_if_projected(controls.settings, result)
    if (fold := st.expander("More settings", key=f"{controls.key}-more", on_change="rerun")).open:
        with fold:
            d = len(result.gaussian_columns if result else controls.dataset.columns)
            controls.covariance(d)
            controls.tails(d)
            controls.seed()
            controls.cap()
            controls.prior()
            controls.accelerate()
            if mixture:
                controls.variant()
                controls.noise()
            controls.fixed(result)
            if mixture:
                given_settings(controls)
    else:
        controls.unusual()


def _say_if_projected(settings: Settings, result: em.Result) -> None:
    typed = None if isinstance(settings.start, str) else settings.start.get("covariances")
    used = result.trace.params[0].covariances
    if typed is not None and np.shape(typed) == used.shape and not np.allclose(typed, used, rtol=1e-6, atol=0):
        st.info(
            f"The covariances were changed to suit “{structure_name(settings.covariance)}”. "
            "To start exactly as typed, choose a full covariance under More settings."
        )
