"""The leading fits, and the ways on from them."""

import streamlit as st

import em_core as em
from em_core.data import Dataset
from em_core.limits import MAX_K
from em_explorer.pictures.thumbnails import Pictures
from em_explorer.text import markdown_text
from em_explorer.views.fit.current_run import open_in_fit
from em_explorer.views.segments.overrides import open_in_segments
from em_explorer.widgets.figures import show_figure
from em_explorer.widgets.verdict import log_buttons
from em_explorer.workspace.choice import change_grid, choice_inputs, current_grid
from em_explorer.workspace.settings import Settings
from em_explorer.workspace.work import compute

LEADERS = 3
LARGER_K = 20


def open_cell(choice: em.Choice, dataset: Dataset, k: int, covariance: str) -> None:
    """Go to the Fit page, starting from the cell's own parameters."""
    fitted, grid = choice.fitted(k, covariance), current_grid()
    open_in_fit(Settings(k=k, covariance=covariance, start=fitted.params, prior=grid.prior, noise=grid.noise), dataset)


def next_steps(choice: em.Choice, dataset: Dataset) -> None:
    with st.container(horizontal=True):
        if st.button("Describe and export the segments", type="primary", icon=":material/arrow_forward:"):
            open_in_segments()
        log_buttons(choice, dataset)
        largest = current_grid().largest_k
        if largest < MAX_K and any(finding.kind == "largest_k" for finding in choice.best.findings):
            larger = min(max(2 * largest, LARGER_K), MAX_K)
            st.button(f"Try K up to {larger}", on_click=change_grid, kwargs={"largest_k": larger})


def leading_fits(choice: em.Choice, dataset: Dataset) -> None:
    """The best fit of each of the leading Ks."""
    leaders = choice.table.dropna(subset="bic").drop_duplicates("k").head(LEADERS)
    cells = [(int(k), code) for k, code in zip(leaders.k, leaders.covariance, strict=True)]

    def draw(_: object) -> tuple[str, list]:
        pictures = Pictures(choice.best, dataset)
        return pictures.caption, [pictures.of(choice.fitted(*cell)) for cell in cells]

    if (drawn := compute("choose-pictures", choice_inputs(), draw, "Drawing")) is None:
        return
    behind = leaders.guarded_bic - leaders.guarded_bic.min()
    for at, (place, (k, code), figure) in enumerate(zip(st.columns(LEADERS), cells, drawn[1], strict=False)):
        with place, st.container(gap="xxsmall"):
            structure = f", {code}" if choice.best.gaussian_columns else ""
            st.markdown(f"**K = {k}**{structure} · {f'{behind.iloc[at]:,.1f} behind' if at else 'best'}")
            show_figure(figure, f"choose-leader-{at}", 190)
            if st.button("Open in Fit", key=f"choose-open-{at}", width="stretch"):
                open_cell(choice, dataset, k, code)
    st.caption(markdown_text(drawn[0]))
