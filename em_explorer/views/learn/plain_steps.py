"""Show the work under a page's player, for which the run must be of plain EM."""

from dataclasses import replace
from typing import Any

import streamlit as st

from em_explorer.views.fit.current_run import Run, fit_controls
from em_explorer.views.learn.formulas import Notation
from em_explorer.views.learn.show_work import Work, show_work
from em_explorer.widgets.controls import Controls


def needs_plain_steps(run: Run, controls: Controls | None = None) -> bool:
    """Whether the run is not plain EM, in which case this says so and offers to change `controls`, or else Fit's."""
    plain = replace(run.settings, accelerate=False, variant="plain", variational=False)
    if run.settings != plain:
        st.info(
            "This run is accelerated, so an iteration is a leap and not one E-step and one M-step."
            if run.settings.accelerate
            else "This run has another kind of E-step, and only plain EM's is worked out here."
        )
        st.button("Run plain EM", on_click=lambda: (controls or fit_controls()).set(plain), type="primary")
    return run.settings != plain


def show_work_of(run: Run, controls: Controls | None = None, sequences: Any = None, **names: Any) -> None:
    """`names` are those of a `Notation`."""
    if not needs_plain_steps(run, controls):
        discrete = all(family.discrete for family in run.result.schema.factors)
        notation = Notation(density="Probability" if discrete else "Density", **names)
        work = Work(run.result, run.dataset.data, run.inputs, run.settings, run.dataset.weights, sequences, notation)
        show_work(run.player, work, st.container(horizontal=True, vertical_alignment="bottom"))
