"""BIC for the number of states, beside a plain mixture's."""

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from em_core.analysis import OrderTest, does_order_matter
from em_core.limits import MAX_K
from em_core.progress import Progress
from em_explorer.messages import show_findings
from em_explorer.pictures.palette import NEUTRAL, colour
from em_explorer.views.sequences.answer import Answer
from em_explorer.widgets.figures import show_figure
from em_explorer.widgets.terms import meaning
from em_explorer.workspace.work import compute

FEWEST_TRIED = 6
LINES = {"chain": ("Hidden Markov model", colour(0), "solid"), "mixture": ("Plain mixture", NEUTRAL, "dash")}


def memory_tab(answer: Answer) -> None:
    series, settings = answer.series, answer.run.settings
    model = settings.model(series.dataset)
    options = {name: getattr(model, name) for name in ("covariance", "families", "prior", "restore_codes")}
    options["seed"] = settings.seed
    ks = range(1, min(max(FEWEST_TRIED, settings.k + 1), MAX_K) + 1)

    def work(progress: Progress) -> OrderTest:
        return does_order_matter(series.dataset.data, ks, series.sequences, progress, **options)

    test = compute("sequences-memory", (series.dataset.digest, options, ks), work, "Trying each K")
    if test is None:
        return
    states = test.chain.best.model.k
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{test}** Lower is better.", help=meaning("bic"), width="stretch")
        wanted = states != settings.k and st.button(f"Play K = {states}", type="primary")
    if wanted:
        answer.play(test.chain.best)
    chart, numbers = st.columns([3, 2])
    with chart:
        show_figure(_figure(test.table), "sequences-bic", 270)
    names = {key: st.column_config.NumberColumn(name, format="%.1f") for key, (name, *_) in LINES.items()}
    numbers.dataframe(test.table.rename_axis("K"), column_config=names, placeholder="no sound fit")
    show_findings(finding for finding in test.chain.best.findings if finding.kind in ("largest_k", "few_values"))


def _figure(table: pd.DataFrame) -> go.Figure:
    figure = go.Figure()
    for key, (name, tint, dash) in LINES.items():
        sizes = [15 if bic == table[key].min() else 7 for bic in table[key]]
        figure.add_scatter(
            x=table.index, y=table[key], name=name, line={"color": tint, "dash": dash}, marker={"size": sizes}
        )
    return figure.update_layout(
        xaxis={"title": "States or components, K", "dtick": 1},
        yaxis={"title": "BIC (lower is better)", "exponentformat": "none"},
        legend={"orientation": "h", "y": 1.12},
    )
