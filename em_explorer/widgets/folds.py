"""The settings of a played run that are folded away. They are drawn only when open, which keeps reruns quick."""

import streamlit as st

import em_core as em
from em_explorer.widgets.controls import Controls
from em_explorer.widgets.typed_start import typed_start


def folded_settings(controls: Controls, result: em.Result | None, noise: bool = True) -> None:
    """`noise` is whether the model can have a noise component."""
    if (fold := st.expander("Type a start", key=f"{controls.key}-typing", on_change="rerun")).open:
        with fold:
            typed_start(controls, result)
    if (fold := st.expander("More settings", key=f"{controls.key}-more", on_change="rerun")).open:
        with fold:
            controls.covariance(len(result.gaussian_columns if result else controls.dataset.columns))
            controls.seed()
            controls.cap()
            controls.prior()
            controls.accelerate()
            if noise:
                controls.noise()
            controls.fixed(result)
