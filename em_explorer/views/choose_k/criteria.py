"""Every cell of the grid: the criteria against K, and the table."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from time import monotonic

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

import em_core as em
from em_core import STRUCTURES
from em_core.data import Dataset
from em_explorer.pictures.palette import NEUTRAL
from em_explorer.server.internals import Superseded
from em_explorer.views.choose_k.leaders import open_cell
from em_explorer.views.segments.overrides import open_in_segments
from em_explorer.widgets.figures import show_figure
from em_explorer.widgets.terms import meaning
from em_explorer.workspace.work import SECONDS_BEFORE_THE_BAR

# Not a component's colour, since a line stands for a structure.
LEADER = "#8B6BE0"
HEIGHT = 265
CRITERIA = {"BIC": "guarded_bic", "AIC": "aic", "ICL": "icl"}
ABOUT = (
    f"{meaning('bic')} The verdict goes by BIC.\n\n**AIC** charges less for parameters, and tends to choose more "
    "components. **ICL** adds a charge for overlap to BIC, and tends to choose fewer."
)


def criteria_figure(table: pd.DataFrame, criterion: str = "BIC") -> go.Figure:
    """A line for each structure. The axis spans each K's best, so that hopeless fits do not flatten the leaders."""
    column = CRITERIA[criterion]
    sound = table.dropna(subset=column)
    best = sound.iloc[sound[column].round(3).to_numpy().argmin()]
    lines = [_line(cells, column, code == best.covariance) for code, cells in sound.groupby("covariance", sort=False)]
    lines.sort(key=lambda line: line["line"]["color"] == LEADER)
    ring = {"size": 16, "symbol": "circle-open", "color": LEADER, "line": {"width": 2}}
    lowest = {"x": [best.k], "y": [best[column]], "mode": "markers", "marker": ring, "hoverinfo": "skip"}
    low, high = best[column], sound.groupby("k")[column].min().max()
    reach = max(high - low, 10.0)
    guarded = criterion == "BIC" and (sound.guarded_bic - sound.bic).abs().max() > 0.01
    layout = {
        "xaxis": {"title": "Components, K", "dtick": 1 + int(table.k.max()) // 13, "zeroline": False},
        "yaxis": {
            "title": f"{'Guarded ' * bool(guarded)}{criterion}, lower is better",
            "range": [low - 0.08 * reach, low + 1.25 * reach],
            "zeroline": False,
            "tickformat": ",.0f",
        },
        "showlegend": False,
        "hovermode": "closest",
    }
    return go.Figure([lowest, *lines], layout)


def _line(cells: pd.DataFrame, column: str, leads: bool) -> dict:
    structure, ks = STRUCTURES[cells.covariance.iloc[0]], list(range(cells.k.min(), cells.k.max() + 1))
    values = dict(zip(cells.k, cells[column], strict=True))
    shade = LEADER if leads else NEUTRAL
    return {
        "x": ks,
        "y": [values.get(k) for k in ks],
        "customdata": [[structure.code]] * len(ks),
        "mode": "lines+markers",
        "opacity": 1 if leads else 0.5,
        "line": {"color": shade, "width": 2.5 if leads else 1},
        "marker": {"size": 7 if leads else 4},
        "hovertemplate": f"K = %{{x}}, {structure.code}: %{{y:,.1f}}<br>{structure.words}<extra></extra>",
    }


@contextmanager
def growing_chart() -> Iterator[Callable[[pd.DataFrame], None]]:
    """A `watch` for the selection that draws the cells so far, below whatever the block shows, if the work lasts."""
    place, due = None, monotonic() + SECONDS_BEFORE_THE_BAR

    def watch(table: pd.DataFrame) -> None:
        nonlocal place, due
        if monotonic() >= due and table.bic.notna().any():
            with suppress(Superseded), (place := place or st.empty()):
                show_figure(criteria_figure(table), f"choose-growing-{len(table)}", 360)
            due = monotonic() + SECONDS_BEFORE_THE_BAR

    yield watch
    if place:
        place.empty()


def criteria_chart(choice: em.Choice, dataset: Dataset) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        criterion = st.segmented_control(
            "Criterion", list(CRITERIA), default="BIC", required=True, label_visibility="collapsed", key="choose-by"
        )
        st.caption("Click a point to open it in Fit.", help=ABOUT)
    figure = criteria_figure(choice.table, criterion or "BIC").update_layout(clickmode="event+select")
    clicked = show_figure(figure, "choose-criteria", HEIGHT, on_select="rerun", selection_mode="points")
    for point in clicked.selection.points[:1]:
        open_cell(choice, dataset, int(point["x"]), point["customdata"][0])


def cells_table(choice: em.Choice, dataset: Dataset) -> None:
    st.markdown("**Every fit**, best first. For all three criteria, lower is better. Click a heading to sort.")
    table, has_shapes = choice.table, bool(choice.best.gaussian_columns)
    sound, one_decimal = table.bic.notna(), partial(st.column_config.NumberColumn, format="%,.1f")
    columns = {
        "fit": st.column_config.ButtonColumn("Open in", type="tertiary", width=60, key="choose-to-fit"),
        "segments": st.column_config.ButtonColumn("", type="tertiary", width=84, key="choose-to-segments"),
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
        segments=pd.Series("Segments", table.index).where(sound),
        words=[STRUCTURES[code].words for code in table.covariance],
        behind=table.guarded_bic - table.guarded_bic.min(),
    )
    height = 38 + 30 * min(len(table), 8)
    st.dataframe(
        shown[list(columns)], column_config=columns, hide_index=True, placeholder="", row_height=30, height=height
    )
    if click := st.session_state.get("choose-to-fit"):
        open_cell(choice, dataset, int(table.k[click["row"]]), table.covariance[click["row"]])
    if click := st.session_state.get("choose-to-segments"):
        open_in_segments(int(table.k[click["row"]]), table.covariance[click["row"]])
