"""Show the work on the Fit page, with a form for a few points and an exact start."""

from dataclasses import replace

import numpy as np
import pandas as pd
import streamlit as st

from em_core.data import AXES, Dataset
from em_core.errors import InputError
from em_core.lessons import typed
from em_explorer.messages import show_error
from em_explorer.views.fit.current_run import Run, fit_controls, set_fit
from em_explorer.views.learn.plain_steps import show_work_of
from em_explorer.workspace.dataset import TYPED_NAME
from em_explorer.workspace.settings import Settings
from em_explorer.workspace.widget_state import kept

MOST_POINTS = 1000
FORM_OPEN = "paper-open"
# Each field's label, opening text and help.
FIELDS = {
    "points": (
        "Points",
        "1, 2, 4, 6, 7",
        "One column: 1, 2, 4. More columns: a line or brackets for each point, as in (0, 0), (1, 2).",
    ),
    "weights": ("Starting weights", "1/2, 1/2", "One for each component, adding up to 1. Their number sets K."),
    "means": ("Starting means", "2, 5", "One column: 2, 5. More columns: (0, 0), (4, 4)."),
    "covariances": (
        "Starting variances, σ²",
        "1, 1",
        "Variances, not standard deviations. With more columns, a line for each component or one for all: "
        "a variance, a variance a column, or a matrix such as 2, 0.5; 0.5, 1.",
    ),
}
STRUCTURES = {
    "full": "Each its own",
    "tied": "One for all",
    "diag": "Each its own, diagonal",
    "spherical": "Each its own, round",
}


def work_tab(run: Run) -> None:
    with st.expander("Check a calculation of your own", st.session_state.get(FORM_OPEN, False), icon=":material/edit:"):
        _form()
    show_work_of(run)


def open_form() -> None:
    st.session_state.update({"fit-tab": "Show the work", FORM_OPEN: True})


def paper_problem(texts: dict[str, str], covariance: str, held: list[str]) -> tuple[Settings, Dataset]:
    """The run that the fields describe. Every column is Gaussian and every value is real, however few they are."""
    points = typed.parse_points(texts["points"])
    n, d = points.shape
    if n > MOST_POINTS or d > len(AXES):
        raise InputError(f"Type at most {MOST_POINTS:,} points of {len(AXES)} columns here. Upload or paste more.")
    k = max(len(typed.parse_numbers(texts["weights"], "the weights")), 1)
    start = {
        "weights": typed.parse_weights(texts["weights"], k),
        "means": typed.parse_rows(texts["means"], k, d, "the means"),
        "covariances": typed.parse_covariances(texts["covariances"], k, d),
    }
    columns = AXES[:d]
    frame, families = pd.DataFrame(points, columns=columns), dict.fromkeys(columns, "gaussian")
    dataset = Dataset.from_frame(TYPED_NAME, frame, k=k, families=families, restore_codes=columns)
    settings = Settings(k, covariance, start, fixed=dict.fromkeys(held, True))
    _require_every_column(covariance, dataset)
    # Only a run can tell that the start suits the points, and a failed one would take the form away.
    used = settings.run(dataset, max_iter=0).params.covariances
    if not np.allclose(used, start["covariances"], rtol=1e-9, atol=0):
        raise InputError(
            f"The starting variances do not suit “{STRUCTURES[covariance]}”, so EM could not begin exactly there. "
            f"Change them, or choose “{STRUCTURES['full']}”."
        )
    return settings, dataset


def _require_every_column(covariance: str, dataset: Dataset) -> None:
    """The engine leaves out a column that adds nothing, and would then work on other points than the visitor's."""
    for finding in Settings(1, covariance).run(dataset, max_iter=0).findings:
        if finding.kind == "constant_column":
            raise InputError(f"Every point has the same {finding.column}. Leave that column out, in the start too.")
        if finding.kind == "dependent_column":
            raise InputError(
                "The points lie exactly on a line or a plane, so a full covariance of them is singular. "
                f"Move a point, or choose “{STRUCTURES['diag']}” or “{STRUCTURES['spherical']}”."
            )


def _form() -> None:
    state = st.session_state

    def submit() -> None:
        try:
            texts = {name: state[f"paper-{name}"] for name in FIELDS}
            settings, dataset = paper_problem(texts, state["paper-structure"], state["paper-held"])
        except InputError as error:
            state["paper-error"] = str(error)
        else:
            rules = fit_controls().settings
            set_fit(replace(settings, eps1=rules.eps1, eps2=rules.eps2), dataset)
            state["paper-error"] = None
        state[FORM_OPEN] = True

    with st.form("paper", border=False):
        for column, (name, (label, opening, about)) in zip(st.columns(len(FIELDS)), FIELDS.items(), strict=True):
            column.text_area(label, opening, height=110, help=about, **kept(f"paper-{name}", str))
        structure, held, button = st.columns([1, 2, 1], vertical_alignment="bottom")
        structure.selectbox(
            "Variances to fit",
            STRUCTURES,
            format_func=STRUCTURES.__getitem__,
            **kept("paper-structure", str),
        )
        held.multiselect(
            "Known, and not fitted",
            ["weights", "means", "covariances"],
            format_func=lambda name: name.replace("cov", "v").capitalize(),
            placeholder="Nothing",
            **kept("paper-held", list),
        )
        button.form_submit_button("Work it out", on_click=submit, type="primary", width="stretch")
        # It stays until the form is sent again, since the player reruns the page whenever it comes to rest.
        if error := state.get("paper-error"):
            show_error(f"{error} The numbers below are still those of the run above.")
        st.caption("Fractions such as 1/3 are welcome. A table that you uploaded or pasted stays in the Data menu.")
