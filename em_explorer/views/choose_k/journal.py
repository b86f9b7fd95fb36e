"""The tab with what a journal asks for: the table over K, and how well one of its fits classifies and fits."""

from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

import em_core as em
from em_core.analysis import Enumeration, average_posteriors, bivariate_residuals, in_steady_order
from em_core.limits import MAX_K
from em_core.progress import Progress
from em_core.wording import percent
from em_core.writing import plain_csv
from em_explorer.pictures.palette import NEUTRAL, colour
from em_explorer.pictures.profiles import item_figure
from em_explorer.pictures.tables import cell, swatch, text
from em_explorer.text import number
from em_explorer.views.choose_k.checks import asked_for
from em_explorer.views.segments.tables import show_table
from em_explorer.widgets.downloads import download_button, file_stem
from em_explorer.widgets.figures import show_figure
from em_explorer.workspace.found import Found
from em_explorer.workspace.settings import structure_name
from em_explorer.workspace.work import compute

USUAL_LARGEST_K, MOST_PAIRS = 6, 10
CRITERIA = ("aic", "bic", "sabic", "caic", "icl")
# Each column's heading and decimals.
COLUMNS = {
    "log_likelihood": ("L", 2),
    "n_parameters": ("Parameters", 0),
    **{name: (name.upper(), 1) for name in CRITERIA},
    "entropy": ("Entropy", 3),
    "smallest_class": ("Smallest class", 3),
    "g_squared": ("G²", 1),
    "degrees_of_freedom": ("df", 0),
    "blrt_p": ("BLRT p", 2),
}
ABOUT = (
    "Each row is the best of many starts, with the columns treated as on Segments. The lowest of each criterion is in "
    "bold, and SABIC is the sample-size-adjusted BIC. BLRT tests K against K − 1 with 99 draws."
)


def journal_tab(found: Found) -> None:
    segments = found.segments
    if segments.schema.known:
        st.markdown("This table compares numbers of classes from 1 up, and your known labels have set the number.")
        return
    if (view := compute("journal-view", found.identity, lambda _: segments.own_view())) is None:
        return
    (model, data), weights, seed = view, segments.weights, segments.seed
    row = st.container(horizontal=True, vertical_alignment="bottom")
    usual = min(max(USUAL_LARGEST_K, model.k + 1), MAX_K)
    largest = row.number_input("Classes, up to", 1, MAX_K, usual, key=f"journal-largest-{found.identity}", width=150)
    inputs = (found.identity, largest)
    fit_each = partial(em.enumerate_classes, model, data, range(1, largest + 1), seed, weights)
    if (classes := compute("journal", inputs, fit_each, "Fitting")) is None:
        return
    with row:
        is_tested = asked_for("journal-tests", "Add the bootstrap tests", inputs)
    test_each = partial(classes.with_ratio_tests, data, 99, seed, weights)
    tested = compute("journal-tests", inputs, test_each, "Testing") if is_tested else None
    table = (tested or classes).table
    name = f"{file_stem(found.dataset.name)}-classes.csv"
    content = plain_csv(table.reset_index())
    download_button("The table", lambda _: content, name, content, "journal-table", row, width="content")
    _show_criteria(table)
    has_shapes = any(fit.gaussian_columns for fit in classes.fits.values())
    st.caption(ABOUT + f" Covariance: {structure_name(model.covariance)}." * has_shapes)
    _one_fit(found, data, classes, inputs)


def _show_criteria(table: pd.DataFrame) -> None:
    names = [name for name in COLUMNS if name in table]

    def cells(row: pd.Series) -> list[str]:
        if row.note:
            return [f'<td colspan="{len(names)}">{text(row.note)}</td>']
        figures = {name: "" if np.isnan(row[name]) else number(row[name], COLUMNS[name][1]) for name in names}
        lowest = [name for name in CRITERIA if row[name] == table[name].min()]
        return [cell(f"<b>{figures[name]}</b>" if name in lowest else figures[name]) for name in names]

    heads = ["K", *(COLUMNS[name][0] for name in names)]
    show_table("classes", heads, [(str(k), cells(row)) for k, row in table.iterrows()])


def _one_fit(found: Found, data: pd.DataFrame, classes: Enumeration, inputs: object) -> None:
    segments, ks = found.segments, list(classes.fits)
    weights, own_k, plane = segments.weights, segments.model.k, segments.plane
    at = ks.index(own_k) if own_k in ks else len(ks) - 1
    k = st.selectbox("Describe the fit with K", ks, at, key=f"journal-k-{inputs}", width=180)

    def assess(_: Progress) -> tuple[em.Result, np.ndarray, pd.DataFrame]:
        fit = in_steady_order(classes.fits[k], data.iloc[plane.rows], plane.labels)
        return fit, average_posteriors(fit, data, weights), bivariate_residuals(fit, data, weights)

    if (assessed := compute("journal-fit", (inputs, k), assess)) is None:
        return
    fit, posteriors, residuals = assessed
    if k == own_k and (alike := (fit.predict(data.iloc[plane.rows]) == plane.labels).mean()) < 1:
        st.markdown(f"These classes have the highest L. They agree with the segments on {percent(alike)} of the rows.")
    names = [*(f"{swatch(colour(j))}Class {j + 1}" for j in range(k)), *[f"{swatch(NEUTRAL)}Noise"] * fit.model.noise]
    left, right = st.columns(2, gap="medium")
    with left.container(gap="xsmall"):
        st.markdown("**Average posterior probabilities**, of the rows that are likeliest in each class")
        lines = [[cell("" if np.isnan(share) else f"{share:.3f}") for share in line] for line in posteriors]
        show_table("posteriors", ["", *names], zip(names, lines, strict=True))
    if len(residuals):
        with right.container(gap="xsmall"):
            st.markdown("**Largest bivariate residuals.** Above 3.84, a pair is usually taken as unexplained.")
            pairs = residuals.head(MOST_PAIRS).itertuples(index=False)
            rows = [(f"{text(first)} with {text(second)}", [cell(f"{size:,.2f}")]) for first, second, size in pairs]
            show_table("residuals", ["Columns", "X² / df"], rows)
    if fit.levels:
        st.markdown("**Item probabilities**")
        show_figure(item_figure(fit), "journal-items", 320)
    if st.toggle("Estimates and standard errors", key="journal-errors"):
        estimate = partial(em.standard_errors, fit, data, weights, None, None)
        if errors := compute("journal-errors", (inputs, k), estimate, "Standard errors"):
            _show_errors(errors.to_frame(), f"{file_stem(found.dataset.name)}-estimates.csv")
            st.caption(f"From the {errors.information} information. A transformed column is on its modelled scale.")


def _show_errors(table: pd.DataFrame, file_name: str) -> None:
    figure = partial(st.column_config.NumberColumn, format="%.4g")
    heads = {"parameter": "Parameter", "component": "Class", "of": "Of"}
    figures = {"estimate": figure("Estimate"), "standard_error": figure("Standard error")}
    st.dataframe(table, column_config={**heads, **figures}, hide_index=True, placeholder="")
    content = plain_csv(table)
    download_button("The estimates", lambda _: content, file_name, content, "journal-estimates", width="content")
