"""The tab that shows the grid: the criteria against K, the leading fits, and the table."""

from functools import partial

import pandas as pd
import streamlit as st

from em_core import STRUCTURES
from em_core.limits import MAX_K
from em_explorer.messages import show_findings
from em_explorer.pictures.criteria import CRITERIA, criteria_figure
from em_explorer.pictures.thumbnails import Pictures
from em_explorer.text import markdown_text
from em_explorer.views.choose_k.grid import Grid, current_grid, largest_k
from em_explorer.widgets.figures import show_figure
from em_explorer.widgets.terms import meaning
from em_explorer.workspace.found import Found
from em_explorer.workspace.overrides import override
from em_explorer.workspace.work import compute

HEIGHT = 265
LEADERS = 3
ABOUT = (
    f"{meaning('bic')}\n\n**AIC** charges less for parameters, and tends to choose more "
    "components. **ICL** adds a charge for overlap to BIC, and tends to choose fewer."
)
A_DENSITY = (
    "The segments are chosen by how well they divide the rows. BIC asks for the best density instead, and may spend "
    "components on skew and correlation."
)


def criteria_tab(found: Found) -> None:
    if (grid := current_grid(found)) is None:
        return
    best = grid.choice.best
    with st.container(key="choose-grid"):
        with st.container(horizontal=True, vertical_alignment="center"):
            differs = best.model.k != found.segments.best_k
            st.markdown(f"{A_DENSITY * differs} {markdown_text(grid.choice.verdict.why_this_fit)}", width="stretch")
            if 1 < best.model.k == largest_k(found) < MAX_K:
                larger = min(max(2 * best.model.k, 20), MAX_K)
                st.button(f"Try K up to {larger}", on_click=override, kwargs={"largest_k": larger})
        criteria, pictures = st.columns([2, 3], gap="medium")
        with criteria:
            _criteria_chart(grid)
        with pictures:
            _leading_fits(grid)
        show_findings(best.findings, skip=("skewed", "skewed_try_log"))
        _cells_table(grid)


def _leading_fits(grid: Grid) -> None:
    """The best fit of each of the leading Ks."""
    choice = grid.choice
    leaders = choice.table.dropna(subset="bic").drop_duplicates("k").head(LEADERS)
    cells = [(int(k), code) for k, code in zip(leaders.k, leaders.covariance, strict=True)]

    def draw(_: object) -> tuple[str, list]:
        pictures = Pictures(choice.best, grid.found.modelled)
        return pictures.caption, [pictures.of(grid.fitted(*cell)) for cell in cells]

    if (drawn := compute("choose-pictures", grid.inputs, draw, "Drawing")) is None:
        return
    behind = leaders.guarded_bic - leaders.guarded_bic.min()
    for at, (place, (k, code), figure) in enumerate(zip(st.columns(LEADERS), cells, drawn[1], strict=False)):
        with place, st.container(gap="xxsmall"):
            structure = f", {code}" if choice.best.gaussian_columns else ""
            st.markdown(f"**K = {k}**{structure} · {f'{behind.iloc[at]:,.1f} behind' if at else 'lowest BIC'}")
            show_figure(figure, f"choose-leader-{at}", 190)
            if st.button("Open in Fit", key=f"choose-open-{at}", width="stretch"):
                grid.open_in_fit(k, code)
    st.caption(markdown_text(drawn[0]))


def _criteria_chart(grid: Grid) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        criterion = st.segmented_control(
            "Criterion", list(CRITERIA), default="BIC", required=True, label_visibility="collapsed", key="choose-by"
        )
        st.caption("Click a point to open it in Fit.", help=ABOUT)
    figure = criteria_figure(grid.choice.table, criterion or "BIC").update_layout(clickmode="event+select")
    clicked = show_figure(figure, "choose-criteria", HEIGHT, on_select="rerun", selection_mode="points")
    for point in clicked.selection.points[:1]:
        grid.open_in_fit(int(point["x"]), point["customdata"][0])


def _cells_table(grid: Grid) -> None:
    st.markdown("**Every fit**, best first. For all three criteria, lower is better. Click a heading to sort.")
    table, has_shapes = grid.choice.table, bool(grid.choice.best.gaussian_columns)
    sound, one_decimal = table.bic.notna(), partial(st.column_config.NumberColumn, format="%,.1f")
    columns = {
        "fit": st.column_config.ButtonColumn("Open in", type="tertiary", width=60, key="choose-to-fit"),
        "k": "K",
        "covariance": "Code" if has_shapes else None,
        "words": "Covariance" if has_shapes else None,
        "behind": one_decimal("Behind", help="How far behind the best fit, in BIC."),
        **{name: one_decimal(name.upper()) for name in ("bic", "aic", "icl")},
        "log_likelihood": one_decimal("L", help=meaning("log_likelihood")),
        "n_parameters": st.column_config.NumberColumn("p", help="The number of free parameters."),
        "note": "Why it cannot win" if table.note.any() else None,
    }
    shown = table.assign(
        fit=pd.Series("Fit", table.index).where(sound),
        words=[STRUCTURES[code].words for code in table.covariance],
        behind=table.guarded_bic - table.guarded_bic.min(),
    )
    height = 38 + 30 * min(len(table), 8)
    st.dataframe(
        shown[list(columns)], column_config=columns, hide_index=True, placeholder="", row_height=30, height=height
    )
    if click := st.session_state.get("choose-to-fit"):
        grid.open_in_fit(int(table.k[click["row"]]), table.covariance[click["row"]])
